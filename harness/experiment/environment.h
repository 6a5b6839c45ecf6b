/* The variables of glibc's loader and allocator, which it ignores in silence when misspelt. */
#ifndef HARNESS_EXPERIMENT_ENVIRONMENT_H
#define HARNESS_EXPERIMENT_ENVIRONMENT_H

#include <ktoll/text.h>

/* Refuses (KT_USAGE) a NAME=VALUE that is meant for them, and that the program would ignore. */
int environment_check(const char *assignment, const char *program, struct kt_error *error);

#endif
