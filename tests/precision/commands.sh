#!/bin/bash
# How well `ktoll ab` measures users' own programs. Trials accumulate in the directory that is
# given, as for precision.sh. PARTS chooses among hyperfine, sleep and redis.
# shellcheck disable=SC2016 # jq's variables, and the server's
set -euo pipefail
export LC_ALL=C

mkdir -p "$1"
cd "$1"
[[ -z ${FRESH:-} ]] || rm -f ./*.json input

definitions='
    def fixed($places): pow(10; $places) as $scale | . * $scale | round / $scale;
    def judge($met; $text): (if $met then "met     " else "MISSED  " end) + $text;
    def effect: .comparisons[0].tests[0];
    def shown: "\(.speedup | fixed(4)) (\(.low | fixed(4)) to \(.high | fixed(4)))";'

need() {
    command -v "$1" >/dev/null || { echo "make precision needs $1" >&2 && exit 1; }
}

# timed FILE COMMAND...: stores the JSON that it prints, with its wall time.
timed() {
    local start=$EPOCHREALTIME end
    "${@:2}" >partial 2>log || { cat log >&2 && exit 1; }
    end=$EPOCHREALTIME
    jq ".wall = $end - $start" partial >"$1"
}

# As much text as gzip takes 100 ms for.
make_input() {
    seq 1000000 >input
    hyperfine -N --runs 3 --style none --export-json sizing 'gzip -c input' 2>log
    seq "$(jq '1e5 / .results[0].min | round' sizing)" >input
}

# hyperfine gets the runs that fill the wall time which ab has just taken, with a warm-up as ab has.
part_hyperfine() {
    local number runs
    need hyperfine
    [[ -s input ]] || make_input
    for number in $(seq -w 25); do
        [[ ! -s hyperfine-$number.json ]] || continue
        ((SECONDS < ${TIME_LIMIT:-SECONDS + 1})) || { echo 'Time is up; run it again.' && exit 0; }
        timed "ab-$number.json" ktoll ab --b none --budget 1.6s --format json -- gzip -c input
        runs=$(jq "$definitions"'.wall * 500 / effect.value | round - 1' "ab-$number.json")
        timed "hyperfine-$number.json" hyperfine -N --warmup 1 --runs "$runs" --style none \
            --export-json /dev/stdout 'gzip -c input' 'gzip -c input'
    done
    jq -rn --slurpfile ours <(cat ab-*.json) --slurpfile theirs <(cat hyperfine-*.json) "$definitions"'
        def mean: add / length;
        def error: map(log | . * .) | mean | sqrt * 100;
        ($ours | map(effect.speedup) | error) as $paired |
        ($theirs | map(.results[0].mean / .results[1].mean) | error) as $blocks |
        ($ours | map(select(effect | .low > 1 or .high < 1)) | length) as $missed |
        judge($paired <= $blocks / 2;
              "on \($ours | map(effect.value) | mean | round) ms of gzip, ab errs by" +
              " \($paired | fixed(2))% in \($ours | map(.wall) | mean | fixed(2)) s, and hyperfine by" +
              " \($blocks | fixed(2))% in \($theirs | map(.wall) | mean | fixed(2)) s"),
        judge($missed <= 3; "\($missed) of \($ours | length) intervals miss 1")'
}

part_sleep() {
    [[ -s sleep.json ]] ||
        timed sleep.json ktoll ab --b 'set:command=sleep 0.12' --format json -- sleep 0.1
    jq -r "$definitions"'effect |
        judge(.speedup >= 0.83 and .speedup <= 0.85; "sleep 0.1 against 0.12: \(shown)")' sleep.json
}

# The shell notes its own status, and then becomes the server. On one CPU, no wake-up crosses CPUs.
part_redis() {
    local server='echo $SIDE $(grep ^Seccomp_filters /proc/$$/status) >>filters;'
    server+=' exec redis-server --bind 127.0.0.1 --port $KTOLL_PORT --save ""'
    need redis-server
    [[ -s redis.json ]] || {
        rm -f filters
        timed redis.json ktoll ab resp.get --a env:SIDE=A --b env:SIDE=B --b seccomp --budget 12s \
            --cpus "$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)" \
            --format json --server "$server"
    }
    jq -r --arg filters "$(sort -u filters | xargs)" "$definitions"'effect |
        judge(.high - .low <= 0.03; "seccomp on redis-server: \(shown)"),
        judge($filters == "A Seccomp_filters: 0 B Seccomp_filters: 1"; $filters)' redis.json
}

need jq
for part in ${PARTS:-hyperfine sleep redis}; do
    [[ $part =~ ^(hyperfine|sleep|redis)$ ]] || { echo "PARTS has no '$part'" >&2 && exit 2; }
    "part_$part"
done
