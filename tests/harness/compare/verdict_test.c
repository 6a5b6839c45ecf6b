/* Ratios, intervals, means and verdicts. Expected intervals are worked out from t tables. */
#include "fixture.h"

#include <stdlib.h>

#define HEADER "label,test,unit,better,value\n"

static void load_steady(const char *label, unsigned boot, double first, double second)
{
    struct kt_json *run = fixture_run(label, 1, boot);
    fixture_steady(run, "f.first", first);
    fixture_steady(run, "g.second", second);
    fixture_load(run);
}

TEST(speedup_is_above_one_for_the_winner_in_both_directions)
{
    fixture_load_text(HEADER "A,time,s,lower,10\nB,time,s,lower,8\n"
                             "A,rate,ops,higher,100\nB,rate,ops,higher,80\n");
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    assert_near(fixture_row(side, "time")->effect.ratio.speedup, 1.25, 1e-12);
    const struct comparison_test *rate = fixture_row(side, "rate");
    assert_near(rate->effect.ratio.speedup, 0.8, 1e-12);
    assert_near(rate->baseline_value, 100, 1e-9);
    assert_near(rate->value, 80, 1e-9);
    ck_assert_int_eq(rate->effect.verdict, STATS_UNKNOWN);
    ck_assert(isnan(rate->effect.ratio.low) && isnan(side->geomean.effect.ratio.high));
    assert_near(side->geomean.effect.ratio.speedup, 1, 1e-12);

    side = fixture_compare("baseline=B")->sides;
    ck_assert_str_eq(side->label, "A");
    assert_near(fixture_row(side, "time")->effect.ratio.speedup, 0.8, 1e-12);
}

TEST(imported_samples_get_welchs_interval)
{
    /* Logarithms 0, .1, .2 against .3, .5, .7, .9: the variance is .01/3 + .2/12 = .02, with
     * 4.0755 degrees of freedom, for which t is 2.7563. */
    struct kt_text text = {0};
    kt_text_add(&text, HEADER);
    for (int i = 0; i < 7; i++)
        kt_text_printf(&text, "%s,t,ops,higher,%.15g\n", i < 3 ? "A" : "B",
                       exp(i < 3 ? 0.1 * i : 0.2 * i - 0.3));
    fixture_load_text(text.data);
    kt_text_free(&text);
    const struct comparison_effect *effect = &fixture_compare("drift=0")->sides->tests->effect;
    assert_near(log(effect->ratio.speedup), 0.5, 1e-9);
    assert_near(log(effect->ratio.low), 0.5 - 2.7563 * sqrt(0.02), 2e-5);
    assert_near(log(effect->ratio.high), 0.5 + 2.7563 * sqrt(0.02), 2e-5);
    ck_assert(!effect->design.widened && effect->verdict == STATS_FASTER);
    effect = &fixture_compare("drift=30%")->sides->tests->effect;
    ck_assert(effect->design.widened && effect->verdict == STATS_INCONCLUSIVE);
}

TEST(one_run_a_side_is_widened_and_says_so)
{
    load_steady("A", 1, 100, 100);
    load_steady("B", 1, 103, 125);
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    const struct comparison_effect *small = &side->tests[0].effect;
    ck_assert(small->design.widened && small->design.replicate == COMPARISON_PROCESS &&
              small->design.counts[OTHER_SIDE] == 5);
    ck_assert_int_eq(small->verdict, STATS_INCONCLUSIVE);
    ck_assert(small->needed.replicate == COMPARISON_RUN && small->needed.count > 2);
    ck_assert_int_eq(side->tests[1].effect.verdict, STATS_SLOWER);
    assert_contains(fixture_method(side), "allowance for drift");
    /* Tests share the drift, so their mean is no surer than one of them. */
    assert_near(log(side->geomean.effect.ratio.high / side->geomean.effect.ratio.low),
                log(small->ratio.high / small->ratio.low), 1e-3);
    ck_assert_int_eq(fixture_compare("drift=0")->sides->tests[0].effect.verdict, STATS_SLOWER);
}

