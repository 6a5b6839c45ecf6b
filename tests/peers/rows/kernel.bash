# The kernel family beside perf bench and stress-ng.
# shellcheck source=tests/peers/lib/stress_ng.bash
source "${BASH_SOURCE[0]%/*}/../lib/stress_ng.bash"

# kernel_ours CPUS TEST [OPTION...]
kernel_ours() {
    ktoll_result taskset -c "$1" ktoll-kernel "${@:2}" --time "$(sized 250ms 25ms)"
}

kernel_perf_syscall() {
    local calls micros
    calls=$(sized 2000000 1000)
    micros=$(taskset -c "$CPU0" perf bench syscall basic -l "$calls" | awk '/usecs/ { print $1 }')
    result "$calls" "$(calculate "$calls * $micros / 1e6")"
}

# One of perf's operations is a round trip, which is two hand-overs.
kernel_perf_pipe() {
    local trips micros
    trips=$(sized 50000 100)
    micros=$(taskset -c "$CPU0" perf bench sched pipe -T -l "$trips" | awk '/usecs/ { print $1 }')
    result $((2 * trips)) "$(calculate "$trips * $micros / 1e6")"
}

# kernel_perf_threads THREADS ARGUMENT...: these run for whole seconds, and print a rate per thread.
kernel_perf_threads() {
    local threads=$1 seconds=1 rate
    [[ -z $COUNTING ]] || seconds=$(sized 3 1)
    rate=$(taskset -c "$CPU0,$CPU1" perf bench "${@:2}" -t "$threads" -r "$seconds" |
        awk '/^Averaged/ { print $2 }')
    result $((rate * threads * seconds)) "$seconds"
}

# Each of its operations grows the heap by 1 MiB and touches the new pages.
kernel_bigheap() {
    OPS_EACH=$((1048576 / $(getconf PAGESIZE))) stress_ng_result bigheap 64 --bigheap-growth 1M
}

# With 16 KiB, each of its operations maps, fills and unmaps the region 64 times.
kernel_vm() {
    OPS_EACH=64 stress_ng_result vm 200 --vm-bytes 16k --vm-method write64 --no-madvise
}

# The commands are expanded when they run.
# shellcheck disable=SC2016
{
    goal=(target=0.95 ceiling=1.2 calls=total:15%)
    row kernel.syscall "${goal[@]}" ceiling=1.05 needs=perf:linux-perf \
        ours='kernel_ours $CPU0 syscall' peer='perf bench syscall:kernel_perf_syscall'
    row kernel.futex-hash "${goal[@]}" needs=perf:linux-perf \
        ours='kernel_ours $CPU0,$CPU1 futex-hash --threads 2' \
        peer='perf bench futex:kernel_perf_threads 2 futex hash -s'
    row kernel.epoll-wait "${goal[@]}" needs=perf:linux-perf \
        ours='kernel_ours $CPU0,$CPU1 epoll-wait --threads 1 --placement free' \
        peer='perf bench epoll:kernel_perf_threads 1 epoll wait --noaffinity'
    row kernel.pipe-switch "${goal[@]}" needs=stress-ng:stress-ng \
        ours='kernel_ours $CPU0 pipe-switch' \
        peer='stress-ng switch:stress_ng_result switch 60000 --switch-method pipe'
    row kernel.thread-switch "${goal[@]}" needs=perf:linux-perf \
        ours='kernel_ours $CPU0 thread-switch' peer='perf bench sched pipe:kernel_perf_pipe'
    row kernel.signal "${goal[@]}" calls=kill+tgkill:15% needs=stress-ng:stress-ng \
        ours='kernel_ours $CPU0 signal' peer='stress-ng signal:stress_ng_result signal 80000'
    row kernel.mmap "${goal[@]}" calls=mmap+munmap:15% needs=stress-ng:stress-ng \
        ours='kernel_ours $CPU0 mmap --pages 4' peer='stress-ng vm:kernel_vm'
    # Neither side makes calls to speak of.
    row kernel.page-fault target=0.95 ceiling=1.2 speed-only needs=stress-ng:stress-ng \
        ours='kernel_ours $CPU0 page-fault --size 64M' peer='stress-ng bigheap:kernel_bigheap'
}
