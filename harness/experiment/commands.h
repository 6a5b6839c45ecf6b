/* A user's own programs in an experiment: commands, each of which becomes a test of the family
 * "command", and a server for the tests to load. */
#ifndef HARNESS_EXPERIMENT_COMMANDS_H
#define HARNESS_EXPERIMENT_COMMANDS_H

#include "catalogue.h"

/* Start from {0}. */
struct user_programs {
    struct kt_strings commands; /* NAME=COMMAND, for a shell */
    /* How many of the patterns followed "--". They are a program and its arguments, unless each of
     * them names tests. */
    size_t trailing_count;
    char *prepare, *score, *unit, *better, *server;
};

/* As catalogue_load, and adds the commands; with a command, no patterns mean no other tests. The
 * baseline's settings may stand in for a command or a server that is not given. */
int commands_load_catalogue(struct catalogue *catalogue, const char *directory,
                            const struct kt_strings *patterns, const struct user_programs *programs,
                            const struct kt_strings *baseline_settings, struct kt_error *error);

#endif
