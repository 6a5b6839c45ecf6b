# The net family beside iperf3, sockperf and stress-ng. No side warms up. Where the ends have a CPU
# each, the client is on $CPU1, which is where ktoll puts its first worker.
net_two_hosts=$(realpath "${BASH_SOURCE[0]%/*}/../../workloads/net/two_hosts.sh")

# net_ours CPUS TEST [OPTION...]
net_ours() {
    ktoll_result taskset -c "$1" ktoll-net "${@:2}" --warmup 0 --time "$(sized 150ms 15ms)"
}

# net_iperf_result MESSAGE_BYTES
net_iperf_result() {
    result "$(jq ".end.sum_received.bytes / $1" iperf.json)" \
        "$(jq .end.sum_received.seconds iperf.json)"
}

# net_iperf PROGRAM CLIENT_CPU TOTAL_MB MESSAGE_BYTES [OPTION...]: iperf3 or ktoll-net at both ends,
# with one command line. iperf3's times are whole seconds, so it gets a volume.
net_iperf() {
    local port
    port=$(free_port)
    serve "$port" taskset -c "$CPU0" "$1" -s -B 127.0.0.1 -p "$port"
    taskset -c "$2" "$1" -c 127.0.0.1 -p "$port" -n "$(sized "$3" $(($3 / 10)))M" -l "$4" \
        "${@:5}" -J >iperf.json
    net_iperf_result "$4"
}

net_iperf_veth() {
    "$net_two_hosts" "
        start_there taskset -c $CPU0 iperf3 -s -1 --forceflush >server.log
        timeout 10 sh -c 'until grep -q listening server.log; do sleep 0.02; done'
        taskset -c $CPU0 iperf3 -c 198.18.0.2 -n $(sized 300M 30M) -J >iperf.json
        wait \$STARTED"
    net_iperf_result 131072
}

# sockperf runs for whole seconds, so only the counting of calls pays for a second size.
net_seconds() {
    if [[ $COUNTING ]]; then sized 2 1; else echo 1; fi
}

net_ours_udp() {
    ktoll_figure delivered taskset -c "$CPU0,$CPU1" ktoll-net udp-rate --warmup 0 \
        --time "$(sized 500ms 50ms)"
    figure sent "$(jq '(.metrics[] | select(.name == "sent").value) * .seconds' ktoll.json)" \
        "$(jq .seconds ktoll.json)"
}

net_sockperf_udp() {
    local port sent seconds
    port=$(free_port)
    # A background job starts with SIGINT ignored, and only that signal makes it print its count.
    serve "$port" env --default-signal=INT taskset -c "$CPU0" \
        sockperf server -i 127.0.0.1 -p "$port" >server.log
    taskset -c "$CPU1" sockperf throughput -i 127.0.0.1 -p "$port" -t "$(net_seconds)" \
        --dontwarmup >client.log
    kill -INT "$SERVER"
    wait "$SERVER"
    read -r sent seconds < <(awk '/Total of/ { print $4, $8 }' client.log)
    figure sent "$sent" "$seconds"
    figure delivered "$(awk '/received and handled/ { print $3 }' server.log)" "$seconds"
}

net_sockperf_latency() {
    local port
    port=$(free_port)
    serve "$port" taskset -c "$CPU0" sockperf server --tcp -i 127.0.0.1 -p "$port"
    taskset -c "$CPU0" sockperf ping-pong --tcp -i 127.0.0.1 -p "$port" -t "$(net_seconds)" \
        --dontwarmup >client.log
    # shellcheck disable=SC2046 # two numbers
    result $(sed -n 's/.*Total Run. RunTime=\([0-9.]*\).*ReceivedMessages=\([0-9]*\).*/\2 \1/p' \
        client.log)
}

# stress-ng listens on every address, even with --sock-if, so both sides get a namespace of their
# own. It cannot pin its two processes apart, so both run on one CPU.
net_ours_churn() {
    "$net_two_hosts" "taskset -c $CPU0 ktoll-net socket-churn --warmup 0 --json \
        --time $(sized 500ms 50ms)" >ktoll.json
    result "$(jq .ops ktoll.json)" "$(jq .seconds ktoll.json)"
}

net_stress_ng() {
    "$net_two_hosts" "taskset -c $CPU0 stress-ng --sock 1 --sock-ops $(sized 300 30) --timeout 60 \
        --metrics-brief --yaml metrics.yaml"
    # shellcheck disable=SC2046 # two numbers
    result $(awk '$1 == "bogo-ops:" || $1 == "wall-clock-time:" { print $2 }' metrics.yaml)
}

# The commands are expanded when they run.
# shellcheck disable=SC2016
{
    goal=(target=0.95 ceiling=1.2 calls=total:15%)
    row net.tcp-stream "${goal[@]}" needs=iperf3:iperf3 \
        ours='net_ours $CPU0 tcp-stream' peer='iperf3:net_iperf iperf3 $CPU0 400 131072 -P 10'
    for net_streams in 1 10; do
        net_peer="iperf3:net_iperf iperf3 \$CPU1 500 131072 -P $net_streams"
        row "net.tcp-stream-two-cpus-$net_streams" target=1 speed-only needs=iperf3:iperf3 \
            ours="net_ours \$CPU0,\$CPU1 tcp-stream --placement spread -P $net_streams" \
            peer="$net_peer"
        row "net.client-$net_streams" target=1 speed-only needs=iperf3:iperf3 \
            ours="net_iperf ktoll-net \$CPU1 500 131072 -P $net_streams" peer="$net_peer"
    done
    # Its original, Ethr, is not in Debian. iperf3 moves the same messages, but polls before each
    # read, so only the transfers are held to its count.
    row net.tcp-bandwidth target=1 calls=transfers:15% needs=iperf3:iperf3 \
        ours='net_ours $CPU0,$CPU1 tcp-bandwidth --threads 1' \
        peer='iperf3:net_iperf iperf3 $CPU1 250 16000 -P 2 -N'
    # On one CPU no end pays for waking another, so this row compares the work for each message.
    row net.tcp-bandwidth-one-cpu "${goal[@]}" calls=transfers:15% needs=iperf3:iperf3 \
        ours='net_ours $CPU0 tcp-bandwidth --threads 1' \
        peer='iperf3:net_iperf iperf3 $CPU0 250 16000 -P 2 -N'
    row net.veth "${goal[@]}" needs='iperf3:iperf3 ip:iproute2' \
        ours='net_ours $CPU0 veth' peer='iperf3:net_iperf_veth'
    row net.tcp-latency "${goal[@]}" needs=sockperf:sockperf \
        ours='net_ours $CPU0 tcp-latency --length 14' peer='sockperf:net_sockperf_latency'
    row net.udp-rate "${goal[@]}" figure=delivered needs=sockperf:sockperf \
        ours=net_ours_udp peer=sockperf:net_sockperf_udp
    row net.udp-rate-sent target=0.95 ceiling=1.2 speed-only figure=sent needs=sockperf:sockperf \
        ours=net_ours_udp peer=sockperf:net_sockperf_udp
    row net.socket-churn "${goal[@]}" needs='stress-ng:stress-ng ip:iproute2' \
        ours=net_ours_churn peer=stress-ng:net_stress_ng
}
