#!/bin/sh
# run-all.sh KTOLL: the last step of `make run-all`. Stores a result and its report in results/,
# under a name that is not taken, and says what mitigations there are to measure here.
set -uf

ktoll=$1
time=$(date -u +%Y%m%d-%H%M%S)
label=${KTOLL_LABEL:-run-$time}
name=$(printf '%s' "$label" | LC_ALL=C tr -c 'A-Za-z0-9._=+-' _ | cut -c 1-80 | sed 's/^[.-]/_/')
profile=${KTOLL_PROFILE:-standard}
stem=results/$name
[ ! -e "$stem.json" ] && [ ! -e "$stem.html" ] || stem=$stem-$time
while [ -e "$stem.json" ] || [ -e "$stem.html" ]; do stem=$stem+; done

# shellcheck disable=SC2086 # a list of patterns, which -f keeps from expanding
"$ktoll" run --label="$label" --profile="$profile" --output="$stem.json" ${KTOLL_TESTS:-}
status=$?
[ -e "$stem.json" ] || exit "$status"

"$ktoll" report "$stem.json" --output="$stem.html" >/dev/null || exit
echo "Report: $stem.html"
echo
"$ktoll" system --show mitigations || exit

set -- --side plain=none
for change in $("$ktoll" system --show switchable); do set -- "$@" --side "$change=$change"; done
echo
echo 'What the protections that can be turned on without a reboot cost:'
[ $# -gt 4 ] || echo '(Neither SSBD nor STIBP can be switched here, which leaves a seccomp sandbox.)'
# Four sides are measured for 10 s in all. If that fails it says why, and the run still stands.
costs=$("$ktoll" ab kernel.syscall kernel.pipe-switch net.tcp-latency app.interpreter "$@" \
    --profile=quick --pairs=10 --budget="$([ "$profile" = quick ] && echo 300ms || echo 1200ms)" \
    --format=csv)
[ $? -lt 128 ] || exit 1
printf '%s\n' "$costs" | LC_ALL=C awk -f "$(dirname "$0")/costs.awk" | fold -s -w 100

# The newest result of this script under another label: compare would pool runs that share one.
earlier=
set +f
for report in results/*.html; do
    case ${report%.html} in
    "results/$name" | "results/$name"-????????-??????* | results/*[!A-Za-z0-9._=+-]*) continue ;;
    esac
    result=${report%.html}.json
    [ -f "$result" ] || continue
    [ -n "$earlier" ] && [ -z "$(find "$result" -newer "$earlier")" ] || earlier=$result
done
echo
[ -z "$earlier" ] || printf '%s\n  %s\n' 'To compare this run with the one before:' \
    "$ktoll compare $earlier $stem.json"
"$ktoll" system --show next || exit
exit "$status"
