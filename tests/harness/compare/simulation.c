#include "simulation.h"

#include <stdlib.h>

enum { SLICES_OF_A_WHOLE_RUN = 20, MOST_ROUNDS = 100 };

static struct kt_json *blank_run(const char *label, const struct design *design, unsigned number,
                                 size_t test_count)
{
    double ones[MOST_ROUNDS];
    for (size_t i = 0; i < MOST_ROUNDS; i++)
        ones[i] = 1;
    struct kt_json *run = fixture_run(label, design->own_hosts ? number : 1,
                                      design->own_boots ? 2 * number + (*label == 'B') : 1);
    if (design->in_blocks)
        fixture_in_block(run, number, NULL);
    for (size_t t = 0; t < test_count; t++) {
        char *id = kt_format("sim.%zu", t);
        unsigned done = 0;
        KT_JSON_EACH (round, kt_json_get(fixture_test(run, id, ones, design->rounds), "rounds")) {
            struct kt_json *slices = kt_json_put_array(round, "slices");
            kt_json_remove(round, "usage");
            while (slices->count < design->slices)
                kt_json_put_number(slices, NULL, 1);
            unsigned boot = 1 + done++ * design->guest_boots / design->rounds;
            if (design->guest_boots)
                kt_json_put_number(round, "boot", boot);
        }
        free(id);
    }
    return run;
}

void simulation_prepare(const struct design *design, size_t test_count)
{
    if (design->took_turns)
        fixture_load_ab(blank_run("A", design, 1, test_count),
                        blank_run("B", design, 1, test_count));
    for (unsigned number = 1; number <= design->baseline_runs; number++) {
        fixture_load(blank_run("A", design, number, test_count));
        if (number <= design->runs)
            fixture_load(blank_run("B", design, number, test_count));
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
    size_t count = round->slice_count ? round->slice_count : SLICES_OF_A_WHOLE_RUN;
    double sum = 0;
    if (kt_random_real(random) < noise->outlier_chance)
        time *= 1.2 + 0.8 * kt_random_real(random);
    for (size_t k = 0; k < count; k++) {
        /* Triangular, with a deviation of noise->slice. */
        double share =
            1 + noise->slice * sqrt(6) * (kt_random_real(random) - kt_random_real(random));
        if (stalls && kt_random_real(random) < noise->stall_chance)
            share += noise->stall_length;
        if (round->slice_count)
            round->slices[k] = time * share;
        sum += time * share;
    }
    return sum / (double)count;
}

/* `rounds` holds the drift of each round. */
static void draw_run(struct kt_random *random, const struct noise *noise, struct result_run *run,
                     const double *rounds, const double *slowdowns)
{
    double shared[MOST_ROUNDS] = {0};
    for (size_t i = 0; i < run->tests->round_count; i++)
        shared[i] = sqrt(1 - noise->own_drift) * simulation_normal(random);
    for (size_t t = 0; t < run->test_count; t++) {
        struct result_test *test = &run->tests[t];
        double scale = noise->unevenness ? pow(noise->unevenness, (double)(t % 5) / 2 - 1) : 1,
               level = 0;
        for (size_t i = 0; i < test->round_count; i++) {
            /* Sides that take turns drift apart only where each has boots of its own. */
            bool new_boot = i ? test->rounds[i].boot != test->rounds[i - 1].boot
                              : !run->experiment || test->rounds->boot;
            if (new_boot)
                level = noise->run * scale *
                        (shared[i] + sqrt(noise->own_drift) * simulation_normal(random));
            double time =
                exp(level + rounds[i] + scale * noise->process * simulation_normal(random));
            test->metrics[0].samples[i] =
                draw_process(random, noise, time * (slowdowns ? slowdowns[t] : 1),
                             slowdowns != NULL, &test->rounds[i]);
        }
    }
}

void simulation_draw(struct kt_random *random, const struct noise *noise, const double *slowdowns)
{
    struct result_set *set = fixture_results();
    double rounds[MOST_ROUNDS] = {0}, block = 0;
    for (size_t r = 0; r < set->run_count; r++) {
        struct result_run *run = &set->runs[r];
        bool is_b = *run->label == 'B', paired = run->experiment != 0;
        if (!is_b)
            block = run->plan_block ? noise->block * simulation_normal(random) : 0;
        /* In ab, drift is a walk that both sides take together. */
        for (size_t i = 0; i < run->tests->round_count && !(paired && is_b); i++)
            rounds[i] =
                (paired && i ? rounds[i - 1] : block) + noise->round * simulation_normal(random);
        draw_run(random, noise, run, rounds, is_b ? slowdowns : NULL);
    }
}
