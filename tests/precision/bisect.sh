#!/bin/bash
# How often bisect finds one step of 3% among 16 candidates, on real processes.
#
# usage: bisect.sh DIR
set -euo pipefail
# shellcheck source=tests/precision/lib.bash
. "$(dirname "$0")/lib.bash"

# A search that names nothing is a miss, not an error.
search_or_miss() { ktoll "$@" || (($? == 3)); }
ktoll=search_or_miss trials=20
for ((number = 0; number < trials; number++)); do
    in_time
    step=$((number * 7 % 16 + 1)) candidates=()
    for position in {1..16}; do
        candidates+=(--try "set:work=$((position < step ? 1000 : 1030))")
    done
    trial "step-$step-trial-$number" bisect kernel.control --good set:work=1000 \
        --bad set:work=1030 "${candidates[@]}" --format json
done

jq -rn "$definitions"'
    [inputs | .step = (input_filename | capture("step-(?<at>[0-9]+)-trial").at | tonumber)] |
    count(.first_bad and [.steps[] | select(.confirmed).position] == [.step]) as $found |
    judge($found >= 19; "bisect names the step of 3%, and no other, in \($found) of \(length) " +
        "searches (target 19), with a median of \(map(.experiments) | median) experiments")' \
    "$store"/step-*.json
