#include "tests/workloads/sabotage/sabotage.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

pid_t __real_getppid(void), __wrap_getppid(void);
long __real_syscall(long number, ...), __wrap_syscall(long number, long a, long b, long c, long d);
void *__real_mmap64(void *, size_t, int, int, int, off_t);
void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int file, off_t offset);

pid_t __wrap_getppid(void)
{
    return __real_getppid() + (strcmp(sabotaged_test, "syscall") == 0);
}

/* Claims success without entering the kernel. */
long __wrap_syscall(long number, long a, long b, long c, long d)
{
    const char *test = sabotaged_test;
    if (strcmp(test, "entry") == 0 || strcmp(test, "futex-hash") == 0 ||
        strcmp(test, "signal") == 0)
        return 0;
    return __real_syscall(number, a, b, c, d);
}

void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *region = __real_mmap64(address, size, protection, flags, file, offset);
    if (strcmp(sabotaged_test, "mmap") == 0 && region != MAP_FAILED)
        memset(region, 1, size);
    return region;
}

static void claim_more_operations(struct kt_run *run)
{
    run->ops = 1000 * (run->ops + run->warmup_ops);
}

static void send_stray_event(struct kt_worker *worker)
{
    (void)worker;
    for (int descriptor = 3; descriptor < 200; descriptor++) {
        char path[40], target[40] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "eventfd"))
            eventfd_write(descriptor, 1);
    }
}

static void send_stray_byte(struct kt_worker *worker)
{
    (void)worker;
    for (int descriptor = 3; descriptor < 200; descriptor++) {
        int flags = fcntl(descriptor, F_GETFL);
        if (flags >= 0 && flags & O_DIRECT && write(descriptor, "x", 1) == 1)
            return;
    }
}

static void *take_a_turn(void *worker)
{
    kt_test_find("thread-switch")->run(worker, 2);
    return NULL;
}

/* To the test, this looks like a kernel that resumed it with the wrong thread-local storage. */
static void borrow_another_thread(struct kt_worker *worker)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, take_a_turn, worker) == 0)
        pthread_join(thread, NULL);
}

static const struct sabotage faults[] = {
    {"syscall", "", "getppid gave"},
    {"entry", "", "did not fail with ENOSYS"},
    {"futex-hash", "", "accepted the wrong value"},
    {"signal", "", "not handled exactly once"},
    {"mmap", "", "not zeroed"},
    {"control", "", "the chain advanced", .before_verify = claim_more_operations},
    {"page-fault", "", "faults for", .before_verify = claim_more_operations},
    {"epoll-wait", "", "signals were sent", send_stray_event},
    {"pipe-switch", "", "pipe", send_stray_byte},
    {"thread-switch", "", "the threads counted", borrow_another_thread},
};

TEST_EACH(a_fault_gives_no_score, KT_LENGTH(faults))
{
    assert_sabotage_fails(&faults[row]);
}
