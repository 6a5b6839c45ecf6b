/* A program that the harness runs, in a process group of its own, with its output captured. The
 * group ends when the harness does. Every wait has a watchdog, and ends early on an interruption.
 */
#ifndef HARNESS_PROCESS_CHILD_H
#define HARNESS_PROCESS_CHILD_H

#include "watchdog.h"

#include <ktoll/text.h>
#include <sys/types.h>

struct child_request {
    const struct kt_strings *arguments; /* the first is looked up on PATH */
    /* Optional: runs in the new process, just before the program. */
    int (*prepare)(const void *context, struct kt_error *error);
    const void *context;
};

struct child {
    pid_t process; /* 0 once it has been reaped */
    _Atomic pid_t *group;
    int input, output, errors;
    struct kt_text unsent;   /* input */
    struct kt_text unread;   /* output */
    struct kt_text messages; /* the end of its standard error */
    int wait_status;
};

enum child_event { CHILD_LINE, CHILD_ENDED, CHILD_TIMED_OUT, CHILD_INTERRUPTED };

/* A missing program gives the code ENOENT. Free the child even after a failure. */
int child_start(struct child *child, const struct child_request *request, struct kt_error *error);
/* Never waits: the rest of a long line goes during child_read, where a child that has gone shows.
 */
void child_send(struct child *child, const char *line);
/* After CHILD_LINE the caller frees *line; after CHILD_ENDED, wait_status is set. With a NULL line,
 * all output stays in `unread`. */
enum child_event child_read(struct child *child, struct watchdog *watchdog, char **line);
/* If it still runs: asks it to stop, gives it a moment to clean up, then kills its group. */
void child_free(struct child *child);

/* Start from {0}. */
struct child_output {
    struct kt_text output, messages;
    int wait_status;
};

/* Runs a program to its end, without input. Unless it exits with 0, this fails with "exited with
 * code 1. LAST MESSAGE" or the like. Free the output either way. */
int child_run(const struct child_request *request, uint64_t limit_ns, struct child_output *output,
              struct kt_error *error);
void child_output_free(struct child_output *output);

/* The same for a system's tool, which gets a minute. Its output replaces the text. */
struct child_tool {
    const char *program, *options; /* with spaces between them */
    const char *operand;           /* optional, as the rest are */
    int (*prepare)(const void *context, struct kt_error *error);
    const void *context;
};
int child_run_tool(struct child_tool tool, struct kt_text *printed, struct kt_error *error);

/* The last line of the messages, or "". It cuts the line ends that follow. */
const char *child_last_message(struct kt_text *messages);

#endif
