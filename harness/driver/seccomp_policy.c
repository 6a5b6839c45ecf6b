#include "seccomp_policy.h"

#include <fcntl.h>
#include <ktoll/error.h>
#include <linux/audit.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#define RSEQ 334
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#define RSEQ 293
#endif

#ifdef ARCHITECTURE
/* Calls since Linux 5.1 have one number everywhere, which older headers lack. */
enum { IO_URING_SETUP = 425, IO_URING_ENTER, IO_URING_REGISTER, PIDFD_SEND_SIGNAL = 424 };
enum { PIDFD_OPEN = 434, CLONE3, CLOSE_RANGE, OPENAT2, FACCESSAT2 = 439, EPOLL_PWAIT2 = 441 };
enum { FUTEX_WAITV = 449 };
enum { POISON_PAGE = 100, OFFLINE_PAGE };

/* clang-format off */
#define ALLOW(name) {SYS_##name}
#define INSPECT(name, argument, mask, test, ...)                                                   \
    {SYS_##name, test, argument, (uint32_t)(mask), (const uint32_t[]){__VA_ARGS__},                \
     KT_LENGTH(((const uint32_t[]){__VA_ARGS__}))}

const struct seccomp_rule seccomp_rules[] = {
    INSPECT(futex, 1, FUTEX_CMD_MASK, SECCOMP_ONE_OF, FUTEX_WAIT, FUTEX_WAKE, FUTEX_REQUEUE,
            FUTEX_CMP_REQUEUE, FUTEX_WAKE_OP, FUTEX_WAIT_BITSET, FUTEX_WAKE_BITSET),
    INSPECT(mmap, 2, PROT_WRITE | PROT_EXEC, SECCOMP_NONE_OF, PROT_WRITE | PROT_EXEC),
    INSPECT(mprotect, 2, PROT_WRITE | PROT_EXEC, SECCOMP_NONE_OF, PROT_WRITE | PROT_EXEC),
    INSPECT(madvise, 2, ~0U, SECCOMP_NONE_OF, POISON_PAGE, OFFLINE_PAGE),
    INSPECT(clone, 0, CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_PTRACE, SECCOMP_ONE_OF, 0),
    INSPECT(unshare, 0, CLONE_NEWCGROUP | CLONE_NEWIPC, SECCOMP_ONE_OF, 0),
    INSPECT(socket, 0, ~0U, SECCOMP_ONE_OF, AF_UNIX, AF_INET, AF_INET6, AF_NETLINK),
    INSPECT(socketpair, 0, ~0U, SECCOMP_ONE_OF, AF_UNIX),
    INSPECT(ioctl, 1, ~0U, SECCOMP_NONE_OF, TIOCSTI, TIOCLINUX, TIOCSETD),
    INSPECT(fcntl, 1, ~0U, SECCOMP_NONE_OF, F_SETLEASE, F_NOTIFY),
    INSPECT(prctl, 0, ~0U, SECCOMP_NONE_OF, PR_SET_MM),
    INSPECT(personality, 0, ~0U, SECCOMP_ONE_OF, 0, 0x40000 /* no randomisation */, ~0U),

    /* Files. */
    ALLOW(read), ALLOW(write), ALLOW(readv), ALLOW(writev), ALLOW(pread64), ALLOW(pwrite64),
    ALLOW(preadv), ALLOW(pwritev), ALLOW(preadv2), ALLOW(pwritev2), ALLOW(openat), ALLOW(close),
    ALLOW(lseek), ALLOW(fstat), ALLOW(newfstatat), ALLOW(statx), ALLOW(statfs), ALLOW(fstatfs),
    ALLOW(faccessat), ALLOW(readlinkat), ALLOW(getdents64), ALLOW(mkdirat), ALLOW(mknodat),
    ALLOW(unlinkat), ALLOW(renameat), ALLOW(renameat2), ALLOW(linkat), ALLOW(symlinkat),
    ALLOW(fchmod), ALLOW(fchmodat), ALLOW(fchown), ALLOW(fchownat), ALLOW(utimensat),
    ALLOW(truncate), ALLOW(ftruncate), ALLOW(fallocate), ALLOW(fadvise64), ALLOW(readahead),
    ALLOW(fsync), ALLOW(fdatasync), ALLOW(sync), ALLOW(syncfs), ALLOW(sync_file_range),
    ALLOW(flock), ALLOW(dup), ALLOW(dup3), ALLOW(pipe2), ALLOW(sendfile), ALLOW(splice),
    ALLOW(tee), ALLOW(vmsplice), ALLOW(copy_file_range), ALLOW(getcwd), ALLOW(chdir),
    ALLOW(fchdir), ALLOW(umask), ALLOW(getxattr), ALLOW(lgetxattr), ALLOW(fgetxattr),
    ALLOW(listxattr), ALLOW(llistxattr), ALLOW(flistxattr), ALLOW(memfd_create), ALLOW(io_setup),
    ALLOW(io_destroy), ALLOW(io_submit), ALLOW(io_getevents), ALLOW(io_cancel),
    ALLOW(inotify_init1), ALLOW(inotify_add_watch), ALLOW(inotify_rm_watch), ALLOW(ioprio_get),
    ALLOW(ioprio_set),
    /* Memory. */
    ALLOW(brk), ALLOW(munmap), ALLOW(mremap), ALLOW(msync), ALLOW(mincore), ALLOW(mlock),
    ALLOW(munlock), ALLOW(mlockall), ALLOW(munlockall), ALLOW(membarrier), ALLOW(get_mempolicy),
    ALLOW(set_mempolicy), ALLOW(mbind), ALLOW(shmget), ALLOW(shmat), ALLOW(shmdt), ALLOW(shmctl),
    /* Processes, threads and signals. */
    ALLOW(execve), ALLOW(execveat), ALLOW(exit), ALLOW(exit_group), ALLOW(wait4), ALLOW(waitid),
    ALLOW(getpid), ALLOW(getppid), ALLOW(gettid), ALLOW(getpgid), ALLOW(setpgid), ALLOW(getsid),
    ALLOW(setsid), ALLOW(getuid), ALLOW(geteuid), ALLOW(getgid), ALLOW(getegid), ALLOW(getresuid),
    ALLOW(getresgid), ALLOW(getgroups), ALLOW(setuid), ALLOW(setgid), ALLOW(setreuid),
    ALLOW(setregid), ALLOW(setresuid), ALLOW(setresgid), ALLOW(setgroups), ALLOW(capget),
    ALLOW(capset), ALLOW(setns), ALLOW(seccomp), ALLOW(set_tid_address), ALLOW(set_robust_list),
    ALLOW(get_robust_list), ALLOW(prlimit64), ALLOW(getrlimit), ALLOW(setrlimit), ALLOW(getrusage),
    ALLOW(getpriority), ALLOW(setpriority), ALLOW(getcpu), ALLOW(sched_yield),
    ALLOW(sched_getaffinity), ALLOW(sched_setaffinity), ALLOW(sched_getparam),
    ALLOW(sched_setparam), ALLOW(sched_getscheduler), ALLOW(sched_setscheduler),
    ALLOW(sched_getattr), ALLOW(sched_setattr), ALLOW(sched_get_priority_max),
    ALLOW(sched_get_priority_min), ALLOW(kill), ALLOW(tkill), ALLOW(tgkill), ALLOW(rt_sigaction),
    ALLOW(rt_sigprocmask), ALLOW(rt_sigreturn), ALLOW(rt_sigpending), ALLOW(rt_sigsuspend),
    ALLOW(rt_sigtimedwait), ALLOW(rt_sigqueueinfo), ALLOW(rt_tgsigqueueinfo), ALLOW(sigaltstack),
    ALLOW(signalfd4), ALLOW(restart_syscall), ALLOW(semget), ALLOW(semop), ALLOW(semtimedop),
    ALLOW(semctl), ALLOW(uname), ALLOW(sysinfo), ALLOW(getrandom),
    /* Time and waiting. */
    ALLOW(clock_gettime), ALLOW(clock_getres), ALLOW(clock_nanosleep), ALLOW(nanosleep),
    ALLOW(gettimeofday), ALLOW(times), ALLOW(getitimer), ALLOW(setitimer), ALLOW(timer_create),
    ALLOW(timer_settime), ALLOW(timer_gettime), ALLOW(timer_getoverrun), ALLOW(timer_delete),
    ALLOW(timerfd_create), ALLOW(timerfd_settime), ALLOW(timerfd_gettime), ALLOW(eventfd2),
    ALLOW(epoll_create1), ALLOW(epoll_ctl), ALLOW(epoll_pwait), ALLOW(ppoll), ALLOW(pselect6),
    /* Sockets. */
    ALLOW(bind), ALLOW(listen), ALLOW(accept), ALLOW(accept4), ALLOW(connect), ALLOW(shutdown),
    ALLOW(getsockname), ALLOW(getpeername), ALLOW(getsockopt), ALLOW(setsockopt), ALLOW(sendto),
    ALLOW(recvfrom), ALLOW(sendmsg), ALLOW(recvmsg), ALLOW(sendmmsg), ALLOW(recvmmsg),
    {IO_URING_SETUP}, {IO_URING_ENTER}, {IO_URING_REGISTER}, {PIDFD_SEND_SIGNAL}, {PIDFD_OPEN},
    {CLONE3}, {CLOSE_RANGE}, {OPENAT2}, {FACCESSAT2}, {EPOLL_PWAIT2}, {FUTEX_WAITV}, {RSEQ},
#ifdef __x86_64__
    ALLOW(open), ALLOW(creat), ALLOW(stat), ALLOW(lstat), ALLOW(access), ALLOW(readlink),
    ALLOW(getdents), ALLOW(mkdir), ALLOW(rmdir), ALLOW(unlink), ALLOW(rename), ALLOW(link),
    ALLOW(symlink), ALLOW(chmod), ALLOW(chown), ALLOW(lchown), ALLOW(dup2), ALLOW(pipe),
    ALLOW(fork), ALLOW(vfork), ALLOW(arch_prctl), ALLOW(getpgrp), ALLOW(pause), ALLOW(alarm),
    ALLOW(time), ALLOW(poll), ALLOW(select), ALLOW(epoll_create), ALLOW(epoll_wait),
    ALLOW(eventfd), ALLOW(signalfd),
#endif
};
/* clang-format on */

const uint32_t seccomp_architecture = ARCHITECTURE;
const size_t seccomp_rule_count = KT_LENGTH(seccomp_rules);
#else
const struct seccomp_rule seccomp_rules[1] = {0};
const uint32_t seccomp_architecture = 0;
const size_t seccomp_rule_count = 0;
#endif
