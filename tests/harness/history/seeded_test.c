/* How often steps are found, and invented, in histories of 60 nights and 64 tests with 2% noise. */
#include "harness/compare/history.h"
#include "tests/support/test.h"

#include <ktoll/random.h>
#include <math.h>

enum { NIGHTS = 60, TESTS = 64, TRIALS = TEST_SANITIZED ? 10 : 100 };

struct world {
    size_t step_night;  /* from which t0 is 5% slower; 0 for none */
    size_t noisy_night; /* on which every test is up to 30% slower; 0 for none */
    double correlation; /* of a test's noise with that of the night before */
};

struct outcome {
    bool found, covered, invented, gate_tripped;
};

static double normal(struct kt_random *random)
{
    return sqrt(-2 * log(1 - kt_random_real(random))) * cos(2 * M_PI * kt_random_real(random));
}

static void load_world(struct result_set *set, struct world world, struct kt_random *random)
{
    struct kt_text table = {0};
    struct kt_error error;
    double noise[TESTS] = {0};

    kt_text_add(&table, "label,test,better,value\n");
    for (size_t night = 0; night < NIGHTS; night++)
        for (size_t t = 0; t < TESTS; t++) {
            double speed = world.step_night && night >= world.step_night && t == 0 ? 0.95 : 1;

            noise[t] = world.correlation * noise[t] + 0.02 * normal(random);
            if (night && night == world.noisy_night)
                speed *= 1 - 0.3 * kt_random_real(random);
            kt_text_printf(&table, "%zu,t%zu,higher,%.6f\n", night, t, speed * exp(noise[t]));
        }
    assert_ok(result_load_bytes(set, "nights", table.data, table.length, &error), error);
    kt_text_free(&table);
}

static struct outcome try_world(struct world world, struct kt_random *random)
{
    struct comparison_settings settings = {.fail_slower = (char[]){"3%"}};
    struct result_set set = {0};
    struct outcome outcome = {0};
    struct history history;
    struct kt_error error;

    load_world(&set, world, random);
    assert_ok(history_build(&history, &set, &settings, &error), error);
    for (size_t e = 0; e < history.event_count; e++)
        for (size_t i = 0; i < history.events[e].step_count; i++) {
            const struct history_step *step = &history.events[e].steps[i];
            bool is_true = world.step_night && strcmp(step->series->id, "t0") == 0 &&
                           fabs((double)step->run - (double)world.step_night) <= 2;

            outcome.found |= is_true;
            outcome.covered |= is_true && step->ratio.low < 0.95 && step->ratio.high > 0.95;
            outcome.invented |= !is_true;
        }
    outcome.gate_tripped = history.gate.status != COMPARISON_PASSED;
    history_free(&history);
    result_set_free(&set);
    return outcome;
}

TEST(a_step_of_5_percent_is_found_within_two_nights_in_9_of_10)
{
    struct kt_random random = kt_random_seeded(1, 0);
    int found = 0, covered = 0;

    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct outcome outcome =
            try_world((struct world){.step_night = 10 + trial * 7 % 41}, &random);

        found += outcome.found;
        covered += outcome.covered;
    }
    ck_assert_int_ge(found * 10, TRIALS * 9);
    ck_assert_int_ge(covered * 10, found * 8);
}

static const struct world unchanged[] = {{0}, {.noisy_night = 40}, {.correlation = 0.5}};

TEST_EACH(at_most_1_in_10_unchanged_histories_shows_a_step, KT_LENGTH(unchanged))
{
    struct kt_random random = kt_random_seeded(2, 0);
    int invented = 0, tripped = 0;

    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct outcome outcome = try_world(unchanged[row], &random);

        invented += outcome.invented;
        tripped += outcome.gate_tripped;
    }
    ck_assert_int_le(invented * 10, TRIALS);
    ck_assert_int_le(tripped * 10, TRIALS);
}
