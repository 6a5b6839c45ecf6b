/* The reducer finds the replicate that a design has. Expected intervals are worked out from t
 * tables. */
#include "fixture.h"

static const struct comparison_effect *only_effect(void)
{
    return &fixture_compare(NULL)->sides->tests->effect;
}

static struct kt_json *steady_run(const char *label, unsigned boot, double time)
{
    struct kt_json *run = fixture_run(label, 1, boot);
    fixture_steady(run, "f.t", time);
    return run;
}

static const double offsets[] = {1.03, 1.02, 0.99};

/* Of those three, whose logarithms have a mean of 0.013104 and an error of 0.011915. */
static void assert_three_replicates(enum comparison_replicate replicate)
{
    const struct comparison_effect *effect = only_effect();
    ck_assert_int_eq(effect->design.replicate, replicate);
    ck_assert(effect->design.paired && effect->design.counts[OTHER_SIDE] == 3);
    assert_near(log(effect->ratio.low), -0.013104 - 4.3027 * 0.011915, 1e-4);
    assert_near(log(effect->ratio.high), -0.013104 + 4.3027 * 0.011915, 1e-4);
    ck_assert_int_eq(effect->verdict, STATS_INCONCLUSIVE);
}

TEST_EACH(experiments_and_their_boots_outrank_their_pairs, 2)
{
    for (unsigned i = 0; i < 3; i++)
        fixture_load_ab(steady_run("A", row ? i + 1 : 1, 100 + 50 * i),
                        steady_run("B", row ? i + 1 : 1, (100 + 50 * i) * offsets[i]));
    assert_three_replicates(row ? COMPARISON_BOOT : COMPARISON_RUN);
}

static void load_guests(unsigned boots)
{
    struct kt_json *sides[2] = {0};
    for (int b = 0; b < 2; b++) {
        double times[6];
        unsigned done = 0;
        for (unsigned i = 0; i < 6; i++)
            times[i] =
                (100 + 10 * i) * (b ? offsets[i * boots / 6] * (i % 2 ? 1.001 : 1 / 1.001) : 1);
        sides[b] = fixture_run(b ? "B" : "A", 1, 1);
        KT_JSON_EACH (round, kt_json_get(fixture_test(sides[b], "f.t", times, 6), "rounds"))
            fixture_set(round, "boot", "%u", 1 + done++ * boots / 6);
    }
    fixture_load_ab(sides[0], sides[1]);
}

TEST(in_guests_a_pair_of_boots_is_the_replicate)
{
    load_guests(3);
    assert_three_replicates(COMPARISON_BOOT);
    assert_contains(fixture_method(fixture_compare(NULL)->sides), "3 pairs of boots");
}

TEST(one_pair_of_guests_gives_a_figure_and_no_verdict)
{
    load_guests(1);
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    assert_near(side->tests->effect.ratio.speedup, 1 / 1.03, 1e-9);
    ck_assert(side->tests->effect.verdict == STATS_UNKNOWN && isnan(side->tests->effect.ratio.low));
    assert_contains(fixture_sentences(&side->warnings), "boot-to-boot variation is unmeasured");
}

static void load_boot(const char *label, unsigned block, const char *experiment, double time)
{
    static unsigned boot;
    struct kt_json *run = steady_run(label, ++boot, time);
    fixture_in_block(run, block, experiment);
    fixture_load(run);
}

TEST(a_plans_blocks_cancel_the_drift_that_they_share)
{
    for (unsigned i = 0; i < 3; i++) {
        load_boot("A", i + 1, NULL, 100 + 30 * i);
        load_boot("B", i + 1, NULL, (100 + 30 * i) * offsets[i]);
    }
    load_boot("A", 4, NULL, 500);
    assert_three_replicates(COMPARISON_BOOT);
    assert_contains(fixture_sentences(&fixture_compare(NULL)->sides->warnings),
                    "Left out 1 run of A that no run of B is paired with");
}

TEST(a_boot_is_paired_with_the_baseline_that_it_took_turns_with)
{
    for (unsigned i = 0; i < 3; i++) {
        char first[] = {'x', (char)('0' + i), '\0'}, second[] = {'y', (char)('0' + i), '\0'};
        load_boot("A", i + 1, first, 100);
        load_boot("B", i + 1, first, 100 * offsets[i]);
        load_boot("A", i + 1, second, 300);
        load_boot("C", i + 1, second, 600);
    }
    assert_three_replicates(COMPARISON_BOOT);
    assert_near(fixture_compare(NULL)->sides[1].tests->effect.ratio.speedup, 0.5, 1e-9);
}

TEST(verdicts_are_corrected_for_the_number_of_sides)
{
    struct kt_json *sides[5];
    for (int s = 0; s < 5; s++) {
        sides[s] = fixture_run((char[]){(char)('A' + s), '\0'}, 1, 1);
        double gain = s == 1 ? 2.5 : 0, swing = s ? 1 : 0;
        fixture_test(
            sides[s], "f.t",
            VALUES(100 - gain - swing, 100 - gain + swing, 100 - gain - swing, 100 - gain + swing));
    }
    fixture_load_sides(sides, 5);
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    const struct comparison_effect *effect = &side->tests->effect;
    ck_assert(effect->design.replicate == COMPARISON_PAIR && effect->ratio.low > 1);
    assert_near(effect->corrected_p_value, 4 * effect->p_value, 1e-12);
    ck_assert_int_eq(effect->verdict, STATS_INCONCLUSIVE);
    ck_assert_int_eq(side->geomean.effect.verdict, STATS_INCONCLUSIVE);
}

