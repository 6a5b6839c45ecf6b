/* Running other programs: ktoll itself, QEMU, mke2fs and decompressors. */
#ifndef HARNESS_BOOTS_PROCESS_H
#define HARNESS_BOOTS_PROCESS_H

#include <ktoll/text.h>
#include <sys/types.h>

/* Starts a program, looked up on PATH, with no input. Its output and errors go to the descriptors.
 * It gets SIGTERM if this process dies. Returns its id, or -1. */
pid_t boots_start(const struct kt_strings *arguments, int output, int errors,
                  struct kt_error *error);
/* Waits for a moment, and says whether it has ended. While signals are held (see interrupt.h), an
 * interruption is passed on as SIGTERM. */
bool boots_has_ended(pid_t process, int *wait_status);
/* Returns its wait status. */
int boots_wait(pid_t process);

/* Runs one to its end and appends its output. It fails, quoting the program's errors, unless that
 * exits with 0; an exit code of 2 gives KT_USAGE, and a missing program gives the code ENOENT. */
int boots_capture(const struct kt_strings *arguments, struct kt_text *output,
                  struct kt_error *error);

#endif
