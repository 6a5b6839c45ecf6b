/* The rounds that --explain adds, on machines whose sampler is a fake as well. */
#include "fake.h"
#include "tests/support/test.h"

static struct machine_calls calls, usual;
static const struct experiment *experiment;
static struct {
    bool open, resumed, owes_windows;
} samplers[2];
static const char *opening = "{\"open\": true}";
static unsigned closings, lost_closing, sampled_starts;

static int side_of(const struct machine *machine)
{
    return machine == experiment->sides[1].machine;
}

static struct kt_json *sample(struct machine *machine, const struct kt_json *request,
                              struct kt_error *error)
{
    int side = side_of(machine);
    const char *verb = kt_json_string(request, "do", ""), *answer = "{}";
    samplers[side].resumed = strcmp(verb, "resume") == 0;
    ck_assert(!samplers[0].resumed || !samplers[1].resumed);
    if (strcmp(verb, "open") == 0) {
        answer = side ? opening : "{\"open\": true}";
        samplers[side].open = true;
    } else if (strcmp(verb, "close") == 0) {
        samplers[side].open = false;
        if (kt_json_equal(kt_json_get(request, "windows"), test_json("[1, 2]")) &&
            ++closings != lost_closing)
            answer = side ? "{\"period_ns\": 9, \"user_hits\": 1, \"kernel_hits\": 7, "
                            "\"functions\": {\"old\": 3, \"new\": 4}}"
                          : "{\"period_ns\": 9, \"user_hits\": 1, \"kernel_hits\": 3, "
                            "\"functions\": {\"old\": 3}}";
    } else if (!side &&
               kt_json_equal(kt_json_get(request, "names"), test_json("[\"old\", \"new\"]"))) {
        answer = "{\"names\": [\"new\"]}";
    }
    return kt_json_parse(answer, strlen(answer), error);
}

/* A sampled process is far slower, so that a score would show it. */
static int spawn(struct machine *machine, const struct kt_strings *arguments,
                 const struct changes *changes, struct kt_error *error)
{
    int side = side_of(machine);
    struct kt_strings changed = {0};
    bool sampled = samplers[side].owes_windows = kt_strings_contain(arguments, "--windows");
    ck_assert_int_eq(sampled, samplers[side].resumed);
    ck_assert_int_eq(sampled, samplers[side].open);
    sampled_starts += sampled;
    kt_strings_add_all(&changed, arguments);
    kt_strings_add(&changed, sampled ? "--cost=40" : "--cost=10");
    int task = usual.spawn(machine, &changed, changes, error);
    kt_strings_free(&changed);
    return task;
}

static int await(struct machine *machine, int task, const char *request, struct watchdog *watchdog,
                 struct machine_event *event, struct kt_error *error)
{
    int side = side_of(machine);
    ck_assert_int_eq(samplers[side].open, samplers[side].resumed);
    if (!samplers[side].owes_windows)
        return usual.await(machine, task, request, watchdog, event, error);
    samplers[side].owes_windows = false;
    *event = (struct machine_event){.kind = CHILD_LINE,
                                    .text = kt_copy("{\"event\": \"windows\", \"edges\": [1, 2]}")};
    return 0;
}

/* Returns the result as it is read back. */
static const struct result_set *explain(bool whole_runs)
{
    static struct result_set set;
    struct kt_error error;
    struct experiment *prepared =
        fake_prepare((struct experiment_design){.rounds = 6,
                                                .budget_ns = 120 * KT_MILLISECOND,
                                                .slice_ns = KT_MILLISECOND,
                                                .whole_runs = whole_runs,
                                                .explain = true},
                     "mock.steady", (const char *[]){"", "none", NULL});
    experiment = prepared;
    calls = usual = *prepared->sides->machine->calls;
    calls.sample = sample;
    calls.spawn = spawn;
    calls.await = await;
    prepared->sides[0].machine->calls = prepared->sides[1].machine->calls = &calls;
    assert_ok(experiment_run(prepared, &error), error);
    ck_assert(!samplers[0].open && !samplers[1].open);
    struct kt_json *document = experiment_document(prepared);
    assert_ok(result_load_json(&set, "explained", document, &error), error);
    kt_json_free(document);
    return &set;
}

TEST_EACH(each_round_is_repeated_under_the_sampler_and_no_repetition_scores, 2)
{
    const struct result_set *set = explain(row);
    ck_assert_uint_eq(sampled_starts, 12);
    for (int side = 0; side < 2; side++) {
        const struct result_test *test = set->runs[side].tests;
        ck_assert_uint_eq(test->round_count, 6);
        ck_assert_int_eq(result_names_have(&test->functions->absent, "new"), !side);
        for (size_t i = 0; i < 6; i++) {
            const struct result_sampled *sampled = test->rounds[i].sampled;
            ck_assert_double_eq_tol(test->metrics->samples[i], 10, 1e-6);
            ck_assert_double_eq_tol(sampled->seconds * 1e6 / sampled->ops, 40, 1e-6);
            ck_assert_uint_eq(sampled->hit_count, side + 1);
            ck_assert_double_eq(sampled->hits[side], side ? 4 : 3);
        }
    }
}

TEST(only_the_sampled_slices_are_lengthened_to_hold_twenty_hits)
{
    explain(false);
    /* Of each side's 10 ms in a round: ten of 1 ms, then an even number of 4 ms. */
    ck_assert_uint_eq(fake.slices.length, 6 * 2 * (10 + 4));
}

TEST(a_repetition_that_lost_hits_is_left_out_with_a_warning)
{
    lost_closing = 4;
    const struct result_run *run = &explain(false)->runs[1];
    ck_assert(run->tests->rounds[0].sampled && !run->tests->rounds[1].sampled);
    ck_assert(kt_warnings_contain(&run->warnings, "sampling-lost"));
}

TEST(where_a_side_may_not_sample_no_round_is_repeated_and_the_scores_stay)
{
    opening = "{\"open\": false, \"limit\": \"Forbidden.\"}";
    const struct result_run *run = &explain(false)->runs[1];
    ck_assert_uint_eq(sampled_starts, 0);
    ck_assert_uint_eq(run->tests->round_count, 6);
    ck_assert(run->tests->functions && kt_warnings_contain(&run->warnings, "sampling-limited"));
}

static const char *const timed[] = {
    "ktoll-kernel syscall --time 5ms --json",
    "printf 'slice 1000000\\nslice 2000000\\n' | ktoll-kernel syscall --slices",
    "ktoll-command run --command 'sleep 0.01' --prepare 'sleep 0.02' --time 20ms --json"};

TEST_EACH(a_workloads_windows_hold_its_timed_work_and_nothing_else, KT_LENGTH(timed))
{
    const struct kt_json *lengths = test_shell_json(
        "%s --windows | jq -s '{seconds: .[-1].seconds, inside: (.[-2].edges | sort | "
        "[range(0; length; 2) as $i | .[$i + 1] - .[$i]] | add / 1e9)}'",
        timed[row]);
    ck_assert_double_eq_tol(kt_json_number(lengths, "inside", 0),
                            kt_json_number(lengths, "seconds", -1), 1e-6);
}
