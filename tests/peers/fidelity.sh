#!/bin/bash
# make fidelity: what one change costs a test, and what it costs the program that the test stands in
# for. Figures accumulate in the directory that is given. See tables/fidelity.md.
# shellcheck disable=SC2016 # variables of jq, and of the commands
set -euo pipefail
export LC_ALL=C

kernel=${KERNEL:+$(realpath "$KERNEL")}
places=${PLACES:-here ${kernel:+guests}}
postgres=/usr/lib/postgresql/15/bin
mkdir -p "$1"
cd "$1"

# The last CPU that this process may use. With all ends on one, no wake-up crosses CPUs.
cpu=$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)

# sized ON_THIS_MACHINE IN_A_GUEST
sized() {
    if [[ $place == here ]]; then echo "$1"; else echo "$2"; fi
}

# measure NAME BUDGET ARGUMENT...: stores what ab prints, unless that is there already.
measure() {
    local file=$1.$place.json how=(--side plain=none --side ssbd=ssbd --side stibp=stibp)
    [[ ! -s $file || ${FRESH:-} ]] || return 0
    ((SECONDS < ${TIME_LIMIT:-SECONDS + 1})) || { echo 'Time is up; run it again.' && exit 0; }
    [[ $place == here ]] ||
        how=(--side plain=boot:nopti --side pti=boot:pti=on --kernel "$kernel" --accel tcg --memory 1G
            --boots "${BOOTS:-3}" --cpu 'max,vendor=GenuineIntel' --profile standard)
    echo "fidelity: $1, $place" >&2
    ktoll ab "${how[@]}" --cpus "$cpu" --budget "$2" --format json "${@:3}" >partial 2>log ||
        { cat log >&2 && exit 1; }
    mv partial "$file"
}

# original SCORE UNIT BETTER COMMAND [ARGUMENT...]: the test's original, scored by what it prints.
original() {
    measure "$test-original" "${BUDGET:-$(sized 24s 6s)}" --score "$1" --unit "$2" --better "$3" \
        --command "original=$4" "${@:5}"
}

# served SERVER, then as above. A test's change covers both of its ends, so the load gets it too.
served() {
    local load=$5 own=() change
    if [[ $place == here ]]; then
        load="ktoll exec --change none -- $5"
        for change in ssbd stibp; do
            own+=(--side "$change=set:command=ktoll exec --change $change -- $5")
        done
    fi
    original "${@:2:3}" "$load" --server "$1" "${own[@]}" "${@:6}"
}

original_perf() {
    original '([0-9]+) ops/sec' ops/s higher "perf bench $*"
}

original_db_bench() {
    original "^$1 .* ([0-9]+) ops/sec" ops/s higher 'db_bench --db="$KTOLL_SCRATCH" '"${*:2}"' \
        --threads=1 --compression_type=none --bloom_bits=10 --cache_size=8388608'
}

original_fillrandom() {
    original_db_bench fillrandom --benchmarks=fillrandom --writes="$(sized 20000 5000)"
}

original_readrandom() {
    original_db_bench readrandom --benchmarks=fillseq,flush,readrandom --batch_size=1000 \
        --num=150000 --reads="$(sized 30000 5000)"
}

original_redis() {
    local benchmark='redis-benchmark -p $KTOLL_PORT -c 50 -P 32 -r 10000 --csv'
    served 'redis-server --bind 127.0.0.1 --port $KTOLL_PORT --save ""' '^"GET","([0-9.]+)"' ops/s \
        higher "$benchmark -t set,get -n $(sized 64000 12800)"
}

original_iperf() {
    served 'iperf3 -s -B 127.0.0.1 -p $KTOLL_PORT' 'SUM.* ([0-9.]+) Mbits/sec.*receiver' Mbit/s higher \
        'iperf3 -c 127.0.0.1 -p $KTOLL_PORT -P 10 -f m -n '"$(sized 250M 75M)"
}

# A run takes 3 s at the least, so the usual budget would buy only six pairs.
original_sockperf() {
    local BUDGET=${BUDGET:-$(sized 200s 6s)}
    served 'sockperf server --tcp -i 127.0.0.1 -p $KTOLL_PORT' 'Summary: .* is ([0-9.]+) usec' us lower \
        'sockperf ping-pong --tcp -i 127.0.0.1 -p $KTOLL_PORT --full-rtt --dontwarmup -t 1' --set warmup=0
}

original_fio() {
    local BUDGET=${BUDGET:-$(sized 60s 6s)}
    original '"iops" : ([1-9][0-9.]+)' ops/s higher 'fio --name=peer --thread --output-format=json \
        --filename="$KTOLL_SCRATCH/data" --size=16M --bs=4K --rw=randread --ioengine=psync \
        --invalidate=0 --gtod_reduce=1 --disk_util=0 --time_based --runtime=250ms' \
        --prepare 'test -e "$KTOLL_SCRATCH/data" || head -c 16M /dev/zero >"$KTOLL_SCRATCH/data"'
}

# Its own clock counts whole seconds, so this is the time of all of it.
original_postmark() {
    printf '%s\n' 'set number 30' 'set size 5120 524288' 'set transactions 300' run quit >postmark.script
    measure "$test-original" "${BUDGET:-$(sized 24s 6s)}" \
        --command "original=cd \"\$KTOLL_SCRATCH\" && postmark '$PWD/postmark.script'"
}

