/* What runs inside a guest, and what the host agrees with it.
 *
 * On a serial port apart from the console, the agent first sends {"disk", "warnings"}. Then it
 * answers each request, one line of JSON, with another. A request names a "call" of machine.h,
 * which the agent makes on its own machine. A document that it returns is the whole answer. An
 * answer with "error" and "status" is a failure. */
#ifndef HARNESS_MACHINE_AGENT_H
#define HARNESS_MACHINE_AGENT_H

#include "machine.h"

/* {"host", "directory", "environment", "disk", "nvme"} */
#define AGENT_SETTINGS "/ktoll-guest.json"
#define AGENT_MODULES "/ktoll-modules" /* holds a directory for each kernel release */
#define AGENT_SCRATCH "/ktoll-scratch"

#ifdef __aarch64__
#define AGENT_PORT "/dev/ttyS0"
#else
#define AGENT_PORT "/dev/ttyS1"
#endif

/* Sets up a guest's system, and serves. It refuses to be anything but a guest's first process. */
int agent_init(struct kt_error *error);
/* Sends the greeting, and answers until the input ends. */
int agent_serve(struct machine *machine, const struct kt_json *greeting, FILE *input, FILE *output,
                struct kt_error *error);

#endif
