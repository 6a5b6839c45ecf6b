/* Schedules, on the fake machine. */
#include "fake.h"
#include "harness/compare/widths.h"
#include "harness/results/run_write.h"
#include "tests/support/test.h"

#include <stdlib.h>

#define SIDES(...) ((const char *[]){__VA_ARGS__, NULL})

static struct experiment *measure(struct experiment_design design, const char *patterns,
                                  const char *const *sides)
{
    struct experiment *experiment = fake_prepare(design, patterns, sides);
    struct kt_error error;
    assert_ok(experiment_run(experiment, &error), error);
    return experiment;
}

TEST(one_side_has_whole_runs_only)
{
    struct experiment *experiment =
        measure((struct experiment_design){.rounds = 5}, "mock", SIDES(""));
    ck_assert_uint_eq(fake.starts.length, 20);
    ck_assert_uint_eq(fake.slices.length, 0);
    ck_assert(experiment->runs->complete);
}

static const struct {
    const char *test, *change;
    unsigned slice_ms;
} slice_lengths[] = {
    {"resp.get", "none", 5},
    {"net.tcp-latency", "none", 1},
    {"db.row-randread", "none", 10},
    {"net.tcp-latency", "none set:rate=1000", 5},
};

TEST_EACH(a_slice_is_as_short_as_its_test_allows, KT_LENGTH(slice_lengths))
{
    const char *programs = getenv("KTOLL_TEST_BIN");
    ck_assert_ptr_nonnull(programs);
    setenv("MOCK", programs, true);
    measure((struct experiment_design){.rounds = 1, .budget_ns = 199 * KT_MILLISECOND},
            slice_lengths[row].test, SIDES(slice_lengths[row].change, slice_lengths[row].change));
    ck_assert_uint_eq(fake.slices.length, 200 / slice_lengths[row].slice_ms);
}

TEST(two_sides_alternate_in_balanced_random_order)
{
    measure((struct experiment_design){.rounds = 6, .budget_ns = KT_SECOND}, "mock.steady",
            SIDES("", "none"));
    const char *starts = fake.starts.data;
    ck_assert(!strcmp(starts, "ABBAABBAABBA") || !strcmp(starts, "BAABBAABBAAB"));
    bool opened[2] = {false, false};
    ck_assert_uint_ge(fake.slices.length, 200);
    for (const char *block = fake.slices.data; *block; block += 4) {
        ck_assert(kt_starts_with(block, "ABBA") || kt_starts_with(block, "BAAB"));
        opened[*block == 'B'] = true;
    }
    ck_assert(opened[0] && opened[1]);
}

TEST(with_more_sides_each_has_every_place_equally_often)
{
    struct experiment *experiment =
        measure((struct experiment_design){.rounds = 6, .budget_ns = KT_SECOND}, "mock.steady",
                SIDES("", "none", "set:cost=20us"));
    unsigned places[3][3] = {{0}};
    for (size_t i = 0; i < fake.starts.length; i++)
        places[fake.starts.data[i] - 'A'][i % 3]++;
    for (size_t i = 0; i < 9; i++)
        ck_assert_uint_eq(places[i / 3][i % 3], 2);
    for (const char *block = fake.slices.data; *block; block += 6)
        ck_assert(block[0] == block[5] && block[1] == block[4] && block[2] == block[3] &&
                  block[0] + block[1] + block[2] == 'A' + 'B' + 'C');
    ck_assert_double_eq_tol(experiment->runs[2].tests->metrics->samples[5], 20, 1e-9);
}

static const struct {
    const char *system, *state, *reason;
} huge_pages[] = {
    {"{\"memory\": {\"huge_pages\": \"never\"}}", "{}", "already off"},
    {"{\"memory\": {\"huge_pages\": \"madvise\"}}", "{}", "uses no transparent"},
    {"{\"memory\": {\"huge_pages\": \"always\"}}", "{\"huge_pages\": true}", NULL},
};

