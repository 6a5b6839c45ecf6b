/* A private corner of the machine for one test: its own mounts and network, with empty /tmp,
 * /var/tmp and /dev/shm, so that nothing outside is touched and whatever is left behind shows. */
#ifndef TESTS_CONDITIONS_STAGE_H
#define TESTS_CONDITIONS_STAGE_H

#include "tests/support/test.h"

#define STAGE_DISK "/tmp/disk" /* the test's directory, on a real file system */
#define STAGE_SCRATCH STAGE_DISK "/scratch"

/* Moves this process onto the stage. False, after test_cannot_run, if namespaces are denied. */
bool stage_enter(void);
void stage_leave(void);

/* Whether it runs as the machine's root, and not only as that of a user namespace. */
bool stage_is_privileged(void);
void stage_set_loopback(bool up);
/* Returns false if the kernel refuses. */
bool stage_write(const char *path, const char *text);

struct stage_command {
    pid_t process;
    int output, errors; /* a pipe, which no limit on file size cuts short, and a file */
};

/* Starts the staged ktoll in an empty directory. `restrict_child`, if not NULL, runs just before.
 */
struct stage_command stage_start(const struct kt_strings *arguments, void (*restrict_child)(void));
/* Returns the status as test_wait does, and appends what it printed. */
int stage_finish(struct stage_command *command, struct kt_text *output, struct kt_text *errors);

/* Fails if a process outlives its command by more than the timeout. */
void stage_assert_no_process(const char *context, uint64_t timeout_ns);
/* Fails if there is a file in the scratch directory or elsewhere, or a new network interface. */
void stage_assert_no_trace(const char *context, const char *scratch);

#endif
