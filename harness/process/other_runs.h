/* Lets runs on one machine notice each other, whoever started them, without a file to clean up. */
#ifndef HARNESS_PROCESS_OTHER_RUNS_H
#define HARNESS_PROCESS_OTHER_RUNS_H

#include <stdbool.h>

/* Lasts until the process ends. */
void other_runs_announce(void);
/* Looks for another run, with one system call, and says whether one has ever been seen. */
bool other_runs_seen(void);

#endif
