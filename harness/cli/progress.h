/* Progress on standard error: one redrawn line with the time left on a terminal, else a plain line
 * after each pass over the tests. Nothing is printed while a test runs. */
#ifndef HARNESS_CLI_PROGRESS_H
#define HARNESS_CLI_PROGRESS_H

#include "harness/experiment/experiment.h"

void progress_show_round(const struct experiment *experiment, size_t test);
void progress_show_pass(const struct experiment *experiment);
/* Stays on a terminal too. It may have several lines, of any program's. */
void progress_show_message(const char *text);
void progress_clear(void);

#endif
