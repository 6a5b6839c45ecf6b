/* A figure that a program prints about itself. */
#ifndef WORKLOADS_COMMAND_SCORE_H
#define WORKLOADS_COMMAND_SCORE_H

#include <ktoll/error.h>
#include <regex.h>
#include <stdbool.h>

/* The last match so far: its first group, or all of it if the pattern has none. */
struct score {
    bool found;
    char text[64];
};

/* An extended regular expression, in which \d is a digit too. Errors are KT_USAGE. After success,
 * free it with regfree. */
int score_compile(regex_t *pattern, const char *text, struct kt_error *error);
void score_search(const regex_t *pattern, const char *lines, struct score *score);
/* Fails unless all of the match is a number above zero. */
int score_value(const struct score *score, double *value, struct kt_error *error);

#endif
