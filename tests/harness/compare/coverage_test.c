/* Seeded simulations: do 95% intervals hold the truth 95% of the time, and are verdicts sound?
 * `make simulations` makes enough trials to tell, and prints the figures. */
#include "simulation.h"

#include <stdlib.h>

static bool is_thorough(void)
{
    return getenv("KTOLL_SIMULATIONS") != NULL;
}

static int trial_count(void)
{
    return is_thorough() ? 2000 : TEST_SANITIZED ? 40 : 200;
}

/* In percent. Fewer trials leave a looser band. */
static double slack(void)
{
    return is_thorough() ? 0 : 55 / sqrt(trial_count());
}

#define DRIFT .slice = 0.03, .process = 0.01, .round = 0.02, .run = 0.02, .block = 0.04
#define SHARED_DRIFT DRIFT, .own_drift = 0.1

static const struct {
    const char *name;
    struct noise noise;
} conditions[] = {
    {"drift", {SHARED_DRIFT}},
    {"drift, outliers", {SHARED_DRIFT, .outlier_chance = 0.05}},
    {"drift, stalls", {SHARED_DRIFT, .stall_chance = 0.08, .stall_length = 1}},
    {"all three", {SHARED_DRIFT, .outlier_chance = 0.05, .stall_chance = 0.05, .stall_length = 2}},
};

enum { SLICED_PAIRS, ONE_RUN = 4, TWO_RUNS, THREE_RUNS };

static const struct design designs[] = {
    [SLICED_PAIRS] = {.name = "ab, 10 pairs of 20 slices",
                      .took_turns = true,
                      .rounds = 10,
                      .slices = 20},
    {.name = "ab, 60 pairs of 3 slices", .took_turns = true, .rounds = 60, .slices = 3},
    {.name = "ab, 10 whole pairs", .took_turns = true, .rounds = 10},
    {.name = "ab, 6 pairs of boots",
     .took_turns = true,
     .rounds = 12,
     .slices = 10,
     .guest_boots = 6},
    [ONE_RUN] = {.name = "1 run a side", .baseline_runs = 1, .runs = 1, .rounds = 5},
    [TWO_RUNS] = {.name = "2 runs a side", .baseline_runs = 2, .runs = 2, .rounds = 5},
    [THREE_RUNS] = {.name = "3 runs a side", .baseline_runs = 3, .runs = 3, .rounds = 5},
    {.name = "10 runs against 1", .baseline_runs = 10, .runs = 1, .rounds = 5},
    {.name = "6 boots a side", .baseline_runs = 6, .runs = 6, .rounds = 5, .own_boots = true},
    {.name = "6 blocks of boots",
     .baseline_runs = 6,
     .runs = 6,
     .rounds = 5,
     .own_boots = true,
     .in_blocks = true},
    {.name = "6 hosts", .baseline_runs = 6, .runs = 6, .rounds = 5, .own_hosts = true},
};

static void show(const struct design *design, const char *condition, double first, double second)
{
    if (is_thorough())
        fprintf(stderr, "%-26s %-40s %5.1f%% %5.1f%%\n", design->name, condition, first, second);
}

static bool covers(struct comparison_ratio ratio, double truth)
{
    return ratio.low <= truth && truth <= ratio.high;
}

/* Returns the lower of two percentages: of the tests' intervals that held, and of the mean's. */
static double coverage(const struct design *design, const char *condition,
                       const struct noise *noise, uint64_t seed)
{
    static const double slowdowns[] = {1, 1.02, 0.95, 1.25, 1, 1.02, 0.95, 1.25, 1, 1};
    /* Where runs are few, there are enough tests to borrow variance from. */
    size_t count = design->runs == 2 || design->runs == 3 ? KT_LENGTH(slowdowns) : 4;
    struct kt_random random = kt_random_seeded(1, seed);
    double tests = 0, means = 0, trials = trial_count();
    simulation_prepare(design, count);
    for (int trial = 0; trial < trial_count(); trial++) {
        simulation_draw(&random, noise, slowdowns);
        const struct comparison_side *side = fixture_compare(NULL)->sides;
        double mean = 1;
        for (size_t t = 0; t < count; t++) {
            /* A stall is a cost, so the truth includes it. */
            double truth = 1 / (slowdowns[t] * (1 + noise->stall_chance * noise->stall_length));
            tests += 100.0 * covers(side->tests[t].effect.ratio, truth) / (double)count / trials;
            mean *= pow(truth, 1 / (double)count);
        }
        means += 100.0 * covers(side->geomean.effect.ratio, mean) / trials;
    }
    show(design, condition, tests, means);
    /* An interval that always holds is too wide. */
    ck_assert_double_le(tests, 99.5 + slack());
    return fmin(tests, means);
}

