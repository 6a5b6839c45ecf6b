/* The tests that exist. The harness links no workload: it asks every ktoll-FAMILY program that
 * stands beside it and is marked as one. */
#ifndef HARNESS_EXPERIMENT_CATALOGUE_H
#define HARNESS_EXPERIMENT_CATALOGUE_H

#include <ktoll/json.h>

/* The family that runs users' programs. It has no place among the others. */
#define CATALOGUE_COMMAND_FAMILY "command"

/* All borrowed from the catalogue. */
struct catalogue_test {
    const char *id, *name, *program;
    const struct kt_json *spec;  /* as `ktoll-FAMILY TEST --describe` prints it */
    const struct kt_json *build; /* of its program */
    const char *swept_option;    /* of which it is one point, or NULL */
    /* For users' programs (see commands.h). */
    bool is_command;
    struct kt_strings options; /* that each of its jobs starts from */
    const char *keeper;        /* the program that keeps its server, if it has one */
};

struct catalogue {
    struct catalogue_test *tests; /* by family, then name */
    size_t count;
    struct kt_json *programs;             /* each one's --describe, with its "path" */
    char *command_program;                /* or NULL */
    const struct kt_json *command_family; /* the last of `programs`, or NULL */
};

/* A NULL directory is that of ktoll. Keeps the tests that match any of the patterns, or all if
 * there are none, or none if the list is NULL. A pattern that matches nothing is KT_USAGE, with the
 * nearest spelling. Free it whether or not that succeeds. */
int catalogue_load(struct catalogue *catalogue, const char *directory,
                   const struct kt_strings *patterns, struct kt_error *error);
void catalogue_free(struct catalogue *catalogue);
/* Fills in `command_family`, unless that has been done. */
int catalogue_load_command_family(struct catalogue *catalogue, struct kt_error *error);

/* The description of a test's option that users may set, or NULL. */
const struct kt_json *catalogue_option(const struct catalogue_test *test, const char *name);
/* Whether it has the option, unless that is the thread count of a test with one worker. */
bool catalogue_can_vary(const struct catalogue_test *test, const char *option);

/* A pattern is a glob over ids, or the name of a family. */
bool catalogue_matches(const char *pattern, const char *id);

#endif
