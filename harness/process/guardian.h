/* The guardian is a process that sleeps until the harness has ended, even by SIGKILL, and then
 * restores the kernel's settings and ends whatever is left of the harness's children and of all
 * that they started. */
#ifndef HARNESS_PROCESS_GUARDIAN_H
#define HARNESS_PROCESS_GUARDIAN_H

#include <ktoll/clock.h>
#include <ktoll/error.h>
#include <stdbool.h>
#include <sys/types.h>

/* From SIGTERM to SIGKILL: above the longest time that a workload gives its test to tear down. */
#define GUARDIAN_GRACE_NS (12 * KT_SECOND)

/* Starts it if need be, and returns the place where a new child must store its process group, or
 * NULL. */
_Atomic pid_t *guardian_reserve(struct kt_error *error);
/* After a child was reaped. Its group stays guarded for as long as it has members. */
void guardian_leader_gone(_Atomic pid_t *group);
/* Returns whether any is left. */
bool guardian_signal_groups(int signal_number);
/* Before the harness exits: ends a guardian that has nothing to do, so that it leaves no orphan. */
void guardian_finish(void);

/* Before a setting under /proc or /sys is changed: the value to write back. */
int guardian_keep_value(const char *path, const char *value, struct kt_error *error);
/* Writes them back now, the last first, and forgets them. It goes on after a failure. */
int guardian_restore_values(struct kt_error *error);
/* Sets errno and returns -1. */
int guardian_write_value(const char *path, const char *value);

#endif
