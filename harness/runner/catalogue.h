/* This program's family and tests, and how they describe themselves. */
#ifndef HARNESS_RUNNER_CATALOGUE_H
#define HARNESS_RUNNER_CATALOGUE_H

#include "settings.h"

/* "os" in ktoll-os. The build sets it, so a renamed program keeps its tests' ids. */
const char *runner_family(void);

/* Sorted. */
void runner_test_names(struct kt_strings *names);

/* The test's spec (see harness/base/program.h), with all that the harness needs to know. */
struct kt_json *runner_describe(const struct runner_settings *settings);

/* {"format", "family", "build", "tests", "commands"}, or NULL. */
struct kt_json *runner_describe_program(struct kt_error *error);

#endif
