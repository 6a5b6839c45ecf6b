#!/bin/sh
# fuzz.sh BUILD SECONDS TARGET...: runs each fuzzer in turn, and fails if any finds something.
# The corpus under BUILD grows from one call to the next. FUZZ_FLAGS are passed to libFuzzer.
set -u

build=$1 seconds=$2
shift 2
case $seconds in
'' | 0* | *[!0-9]*)
    echo "SECONDS must be a whole number above 0, not '$seconds'" >&2
    exit 2
    ;;
esac

status=0
for target; do
    corpus=$build/corpus/$target log=$build/logs/$target.log
    mkdir -p "$corpus" "$build/logs" "$build/findings" || exit
    # shellcheck disable=SC2086 # the flags are a list of words
    if "$build/fuzzers/$target" -max_total_time="$seconds" -timeout=25 -print_final_stats=1 \
        -artifact_prefix="$build/findings/$target-" ${FUZZ_FLAGS-} \
        "$corpus" "tests/fuzz/seeds/$target" >"$log" 2>&1; then
        awk -v target="$target" '
            $2 == "DONE" { edges = $4 }
            /^Done / { printf "%s: nothing found in %s inputs, %s s, %s edges\n", target, $2, $5, edges }
        ' "$log"
    else
        status=1
        grep -v '^#[0-9]*[[:space:]]' "$log" | tail -n 60 >&2
        echo "$target: FAILED; see $log, and repeat it with $build/fuzzers/$target FILE" >&2
    fi
done
exit $status
