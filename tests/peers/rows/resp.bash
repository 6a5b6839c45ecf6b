# Redis and redis-benchmark. Each run starts its own server on loopback, on the second CPU, with
# the client on the first. Three kinds of row: both halves of ours against both of theirs; the two
# servers under redis-benchmark; and the two clients on Redis.
# shellcheck disable=SC2154 # side.sh sets SERVER

resp_key_count=10000
resp_requests=384000

resp_start_redis() {
    resp_port=$(free_port)
    serve "$resp_port" taskset -c "$CPU1" redis-server --bind 127.0.0.1 --port "$resp_port" \
        --save '' --appendonly no
}

resp_start_ktoll() {
    resp_port=$(free_port)
    serve "$resp_port" taskset -c "$CPU1" ktoll-resp serve --port "$resp_port"
}

# resp_load COMMAND PREFIX VALUE: stores what ktoll's set-up does.
resp_load() {
    awk -v command="$1" -v prefix="$2" -v value="$3" -v keys="$resp_key_count" \
        -v requests="$resp_requests" 'BEGIN {
        for (i = 0; i < 1000; i++) values = values " " value
        if (command == "get" || command == "set")
            for (i = 0; i < keys; i++) printf "SET %s%012d %s\r\n", prefix, i, value
        if (command == "lpop")
            for (i = 0; i < requests / 1000; i++) printf "RPUSH %s%012d%s\r\n", prefix, 0, values
    }' | redis-cli -p "$resp_port" --pipe
}

# resp_benchmark COMMAND [PREFIX [PIPELINE VALUE REQUESTS]]: sends the same bytes as ktoll, and
# also reports the figure "cpu", requests per second of the server's CPU time.
resp_benchmark() {
    local command=$1 prefix=${2:-key:} pipeline=${3:-32} value=${4:-xxx} requests words before rate
    requests=$(sized "${5:-$resp_requests}" 3200)
    resp_load "$command" "$prefix" "$value"
    case $command in
    get | set) words=(-r "$resp_key_count" "$command" "${prefix}__rand_int__") ;;
    *) words=("$command" "${prefix}000000000000") ;;
    esac
    [[ $command != set && $command != lpush ]] || words+=("$value")
    before=$(cpu_seconds "$SERVER")
    rate=$(taskset -c "$CPU0" redis-benchmark -p "$resp_port" -c 50 -P "$pipeline" -n "$requests" \
        --csv "${words[@]}" | awk -F '"' 'END { print $4 }')
    figure cpu "$requests" "$(calculate "$(cpu_seconds "$SERVER") - $before")"
    result "$requests" "$(calculate "$requests / $rate")"
}

# resp_ktoll CPUS TEST OPTION...
resp_ktoll() {
    local cpus=$1 size=(--time "$(sized 200ms 5ms)" --keys "$resp_key_count")
    shift
    [[ $1 != lp* ]] || size=(--requests "$(sized "$resp_requests" 3200)")
    ktoll_result taskset -c "$cpus" ktoll-resp "$@" "${size[@]}"
}

resp_ours() {
    resp_ktoll "$CPU0,$CPU1" "$@"
}

resp_theirs() {
    resp_start_redis
    resp_benchmark "$@"
}

resp_our_server() {
    resp_start_ktoll
    resp_benchmark "$1"
}

resp_our_client() {
    resp_start_redis
    resp_ktoll "$CPU0" "$1" --connect "127.0.0.1:$resp_port"
}

resp_needs='redis-server:redis-server redis-benchmark:redis-tools'
for resp_test in get set lpush lpop; do
    row "resp.$resp_test" call-runs=3 needs="$resp_needs" \
        ours="resp_ours $resp_test" peer="Redis:resp_theirs $resp_test"
done
# Debian has neither KeyDB nor memtier, and redis-benchmark cannot mix commands.
row resp.mixed call-runs=3 needs="$resp_needs" \
    ours='resp_ours mixed --ratio 0:1 --threads 1 --server-threads 1' \
    peer="Redis:resp_theirs get key: 1 $(printf 'x%.0s' {1..32}) 25600"

for resp_test in get set lpush lpop; do
    resp_sides=(ours="resp_our_server $resp_test" peer="Redis:resp_theirs $resp_test")
    row "resp.server-$resp_test" target=1 speed-only needs="$resp_needs" "${resp_sides[@]}"
    row "resp.server-$resp_test-cpu" target=1 speed-only figure=cpu needs="$resp_needs" \
        "${resp_sides[@]}"
done

# The prefix is as long as that of --connect.
for resp_test in get set lpush lpop; do
    row "resp.client-$resp_test" target=1 speed-only needs="$resp_needs" \
        ours="resp_our_client $resp_test" \
        peer="redis-benchmark:resp_theirs $resp_test ktoll:0123456789abcdef:"
done
