/* Lets runs on one machine notice each other, whoever started them, without a file to clean up. */
#ifndef HARNESS_DRIVER_PRESENCE_H
#define HARNESS_DRIVER_PRESENCE_H

#include <stdbool.h>

/* Lasts until the process ends. */
void presence_announce(void);
/* Looks for another run, with one system call, and says whether one has ever been seen. */
bool presence_check(void);

#endif
