#include "speculation.h"

#include <string.h>
#include <sys/prctl.h>

#ifdef __aarch64__
#define SSBD_FLAG "ssbd=kernel"
#define STIBP_FLAG NULL
#else
#define SSBD_FLAG "spec_store_bypass_disable=prctl"
#define STIBP_FLAG "spectre_v2_user=prctl"
#endif

static const struct {
    const char *name, *subject;
    unsigned long which;
    const char *boot_flag; /* NULL where the architecture has none */
} controls[] = {
    [SPECULATION_SSBD] = {.name = "ssbd",
                          .subject = "speculative store bypass",
                          .which = PR_SPEC_STORE_BYPASS,
                          .boot_flag = SSBD_FLAG},
    [SPECULATION_STIBP] = {.name = "stibp",
                           .subject = "indirect branch speculation",
                           .which = PR_SPEC_INDIRECT_BRANCH,
                           .boot_flag = STIBP_FLAG},
};

bool speculation_is_on(const char *name)
{
    return !strcmp(name, "on") || !strcmp(name, "locked on") || !strcmp(name, "always on");
}

int speculation_mitigate(enum speculation_control control, const struct kt_speculation *kernel,
                         struct kt_error *error)
{
    const char *name = controls[control].name, *flag = controls[control].boot_flag;
    unsigned long which = controls[control].which;
    int before = kernel->get(which);
    if (before < 0 || !((unsigned long)before & PR_SPEC_PRCTL)) {
        kt_error_set(error, KT_SKIPPED, 0,
                     "%s: this kernel gives no per-task control of %s (the mitigation is \"%s\")",
                     name, controls[control].subject, kt_speculation_name(before));
        if (!flag)
            return kt_skip(error, "%s. Only x86 has it, with spectre_v2_user=prctl",
                           error->message);
        return kt_skip(error,
                       "%s. Boot with %s, and without mitigations=off; the CPU must be affected, "
                       "and a hypervisor must pass the control through",
                       error->message, flag);
    }
    /* Disabling the speculation is what turns the mitigation on. */
    if (!speculation_is_on(kt_speculation_name(before)) && kernel->set(which, PR_SPEC_DISABLE) < 0)
        return kt_skip(error, "%s: the kernel refused to turn it on (%s)", name, strerror(errno));
    /* Some kernels accept the request and do nothing. */
    const char *after = kt_speculation_name(kernel->get(which));
    if (!speculation_is_on(after))
        return kt_skip(error, "%s: the kernel accepted the request, but reads back \"%s\"", name,
                       after);
    return 0;
}
