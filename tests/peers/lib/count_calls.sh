#!/bin/bash
# count_calls.sh FILE COMMAND...: writes "NAME COUNT" lines, and "total COUNT", for a command and
# all that it starts. Tracepoint counters barely slow a call, so programs batch as they always do.
# strace is the fallback: its delay makes batches larger, and its counts are marked.
set -euo pipefail
file=$1
shift

# Each counter takes some 15 ms to release, so only these are told apart.
named='read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 fsync fdatasync
    sync_file_range msync fadvise64 lseek openat close unlink unlinkat newfstatat fcntl ioctl
    sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg socket connect accept accept4 shutdown
    setsockopt getsockopt epoll_wait epoll_pwait epoll_ctl poll ppoll select pselect6 futex
    sched_yield nanosleep clock_nanosleep mmap munmap madvise brk mprotect clone clone3 execve wait4
    rt_sigprocmask getppid getpid gettid getuid getrusage io_submit io_getevents io_pgetevents
    io_uring_enter kill tgkill rt_sigaction'

if perf stat -e raw_syscalls:sys_enter -o /dev/null true 2>/dev/null; then
    events=raw_syscalls:sys_enter
    for call in $named ${COUNT_CALLS:-}; do
        if [[ -d /sys/kernel/tracing/events/syscalls/sys_enter_$call && $events, != *_$call,* ]]; then
            events+=,syscalls:sys_enter_$call
        fi
    done
    perf stat -x ' ' -o "$file.raw" -e "$events" -- "$@"
    awk '$1 > 0 && sub(/^raw_syscalls:sys_enter/, "total", $2) + sub(/^syscalls:sys_enter_/, "", $2) {
        print $2, $1 }' "$file.raw" >"$file"
elif command -v strace >/dev/null; then
    strace -f -c -U name,calls -o "$file.raw" -- "$@"
    awk '$2 ~ /^[0-9]+$/ { print $1, $2 } END { print "strace", 0 }' "$file.raw" >"$file"
else
    echo 'counting system calls needs the Debian package linux-perf (as root) or strace' >&2
    exit 1
fi
rm -f "$file.raw"
