#!/bin/bash
# catalogue.sh DIRECTORY: how narrow and how honest the intervals of all tests are. tests/README.md
# gives the method.
set -euo pipefail
# shellcheck source=tests/precision/lib.bash
. "$(dirname "$0")/lib.bash"

measure_catalogue() {
    in_time
    ktoll=$(release)/bin/ktoll trial catalogue-release ab --b none --format json
    trial same-default ab --b none --format json
}

widths() {
    jq --argjson seconds "$(<"$store/$1.seconds")" "$definitions"'tests | map(width) |
        {$seconds, tests: length, median: (median | fixed(2)), "within 1%": count(. <= 1),
         "within 1.2%": count(. <= 1.2), "within 2%": count(. <= 2), "wider than 5%": count(. > 5)}' \
        -c "$store/$1.json"
}

report_catalogue() {
    { widths catalogue-release && widths same-default; } | jq -rs "$definitions"'
        "release \(.[0])", "now     \(.[1])",
        judge(.[1].seconds <= .[0].seconds; "no more time"),
        (.[1] | judge(.median <= 1.2; "a median half-width of at most 1.2%"),
                judge(.["within 2%"] >= 48; "at least 48 tests within 2%"),
                judge(.["wider than 5%"] <= 3; "at most 3 wider than 5%"))'
}

measure_target() {
    in_time
    trial same-target ab --b none --precision 1% --format json
}

report_target() {
    widths same-target | jq -r "$definitions"'
        judge(.["within 1.2%"] >= 56 and .seconds <= 1230; "--precision 1% brings 56 within 1.2%: \(.)")'
}

measure_coverage() {
    local number
    for number in 1 2 3; do
        in_time
        trial "same-$number" ab --b none --format json
    done
}

report_coverage() {
    jq -rs "$definitions"'map(tests[]) | count(.low <= 1 and 1 <= .high) as $held |
        judge(length >= 300 and $held >= 0.93 * length; "\($held) of \(length) intervals hold the truth")' \
        "$store"/same-*.json
}

# A family's tests by one method and then by the other, since a change's cost itself drifts.
measure_methods() {
    local family how=(--side plain=none --side seccomp=seccomp --budget 600ms --format json)
    ! ktoll exec --change ssbd -- true || how+=(--side ssbd=ssbd)
    for family in $(ktoll list | cut -d. -f1 | uniq); do
        in_time
        trial "sliced-$family" ab "$family" "${how[@]}"
        trial "whole-$family" ab "$family" "${how[@]}" --whole-runs
    done
}

report_methods() {
    jq -rn --slurpfile sliced <(cat "$store"/sliced-*.json) --slurpfile whole <(cat "$store"/whole-*.json) \
        "$definitions"'[$sliced, $whole | map(.comparisons[].tests[])] | transpose |
        map(select(.[1] as $whole | .[0] | overlap($whole) | not)) as $apart |
        judge(($apart | length) <= 0.02 * length;
              "slices and whole runs agree for \(length - ($apart | length)) of \(length)"),
        "        the median of sliced over whole is \(map(.[0].speedup / .[1].speedup) | median | fixed(4))",
        ($apart[] | "        \(.[0].id): \(.[0] | range) against \(.[1] | range)")'
}

run_parts catalogue target coverage methods
