#!/bin/bash
# guests.sh DIRECTORY KERNEL: how well emulated guests that take turns tell a change from noise.
# tests/README.md gives the method.
set -euo pipefail
# shellcheck source=tests/precision/lib.bash
. "$(dirname "$0")/lib.bash"

guest=(--kernel "$2/vmlinuz" --accel tcg)
intel=(--cpu 'max,vendor=GenuineIntel')
seven=(kernel.{control,syscall,page-fault,pipe-switch} net.tcp-latency os.create-files resp.get)
four=(kernel.syscall kernel.control os.create-files net.tcp-latency)

# separately NAME PLAN_ARGUMENT...: the release boots one guest after the other, for $seconds if that is set.
separately() {
    local ktoll plan=$store/$1
    ktoll=$(release)/static/bin/ktoll
    [[ ! -s $plan.json ]] || return 0
    rm -rf "$plan"
    "$ktoll" boots plan --output "$plan" --profile quick "${@:2}" >/dev/null
    timeout -s INT "${seconds:-0}" "$ktoll" boots vm "$plan" "${guest[@]}" "${shape[@]}" --cpus 1 \
        >"$plan.log" 2>&1 || [[ $? == 124 ]]
    trial "$1" compare "$plan" --format json
}

measure_guests() {
    local shape=()
    in_time
    trial identical-1 ab "${seven[@]}" "${guest[@]}" --b none --format json
    seconds=$(<"$store/identical-1.seconds") separately one-by-one "${seven[@]}" --boots 100 \
        --variant a= --variant b=ktoll.same
}

report_guests() {
    jq -rs --argjson seconds "$(<"$store/identical-1.seconds")" "$definitions"'
        map(tests | map(width) | median) as [$turns, $apart] |
        (map(tests) | transpose[] | "        \(.[0].id): \(.[0] | width | fixed(1))% against \(.[1] | width | fixed(1))%"),
        judge($seconds <= 240 and $turns <= 2.5; "identical guests: a median of \($turns | fixed(2))% in \($seconds) s"),
        judge($turns <= $apart / 4; "one after the other: \($apart | fixed(1))% in the same time")' \
        "$store"/{identical-1,one-by-one}.json
}

measure_verdicts() {
    local number
    for number in $(seq 9); do
        in_time
        trial "identical-$number" ab "${seven[@]}" "${guest[@]}" --b none --format json
    done
}

report_verdicts() {
    jq -rs "$definitions"'map(tests[]) | count(.verdict | IN("faster", "slower")) as $false |
        judge(length >= 60 and $false <= length / 20; "\($false) false verdicts in \(length); " +
              "\(count(.low <= 1 and 1 <= .high)) intervals hold the truth, with a median of " +
              "\(map(width) | median | fixed(2))%")' "$store"/identical-*.json
}

measure_known() {
    local number
    for number in $(seq 10); do
        in_time
        trial "known-$number" ab kernel.control "${guest[@]}" --disk 0 --memory 256M \
            --a set:work=1000 --b set:work=1030 --format json
    done
}

report_known() {
    jq -rs "$definitions"'map(tests[0] | . + {cost: (100 / .speedup - 100)}) |
        count(.verdict == "slower" and (.cost - 3 | fabs) <= 1) as $found |
        judge($found >= 9; "3% more work is found within a point in \($found) of \(length): \(map(.cost | fixed(2)))")' \
        "$store"/known-*.json
}

measure_isolation() {
    local shape=("${intel[@]}")
    in_time
    trial pti-turns ab "${four[@]}" "${guest[@]}" "${intel[@]}" --a boot:pti=on --b boot:nopti --format json
    separately pti-apart "${four[@]}" --variant on=pti=on --variant off=nopti
}

report_isolation() {
    jq -rs "$definitions"'
        (map(tests) | transpose[] | .[1] as $apart | .[0] |
         judge(overlap($apart); "nopti on \(.id): \(range) in turns, \($apart | range) apart")),
        (.[0] | tests | INDEX(.id) | map_values(.speedup | log) |
         judge(.["kernel.syscall"] >= 10 * (.["kernel.control"] | fabs);
               "the log change of kernel.syscall is at least ten times that of kernel.control"))' \
        "$store"/pti-{turns,apart}.json
}

run_parts guests verdicts known isolation
