# The two parts. Each appends whole rounds to a file under $store/RACE/, one line to a figure:
#   speed    SIDE FIGURE ROUND RATE
#   calls    SIDE FIGURE CALL PER_OPERATION, with user-seconds and system-seconds among the calls
# Side 0 is ours.
# shellcheck disable=SC2154 # peers.sh and rows.bash set these

# run_side RACE SIDE SIZE FIGURE [WRAPPER...]: leaves the side's report in $work/report.
run_side() {
    local race=$1 side=$2 size=$3 figure=$4 commands
    shift 4
    mapfile -t commands <<<"${race_commands[$race]}"
    : >"$work/report"
    if SIZE=$size FIGURE=$figure REPORT=$work/report "$@" "$here/lib/side.sh" \
        "$rows_directory/${race_family[$race]}.bash" "${commands[side]}" \
        </dev/null >"$store/$race/log" 2>&1; then
        grep -q "^figure ${figure:+$figure }" "$work/report" && grep -q '^cpu ' "$work/report" &&
            return 0
        echo "the command reported no figure $figure, or did not finish" >>"$store/$race/log"
    fi
    echo "peers: ${commands[side]# } failed:" >&2
    tail -n 15 "$store/$race/log" | sed 's/^/    /' >&2
    return 1
}

side_count() {
    wc -l <<<"${race_commands[$1]}"
}

rounds_in() {
    awk '{ if ($3 > most) most = $3 } END { print most + 0 }' "$1"
}

# Figures of another build of ours are never mixed with new ones.
open_race() {
    local race=$1 stamp part
    mkdir -p "$store/$race"
    stamp=$(cksum 2>/dev/null <"$bin/ktoll-${race_family[$race]}") || stamp=none
    for part in $parts; do
        [[ $part != table ]] || continue
        if [[ ${FRESH:-} || $(cat "$store/$race/$part.stamp" 2>/dev/null) != "$stamp" ]]; then
            : >"$store/$race/$part"
            echo "$stamp" >"$store/$race/$part.stamp"
        fi
    done
}

# One run of each side, in an order that reverses from round to round.
measure_round() {
    local race=$1 round=$2 count step side
    count=$(side_count "$race")
    : >"$work/rates"
    for ((step = 0; step < count; step++)); do
        side=$((round % 2 ? count - 1 - step : step))
        run_side "$race" "$side" full '' || return 1
        awk -v side="$side" -v round="$round" '$1 == "figure" { if ($3 <= 0 || $4 <= 0) exit 1
            printf "%s %s %s %.9g\n", side, $2, round, $3 / $4 }' "$work/report" >>"$work/rates" ||
            { echo "peers: side $side of $race reported no work or no time" >&2 && return 1; }
    done
    cat "$work/rates" >>"$store/$race/speed"
}

measure_rounds() {
    local race=$1 round began longest=0
    [[ " $parts " == *' speed '* ]] || return 0
    for ((round = $(rounds_in "$store/$race/speed") + 1; round <= pairs; round++)); do
        has_time "$longest" || return 0
        began=$SECONDS
        measure_round "$race" "$round" || return 1
        longest=$((SECONDS - began > longest ? SECONDS - began : longest))
    done
}

# count_side RACE SIDE SIZE FIGURE: adds calls and CPU time to $work/SIZE. The time comes from a run
# of its own, since counting adds system time.
count_side() {
    local size=$3 figure=$4
    run_side "$@" "$here/lib/count_calls.sh" "$work/counts" || return 1
    cat "$work/counts" >>"$work/$size"
    awk -v figure="$figure" '$2 == figure { print "counted-ops", $5 }' "$work/report" >>"$work/$size"
    run_side "$@" || return 1
    awk -v figure="$figure" '$2 == figure { print "timed-ops", $5 }
        $1 == "cpu" { print "user-seconds", $2; print "system-seconds", $3 }' \
        "$work/report" >>"$work/$size"
}

# Set-up drops out of the difference between full and small runs.
measure_calls() {
    local race=$1 figure=$2 runs=$3 side run count
    ! grep -q "^0 $figure " "$store/$race/calls" || return 0
    has_time 0 || return 0
    count=$(side_count "$race")
    : >"$work/calls"
    for ((side = 0; side < count; side++)); do
        : >"$work/full"
        : >"$work/small"
        for ((run = 0; run < runs; run++)); do
            count_side "$race" "$side" full "$figure" || return 1
            count_side "$race" "$side" small "$figure" || return 1
        done
        awk -v lead="$side $figure" '{ extra[$1] += FILENAME ~ /full$/ ? $2 : -$2 }
            END {
                if (extra["counted-ops"] <= 0 || extra["timed-ops"] <= 0) exit 1
                for (name in extra)
                    if (name !~ /-ops$/)
                        print lead, name, extra[name] / extra[name ~ /-/ ? "timed-ops" : "counted-ops"]
            }' "$work/full" "$work/small" >>"$work/calls" ||
            { echo "peers: side $side of $race does no more at full size than at small" >&2 && return 1; }
    done
    cat "$work/calls" >>"$store/$race/calls"
}