original_sqlite() {
    original '^total (.*)' s lower "sqlite-speedtest \"\$KTOLL_SCRATCH/db\" $(sized 4 2) 131072 1" \
        --prepare 'rm -f "$KTOLL_SCRATCH"/db*'
}

# PostgreSQL does not run as root, so it gets another id in a user namespace. Each server starts from
# a copy of one cluster.
original_pgbench() {
    local as_user='unshare --map-user=1' client='-h @fidelity -p $KTOLL_PORT -U bench' files=()
    [[ $place == here ]] ||
        files=(--pack cluster --pack "$postgres/../lib/plpgsql.so" --pack /usr/share/postgresql/15/timezonesets)
    if [[ ! -d cluster ]]; then
        rm -rf new-cluster
        $as_user "$postgres/initdb" --no-sync --no-locale --auth=trust --username=bench --wal-segsize=1 new-cluster
        $as_user "$postgres/pg_ctl" -D new-cluster -o '-c listen_addresses= -k @fidelity-set-up' start
        "$postgres/pgbench" -h @fidelity-set-up -U bench --initialize --unlogged-tables postgres || true
        $as_user "$postgres/pg_ctl" -D new-cluster stop
        sed -i '/timezone = /d' new-cluster/postgresql.conf # a guest has no time zones
        mv new-cluster cluster
    fi >log 2>&1
    served "cp -r cluster \"\$KTOLL_SCRATCH\" && chmod 700 \"\$KTOLL_SCRATCH/cluster\" &&
            exec $as_user $postgres/postgres -D \"\$KTOLL_SCRATCH/cluster\" -h 127.0.0.1 \
                -p \$KTOLL_PORT -k @fidelity -c shared_buffers=4MB -c autovacuum=off -c jit=off \
                -c fsync=off" \
        '^tps = ([0-9.]+)' ops/s higher \
        "$postgres/pgbench $client -n -S -c 8 -t $(sized 250 60) postgres" \
        --prepare "until $postgres/pg_isready -q $client; do sleep 0.05; done" \
        "${files[@]}"
}

# TEST|ITS OPTIONS|THE ORIGINAL|WHAT MEASURES THAT
rows="\
kernel.syscall||perf bench|original_perf syscall basic -l 500000
kv.rocks-fillrandom|writes=20000|db_bench|original_fillrandom
kv.rocks-readrandom|num=150000|db_bench|original_readrandom
resp.get||Redis|original_redis
net.tcp-stream||iperf3|original_iperf
net.tcp-latency|length=14|sockperf|original_sockperf
io.randread|file-size=16M|fio|original_fio
postmark.transactions|files=30 transactions=300|PostMark|original_postmark
db.speedtest|size=4 cache=128K|SQLite|original_sqlite
db.select|threads=1 scale=1 accounts=100k buffers=4M|pgbench|original_pgbench"

measure_all() {
    local test options function settings option
    while IFS='|' read -r test options _ function; do
        # shellcheck disable=SC2053 # a glob
        [[ $test == ${ROWS:-*} ]] || continue
        settings=()
        for option in $options; do settings+=(--set "$option"); done
        measure "$test" "$(sized 16s 2s)" "$test" "${settings[@]}" </dev/null
        $function </dev/null
    done <<<"$rows"
}

print_table() {
    local test program place
    while IFS='|' read -r test _ program _; do
        for place in here guests; do
            [[ -s $test.$place.json && -s $test-original.$place.json ]] || continue
            jq -s --arg lead "| \`$test\` | $program" 'map(.comparisons) | transpose[] |
                {lead: "\($lead) | \(.[0].label)", sides: map(.tests[0])}' \
                {"$test","$test-original"}".$place.json"
        done
    done <<<"$rows" | jq -rs '
        def percent: if . then (. - 1) * 1000 | round / 10 + 0 else "?" end;
        def cost: "\(.speedup | percent)% (\(.low | percent) to \(.high | percent))";
        def added: if .unit == "ops/s" then 1e9 / .value - 1e9 / .baseline_value | round else "-" end;
        def clear: all(.sides[]; .high and .high - .low <= 0.1);
        def within: .sides | map(.speedup - 1) as [$ours, $theirs] |
            ($ours - $theirs | fabs) <= 0.02 or ($ours / $theirs | . >= 1 / 1.5 and . <= 1.5);
        "| Test | Original | Change | Speed of the test | Of the original | Added ns/op | Within |",
        "|---|---|---|---|---|---|---|",
        (.[] | "\(.lead) | \(.sides | map(cost) | join(" | ")) | \(.sides | map(added) | join(" / ")) |" +
               " \(if clear | not then "open" elif within then "yes" else "**no**" end) |"),
        "", "Of \(length) rows, \(map(select(clear)) | length) have intervals within ±5 points, and" +
            " \(map(select(clear and within)) | length) of those are within 1.5 times or 2 points."'
}

for program in jq perf db_bench redis-server redis-benchmark iperf3 sockperf fio postmark "$postgres/pgbench"; do
    command -v "$program" >/dev/null || { echo "make fidelity needs $program" >&2 && exit 1; }
done
for place in $places; do
    [[ $place == here || ($place == guests && $kernel) ]] ||
        { echo "PLACES takes here and, with KERNEL=IMAGE, guests; not '$place'" >&2 && exit 2; }
    measure_all
done
print_table
