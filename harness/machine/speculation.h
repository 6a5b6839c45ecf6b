/* Turning a speculation mitigation on for the calling thread and all that it starts. */
#ifndef HARNESS_MACHINE_SPECULATION_H
#define HARNESS_MACHINE_SPECULATION_H

#include "harness/base/task_state.h"

enum speculation_control { SPECULATION_SSBD, SPECULATION_STIBP };

/* Sets it and reads it back. KT_SKIPPED, naming the boot flag, without per-task control. */
int speculation_mitigate(enum speculation_control control, const struct kt_speculation *kernel,
                         struct kt_error *error);

/* Whether a name from kt_speculation_name means that the mitigation is in force. */
bool speculation_is_on(const char *name);

#endif
