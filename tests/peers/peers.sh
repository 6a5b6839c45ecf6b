#!/bin/bash
# make peers: races ktoll's tests against the programs that they stand in for. See README.md.
set -euo pipefail
export LC_ALL=C

here=$(dirname "$(realpath "$0")")
cd "$here/../.."
build=${BUILD:-build}
bin=$(realpath -m "$build/bin")
store=$(realpath -m "${PEERS_STORE:-$build/peers}")
rows_directory=$(realpath "${PEERS_ROWS:-$here/rows}")
parts=${PARTS:-speed calls}
parts=${parts//,/ }
pairs=${PAIRS:-10}
time_limit=${TIME_LIMIT:-0}
PATH=$bin:$(realpath -m "$build/peers/bin"):$PATH

# shellcheck source=tests/peers/lib/rows.bash
source "$here/lib/rows.bash"
# shellcheck source=tests/peers/lib/measure.bash
source "$here/lib/measure.bash"

has_time() {
    ((time_limit == 0 || SECONDS < time_limit)) && return 0
    [[ ${out_of_time:-} ]] || echo 'peers: TIME_LIMIT reached; run again to go on' >&2
    out_of_time=yes
    return 1
}

choose_rows() {
    local file id pattern patterns
    for file in "$rows_directory"/*.bash; do
        family=$(basename "$file" .bash)
        # shellcheck source=/dev/null
        [[ ! -f $file ]] || source "$file"
    done
    read -ra patterns <<<"${ROWS:-*}"
    for id in "${row_ids[@]}"; do
        for pattern in "${patterns[@]}"; do
            # shellcheck disable=SC2053 # a glob
            [[ $id == $pattern ]] && chosen+=("$id") && break
        done
    done
    ((${#chosen[@]})) || die "no row matches '${ROWS:-*}'; there are: ${row_ids[*]}"
}

# Checks the row's peers and builds its programs.
prepare_row() {
    local id=$1 need thing targets=("$build/bin/ktoll" "$build/bin/ktoll-command")
    for need in jq:jq taskset:util-linux ${row_needs[$id]:-}; do
        thing=${need%%:*}
        if [[ -f $here/drivers/$thing.c ]]; then
            targets+=("$build/peers/bin/$thing")
        elif [[ $thing == *.h ]] && ${CC:-cc} -E - <<<"#include <$thing>" &>/dev/null; then
            continue
        elif ! command -v "$thing" >/dev/null; then
            echo "peers: $id needs $thing: install the Debian package ${need#*:}" >&2
            return 1
        fi
    done
    [[ ! -d workloads/${row_family[$id]} ]] || targets+=("$build/bin/ktoll-${row_family[$id]}")
    [[ ${NO_BUILD:-} || ${built:-} == "${targets[*]}" ]] ||
        make -s "BUILD=$build" "${targets[@]}" >&2 || return 1
    built=${targets[*]}
}

# CPU0 and CPU1 are the first two CPUs that this process may use, or twice its only one.
export_cpus() {
    local ranges range cpus=()
    ranges=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    for range in ${ranges//,/ }; do
        mapfile -t -O "${#cpus[@]}" cpus < <(seq "${range%-*}" "${range#*-}")
    done
    export CPU0=${cpus[0]} CPU1=${cpus[1]:-${cpus[0]}}
}

measure_rows() {
    local id part
    for id in "$@"; do
        has_time || return 0
        echo "peers: $id" >&2
        open_row "$id"
        for part in $parts; do
            "measure_$part" "$id" || { status=1 && break; }
        done
    done
}

# The stored figures of a row, as lines for table.awk.
print_figures() {
    local file side
    for file in "$store/$1"/speed-*.json; do
        side=${file##*-}
        [[ ! -f $file ]] || jq -r --arg side "${side%.json}" '.comparisons[0].tests[0] |
            "speed \($side) \(.value) \(.baseline_value) \(.speedup) \(.low) \(.high) \(.count)"' "$file"
    done
    [[ ! -f $store/$1/calls ]] || sed 's/^/calls /' "$store/$1/calls"
}

print_tables() {
    local id
    for id in "${chosen[@]}"; do
        print_figures "$id" | ID=$id NAMES=${row_names[$id]} TARGET=${row_target[$id]:-} \
            CEILING=${row_ceiling[$id]:-} CHECKS=${row_calls[$id]:-} awk -f "$here/lib/table.awk"
    done >"$work/lines"
    printf 'Each pair of figures is ktoll / peer.\n\n'
    echo '| Row | Peer | Op/s | Speed ratio (95% interval) | Target | Calls per op | System time |'
    echo '|---|---|---|---|---|---|---|'
    sed -n 's/^1 //p' "$work/lines"
    grep -q '^2 ' "$work/lines" || return 0
    printf '\n%s\n' "| Row | Peer | ktoll's calls per op | Peer's calls per op | Check |"
    echo '|---|---|---|---|---|'
    sed -n 's/^2 //p' "$work/lines"
}

for part in $parts; do
    [[ $part =~ ^(speed|calls)$ || $parts == table ]] ||
        die "PARTS takes speed and calls, or table, not '$part'"
done
[[ $pairs =~ ^[1-9][0-9]*$ && $time_limit =~ ^(0|[1-9][0-9]*)$ ]] ||
    die 'PAIRS and TIME_LIMIT must be whole numbers'

chosen=() ready=() status=0
choose_rows
mkdir -p "$store"
work=$(mktemp -d "$store/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
if [[ $parts != table ]]; then
    for id in "${chosen[@]}"; do
        if prepare_row "$id"; then ready+=("$id"); else status=1; fi
    done
    export_cpus
    measure_rows "${ready[@]}"
fi
print_tables
exit "$status"
