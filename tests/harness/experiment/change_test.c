/* The changes themselves. */
#include "harness/machine/seccomp.h"
#include "harness/machine/speculation.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* What GET answers before and after SET, as the kernel's x86 code does. */
static const struct {
    int before, refusal, after;
    const char *complaint;
} kernels[] = {
    {3, 0, 5, NULL},
    {9, EPERM, 9, NULL},
    {3, 0, 3, "reads back \"off\""},
    {3, EPERM, 3, "refused"},
    {2, ENXIO, 2, "\"always off\""},
    {4, 0, 4, "\"always on\""},
    {0, ENXIO, 0, "\"not affected\""},
    {-1, ENODEV, -1, "\"unsupported\""},
};
static int kernel_row;
static unsigned long requested;

static int fake_get(unsigned long control)
{
    ck_assert_uint_eq(control, PR_SPEC_STORE_BYPASS);
    return requested == PR_SPEC_DISABLE ? kernels[kernel_row].after : kernels[kernel_row].before;
}

static int fake_set(unsigned long control, unsigned long value)
{
    ck_assert_uint_eq(control, PR_SPEC_STORE_BYPASS);
    requested = value;
    errno = kernels[kernel_row].refusal;
    return errno ? -1 : 0;
}

TEST_EACH(a_mitigation_counts_only_when_it_reads_back, KT_LENGTH(kernels))
{
    struct kt_error error = {0};
    kernel_row = row;
    int result = speculation_mitigate(SPECULATION_SSBD,
                                      &(struct kt_speculation){fake_get, fake_set}, &error);
    ck_assert_int_eq(result, kernels[row].complaint ? -1 : 0);
    if (kernels[row].complaint) {
        ck_assert_int_eq(error.status, KT_SKIPPED);
        assert_contains(error.message, kernels[row].complaint);
    }
}

/* Returns the number of the first expectation that fails. */
static int probe_filter(void)
{
    struct kt_error error;
    int private = MAP_PRIVATE | MAP_ANONYMOUS;
    if (seccomp_install(&error) < 0)
        return 1;
    if (syscall(SYS_getppid) <= 0 || socket(AF_UNIX, SOCK_STREAM, 0) < 0 ||
        syscall(SYS_mmap, NULL, 4096, PROT_READ | PROT_WRITE, private, -1, 0) == -1)
        return 2;
    /* What a JIT asks for. */
    long code = syscall(SYS_mmap, NULL, 4096, PROT_WRITE | PROT_EXEC, private, -1, 0);
    if (code == -1 || syscall(SYS_mprotect, code, 4096, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return 3;
    if (socket(AF_APPLETALK, SOCK_DGRAM, 0) != -1 || errno != EPERM)
        return 4;
    if (syscall(SYS_mprotect, code, 4096, PROT_READ | PROT_GROWSUP) != -1 || errno != EPERM)
        return 5;
    return fcntl(-1, F_NOTIFY, 0) == -1 && errno == EBADF &&
                   syscall(SYS_msgctl, -1, 0, NULL) == -1 && errno == EINVAL
               ? 0
               : 6;
}

TEST(the_filter_allows_by_call_and_by_argument)
{
    pid_t child = fork();
    if (child == 0)
        _exit(probe_filter());
    ck_assert_int_eq(test_wait(child), 0);
}

TEST(exec_applies_changes_to_any_program)
{
    struct test_output output = test_shell("ktoll exec --change seccomp --change env:X=y -- sh -c "
                                           "'echo $X; cat /proc/self/status; exit 9'");
    assert_status(output, 9);
    ck_assert(kt_starts_with(output.out, "y\n"));
    assert_contains(output.out, "Seccomp:\t2");
    assert_status(test_shell("ktoll exec --change dir:. -- true"), 2);
}
