#include "harness/base/task_state.h"

#include <ktoll/cpus.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

static int get_speculation(unsigned long control)
{
    return prctl(PR_GET_SPECULATION_CTRL, control, 0UL, 0UL, 0UL);
}

static int set_speculation(unsigned long control, unsigned long value)
{
    return prctl(PR_SET_SPECULATION_CTRL, control, value, 0UL, 0UL);
}

const struct kt_speculation kt_kernel_speculation = {.get = get_speculation,
                                                     .set = set_speculation};

const char *kt_speculation_name(int answer)
{
    unsigned long bits = (unsigned long)answer;
    if (answer < 0)
        return "unsupported";
    if (bits == PR_SPEC_NOT_AFFECTED)
        return "not affected";
    /* Speculation that is enabled is not mitigated. */
    if (!(bits & PR_SPEC_PRCTL))
        return bits & PR_SPEC_ENABLE ? "always off" : "always on";
    return bits & PR_SPEC_ENABLE ? "off" : bits & PR_SPEC_FORCE_DISABLE ? "locked on" : "on";
}

static double seccomp_filters(void)
{
    static const char key[] = "\nSeccomp_filters:";
    KT_SCOPED_MEMORY char *status = kt_read_setting("/proc/thread-self/status");
    const char *line = status ? strstr(status, key) : NULL;
    /* Before Linux 5.9 the kernel tells only whether there is one. */
    return line ? strtod(line + strlen(key), NULL) : prctl(PR_GET_SECCOMP, 0UL, 0UL, 0UL, 0UL) == 2;
}

struct kt_json *kt_task_state(void)
{
    struct kt_json *state = kt_json_new(KT_JSON_OBJECT);
    struct kt_cpus cpus;
    struct kt_error ignored;
    kt_json_put_string(state, "ssbd", kt_speculation_name(get_speculation(PR_SPEC_STORE_BYPASS)));
    kt_json_put_string(state, "stibp",
                       kt_speculation_name(get_speculation(PR_SPEC_INDIRECT_BRANCH)));
    kt_json_put_number(state, "seccomp_filters", seccomp_filters());
    kt_json_put_boolean(state, "no_thp", prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) > 0);
    KT_SCOPED_MEMORY char *list =
        kt_cpus_allowed(&cpus, &ignored) == 0 ? kt_cpus_format(&cpus) : NULL;
    kt_json_put_string(state, "cpus", list);
    free(cpus.ids);
    return state;
}
