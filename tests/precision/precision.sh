#!/bin/bash
# precision.sh DIRECTORY: how well `ktoll ab` and `ktoll compare` tell a change from noise, on a few
# tests. tests/README.md gives the method.
set -euo pipefail
# shellcheck source=tests/precision/lib.bash
. "$(dirname "$0")/lib.bash"

noise_tests=(kernel.syscall net.tcp-latency os.create-files os.create-threads)
read -ra run_tests <<<"${TESTS:-kernel os net.tcp-latency}"

measure_noise() {
    local number test side
    for number in $(seq -w 25); do
        for test in "${noise_tests[@]}"; do
            in_time
            trial "self-$test-$number" ab "$test" --b none --budget 2s --format json
            for side in a b; do
                trial "block-$side-$test-$number" run "$test" --rounds 3 --set time=333ms -o -
            done
        done
    done
}

measure_effects() {
    local number
    for number in $(seq -w 10); do
        in_time
        trial "work-$number" ab kernel.control --a set:work=1000 --b set:work=1020 --format json
        # The filter's own cost moves with the machine's state, so the two methods take turns.
        trial "sliced-$number" ab kernel.syscall --b seccomp --format json
        trial "whole-$number" ab kernel.syscall --b seccomp --whole-runs --format json
    done
}

# The second run of each pair gives kernel.control a quarter more work, and changes nothing else.
measure_runs() {
    local number
    for number in 1 2 3 4 5; do
        in_time
        trial "run-a-$number" run "${run_tests[@]}" --label A -o -
        trial "run-b-$number" run "${run_tests[@]}" --label B --set kernel.control:work=1250 -o -
    done
}

report_noise() {
    local test
    for test in "${noise_tests[@]}"; do
        jq -n --arg test "$test" \
            --slurpfile self <(cat "$store/self-$test"-*.json) \
            --slurpfile a <(cat "$store/block-a-$test"-*.json) \
            --slurpfile b <(cat "$store/block-b-$test"-*.json) '
            def mean: add / length;
            def error: map(log | . * .) | mean | sqrt * 100;
            def score: .tests[0].samples | mean;
            ($self | map(.comparisons[0].tests[0])) as $trials |
            {$test, trials: ($trials | length), sliced: ($trials | map(.speedup) | error),
             blocks: ([$a, $b] | transpose | map((.[0] | score) / (.[1] | score)) | error),
             changed: ($trials | map(select(.verdict | IN("faster", "slower"))) | length)}'
    done | jq -rs "$definitions"'
        def centre(f): map(f | log) | add / length | exp;
        (map(.changed) | add) as $changed | centre(.blocks / .sliced) as $gain |
        "| Test | 3 runs of A, then 3 of B | ab | Ratio | Called changed |", "|---|---|---|---|---|",
        (.[] | "| \(.test) | \(.blocks | fixed(2))% | \(.sliced | fixed(2))% |" +
               " \(.blocks / .sliced | fixed(1)) | \(.changed) of \(.trials) |"),
        "| geometric mean | \(centre(.blocks) | fixed(2))% | \(centre(.sliced) | fixed(2))% |" +
            " \($gain | fixed(1)) | \($changed) of \(map(.trials) | add) |", "",
        judge($gain >= 5 or centre(.sliced) < 0.5; "5 times less error, or under 0.5%"),
        judge($changed <= 10; "at most 10 of 100 called changed")'
}

report_effects() {
    jq -rs "$definitions"'
        map(.comparisons[0].tests[0]) | map(.speedup) as $all |
        (map(select(.verdict == "slower" and .speedup >= 0.975 and .speedup <= 0.986)) | length) as $hits |
        judge($hits >= 9; "2% more work is slower at 0.975 to 0.986 in \($hits) of \(length)" +
                          " (\($all | min | fixed(4)) to \($all | max | fixed(4)))")' "$store"/work-*.json
    jq -rn --slurpfile sliced <(cat "$store"/sliced-*.json) \
        --slurpfile whole <(cat "$store"/whole-*.json) "$definitions"'
        def mean: add / length;
        def logs: map(.comparisons[0].tests[0].speedup | log);
        # Half of the 95% interval of a mean of ten.
        def reach: mean as $mean | 2.262 * (map(. - $mean | . * .) | add / 90 | sqrt);
        def shown: "\(mean | exp | fixed(3)) (\(mean - reach | exp | fixed(3))" +
                   " to \(mean + reach | exp | fixed(3)))";
        ($sliced | map(select(.comparisons[0].tests[0].verdict == "slower")) | length) as $found |
        ([$sliced, $whole | logs] | transpose | map(.[0] - .[1])) as $gaps |
        judge($found == 10; "seccomp slows kernel.syscall in \($found) of 10: \($sliced | logs | shown)"),
        judge(($gaps | mean | fabs) <= ($gaps | reach);
              "whole runs agree: \($whole | logs | shown); sliced over whole \($gaps | shown)")'
}

report_runs() {
    local number
    for number in 1 2 3 4 5; do
        ktoll compare "$store"/run-{a,b}-$number.json --vary work --format json
    done | jq -rs "$definitions"'
        map(.comparisons[0].tests[]) | map(select(.id != "kernel.control")) as $same |
        ($same | map(select(.verdict | IN("faster", "slower"))) | length) as $changed |
        (map(select(.id == "kernel.control" and .verdict == "slower")) | length) as $found |
        judge($changed <= 0.05 * ($same | length);
              "plain runs call \($changed) of \($same | length) unchanged tests changed"),
        judge($found >= 4; "plain runs find a 25% slow-down in \($found) of 5")'
}

run_parts noise effects runs
