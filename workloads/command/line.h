/* A command line as a user wrote it, and the words that start it. */
#ifndef WORKLOADS_COMMAND_LINE_H
#define WORKLOADS_COMMAND_LINE_H

#include <ktoll/text.h>

#define PORT_VARIABLE "KTOLL_PORT"
#define SCRATCH_VARIABLE "KTOLL_SCRATCH"

void line_for_shell(const char *line, struct kt_strings *words);

/* Splits at spaces, and obeys quotes and backslashes as a shell does. The two variables above are
 * replaced wherever they stand. What only a shell could do, such as a pipe, is KT_USAGE. */
int line_split(const char *line, struct kt_strings *words, struct kt_error *error);

/* Whether the line, which may be NULL, asks for a scratch directory by naming its variable. */
bool line_wants_scratch(const char *line);

#endif