TEST_EACH(sides_differ_only_where_the_change_can_apply, KT_LENGTH(huge_pages))
{
    fake.system = huge_pages[row].system;
    fake.state = huge_pages[row].state;
    const struct result_test *test =
        measure((struct experiment_design){.rounds = 6}, "mock.steady", SIDES("", "no-thp"))
            ->runs[1]
            .tests;
    ck_assert_int_eq(test->status, huge_pages[row].reason ? RESULT_NO_EFFECT : RESULT_OK);
    if (huge_pages[row].reason)
        assert_contains(test->reason, huge_pages[row].reason);
}

static const char *const spectre_states[][2] = {
    {"IBPB: conditional; STIBP: conditional; RSB filling", "stibp"},
    {"IBPB: conditional; STIBP: always-on; RSB filling", "stibp (IBPB only)"},
    {"IBPB: conditional; STIBP: disabled; RSB filling", "stibp (IBPB only)"},
    {"Enhanced IBRS; IBPB: conditional; RSB filling", "stibp (IBPB only)"},
};

TEST_EACH(stibp_is_named_for_what_it_really_switches, KT_LENGTH(spectre_states))
{
    char system[200];
    snprintf(system, sizeof system, "{\"vulnerabilities\": {\"spectre_v2\": \"%s\"}}",
             spectre_states[row][0]);
    fake.system = system;
    const struct result_run *run =
        &measure((struct experiment_design){.rounds = 6}, "mock.steady", SIDES("", "stibp"))
             ->runs[1];
    ck_assert_str_eq(run->changes.items[0], spectre_states[row][1]);
    ck_assert_int_eq(kt_warnings_contain(&run->warnings, "ibpb-only"), row > 0);
}

static void find_half_widths(const void *settings, const struct kt_json *document, double *widths)
{
    comparison_half_widths(settings, document, widths);
}

static const struct comparison_settings usual = {.margin = 0.02};

static struct experiment_design design_for(double precision, uint64_t limit_ns)
{
    return (struct experiment_design){.precision = precision,
                                      .time_limit_ns = limit_ns,
                                      .budget_ns = KT_SECOND,
                                      .seed = 1,
                                      .find_half_widths = find_half_widths,
                                      .context = &usual};
}

static struct experiment *measure_to(double precision, uint64_t limit_ns, const char *change)
{
    return measure(design_for(precision, limit_ns), "mock.steady mock.lonely mock.files",
                   SIDES("", change));
}

TEST(the_size_follows_the_noise_and_not_the_effect)
{
    unsigned rounds[3];
    for (int i = 0; i < 3; i++) {
        fake.random = kt_random_seeded(5, 0);
        fake.process_noise = i == 2 ? 0.04 : 0.02;
        rounds[i] =
            measure_to(0.01, 3600 * KT_SECOND, i == 1 ? "set:cost=13us" : "none")->tests->rounds;
    }
    ck_assert_uint_eq(rounds[0], rounds[1]);
    ck_assert_uint_gt(rounds[2], 2 * rounds[0]);
}

TEST(at_the_time_limit_the_tests_that_fell_short_are_named)
{
    fake.process_noise = 0.2;
    const struct kt_warnings *warnings = &measure_to(0.001, 1, "none")->runs->warnings;
    ck_assert(kt_warnings_contain(warnings, "precision-missed"));
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->items[i].code, "precision-missed") == 0)
            assert_contains(warnings->items[i].text, "mock.lonely (");
}

static struct result_set earlier;

