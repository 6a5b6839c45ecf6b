#!/bin/bash
# side.sh COMMAND: one run of one side of $ROWS_FILE, with all its servers below this process. Prints
# the rate of $FIGURE. The file $REPORT gets "figure OPS SECONDS ALL_OPS" and "cpu USER SYSTEM".
set -euo pipefail

row() { :; }

fail() {
    printf '%s\n' "$*" >&2
    exit 1
}

# sized FULL SMALL
sized() {
    if [[ $SIZE == full ]]; then echo "$1"; else echo "$2"; fi
}

# figure NAME OPS SECONDS [ALL_OPS]
figure() {
    local number='^[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?$'
    [[ ${2:-} =~ $number && ${3:-} =~ $number && ${4:-0} =~ $number ]] || fail "bad figure: $*"
    [[ $1 != "$FIGURE" ]] || echo "figure $2 $3 ${4:-$2}" >>"$REPORT"
}

# result OPS SECONDS [ALL_OPS]
result() {
    figure main "$@"
}

# ktoll_figure NAME COMMAND...
ktoll_figure() {
    local name=$1 numbers
    shift
    "$@" --json >"$SCRATCH/ktoll.json" || fail "$* failed: $(<"$SCRATCH/ktoll.json")"
    numbers=$(jq -r '"\(.ops) \(.seconds) \(.ops + (.warmup_ops // 0))"' "$SCRATCH/ktoll.json")
    # shellcheck disable=SC2086 # three numbers
    figure "$name" $numbers
}

# ktoll_result COMMAND...
ktoll_result() {
    ktoll_figure main "$@"
}

# calculate EXPRESSION
calculate() {
    awk "BEGIN { printf \"%.12g\\n\", $1 }"
}

# A port below the ephemeral range that no socket of this machine uses now.
free_port() {
    local port
    while port=$((10000 + RANDOM % 20000)) &&
        grep -qs "$(printf ':%04X ' "$port")" /proc/net/{tcp,udp}{,6}; do :; done
    echo "$port"
}

servers=()

# serve PORT COMMAND...: waits until the command itself holds that TCP or UDP port.
serve() {
    local port=$1 try inode
    shift
    "$@" &
    SERVER=$!
    servers+=("$SERVER")
    for ((try = 0; try < 200; try++)); do
        sleep 0.05
        kill -0 "$SERVER" 2>/dev/null || fail "$1 ended before it listened on port $port"
        while read -r inode; do
            [[ -z $(find "/proc/$SERVER/fd" -lname "socket:\[$inode\]" 2>/dev/null) ]] || return 0
        done < <(cat /proc/net/{tcp,udp}{,6} 2>/dev/null | awk -v port="$(printf ':%04X$' "$port")" \
            '$2 ~ port && ($4 == "0A" || $4 == "07") { print $10 }')
    done
    fail "$1 did not listen on port $port within 10 s"
}

# cpu_seconds PID: the time on a CPU so far of a process's live threads.
cpu_seconds() {
    awk '{ sum += $1 } END { printf "%.6f\n", sum / 1e9 }' "/proc/$1"/task/*/schedstat
}

# Servers are reaped here, so that their CPU time is in the sum.
stop_servers() {
    local server
    for server in "${servers[@]}"; do
        kill "$server" 2>/dev/null || true
        wait "$server" || true
    done
    servers=()
}

SCRATCH=$(mktemp -d "${TMPDIR:-/var/tmp}/ktoll-peers.XXXXXX")
export TMPDIR=$SCRATCH
trap 'stop_servers; rm -rf "$SCRATCH"' EXIT
trap 'exit 130' INT TERM HUP

# shellcheck source=/dev/null
source "$ROWS_FILE"
: >"$REPORT"
cd "$SCRATCH"
eval "$1"
stop_servers
times >"$SCRATCH/times"
awk -F '[ms ]+' 'NR == 2 { print "cpu", $1 * 60 + $2, $3 * 60 + $4 }' "$SCRATCH/times" >>"$REPORT"
awk '$1 == "figure" && $2 > 0 && $3 > 0 { printf "rate of the row: %.9g\n", $2 / $3; found = 1 }
    END { exit !found }' "$REPORT" || fail "it reported no work or no time for the figure $FIGURE"
