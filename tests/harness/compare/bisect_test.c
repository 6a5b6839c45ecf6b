/* The search, over experiments that are drawn from known speeds. */
#include "harness/compare/bisect.h"
#include "tests/support/test.h"

#include <ktoll/random.h>
#include <math.h>

enum { POSITIONS = 18, FIRST_PAIRS = 10, LOOKS = 4 };

static struct {
    double log_speeds[POSITIONS], noise; /* the deviation of one process */
    bool broken[POSITIONS];
    unsigned looks_until_broken;
    struct kt_random random;
} world;

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - kt_random_real(&world.random)));
    return radius * cos(2 * M_PI * kt_random_real(&world.random));
}

static int measure(void *context, struct bisect_look *look, struct kt_error *error)
{
    double scores[BISECT_MOST_SIDES][FIRST_PAIRS << LOOKS], differences[FIRST_PAIRS << LOOKS];
    size_t pairs = (size_t)FIRST_PAIRS * look->size;
    bool breaks = ((struct bisect *)context)->experiment_count > world.looks_until_broken;
    for (size_t side = 0; side < look->count; side++) {
        ck_assert(!side || look->positions[side] > look->positions[side - 1]);
        if (breaks && world.broken[look->positions[side]]) {
            look->failed_side = side;
            return kt_fail(error, "it died");
        }
        for (size_t i = 0; i < pairs; i++)
            scores[side][i] = world.log_speeds[look->positions[side]] + world.noise * normal();
    }
    for (size_t from = 0; from < look->count; from++) {
        for (size_t to = 0; to < look->count; to++) {
            for (size_t i = 0; i < pairs; i++)
                differences[i] = scores[to][i] - scores[from][i];
            look->speedups[from][to] = stats_finding(stats_mean(differences, pairs));
        }
    }
    return 0;
}

static void begin(double noise, uint64_t seed)
{
    memset(&world, 0, sizeof world);
    world.noise = noise;
    world.random = kt_random_seeded(seed, 0);
}

static void add_step(size_t position, double log_speedup)
{
    for (; position < POSITIONS; position++)
        world.log_speeds[position] += log_speedup;
}

static struct bisect bisect;
static struct kt_error error;

static int search(size_t count, double risk)
{
    bisect_free(&bisect);
    bisect = (struct bisect){
        .count = count, .risk = risk, .looks = LOOKS, .measure = measure, .context = &bisect};
    return bisect_run(&bisect, &error);
}

TEST_EACH(one_step_is_found_wherever_it_is_and_whichever_way_it_goes, 2)
{
    unsigned found = 0, alone = 0, trials = 20 * (POSITIONS - 1);
    for (unsigned trial = 0; trial < trials; trial++) {
        size_t position = 1 + trial % (POSITIONS - 1), confirmed = 0;
        begin(0.015, trial);
        add_step(position, row ? 0.03 : -0.03);
        assert_ok(search(POSITIONS, 0.01), error);
        for (size_t i = 0; i < bisect.step_count; i++)
            confirmed += bisect.steps[i].confirmed;
        found += bisect_first_bad(&bisect) == position;
        alone += confirmed == 1;
    }
    ck_assert_uint_ge(found, trials * 99 / 100);
    ck_assert_uint_ge(alone, trials * 99 / 100);
}

TEST(without_noise_a_search_takes_the_fewest_experiments)
{
    begin(1e-6, 1);
    add_step(6, -0.03);
    assert_ok(search(POSITIONS, 0.01), error);
    ck_assert_uint_eq(bisect.experiment_count, 1 + 4 + 1);
    ck_assert_double_eq_tol(bisect.steps->ratio.speedup, exp(-0.03), 1e-4);
}

TEST_EACH(two_smaller_steps_are_both_reported, 3)
{
    double first = (double[]){-0.015, -0.02, -0.01}[row];
    unsigned both = 0;
    for (unsigned trial = 0; trial < 100; trial++) {
        begin(0.005, trial);
        add_step(4, first);
        add_step(12, -0.03 - first);
        assert_ok(search(POSITIONS, 0.01), error);
        both += bisect.step_count == 2 && bisect_first_bad(&bisect) == 4 &&
                bisect.steps[1].confirmed && bisect.steps[1].after == 12;
    }
    ck_assert_uint_ge(both, 95);
}

/* Ends that are alike, and a candidate halfway: there every verdict is an error. */
TEST_EACH(further_looks_keep_within_the_risk, 2)
{
    unsigned wrong = 0, trials = 2000;
    for (unsigned trial = 0; trial < trials; trial++) {
        begin(0.01, trial);
        add_step(1, -0.1 * row);
        add_step(2, -0.1 * row);
        assert_ok(search(3, 0.05), error);
        wrong += row ? bisect.candidates->verdict != BISECT_BETWEEN : bisect.ends_differ;
    }
    ck_assert_uint_le(wrong, trials * 6 / 100);
}

TEST(candidates_that_fail_are_stepped_around)
{
    begin(0.001, 1);
    add_step(12, -0.03);
    world.broken[7] = world.broken[8] = world.broken[9] = true;
    assert_ok(search(POSITIONS, 0.01), error);
    ck_assert_uint_eq(bisect_first_bad(&bisect), 12);
    ck_assert_str_eq(bisect.candidates->reason, "it died");
}

TEST_EACH(a_failing_neighbour_leaves_the_first_bad_one_open, 2)
{
    begin(0.001, 1);
    add_step(6, -0.03);
    world.broken[5] = true;
    world.looks_until_broken = row ? 5 : 0; /* then it fails only in the confirmation */
    assert_ok(search(POSITIONS, 0.01), error);
    ck_assert_uint_eq(bisect_first_bad(&bisect), 0);
    ck_assert_uint_eq(bisect.step_count, 1);
    ck_assert(bisect.steps->confirmed && bisect.steps->before == 4 && bisect.steps->after == 6);
}

TEST(a_failing_end_stops_the_search)
{
    begin(0.001, 1);
    add_step(6, -0.03);
    world.broken[POSITIONS - 1] = true;
    world.looks_until_broken = 2;
    ck_assert_int_eq(search(POSITIONS, 0.01), -1);
}

TEST(a_slope_is_not_forced_into_one_step)
{
    begin(0.0005, 1);
    for (size_t position = 1; position < POSITIONS; position++)
        add_step(position, -0.01);
    assert_ok(search(POSITIONS, 0.01), error);
    ck_assert(bisect.ends_differ);
    ck_assert_uint_eq(bisect_first_bad(&bisect), 0);
}
