/* Preloaded, it plays a kernel with per-task speculation control. The environment carries the state
 * through fork and exec. With MOCK_SECCOMP_LOCKS, a filter forces both mitigations on, as kernels
 * before 5.16 did. */
#include <linux/prctl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int prctl(int option, ...);

int prctl(int option, ...)
{
    unsigned long words[4];
    va_list arguments;
    va_start(arguments, option);
    for (int i = 0; i < 4; i++)
        words[i] = va_arg(arguments, unsigned long);
    va_end(arguments);
    const char *state = words[0] == PR_SPEC_STORE_BYPASS ? "MOCK_SSBD" : "MOCK_STIBP";
    if (option == PR_SET_SECCOMP && getenv("MOCK_SECCOMP_LOCKS"))
        setenv("MOCK_LOCKED", "1", 1);
    if (option == PR_SET_SPECULATION_CTRL)
        return words[1] == PR_SPEC_DISABLE ? setenv(state, "1", 1) : unsetenv(state);
    if (option == PR_GET_SPECULATION_CTRL)
        return (int)(PR_SPEC_PRCTL | (getenv("MOCK_LOCKED") ? PR_SPEC_FORCE_DISABLE
                                      : getenv(state)       ? PR_SPEC_DISABLE
                                                            : PR_SPEC_ENABLE));
    return (int)syscall(SYS_prctl, option, words[0], words[1], words[2], words[3]);
}
