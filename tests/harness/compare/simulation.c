#include "simulation.h"

#include <stdlib.h>

enum { SLICES = 20, PAIRS = 10, ROUNDS = 5 };

static struct kt_json *blank_run(const char *label, enum design design, unsigned number,
                                 size_t test_count)
{
    static const double ones[SLICES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    unsigned boot = design == SIX_BOOTS ? 2 * number + (*label == 'B') : 1;
    struct kt_json *run = fixture_run(label, design == SIX_HOSTS ? number : 1, boot);
    for (size_t t = 0; t < test_count; t++) {
        char *id = kt_format("sim.%zu", t);
        struct kt_json *test = fixture_test(run, id, ones, design <= WHOLE_PAIRS ? PAIRS : ROUNDS);
        KT_JSON_EACH (round, kt_json_get(test, "rounds")) {
            struct kt_json *slices = kt_json_put_array(round, "slices");
            kt_json_remove(round, "usage");
            while (design == SLICED_PAIRS && slices->count < SLICES)
                kt_json_put_number(slices, NULL, 1);
        }
        free(id);
    }
    return run;
}

void simulation_prepare(enum design design, size_t test_count)
{
    unsigned runs = design >= SIX_BOOTS ? 6 : design == THREE_RUNS ? 3 : 1;
    for (unsigned number = 1; number <= runs; number++) {
        struct kt_json *a = blank_run("A", design, number, test_count);
        struct kt_json *b = blank_run("B", design, number, test_count);
        if (design <= WHOLE_PAIRS) {
            fixture_load_ab(a, b);
        } else {
            fixture_load(a);
            fixture_load(b);
        }
    }
}

double simulation_normal(struct kt_random *random)
{
    return sqrt(-2 * log(1 - kt_random_real(random))) * cos(2 * M_PI * kt_random_real(random));
}

/* Returns the mean time of the process's slices. */
static double draw_process(struct kt_random *random, const struct noise *noise, double time,
                           bool stalls, struct result_round *round)
{
    double sum = 0;
    time *= exp(noise->process * simulation_normal(random));
    if (kt_random_real(random) < noise->outlier_chance)
        time *= 1.2 + 0.8 * kt_random_real(random);
    for (size_t k = 0; k < SLICES; k++) {
        /* Triangular, with a deviation of noise->slice. */
        double share =
            1 + noise->slice * sqrt(6) * (kt_random_real(random) - kt_random_real(random));
        if (stalls && kt_random_real(random) < noise->stall_chance)
            share += noise->stall_length;
        if (k < round->slice_count)
            round->slices[k] = time * share;
        sum += time * share;
    }
    return sum / SLICES;
}

void simulation_draw(struct kt_random *random, const struct noise *noise, const double *slowdowns)
{
    struct result_set *set = fixture_results();
    double rounds[PAIRS] = {0};
    for (size_t r = 0; r < set->run_count; r++) {
        struct result_run *run = &set->runs[r];
        bool is_b = r % 2, paired = run->experiment != 0;
        /* In ab, drift is a walk that both sides take together. */
        for (size_t i = 0; i < PAIRS && !(paired && is_b); i++)
            rounds[i] =
                (paired && i ? rounds[i - 1] : 0) + noise->round * simulation_normal(random);
        double drift = paired ? 0 : noise->run;
        double shared = sqrt(0.9) * drift * simulation_normal(random);
        for (size_t t = 0; t < run->test_count; t++) {
            struct result_test *test = &run->tests[t];
            double level = shared + sqrt(0.1) * drift * simulation_normal(random);
            for (size_t i = 0; i < test->round_count; i++)
                test->metrics[0].samples[i] =
                    draw_process(random, noise, exp(level + rounds[i]) * (is_b ? slowdowns[t] : 1),
                                 is_b, &test->rounds[i]);
        }
    }
}
