#include "denial.h"

#include <ktoll/error.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Fails the call where the low half of its first argument passes the test against the value. */
static void deny_if(unsigned call, unsigned test, unsigned value, unsigned code)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | code),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {KT_LENGTH(steps), steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0) {
        perror("install a seccomp filter");
        _exit(127);
    }
}

static void deny(unsigned call, unsigned code)
{
    deny_if(call, BPF_JGE, 0, code);
}

void deny_ipv6(void)
{
    deny_if(SYS_socket, BPF_JEQ, AF_INET6, EAFNOSUPPORT);
}

void deny_as_a_container(void)
{
    deny(SYS_io_uring_setup, EPERM);
    deny(SYS_unshare, EPERM);
    deny(SYS_setns, EPERM);
    deny(SYS_clone3, ENOSYS);
    deny_if(SYS_clone, BPF_JSET, CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS, EPERM);
}