TEST_EACH(the_largest_repeated_unit_is_the_replicate, 2)
{
    /* Boots differ by far more than the runs within one. */
    static const double levels[] = {100, 110, 105, 115};
    for (unsigned i = 0; i < 8; i++)
        load_steady(i < 4 ? "A" : "B", row ? i / 2 + 1 : 1, levels[i / 2] + 0.1 * (i % 2), 100 + i);
    const struct comparison_effect *effect = &fixture_compare(NULL)->sides->tests->effect;
    ck_assert_int_eq(effect->design.replicate, row ? COMPARISON_BOOT : COMPARISON_RUN);
    ck_assert_uint_eq(effect->design.counts[OTHER_SIDE], row ? 2 : 4);
    ck_assert(!effect->design.widened);
    assert_near(effect->ratio.speedup, sqrt(100.0 * 110 / 105 / 115), 1e-4);
    assert_near(log(effect->ratio.high / effect->ratio.speedup), row ? 0.2836 : 0.0932, 1e-3);
}

TEST(holm_holds_back_what_one_test_alone_would_claim)
{
    struct kt_text text = {0};
    kt_text_add(&text, HEADER);
    for (int test = 0; test < 10; test++)
        for (int i = 0; i < 6; i++)
            kt_text_printf(&text, "%s,t%d,s,lower,%d\n", i < 3 ? "A" : "B", test,
                           100 + i % 3 + (i >= 3 && test == 0 ? 3 : 0));
    fixture_load_text(text.data);
    kt_text_free(&text);
    const struct comparison_effect *effect = &fixture_compare("drift=0")->sides->tests->effect;
    ck_assert(effect->ratio.high < 1 && effect->p_value < 0.05);
    assert_near(effect->corrected_p_value, 10 * effect->p_value, 1e-12);
    ck_assert_int_eq(effect->verdict, STATS_INCONCLUSIVE);
    ck_assert_uint_gt(effect->needed.count, 3);
    ck_assert_int_eq(fixture_compare("drift=0")->sides->families->effect.verdict,
                     STATS_INCONCLUSIVE);
    ck_assert_int_eq(fixture_compare("margin=6% drift=0")->sides->tests->effect.verdict,
                     STATS_EQUIVALENT);
}

TEST(the_control_is_in_no_mean_and_is_never_divided_by)
{
    for (int b = 0; b < 2; b++) {
        struct kt_json *run = fixture_run(b ? "B" : "A", 1, 1);
        fixture_steady(run, "kernel.control", b ? 110 : 100);
        fixture_steady(run, "kernel.syscall", b ? 200 : 100);
        fixture_steady(run, "os.a", b ? 400 : 100);
        fixture_steady(run, "os.b", 100);
        fixture_load(run);
    }
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    ck_assert_uint_eq(side->geomean.test_count, 3);
    assert_near(side->geomean.effect.ratio.speedup, 0.5, 1e-9);
    ck_assert_uint_eq(side->family_count, 2);
    assert_near(side->families[0].effect.ratio.speedup, 0.5, 1e-9);
    ck_assert_uint_eq(side->families[1].test_count, 2);
    assert_contains(fixture_sentences(&side->warnings), "kernel.control, moved by -9.1%");
    assert_contains(fixture_result(side),
                    "B is 50.0% slower than A by the geometric mean of 3 tests");
    assert_near(side_usage(fixture_row(side, "os.a")->runs[OTHER_SIDE], RESULT_SYSTEM_NS), 360,
                1e-9);
}

TEST(an_outlying_round_hides_no_real_change)
{
    struct kt_json *a = fixture_run("A", 1, 1), *b = fixture_run("B", 1, 1);
    fixture_test(a, "f.t", VALUES(100, 101, 190, 99, 100));
    fixture_steady(b, "f.t", 125);
    fixture_load(a);
    fixture_load(b);
    const struct comparison_test *test = fixture_compare(NULL)->sides->tests;
    ck_assert_uint_eq(test->set_aside, 1);
    ck_assert_int_eq(test->effect.verdict, STATS_SLOWER);
    assert_near(test->effect.ratio.speedup, 0.8, 1e-3);
    assert_near(test->effect.total.speedup, 0.8 * pow(1.9, 0.2), 1e-3);
}

/* Ten pairs on a machine that slows by half meanwhile. In the first `stalled` of them, one of B's
 * twenty slices takes five times as long. */
static const struct comparison_effect *compare_pairs(double slowdown, int stalled)
{
    struct kt_json *sides[2];
    for (int b = 0; b < 2; b++) {
        double times[10], totals[10];
        for (int i = 0; i < 10; i++) {
            times[i] = (100 + 5 * i) * (b ? slowdown + 0.001 * (i % 3 - 1) : 1);
            totals[i] = times[i] * (b && i < stalled ? 1.2 : 1);
        }
        sides[b] = fixture_run(b ? "B" : "A", 1, 1);
        int i = 0;
        KT_JSON_EACH (round, kt_json_get(fixture_test(sides[b], "f.t", totals, 10), "rounds")) {
            struct kt_json *slices = kt_json_put_array(round, "slices");
            for (int k = 0; k < 20; k++)
                kt_json_put_number(slices, NULL, times[i] * (b && i < stalled && !k ? 5 : 1));
            i++;
        }
    }
    fixture_load_ab(sides[0], sides[1]);
    return &fixture_compare(NULL)->sides->tests->effect;
}

