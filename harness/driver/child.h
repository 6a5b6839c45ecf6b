/* A program that the harness runs, in a process group of its own, with its output captured. It gets
 * SIGTERM when the harness dies. Every wait has a watchdog, and ends early on an interruption. */
#ifndef HARNESS_DRIVER_CHILD_H
#define HARNESS_DRIVER_CHILD_H

#include "change.h"
#include "watchdog.h"

#include <sys/types.h>

struct child {
    pid_t process; /* 0 once it has been reaped */
    int input, output, errors;
    struct kt_text unread;   /* output */
    struct kt_text messages; /* the end of its standard error */
    int wait_status;
};

enum child_event { CHILD_LINE, CHILD_ENDED, CHILD_TIMED_OUT, CHILD_INTERRUPTED };

/* The first argument is a path. `changes` may be NULL. Free the child even after a failure. */
int child_start(struct child *child, const struct kt_strings *arguments,
                const struct changes *changes, struct kt_error *error);
/* A child that has gone shows at the next read. */
void child_send(struct child *child, const char *line);
/* After CHILD_LINE the caller frees *line; after CHILD_ENDED, wait_status is set. */
enum child_event child_read(struct child *child, struct watchdog *watchdog, char **line);
/* The last line of its standard error, or "". */
const char *child_last_message(struct child *child);
/* If it still runs: asks it to stop, gives it a moment to clean up, then kills its group. */
void child_free(struct child *child);

#endif
