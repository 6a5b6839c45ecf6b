/* A client and a server in two network namespaces, over a link that loses, damages and breaks. */
#include "peers.h"

#include <stdlib.h>

/* `rule TEXT` filters what arrives here; `far_rule TEXT` what arrives there. */
static const char prelude[] =
    "await() { timeout 30 sh -c 'until grep -qe \"$0\" \"$1\"; do sleep 0.01; done' \"$@\"; }\n"
    "serve() { start_there ktoll-net -s -B \"$@\" >$T/address 2>$T/log;"
    " await listening $T/address; }\n"
    "table() { echo \"table inet t { chain c { type filter hook input priority 0; $1; }; }\"; }\n"
    "rule() { table \"$1\" | nft -f -; }\n"
    "far_rule() { table \"$1\" | there nft -f -; }\n"
    "client() { ktoll-net \"$@\" -c 198.18.0.2 --json; }\n";

static struct test_output run_script(const char *script)
{
    struct kt_text command = {0};
    char *whole = kt_format("%s%s", prelude, script);
    kt_text_add_shell_word(&command, whole);
    struct test_output output = test_shell("tests/workloads/net/two_hosts.sh %s", command.data);
    kt_text_free(&command);
    free(whole);
    return output;
}

static bool lacks(const char *probe, const char *reason)
{
    if (run_script(probe).status == 0)
        return false;
    test_cannot_run(reason);
    return true;
}

static bool lacks_hosts(void)
{
    return lacks("true", "two hosts need iproute2, veth, and root or user namespaces");
}

static bool lacks_nftables(void)
{
    return lacks("rule 'numgen inc mod 2 0 drop'",
                 "a faulty link needs nftables, iproute2, veth, and root or user namespaces");
}

static const struct kt_json *result_of(const char *script)
{
    struct test_output output = run_script(script);
    assert_status(output, 0);
    return test_json(output.out);
}

TEST(one_server_takes_every_test_over_ipv4_and_ipv6)
{
    if (lacks("test -e /proc/net/if_inet6", "two hosts need IPv6, iproute2, veth and namespaces"))
        return;
    struct test_output output =
        run_script("serve ::\n"
                   "for host in 198.18.0.2 '[2001:2::2]:5310'; do\n"
                   "  for test in tcp-bandwidth tcp-latency udp-rate 'udp-rate -R' socket-churn "
                   "http-requests client 'client -uR'\n"
                   "  do ktoll-net $test -c $host --time 30ms --timeout 30 --json "
                   ">\"$T/result $host $test\" & clients=\"${clients-} $!\"; done\n"
                   "done; wait $clients; cat $T/result* | grep -c '\"status\": \"ok\"'");
    ck_assert_msg(strcmp(output.out, "16\n") == 0, "%s%s", output.out, output.err);
}

TEST(without_bind_the_other_host_cannot_connect)
{
    if (lacks_hosts())
        return;
    struct test_output output =
        run_script("start_there ktoll-net serve >$T/address; await listening $T/address\n"
                   "client tcp-latency");
    assert_status(output, 1);
    assert_contains(output.out, "with --bind if it is another host");
}

TEST_EACH(udp_reports_the_loss_that_the_link_has, 2)
{
    if (lacks_nftables())
        return;
    /* Every fourth datagram with data. They are few, so that no buffer can overflow. */
    char *script = kt_format("serve 0.0.0.0; %s 'udp length 108 numgen inc mod 4 0 drop'\n"
                             "client udp-rate %s -l 100 -b 400k --time 200ms --warmup 0",
                             row ? "rule" : "far_rule", row ? "-R" : "");
    const struct kt_json *result = result_of(script);
    long sent = (long)(test_metric(result, "sent") * kt_json_number(result, "seconds", 0) + 0.5);
    long delivered = (long)kt_json_number(result, "ops", 0);
    ck_assert_int_eq(sent - delivered, (sent + 3) / 4);
    ck_assert_double_eq_tol(test_metric(result, "loss"),
                            100.0 * (double)(sent - delivered) / (double)sent, 1e-6);
    free(script);
}

TEST_EACH(tcp_delivers_through_loss_and_reports_retransmits, 2)
{
    if (lacks_nftables())
        return;
    char *script =
        kt_format("serve 0.0.0.0; %s 'ip length > 1000 numgen inc mod 20 3 drop'\n"
                  "client tcp-stream %s -P 2 -w 64K --time 100ms --warmup 0 --timeout 30",
                  row ? "rule" : "far_rule", row ? "-R" : "");
    ck_assert(test_metric(result_of(script), "retransmits") > 0);
    free(script);
}

