/* sysctl:, in namespaces of the test's own: a network, and made-up files in place of /sys/kernel.
 */
#include "tests/support/test.h"

#include <stdlib.h>

#define TTL "/proc/sys/net/ipv4/ip_default_ttl"
#define AB "ktoll ab --budget 10ms --pairs 6 --force -o out.json "
#define WAIT_FOR(condition)                                                                        \
    "n=0; until " condition "; do test $((n += 1)) -lt 3000 || exit 9; sleep 0.01; done; "
/* B never ends. */
#define HANGING                                                                                    \
    "ktoll ab --b sysctl:net.ipv4.ip_default_ttl=77 --command 'x=! grep -q 77 " TTL                \
    " || { touch hanging; sleep 100; }'"
#define START_HANGING "set -m; " HANGING " >/dev/null 2>&1 & id=$!; " WAIT_FOR("test -e hanging")

static bool has_namespaces(void)
{
    bool has = test_shell("unshare -rnm mount -t tmpfs none /sys/kernel").status == 0;
    if (!has)
        test_cannot_run("user namespaces are denied");
    return has;
}

static struct test_output confined(const char *script)
{
    test_write("script", script);
    return test_shell(
        "export COLUMNS=999; cd \"$T\" && unshare -rnm sh -c 'mount -t tmpfs none /sys/kernel && "
        "echo 64 >" TTL " && exec bash script'");
}

TEST(each_side_has_its_own_values_on_its_turn_and_the_machine_gets_its_own_back)
{
    if (!has_namespaces())
        return;
    struct test_output output = confined(
        "echo 'always [madvise] never' >/sys/kernel/mode; echo '5000 6000 7000' "
        ">/proc/sys/net/ipv4/tcp_rmem\n" AB
        "--a env:SIDE=A --b env:SIDE=B --a 'sysctl:net/ipv4/tcp_rmem=4096  8192 0x4000' "
        "--b sysctl:net.ipv4.ip_default_ttl=77 --b sysctl:/sys/kernel/mode=never --command "
        "'x=echo $SIDE $(cat " TTL
        " /proc/sys/net/ipv4/tcp_rmem; tr -d [] </sys/kernel/mode) >>log' >&2 &&\n"
        "sort -u log && echo $(cat " TTL " /proc/sys/net/ipv4/tcp_rmem /sys/kernel/mode)");
    assert_status(output, 0);
    ck_assert_str_eq(
        output.out,
        "A 64 4096 8192 16384 madvise\nB 77 5000 6000 7000 never\n64 5000 6000 7000 madvise\n");
}

TEST_EACH(the_value_comes_back_after_a_signal, 3)
{
    if (!has_namespaces())
        return;
    char *script = kt_format(START_HANGING
                             "cat " TTL "; kill -%s -- -$id; " WAIT_FOR("grep -q 64 " TTL) "wait",
                             (const char *[]){"INT", "TERM", "KILL"}[row]);
    struct test_output output = confined(script);
    assert_status(output, 0);
    ck_assert_str_eq(output.out, "77\n");
    free(script);
}

TEST(the_value_is_back_during_ctrl_z_and_set_again_after_it)
{
    if (!has_namespaces())
        return;
    assert_status(
        confined(START_HANGING "set +m; kill -TSTP $id; " WAIT_FOR("grep -q 64 " TTL) WAIT_FOR(
            "grep -q '^State:.T' /proc/$id/status") "rm hanging; kill -CONT "
                                                    "$id; " WAIT_FOR(
                                                        "test -e "
                                                        "hanging") "kill $id; " WAIT_FOR("grep -q "
                                                                                         "64"
                                                                                         " " TTL)),
        0);
}

TEST(a_second_run_cannot_take_the_first_ones_value_for_the_machines)
{
    if (!has_namespaces())
        return;
    struct test_output output =
        confined(START_HANGING AB "--b sysctl:" TTL "=5 -- true; kill $id; wait; cat " TTL);
    assert_contains(output.err, "another run of ktoll is changing it");
    ck_assert_str_eq(output.out, "64\n");
}

static const char *const refusals[][2] = {
    {"net.ipv4.ip_default_tl=5", "no such setting"},
    {"net.ipv4.ip_default_ttl=999", "refuses that value"},
    {"net.ipv4.ip_default_ttl", "sysctl:NAME=VALUE"},
    {"net.ipv4.tcp_rmem=8192", "reads back as '8192"},
    {"net.ipv4.route.flush=1", "cannot be read"},
    {"/sys/kernel/link=1", "not a file under /sys"},
    {"/sys/kernel/lines=1", "one line"},
    {"/sys/kernel/security/lockdown=integrity", "would not let it be restored"},
};

TEST_EACH(what_cannot_be_set_and_restored_is_refused_and_nothing_stays, KT_LENGTH(refusals))
{
    if (!has_namespaces())
        return;
    char *script =
        kt_format("echo 0 >own; ln -s \"$T/own\" /sys/kernel/link; seq 2 >/sys/kernel/lines; mkdir "
                  "/sys/kernel/security\n"
                  "echo '[none] integrity' >/sys/kernel/security/lockdown\n"
                  "look() { cat own /proc/sys/net/ipv4/{ip_default_ttl,tcp_rmem,ip_no_pmtu_disc} "
                  "/sys/kernel/security/*; }\n"
                  "look >before; " AB "--b sysctl:net.ipv4.ip_no_pmtu_disc=1 --b sysctl:%s -- "
                  "true; echo $?; look | diff before -",
                  refusals[row][0]);
    struct test_output output = confined(script);
    assert_contains(output.err, refusals[row][1]);
    ck_assert_str_eq(output.out, "2\n");
    free(script);
}

TEST_EACH(a_value_that_is_set_already_has_no_effect, 2)
{
    if (!has_namespaces())
        return;
    confined(row ? AB "--b sysctl:net.ipv4.ip_default_ttl=0x40 -- true"
                 : AB "--b sysctl:net.ipv4.ip_default_ttl=64 -- true");
    assert_contains(test_read(test_path("out.json")), "sysctl: both sides have the same values");
}

TEST(a_mask_is_not_taken_for_an_octal_number)
{
    if (!has_namespaces())
        return;
    struct test_output output =
        confined("echo 010 >/sys/kernel/mask && " AB "--b sysctl:/sys/kernel/mask=8 --command "
                 "'x=echo $(cat /sys/kernel/mask) >>log' >&2 && sort -u log");
    ck_assert_str_eq(output.out, "010\n8\n");
}
