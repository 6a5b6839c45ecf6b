# The two parts. Each stores its figures under $store/ROW/:
#   speed-SIDE.json  what `ktoll ab` printed for that peer, as the baseline, against ours
#   calls            lines of SIDE CALL PER_OPERATION, with user-seconds and system-seconds as calls
# Side 0 is ours.
# shellcheck disable=SC2154 # peers.sh and rows.bash set these

# Sets `commands`, and what side.sh needs. Figures of another build of ours never meet new ones.
open_row() {
    local id=$1 stamp part
    mapfile -t commands <<<"${row_commands[$id]}"
    export SIDE_SCRIPT=$here/lib/side.sh ROWS_FILE=$rows_directory/${row_family[$id]}.bash
    export FIGURE=${row_figure[$id]} REPORT=$work/report
    mkdir -p "$store/$id"
    stamp=$(cksum 2>/dev/null <"$bin/ktoll-${row_family[$id]}") || stamp=none
    for part in $parts; do
        if [[ ${FRESH:-} || $(cat "$store/$id/stamp-$part" 2>/dev/null) != "$stamp" ]]; then
            rm -f "$store/$id/$part"*
            echo "$stamp" >"$store/$id/stamp-$part"
        fi
    done
}

show_failure() {
    echo "peers: $1 failed:" >&2
    tail -n 15 "$work/log" | sed 's/^/    /' >&2
    return 1
}

# Each execution is a whole run of one side, with its own set-up, so none needs a warm-up.
# shellcheck disable=SC2016 # the commands are expanded when they run
measure_speed() {
    local id=$1 side file run='set:command=TMPDIR=$KTOLL_SCRATCH "$SIDE_SCRIPT"'
    for ((side = 1; side < ${#commands[@]}; side++)); do
        file=$store/$id/speed-$side.json
        [[ ! -s $file || $(jq '.comparisons[0].tests[0].count' "$file") -lt $pairs ]] || continue
        has_time || return 0
        SIZE=full COUNTING='' OURS=${commands[0]} PEER=${commands[side]} \
            ktoll ab --a "$run \"\$PEER\"" --b "$run \"\$OURS\"" --score '^rate of the row: (.*)' \
            --unit ops/s --better higher --pairs "$pairs" --budget 10ms --set warmup=0 \
            --format json >"$work/speed" 2>"$work/log" || show_failure "$id" || return 1
        mv "$work/speed" "$file"
    done
}

# run_side SIDE SIZE [WRAPPER...]
run_side() {
    SIZE=$2 COUNTING=yes "${@:3}" "$SIDE_SCRIPT" "${commands[$1]}" </dev/null >"$work/log" 2>&1 ||
        show_failure "${commands[$1]}"
}

# count_side SIDE SIZE: adds calls and CPU time to $work/SIZE. The time comes from a run of its own,
# since counting adds system time.
count_side() {
    run_side "$@" "$here/lib/count_calls.sh" "$work/counts" || return 1
    cat "$work/counts" >>"$work/$2"
    awk '$1 == "figure" { print "counted-ops", $4 }' "$REPORT" >>"$work/$2"
    run_side "$@" || return 1
    awk '$1 == "figure" { print "timed-ops", $4 }
        $1 == "cpu" { print "user-seconds", $2; print "system-seconds", $3 }' "$REPORT" >>"$work/$2"
}

# Set-up drops out of the difference between full and small runs.
measure_calls() {
    local id=$1 side run
    [[ ! -s $store/$id/calls && -z ${row_speed_only[$id]:-} ]] && has_time || return 0
    : >"$work/calls"
    for ((side = 0; side < ${#commands[@]}; side++)); do
        : >"$work/full"
        : >"$work/small"
        for ((run = 0; run < ${row_call_runs[$id]:-1}; run++)); do
            count_side "$side" full && count_side "$side" small || return 1
        done
        awk -v side="$side" '{ extra[$1] += FILENAME ~ /full$/ ? $2 : -$2 }
            END {
                if (extra["counted-ops"] <= 0 || extra["timed-ops"] <= 0) exit 1
                for (name in extra)
                    if (name !~ /-ops$/)
                        print side, name, extra[name] / extra[name ~ /-/ ? "timed-ops" : "counted-ops"]
            }' "$work/full" "$work/small" >>"$work/calls" ||
            { echo "peers: side $side of $id does no more at full size than at small" >&2 && return 1; }
    done
    mv "$work/calls" "$store/$id/calls"
}
