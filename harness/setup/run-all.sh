#!/bin/sh
# run-all.sh KTOLL: the last step of `make run-all`. Stores a result and its report in results/,
# under a name that is not taken.
set -uf

ktoll=$1
time=$(date -u +%Y%m%d-%H%M%S)
label=${KTOLL_LABEL:-run-$time}
name=$(printf '%s' "$label" | LC_ALL=C tr -c 'A-Za-z0-9._=+-' _ | cut -c 1-80 | sed 's/^[.-]/_/')
stem=results/$name
[ ! -e "$stem.json" ] && [ ! -e "$stem.html" ] || stem=$stem-$time
while [ -e "$stem.json" ] || [ -e "$stem.html" ]; do stem=$stem+; done

# shellcheck disable=SC2086 # a list of patterns, which -f keeps from expanding
"$ktoll" run --label="$label" --profile="${KTOLL_PROFILE:-standard}" --output="$stem.json" \
    ${KTOLL_TESTS:-}
status=$?
[ -e "$stem.json" ] || exit "$status"

"$ktoll" report "$stem.json" --output="$stem.html" >/dev/null || exit
cat <<END
Report: $stem.html

To compare, change the system and run again under another label:
  make run-all LABEL=changed
  $ktoll compare $stem.json results/changed.json
END
exit "$status"
