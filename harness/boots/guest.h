/* What runs inside a guest, and what the host agrees with it.
 *
 * The job, a file in the initramfs, is {"arguments": [...], "host": "...", "port": "/dev/ttyS1",
 * "disk": true}. Without arguments it is a probe. On the port, a serial line apart from the
 * console, the guest sends BOOTS_GUEST_GREETING as soon as it can, and at the end one line of JSON:
 * {"notes": [...]} with "result", or a probe's "system", or "error" and "status". */
#ifndef HARNESS_BOOTS_GUEST_H
#define HARNESS_BOOTS_GUEST_H

#include <ktoll/error.h>

#define BOOTS_GUEST_HOME "/ktoll"
#define BOOTS_GUEST_PROGRAM "/ktoll/bin/ktoll"
#define BOOTS_GUEST_JOB "/ktoll/job.json"
#define BOOTS_GUEST_MODULES "/modules" /* holds a directory for each kernel release */
#define BOOTS_GUEST_SCRATCH "/scratch"
#define BOOTS_GUEST_GREETING "started\n"

/* Does the job and stops the machine. It refuses to be anything but a guest's first process. */
int boots_guest_main(struct kt_error *error);

#endif