TEST_EACH(outliers_that_turn_the_answer_round_leave_no_verdict, 2)
{
    struct kt_json *a = fixture_run("A", 1, 1), *b = fixture_run("B", 1, 1);
    fixture_steady(a, "f.t", 100);
    fixture_test(b, "f.t", VALUES(90, 90.2, 89.8, 900, 90.1));
    if (row) {
        fixture_load_ab(a, b);
    } else {
        fixture_load(a);
        fixture_load(b);
    }
    const struct comparison *comparison = fixture_compare("fail-slower=3%");
    const struct comparison_effect *effect = &comparison->sides->tests->effect;
    ck_assert(effect->robust.low > 1.05 && effect->total.speedup < 0.75);
    ck_assert_int_eq(effect->verdict, STATS_INCONCLUSIVE);
    assert_contains(fixture_method(comparison->sides),
                    "Outliers set aside: 1 in f.t (-29.9% if counted)");
    ck_assert_int_eq(comparison->gate.status, COMPARISON_UNDECIDED);
}

TEST(an_imported_run_gets_the_allowance_for_drift)
{
    fixture_load_text("label,test,unit,better,value\nA,t,s,lower,100\nA,t,s,lower,100.1\nB,t,s,"
                      "lower,101\nB,t,s,lower,101.1\n");
    ck_assert(only_effect()->design.widened && only_effect()->verdict == STATS_INCONCLUSIVE);
}

TEST(sides_are_ranked_on_the_tests_that_they_share)
{
    static const double times[][2] = {{100, 100}, {90, 99}, {91, 0}};
    for (int s = 0; s < 3; s++) {
        struct kt_json *run = steady_run((char[]){(char)('A' + s), '\0'}, 1, times[s][0]);
        if (s < 2)
            fixture_steady(run, "f.crashes", times[s][1]);
        fixture_load(run);
    }
    const struct comparison_side *sides = fixture_compare(NULL)->sides;
    ck_assert(sides[0].geomean.test_count == 2 && sides[0].common.test_count == 1);
    assert_near(sides[0].common.effect.ratio.speedup, 100.0 / 90, 1e-9);
    assert_near(sides[1].common.effect.ratio.speedup, 100.0 / 91, 1e-9);
}

/* Two threads take half as long again for each operation, so together they do a third more. */
TEST_EACH(across_thread_counts_speed_is_total_work_per_second, 2)
{
    struct kt_json *sides[2] = {0};
    for (int b = 0; b < 2; b++) {
        sides[b] = fixture_run(b ? "B" : "A", 1, 1);
        struct kt_json *test = fixture_steady(sides[b], "f.t", b ? 150 : 100);
        fixture_set(test, "options", "{'threads': %d}", b + 1);
        fixture_set(sides[b], "varied", "['threads']");
        KT_JSON_EACH (round, kt_json_get(test, row ? "rounds" : "none")) {
            double time = kt_json_number(kt_json_get(round, "metrics"), "time", 0);
            fixture_set(round, "slices", "[%.17g, %.17g]", time, time);
            kt_json_put_number(round, "ops", 1e9 * (b + 1) / time);
            kt_json_put_number(round, "seconds", 1);
        }
    }
    fixture_load_ab(sides[0], sides[1]);
    const struct comparison_test *test = fixture_compare(NULL)->sides->tests;
    assert_near(test->effect.ratio.speedup, 4.0 / 3, 1e-9);
    assert_near(test->baseline_value, 1e7, 1);
    ck_assert_str_eq(test->metric->unit, "ops/s");
    assert_near(fixture_compare("metric=time")->sides->tests->effect.ratio.speedup, 2.0 / 3, 1e-9);
}

TEST(the_added_time_is_that_of_one_operation)
{
    for (int b = 0; b < 2; b++) {
        struct kt_json *run = steady_run(b ? "B" : "A", 1, b ? 381 : 100);
        struct kt_json *test = fixture_steady(run, "f.rate", b ? 400 : 500);
        fixture_set(test, "metrics", "[{'name': 'time', 'unit': 'MB/s', 'better': 'higher'}]");
        KT_JSON_EACH (round, kt_json_get(test, "rounds")) {
            kt_json_put_number(round, "ops",
                               1000 * kt_json_number(kt_json_get(round, "metrics"), "time", 0));
            kt_json_put_number(round, "seconds", 1);
        }
        fixture_load(run);
    }
    const struct comparison_test *tests = fixture_compare(NULL)->sides->tests;
    assert_near(tests[0].added_ns, 281, 1e-6);
    assert_near(tests[1].added_ns, 2500 - 2000, 1e-6);
}
