/* --fail-slower never passes what it could not look at. */
#include "fixture.h"

#include <stdlib.h>

#define GATE "fail-slower=3%"
#define HEADER "label,test,unit,better,value\n"

static enum comparison_gate status_under(const char *settings)
{
    return fixture_compare(settings)->gate.status;
}

/* Returns the second test, for the caller to spoil before it loads the run. */
static struct kt_json *two_tests(struct kt_json *run, double first, double second)
{
    fixture_steady(run, "f.first", first);
    return fixture_steady(run, "g.second", second);
}

static void load_two(const char *label, double first, double second)
{
    struct kt_json *run = fixture_run(label, 1, 1);
    two_tests(run, first, second);
    fixture_load(run);
}

TEST(it_fails_on_a_loss_that_is_significantly_past_the_limit)
{
    static const double noise[] = {0.99, 1, 1.01};
    for (int i = 0; i < 3; i++) {
        load_two("A", 100 * noise[i], 100 * noise[i]);
        load_two("B", 110 * noise[i], 50 * noise[i]);
    }
    const struct comparison *comparison = fixture_compare(GATE);
    ck_assert_int_eq(comparison->gate.status, COMPARISON_FAILED);
    ck_assert_int_eq(comparison->sides->tests[0].effect.gate, COMPARISON_FAILED);
    ck_assert_int_eq(comparison->sides->tests[1].effect.gate, COMPARISON_PASSED);
    /* The loss of 9.1% is past 8%, but its interval is not. */
    ck_assert_int_eq(status_under("fail-slower=8%"), COMPARISON_PASSED);
    assert_contains(fixture_gate(), "A loss of up to 11.1% could have gone unseen, in f.first");
    ck_assert_int_eq(status_under(NULL), COMPARISON_PASSED);
}

static const char *const spoilings[][3] = {
    {"status", "'failed'", "g.second: failed in B"},
    {"status", "'skipped'", "g.second: skipped in B"},
    {"id", "'g.renamed'", "g.second: missing from B"},
    {"revision", "2", "g.second: revision 1 in A and 2 in B"},
    {"options", "{'size': 2}", "g.second: option size"},
};

TEST_EACH(a_test_that_it_could_not_compare_leaves_it_undecided, KT_LENGTH(spoilings))
{
    struct kt_json *run = fixture_run("B", 1, 1);
    load_two("A", 100, 100);
    fixture_set(two_tests(run, 100, 100), spoilings[row][0], "%s", spoilings[row][1]);
    fixture_load(run);
    ck_assert_int_eq(status_under(GATE), COMPARISON_UNDECIDED);
    assert_contains(fixture_gate(), spoilings[row][2]);
    ck_assert_int_eq(status_under(GATE " exclude=g"), COMPARISON_PASSED);
    const struct comparison *comparison = fixture_compare(GATE " only=*.first");
    ck_assert_int_eq(comparison->gate.status, COMPARISON_PASSED);
    assert_contains(fixture_sentences(&comparison->warnings), "--only or --exclude leaves out");
    ck_assert_int_eq(status_under(GATE " exclude=*"), COMPARISON_UNDECIDED);
    assert_contains(fixture_refusal("only=f.frist"), "did you mean 'f.first'");
}

TEST(a_new_test_is_no_reason_for_doubt_but_a_failure_in_some_runs_is)
{
    struct kt_json *run = fixture_run("B", 1, 1);
    load_two("A", 100, 100);
    two_tests(run, 100, 100);
    fixture_steady(run, "h.new", 100);
    fixture_load(run);
    ck_assert_int_eq(status_under(GATE), COMPARISON_PASSED);
    run = fixture_run("B", 1, 1);
    kt_json_put_string(two_tests(run, 100, 100), "status", "failed");
    fixture_load(run);
    ck_assert_int_eq(status_under(GATE), COMPARISON_UNDECIDED);
    assert_contains(fixture_gate(), "g.second failed in 1 of the 2 runs of B");
}

TEST(a_failure_that_ended_both_sides_of_an_experiment_leaves_it_undecided)
{
    struct kt_json *a = fixture_run("A", 1, 1), *b = fixture_run("B", 1, 1);
    kt_json_put_string(two_tests(a, 100, 100), "status", "failed");
    kt_json_put_string(two_tests(b, 100, 100), "status", "failed");
    fixture_load_ab(a, b);
    ck_assert_int_eq(status_under(GATE), COMPARISON_UNDECIDED);
}

TEST(a_loss_without_an_interval_leaves_it_undecided)
{
    fixture_load_text(HEADER "A,t,s,lower,1\nB,t,s,lower,9\n");
    ck_assert_int_eq(status_under(GATE), COMPARISON_UNDECIDED);
    assert_contains(fixture_gate(), "t in B: -88.9%, without an interval");
    ck_assert_int_eq(status_under(GATE " baseline=B"), COMPARISON_PASSED);
    assert_contains(fixture_gate(), "a loss of any size could have gone unseen");
}

/* Twenty tests of 100, but the first. */
static void load_twenty(const char *label, double drift, double first)
{
    struct kt_json *run = fixture_run(label, 1, 1);
    for (int t = 0; t < 20; t++)
        fixture_steady(run, (char[]){'f', '.', (char)('a' + t), '\0'}, drift * (t ? 100 : first));
    fixture_load(run);
}

TEST(a_loss_that_only_the_correction_excuses_leaves_it_undecided)
{
    load_twenty("A", 1, 100);
    load_twenty("B", 1, 108);
    ck_assert_int_eq(status_under(GATE), COMPARISON_UNDECIDED);
    assert_contains(fixture_gate(), "f.a in B: -7.4%");
}

TEST(two_runs_a_side_find_one_halved_test_of_twenty)
{
    load_twenty("A", 1, 100);
    load_twenty("A", 1.005, 100);
    load_twenty("B", 1, 200);
    load_twenty("B", 1.02, 200);
    const struct comparison *comparison = fixture_compare(GATE);
    ck_assert_int_eq(comparison->gate.status, COMPARISON_FAILED);
    ck_assert(comparison->sides->tests->effect.design.moderated);
    ck_assert_uint_eq(comparison->sides->verdict_counts[STATS_SLOWER], 1);
}

/* How far the noisy night's level lies off, and how much its rounds scatter. */
static const double noisy_nights[][2] = {{1, 1.4}, {1.3, 1.2}, {2, 1.5}, {0.7, 1.01}};

TEST_EACH(one_noisy_night_in_the_baseline_hides_no_loss, KT_LENGTH(noisy_nights))
{
    for (int night = 0; night < 11; night++) {
        struct kt_json *run = fixture_run(night < 10 ? "A" : "B", 1, 1);
        double time = (100 + night % 3) * (night == 4    ? noisy_nights[row][0]
                                           : night == 10 ? 1 / 0.76
                                                         : 1);
        double swing = night == 4 ? noisy_nights[row][1] : 1.005;
        fixture_test(run, "f.t",
                     VALUES(time, time * swing, time / swing, time * swing, time / swing));
        fixture_load(run);
    }
    const struct comparison *comparison = fixture_compare(GATE);
    ck_assert_int_ne(comparison->gate.status, COMPARISON_PASSED);
    assert_near(comparison->sides->tests->effect.ratio.speedup, 0.76, 0.01);
    assert_contains(fixture_method(comparison->sides), "10 and 1 runs");
}
