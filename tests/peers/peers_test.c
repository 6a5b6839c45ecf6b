/* make peers, on sides that report rates chosen in advance. */
#include "tests/support/test.h"

static const char rows[] = "sample_ours() { figure other 1 1; result 400 2; }\n"
                           "sample_peer() { result 50 0.5; }\n"
                           "row near target=1.9 ceiling=1.1 ours=sample_ours peer=P:sample_peer\n"
                           "row far target=2.1 ours=sample_ours peer=P:sample_peer\n"
                           "row broken ours=sample_ours 'peer=P:fail no luck'\n"
                           "row idle ours=sample_ours 'peer=P:result 0 1'\n"
                           "row absent needs=no-such-peer:its-package ours=true peer=P:true\n";

static bool can_race(void)
{
    if (test_shell("command -v bash && command -v jq && command -v taskset").status != 0) {
        test_cannot_run("bash, jq or taskset is not installed");
        return false;
    }
    test_write("sample.bash", rows);
    return true;
}

static struct test_output race(const char *chosen, int pairs)
{
    return test_shell("COLUMNS=999 BUILD=\"${PATH%%%%:*}/..\" PEERS_ROWS=\"$T\" "
                      "PEERS_STORE=\"$T/store\" NO_BUILD=1 PARTS=speed FRESH= "
                      "TIME_LIMIT=0 ROWS='%s' PAIRS=%d tests/peers/peers.sh",
                      chosen, pairs);
}

TEST(ten_pairs_give_the_ratio_and_the_verdict)
{
    if (!can_race())
        return;
    assert_contains(race("near", 6).out, "only 6 pairs");
    struct test_output output = race("near far", 10);
    assert_status(output, 0);
    assert_contains(output.out, "| 200 / 100 | 2.00 (2.00 to 2.00) | 1.9: met, above 1.1 |");
    assert_contains(output.out, "| 2.1: **missed** |");
}

TEST_EACH(a_side_that_gives_no_rate_is_an_error, 3)
{
    static const char *const cases[][2] = {
        {"broken", "no luck"}, {"idle", "no work"}, {"absent", "its-package"}};
    if (!can_race())
        return;
    struct test_output output = race(cases[row][0], 6);
    assert_status(output, 1);
    assert_contains(output.err, cases[row][1]);
}