TEST(pairs_cancel_drift)
{
    const struct comparison_effect *effect = compare_pairs(1.01, 0);
    ck_assert(effect->design.replicate == COMPARISON_PAIR &&
              effect->design.counts[OTHER_SIDE] == 10 && !effect->design.widened);
    ck_assert(effect->verdict == STATS_SLOWER && effect->choice == STATS_ROBUST);
    assert_near(effect->ratio.low, 1 / 1.01, 0.002);
}

TEST(regular_stalls_let_total_time_decide)
{
    const struct comparison_effect *effect = compare_pairs(1, 9);
    ck_assert(effect->verdict == STATS_SLOWER && effect->choice == STATS_TOTAL);
    assert_near(effect->ratio.speedup, 1 / 1.18, 1e-3);
    assert_near(effect->robust.speedup, 1, 1e-3);
}

TEST(a_lone_stall_rules_out_equivalence)
{
    const struct comparison_effect *effect = compare_pairs(1, 1);
    ck_assert(effect->verdict == STATS_INCONCLUSIVE && effect->choice == STATS_ROBUST_EXTENDED);
    assert_near(effect->ratio.speedup, 1, 1e-3);
    ck_assert(effect->ratio.low < effect->total.low && effect->ratio.high == effect->robust.high);
}

TEST(a_lone_stall_undoes_no_clear_change)
{
    ck_assert_int_eq(compare_pairs(0.98, 1)->verdict, STATS_FASTER);
}

TEST(bad_settings_are_named)
{
    load_steady("before", 1, 1, 1);
    load_steady("after", 1, 1, 1);
    assert_contains(fixture_refusal("baseline=befor"), "did you mean 'before'");
    assert_contains(fixture_refusal("metric=p99"), "'time'");
    assert_contains(fixture_refusal("fail-slower=much"), "fail-slower");
    assert_contains(fixture_refusal("drift=-1"), "drift");
}

TEST(a_noisy_machine_that_slows_everything_alike_is_no_result)
{
    /* Each test varies by 8% from round to round, out of step with the others. */
    static const double swings[] = {0.9, 1.05, 1, 1.1, 0.95};
    for (int b = 0; b < 2; b++) {
        struct kt_json *run = fixture_run(b ? "B" : "A", 1, 1);
        for (int test = 0; test < 20; test++) {
            double times[5];
            for (int i = 0; i < 5; i++)
                times[i] = (b ? 109 : 100) * swings[(i + test) % 5];
            fixture_test(run, (char[]){'f', '.', (char)('a' + test), '\0'}, times, 5);
        }
        fixture_load(run);
    }
    ck_assert_int_eq(fixture_compare(NULL)->sides->geomean.effect.verdict, STATS_INCONCLUSIVE);
    assert_contains(fixture_sentences(&fixture_compare(NULL)->sides->warnings), "vary by about 8%");
    ck_assert_int_eq(fixture_compare("drift=2%")->sides->geomean.effect.verdict, STATS_SLOWER);
}

TEST(several_noisy_hosts_are_no_calmer_than_one)
{
    for (unsigned i = 0; i < 6; i++) {
        struct kt_json *run = fixture_run(i % 2 ? "B" : "A", 1 + i / 2, 1);
        fixture_test(run, "f.t", VALUES(94, 100, 106));
        fixture_load(run);
    }
    assert_contains(fixture_sentences(&fixture_compare(NULL)->sides->warnings), "vary by about 6%");
}

TEST(hosts_that_lack_a_test_do_not_enlarge_its_fresh_experiment)
{
    unsigned needed[2];
    for (unsigned host = 0; host < 2; host++) {
        for (int b = 0; b < 2; b++) {
            struct kt_json *run = fixture_run(b ? "B" : "A", 1 + host, 1);
            fixture_steady(run, host ? "f.other" : "f.t", 100);
            fixture_load(run);
        }
        needed[host] = fixture_row(fixture_compare("only=f.t")->sides, "f.t")->effect.needed.count;
    }
    ck_assert_uint_gt(needed[0], 0);
    ck_assert_uint_eq(needed[1], needed[0]);
}