TEST_EACH(iperf_udp_reports_the_loss_that_the_link_has, 2)
{
    if (lacks_nftables())
        return;
    char *script = kt_format("serve 0.0.0.0; %s 'udp length 108 numgen inc mod 4 3 drop'\n"
                             "client client -u %s -l 100 -b 800k -k 40",
                             row ? "rule" : "far_rule", row ? "-R" : "");
    const struct kt_json *sum = kt_json_get(kt_json_get(result_of(script), "end"), "sum");
    long sent = (long)kt_json_number(sum, "packets", 0);
    ck_assert_int_ge(sent, 40);
    ck_assert_int_eq((long)kt_json_number(sum, "lost_packets", 0), sent / 4);
    free(script);
}

TEST(without_a_port_the_client_also_tries_that_of_iperf3)
{
    if (lacks_hosts())
        return;
    const struct kt_json *result = result_of("serve 0.0.0.0 -p 5201; client client -n 1M");
    ck_assert_str_eq(kt_json_string(kt_json_get(result, "notes"), "server", ""), "198.18.0.2:5201");
}

static const struct {
    const char *script, *reason;
} faults[] = {
    {"far_rule 'tcp dport 5310 drop'; client tcp-stream --timeout 200ms", "silent for 200 ms"},
    {"far_rule 'udp dport 5310 drop'; client udp-rate --timeout 500ms", "no datagram reaches it"},
    {"far_rule 'udp dport 5310 drop'; client client -u --timeout 500ms", "open the UDP port"},
    {"far_rule 'udp length 1008 drop'; client client -u -l 1000 -k 2", "none of 2000 bytes"},
    {"far_rule 'ip length > 1000 drop'; client client --timeout 300ms", "silent for 300 ms"},
    {"rule 'udp length 108 @th,256,32 set 0'; client client -uR -l 100", "arrived damaged"},
    {"far_rule 'udp length 1008 drop'; client udp-rate -l 1000 --time 20ms", "datagrams arrived"},
    {"far_rule 'tcp dport != 5310 reject with tcp reset'; client socket-churn", "a second port"},
    {"rule 'udp length 108 @th,256,32 set 0'; client udp-rate -R -l 100", "arrived damaged"},
};

TEST_EACH(a_firewall_in_the_way_is_explained, KT_LENGTH(faults))
{
    if (lacks_nftables())
        return;
    char *script = kt_format("serve 0.0.0.0; %s", faults[row].script);
    struct test_output output = run_script(script);
    assert_status(output, 1);
    assert_contains(output.out, faults[row].reason);
    free(script);
}

TEST(a_cut_link_ends_both_sides_and_the_server_carries_on)
{
    if (lacks_hosts())
        return;
    /* Known neighbours keep the kernel from reporting the cut itself. */
    struct test_output output = run_script(
        "serve 0.0.0.0 --timeout 1s\n"
        "mac=$(there ip -br link show far | awk '{ print $3 }')\n"
        "ip neighbour replace 198.18.0.2 lladdr $mac dev near nud permanent\n"
        "clients=()\n"
        "for test in 'tcp-stream -P 1 -b 9M' 'tcp-stream -P 1 -b 9M -R' 'udp-rate -b 1M' \\\n"
        "    'udp-rate -b 1M -R' tcp-latency socket-churn http-requests; do\n"
        "  lines=$T/lines${#clients[@]}\n"
        "  ktoll-net $test -c 198.18.0.2 --time 1min --warmup 0 --timeout 1s -i 20ms 2>$lines &\n"
        "  clients+=($!); await 0.00- $lines\n"
        "done\n"
        "there ip link set far down\n"
        "for pid in ${clients[@]}; do wait $pid || echo -n $?; done\n"
        "until [ $(grep -c -e dropped -e ended $T/log) -ge 6 ]; do sleep 0.02; done\n"
        "there ip link set far up\n"
        "client tcp-latency --time 5ms --timeout 30 >/dev/null");
    assert_status(output, 0);
    ck_assert_str_eq(output.out, "1111111");
    output = test_shell("grep -L 'failed: .*the server at 198.18.0.2:5310' $T/lines*");
    ck_assert_str_eq(output.out, "");
}

TEST(churn_needs_only_a_few_ports)
{
    if (lacks("echo 40000 40003 >/proc/sys/net/ipv4/ip_local_port_range",
              "narrowing the ports needs iproute2, namespaces and a writable /proc/sys"))
        return;
    /* Slices, so that the number of connections does not depend on the machine's speed. */
    struct test_output output = run_script(
        "echo 40000 40009 >/proc/sys/net/ipv4/ip_local_port_range\n"
        "echo 0 >/proc/sys/net/ipv4/tcp_tw_reuse\n"
        "printf 'slice 1\\n%.0s' {1..60} | ktoll-net socket-churn --slices --warmup 0 | tail -n 1");
    assert_status(output, 0);
    ck_assert(kt_json_number(test_json(output.out), "ops", 0) >= 60);
}
