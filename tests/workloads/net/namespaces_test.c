/* The tests that make their own namespaces. */
#include "peers.h"
#include "workloads/net/namespaces/pair.h"

#include <ktoll/runner.h>
#include <unistd.h>

/* With no PATH, it cannot be leaning on an outside program. */
static struct test_output run_alone(const char *wrapper, const char *arguments)
{
    return test_shell("%s env PATH=/nowhere \"$(command -v ktoll-net)\" %s --time 20ms --json",
                      wrapper, arguments);
}

TEST_EACH(a_score_or_a_reason_and_no_device_left, 4)
{
    const char *tests[] = {"veth", "veth --ipv6 -R --mtu 9000 -P 3 --threads 2", "wireguard",
                           "wireguard --ipv6 -R"};
    const char *list = "cut -d: -f1 /proc/net/dev", *before = test_shell("%s", list).out;
    struct test_output output = run_alone("", tests[row]);
    ck_assert_str_eq(test_shell("%s", list).out, before);
    if (output.status == KT_SKIPPED) {
        const char *reason = kt_json_string(test_json(output.out), "reason", "");
        assert_contains(reason, "; ");
        {
            test_cannot_run(reason);
            return;
        }
    }
    assert_status(output, 0);
    ck_assert(test_metric(test_json(output.out), "throughput") > 0);
}

#if !TEST_SANITIZED /* a sanitizer's own thread rules out a new user namespace */
TEST(veth_needs_no_privilege)
{
    const char *drop = geteuid() ? "" : "setpriv --bounding-set -all,+setfcap --inh-caps -all";
    if (test_shell("%s unshare --user --net true", drop).status || run_alone("", "veth").status) {
        test_cannot_run("it needs user namespaces and veth");
        return;
    }
    struct test_output output = run_alone(drop, "veth");
    assert_status(output, 0);
}
#endif

TEST(forbidden_namespaces_are_a_skip)
{
    const char *forbid = "unshare --map-root-user sh -c "
                         "'echo 0 >/proc/sys/user/max_net_namespaces && exec \"$@\"' -";
    if (test_shell("%s true", forbid).status) {
        test_cannot_run("it needs user namespaces");
        return;
    }
    struct test_output output = run_alone(forbid, "veth");
    assert_status(output, KT_SKIPPED);
    assert_contains(output.err, "may not make a network namespace");
}

TEST(loopback_that_is_down_is_a_skip)
{
    if (test_shell("unshare --map-root-user --net true").status) {
        test_cannot_run("it needs user namespaces");
        return;
    }
    struct test_output output = run_alone("unshare --map-root-user --net", "tcp-latency");
    assert_status(output, KT_SKIPPED);
    assert_contains(output.err, "the loopback interface is down");
}

static int join_with_veth(struct kt_run *run)
{
    struct net_pair *pair = run->state;
    if (net_pair_create(run, NET_SIDES) ||
        net_device_create("veth", &pair->devices[1], &pair->devices[0], run->error))
        return -1;
    return net_pair_connect(run);
}

static int verify_idle_device(struct kt_run *run)
{
    return net_pair_verify(run, NET_CLIENT_SIDE, NET_LOOPBACK_INDEX);
}

static int measure_detour(void *outcome, const char *directory, struct kt_error *error)
{
    static const struct kt_test test = {.name = "detour",
                                        .options = net_pair_options,
                                        .state_size = sizeof(struct net_pair),
                                        .defaults = "time=10ms",
                                        NET_BULK_TEST,
                                        .setup = join_with_veth,
                                        .verify = verify_idle_device,
                                        .teardown = net_pair_teardown};
    return kt_measure(&test, &(struct kt_strings){0}, directory, outcome, error);
}

TEST(traffic_that_misses_the_device_gives_no_score)
{
    static struct kt_outcome outcome;
    struct kt_error error;
    ck_assert_int_eq(kt_supervise(measure_detour, &outcome, 0, NULL, &error), -1);
    if (error.status == KT_SKIPPED) {
        test_cannot_run(error.message);
        return;
    }
    assert_contains(error.message, "but only 0 went through the device");
}