/* Leaves a pilot's first rounds in `earlier`, and prepares another experiment to resume them. */
static struct experiment *interrupt_pilot(size_t rounds, const char *change,
                                          const char *next_change)
{
    struct kt_error error;
    KT_SCOPED_JSON struct kt_json *document =
        experiment_document(measure(design_for(0.01, 1), "mock.steady", SIDES("", change)));
    assert_ok(result_load_json(&earlier, "earlier", document, &error), error);
    struct experiment *next =
        fake_prepare(design_for(0.01, 1), "mock.steady", SIDES("", next_change));
    for (size_t side = 0; side < 2; side++) {
        result_drop_rounds(earlier.runs[side].tests, rounds);
        /* The fake's workloads do not repeat their options. */
        earlier.runs[side].tests->defining = next->runs[side].tests->defining;
    }
    return next;
}

TEST_EACH(resumed_rounds_are_as_long_as_their_overhead_and_stay_so, 3)
{
    const double overhead_seconds = 0.095;
    size_t kept = 2 + row;
    struct kt_error error;
    struct experiment *experiment = interrupt_pilot(kept, "none", "none");
    for (size_t side = 0; side < 2; side++) {
        struct result_round *rounds = earlier.runs[side].tests->rounds;
        for (size_t i = 0; i < kept; i++)
            rounds[i].wall_seconds = rounds[i].seconds + overhead_seconds;
    }
    assert_ok(experiment_resume(experiment, &earlier, &error), error);
    /* As if the next round stalled. */
    experiment->tests->wall_seconds += 10;
    assert_ok(experiment_run(experiment, &error), error);
    const struct result_test *test = experiment->runs->tests;
    ck_assert_uint_eq(test->round_count, EXPERIMENT_FEWEST_PAIRS);
    ck_assert_double_lt(test->rounds[kept - 1].seconds, overhead_seconds / 2);
    for (size_t i = kept; i < test->round_count; i++)
        ck_assert_double_eq_tol(test->rounds[i].seconds, overhead_seconds, 0.01);
}

static const char *const resumed_changes[] = {"stibp", "no-thp", "stibp no-thp"};

TEST_EACH(a_renamed_stibp_is_resumed_only_by_the_same_changes, KT_LENGTH(resumed_changes))
{
    struct kt_error error;
    fake.system = "{\"vulnerabilities\": {\"spectre_v2\": \"IBPB: conditional\"}}";
    struct experiment *experiment = interrupt_pilot(1, "stibp", resumed_changes[row]);
    ck_assert_int_eq(experiment_resume(experiment, &earlier, &error), row ? -1 : 0);
    if (row)
        assert_contains(error.message, "B had other changes");
}

#if !TEST_SANITIZED
/* From noise that the fewest rounds cover to noise that takes several stages. */
TEST_EACH(intervals_that_were_sized_by_a_pilot_still_hold_the_truth, 3)
{
    unsigned held = 0, reached = 0, count = 0;
    fake.process_noise = (double[]){0.005, 0.013, 0.022}[row];
    fake.slice_noise = 0.01;
    fake.random = kt_random_seeded(7, row);
    for (int trial = 0; trial < 200; trial++) {
        struct kt_json *document =
            experiment_document(measure_to(0.01, 3600 * KT_SECOND, "set:cost=11us"));
        struct result_set set = {0};
        struct comparison comparison;
        struct kt_error error;
        assert_ok(result_load_json(&set, "simulated", document, &error), error);
        assert_ok(comparison_build(&comparison, &set, &usual, &error), error);
        for (size_t i = 0; i < comparison.sides->test_count; i++, count++) {
            struct comparison_ratio ratio = comparison.sides->tests[i].effect.ratio;
            held += ratio.low <= 10.0 / 11 && 10.0 / 11 <= ratio.high;
            reached += log(ratio.high / ratio.low) / 2 <= 0.01;
        }
        comparison_free(&comparison);
        result_set_free(&set);
        kt_json_free(document);
    }
    printf("--precision 1%%, process noise %.1f%%: %u of %u intervals hold the truth\n",
           100 * fake.process_noise, held, count);
    ck_assert_uint_eq(reached, count);
    ck_assert_uint_ge(held, 0.93 * count);
}
#endif
