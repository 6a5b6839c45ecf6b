/* Seeded simulations: do 95% intervals hold the truth 95% of the time, and are verdicts sound?
 * `make simulations` prints the figures. */
#include "simulation.h"

#include <stdlib.h>

/* Fewer trials leave a looser band. */
enum { TRIALS = TEST_SANITIZED ? 100 : 2000, BAND_SLACK = TEST_SANITIZED ? 7 : 0 };

#define DRIFT .slice = 0.03, .process = 0.01, .round = 0.02, .run = 0.02

static const struct {
    const char *name;
    struct noise noise;
} conditions[] = {
    {"drift", {DRIFT}},
    {"drift, outliers", {DRIFT, .outlier_chance = 0.05}},
    {"drift, stalls", {DRIFT, .stall_chance = 0.08, .stall_length = 1}},
    {"all three", {DRIFT, .outlier_chance = 0.05, .stall_chance = 0.05, .stall_length = 2}},
};

static const char *const designs[] = {"ab, slices",    "ab, whole runs", "1 run a side",
                                      "3 runs a side", "6 boots a side", "6 hosts"};

static void show(const char *design, const char *condition, double first, double second)
{
    if (getenv("KTOLL_SHOW_FIGURES"))
        fprintf(stderr, "%-16s %-36s %5.1f%% %5.1f%%\n", design, condition, first, second);
}

static bool covers(struct comparison_ratio ratio, double truth)
{
    return ratio.low <= truth && truth <= ratio.high;
}

struct coverage {
    double tests, mean; /* in percent */
};

static struct coverage simulate(enum design design, const struct noise *noise, uint64_t seed)
{
    static const double slowdowns[] = {1, 1.02, 0.95, 1.25};
    enum { TESTS = KT_LENGTH(slowdowns) };
    struct kt_random random = kt_random_seeded(1, seed);
    struct coverage coverage = {0};
    simulation_prepare(design, TESTS);
    for (int trial = 0; trial < TRIALS; trial++) {
        simulation_draw(&random, noise, slowdowns);
        const struct comparison_label *label = fixture_compare(NULL)->labels;
        double mean = 1;
        for (size_t t = 0; t < TESTS; t++) {
            /* A stall is a cost, so the truth includes it. */
            double truth = 1 / (slowdowns[t] * (1 + noise->stall_chance * noise->stall_length));
            coverage.tests += 100.0 * covers(label->tests[t].effect.ratio, truth) / TESTS / TRIALS;
            mean *= pow(truth, 1.0 / TESTS);
        }
        coverage.mean += 100.0 * covers(label->geomean.effect.ratio, mean) / TRIALS;
    }
    return coverage;
}

TEST_EACH(intervals_cover_the_truth, KT_LENGTH(designs) * KT_LENGTH(conditions))
{
    size_t design = row / KT_LENGTH(conditions), condition = row % KT_LENGTH(conditions);
    struct coverage coverage = simulate(design, &conditions[condition].noise, row);
    show(designs[design], conditions[condition].name, coverage.tests, coverage.mean);
    ck_assert_double_ge(fmin(coverage.tests, coverage.mean), 93 - BAND_SLACK);
    ck_assert_double_le(fmax(coverage.tests, coverage.mean), 98 + BAND_SLACK);
}

/* Four stalls in a whole experiment are too few for 95%, but must not simply be trimmed away. */
TEST(rare_stalls_still_widen_the_interval)
{
    struct noise noise = {DRIFT, .stall_chance = 0.02, .stall_length = 5};
    struct coverage coverage = simulate(SLICED_PAIRS, &noise, 100);
    show(designs[SLICED_PAIRS], "drift, four long stalls in all", coverage.tests, coverage.mean);
    ck_assert_double_ge(coverage.tests, 80 - BAND_SLACK);
}

TEST(two_plain_runs_find_a_quarter_and_little_else)
{
    enum { TESTS = 62, PAIRS = TRIALS / 10 };
    struct noise noise = {.process = 0.025, .round = 0.02, .run = 0.03, .outlier_chance = 0.03};
    struct kt_random random = kt_random_seeded(2, 0);
    double slowdowns[TESTS], found = 0, false_alarms = 0;
    for (size_t t = 0; t < TESTS; t++)
        slowdowns[t] = t ? 1 : 1.25;
    simulation_prepare(ONE_RUN, TESTS);
    for (int trial = 0; trial < PAIRS; trial++) {
        simulation_draw(&random, &noise, slowdowns);
        const struct comparison_label *label = fixture_compare(NULL)->labels;
        bool slower = label->tests[0].effect.verdict == STATS_SLOWER;
        found += 100.0 * slower / PAIRS;
        size_t changed = label->verdict_counts[STATS_SLOWER] + label->verdict_counts[STATS_FASTER];
        false_alarms += (double)(changed - slower);
    }
    false_alarms *= 100.0 / PAIRS / (TESTS - 1);
    show(designs[ONE_RUN], "25% found; unchanged called changed", found, false_alarms);
    ck_assert_double_le(false_alarms, 5);
    ck_assert_double_ge(found, TEST_SANITIZED ? 40 : 70);
}

TEST(the_gate_seldom_fires_at_its_limit)
{
    static const double slowdowns[] = {1 / 0.97, 1 / 0.97, 1 / 0.97, 1 / 0.97};
    struct kt_random random = kt_random_seeded(3, 0);
    double fired = 0;
    simulation_prepare(THREE_RUNS, KT_LENGTH(slowdowns));
    for (int trial = 0; trial < TRIALS; trial++) {
        simulation_draw(&random, &conditions[0].noise, slowdowns);
        fired += 100.0 * fixture_compare("fail-slower=3%")->fails_gate / TRIALS;
    }
    ck_assert_double_gt(fired + BAND_SLACK, 0);
    ck_assert_double_le(fired, 5 + BAND_SLACK);
}
