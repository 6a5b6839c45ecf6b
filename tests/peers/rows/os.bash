# The os family. Debian has no OSBench, so each test meets the programs that come nearest.
# shellcheck source=tests/peers/lib/stress_ng.bash
source "${BASH_SOURCE[0]%/*}/../lib/stress_ng.bash"

os_ours() {
    local time=250ms
    [[ -z $COUNTING ]] || time=$(sized 1s 10ms) # a pass can outlast a short run
    ktoll_result taskset -c "$CPU0" ktoll-os "$@" --time "$time"
}

# os_timed OPS COMMAND...: for a peer that has no fine clock of its own.
os_timed() {
    local start=$EPOCHREALTIME
    taskset -c "$CPU0" "${@:2}" >/dev/null
    result "$1" "$(calculate "$EPOCHREALTIME - $start")"
}

# Without transactions to speak of, a PostMark run is a pass of create-files. It needs at least ten.
os_postmark() {
    local passes pass
    passes=$(sized 10 1)
    printf 'set %s\n' 'number 1000' 'size 32' 'transactions 10' >commands
    for ((pass = 0; pass < passes; pass++)); do echo run; done >>commands
    os_timed $((passes * 1000)) postmark commands
}

# With no breakpoints, this starts passes of threads and joins them.
os_perf_threads() {
    local passes micros
    passes=$(sized 120 10)
    micros=$(taskset -c "$CPU0" perf bench -r "$passes" breakpoint thread -b 0 -p 1 -t 40 |
        awk '$2 == "usecs/op" { print $1 }')
    result $((passes * 40)) "$(calculate "$passes * 40 * $micros / 1e6")"
}

# stress-ng's exec stressor starts stress-ng itself, and refuses root. xargs starts ktoll's program.
os_xargs() {
    local count program
    count=$(sized 360 36)
    program=$(dirname "$(command -v ktoll-os)")/../libexec/ktoll/empty
    seq "$count" >words
    os_timed "$count" xargs -a words -n 1 -P 3 "$program"
}

goal=(target=0.95 ceiling=1.2 calls=total:15%)
row os.create-files "${goal[@]}" needs=postmark:postmark \
    ours='os_ours create-files --files 1000' peer='postmark:os_postmark'
row os.create-threads "${goal[@]}" needs='perf:linux-perf stress-ng:stress-ng' \
    ours='os_ours create-threads --children 40' peer='perf bench breakpoint:os_perf_threads' \
    peer='stress-ng pthread:stress_ng_result pthread 2000 --pthread-max 40'
row os.create-processes "${goal[@]}" needs=stress-ng:stress-ng \
    ours='os_ours create-processes --children 8' \
    peer='stress-ng fork:stress_ng_result fork 640 --fork-max 8'
row os.launch-programs "${goal[@]}" needs=xargs:findutils \
    ours='os_ours launch-programs --children 3' peer='xargs:os_xargs'
row os.mem-alloc "${goal[@]}" needs=stress-ng:stress-ng ours='os_ours mem-alloc --blocks 30000' \
    peer='stress-ng malloc:stress_ng_result malloc 300000 --malloc-bytes 1K --malloc-max 30000'