TEST_EACH(intervals_cover_the_truth, KT_LENGTH(designs) * KT_LENGTH(conditions))
{
    size_t design = row / KT_LENGTH(conditions), condition = row % KT_LENGTH(conditions);
    ck_assert_double_ge(
        coverage(&designs[design], conditions[condition].name, &conditions[condition].noise, row),
        93 - slack());
}

TEST_EACH(borrowed_variance_holds_among_unlike_tests, 4)
{
    struct noise noise = {DRIFT, .own_drift = row % 2 ? 1 : 0.5, .unevenness = 4};
    ck_assert_double_ge(
        coverage(&designs[TWO_RUNS + row / 2],
                 row % 2 ? "unlike tests that drift alone" : "unlike tests that half drift alone",
                 &noise, 200 + row),
        93 - slack());
}

/* Four stalls in a whole experiment are too few for 95%, but must not simply be trimmed away. */
TEST_EACH(rare_stalls_still_widen_the_interval, 2)
{
    struct noise noise = {SHARED_DRIFT, .stall_chance = 0.02, .stall_length = 5};
    ck_assert_double_ge(
        coverage(&designs[SLICED_PAIRS + row], "drift, four long stalls in all", &noise, 100 + row),
        90 - slack());
}

TEST(two_plain_runs_find_a_quarter_and_little_else)
{
    enum { TESTS = 62 };
    struct noise noise = {
        .process = 0.025, .round = 0.02, .run = 0.03, .own_drift = 0.1, .outlier_chance = 0.03};
    struct kt_random random = kt_random_seeded(2, 0);
    double slowdowns[TESTS], found = 0, false_alarms = 0;
    int trials = trial_count() / 4;
    for (size_t t = 0; t < TESTS; t++)
        slowdowns[t] = t ? 1 : 1.25;
    simulation_prepare(&designs[ONE_RUN], TESTS);
    for (int trial = 0; trial < trials; trial++) {
        simulation_draw(&random, &noise, slowdowns);
        const struct comparison_side *side = fixture_compare(NULL)->sides;
        bool slower = side->tests[0].effect.verdict == STATS_SLOWER;
        found += 100.0 * slower / trials;
        false_alarms += (double)(side->verdict_counts[STATS_SLOWER] +
                                 side->verdict_counts[STATS_FASTER] - slower);
    }
    false_alarms *= 100.0 / trials / (TESTS - 1);
    show(&designs[ONE_RUN], "25% found; unchanged called changed", found, false_alarms);
    ck_assert_double_le(false_alarms, 5 + slack());
    ck_assert_double_ge(found, 70 - 4 * slack());
}

/* The percentage of trials in which the gate at 3% ends with at least that status. */
static double gate_rate(const struct noise *noise, double slowdown, enum comparison_gate wanted,
                        uint64_t seed)
{
    struct kt_random random = kt_random_seeded(3, seed);
    double slowdowns[20], count = 0;
    int trials = trial_count() / 2;
    for (size_t t = 0; t < KT_LENGTH(slowdowns); t++)
        slowdowns[t] = slowdown;
    for (int trial = 0; trial < trials; trial++) {
        simulation_draw(&random, noise, slowdowns);
        enum comparison_gate status = fixture_compare("fail-slower=3%")->gate.status;
        count += status == COMPARISON_FAILED || status == wanted;
    }
    return 100 * count / trials;
}

TEST_EACH(unchanged_systems_seldom_trip_the_gate, KT_LENGTH(designs))
{
    simulation_prepare(&designs[row], 20);
    double calm = gate_rate(&conditions[0].noise, 1, COMPARISON_UNDECIDED, row);
    double wild = gate_rate(&conditions[1].noise, 1, COMPARISON_UNDECIDED, row);
    show(&designs[row], "gate trips on 20 tests; with outliers", calm, wild);
    ck_assert_double_le(fmax(calm, wild), 7 + 2 * slack());
}

TEST(the_gate_seldom_fails_at_its_limit_and_mostly_far_past_it)
{
    simulation_prepare(&designs[THREE_RUNS], 20);
    ck_assert_double_le(gate_rate(&conditions[0].noise, 1 / 0.97, COMPARISON_FAILED, 0),
                        5 + 2 * slack());
    ck_assert_double_ge(gate_rate(&conditions[0].noise, 1.25, COMPARISON_FAILED, 1), 80);
}
