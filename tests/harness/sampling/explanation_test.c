/* From stored hits to what is said of them, on experiments whose truth is known. */
#include "harness/compare/explanation.h"
#include "tests/support/test.h"

#include <ktoll/random.h>
#include <stdlib.h>

enum { PERIOD_NS = 200000, ROUND_NS = 100000000, BACKGROUND = 60 };

struct cost {
    const char *name; /* NULL for user time */
    double ns[BOTH_SIDES];
};

/* Besides those costs, both sides spend 300 ns in many small functions. */
static struct truth {
    const struct cost *costs;
    size_t cost_count;
    unsigned tests, rounds, boots;
    double waiting_ns; /* of side B */
    double layout; /* how far each function strays from boot to boot, or else process to process */
    const char *absent; /* from A's kernel */
    bool unsampled, counted;
} truth = {.tests = 1, .rounds = 10, .layout = 0.03};
static struct kt_random chance;

static double normal(struct kt_random *random)
{
    return sqrt(-2 * log(1 - kt_random_real(random))) * cos(2 * M_PI * kt_random_real(random));
}

static double hits_in(double ns, double ops)
{
    double mean = ns * ops / PERIOD_NS, count = 0;
    while ((mean += log(1 - kt_random_real(&chance))) > 0)
        count++;
    return count;
}

static struct cost cost_at(size_t index, char name[32])
{
    if (index < truth.cost_count)
        return truth.costs[index];
    double ns = 64.1 / (double)(index - truth.cost_count + 1);
    snprintf(name, 32, "small_%zu", index - truth.cost_count);
    return (struct cost){.name = name, .ns = {ns, ns}};
}

static void put_round(struct kt_json *round, int side, struct kt_random layout)
{
    double ns[BACKGROUND + 32] = {0}, total_ns = side * truth.waiting_ns, user_ns = 0,
                           system_ns = 0;
    double user_hits = 0, kernel_hits = 0;
    char name[32];
    for (size_t i = 0; i < truth.cost_count + BACKGROUND; i++) {
        total_ns += ns[i] = cost_at(i, name).ns[side] * exp(truth.layout * normal(&layout));
        *(cost_at(i, name).name ? &system_ns : &user_ns) += ns[i];
    }
    double ops = ROUND_NS / total_ns;
    kt_json_put_number(kt_json_put_object(round, "metrics"), "time", total_ns);
    kt_json_put_number(kt_json_put_object(round, "usage"), "user_ns", user_ns);
    kt_json_put_number(kt_json_get(round, "usage"), "system_ns", system_ns);
    if (truth.unsampled)
        return;
    struct kt_json *sampled = kt_json_put_object(round, "sampled");
    struct kt_json *hits = kt_json_put_array(sampled, "hits");
    for (size_t i = 0; i < truth.cost_count + BACKGROUND; i++) {
        if (cost_at(i, name).name)
            kernel_hits += kt_json_put_number(hits, NULL, hits_in(ns[i], ops))->number;
        else
            user_hits += hits_in(ns[i], ops);
    }
    kt_json_put_number(sampled, "ops", ops);
    kt_json_put_number(sampled, "period_ns", PERIOD_NS);
    kt_json_put_number(sampled, "user_hits", user_hits);
    kt_json_put_number(sampled, "kernel_hits", kernel_hits);
    if (truth.counted)
        kt_json_put_number(sampled, "cycles", 3 * total_ns * ops);
}

static void put_test(struct kt_json *tests, int side)
{
    char name[32];
    struct kt_json *test =
        kt_json_put(tests, NULL,
                    kt_json_copy(test_json(
                        "{\"status\": \"ok\", \"functions\": [], \"rounds\": [], \"metrics\": "
                        "[{\"name\": \"time\", \"unit\": \"ns/op\", \"better\": \"lower\"}]}")));
    snprintf(name, sizeof name, "kernel.test-%u", tests->count);
    kt_json_put_string(test, "id", name);
    for (size_t i = 0; i < truth.cost_count + BACKGROUND; i++)
        if (cost_at(i, name).name)
            kt_json_put_string(kt_json_get(test, "functions"), NULL, cost_at(i, name).name);
    if (truth.absent && side == BASELINE_SIDE)
        kt_json_put_string(kt_json_put_array(test, "absent_functions"), NULL, truth.absent);
    uint64_t seed = kt_random_below(&chance, UINT32_MAX);
    for (unsigned i = 0; i < truth.rounds; i++) {
        struct kt_json *round = kt_json_put_object(kt_json_get(test, "rounds"), NULL);
        unsigned boot = truth.boots ? 1 + i * truth.boots / truth.rounds : 0;
        kt_json_put_number(round, "boot", boot);
        put_round(round, side, kt_random_seeded(seed, boot ? boot : i));
    }
}

static struct kt_json *simulate(uint64_t seed)
{
    struct kt_json *document =
        kt_json_copy(test_json("{\"format\": 1, \"kind\": \"ab\", \"sides\": []}"));
    chance = kt_random_seeded(seed, 0);
    for (int side = 0; side < BOTH_SIDES; side++) {
        struct kt_json *run = kt_json_put_object(kt_json_get(document, "sides"), NULL);
        kt_json_put_string(run, "label", side ? "B" : "A");
        kt_json_put_array(run, "tests");
        for (unsigned i = 0; i < truth.tests; i++)
            put_test(kt_json_get(run, "tests"), side);
    }
    return document;
}

static void store(void)
{
    struct kt_error error;
    struct kt_json *document = simulate(1);
    assert_ok(kt_json_save(test_path("ab.json"), document, true, &error), error);
    kt_json_free(document);
}

static const struct kt_json *explained(const char *options)
{
    const struct kt_json *report =
        test_shell_json("ktoll compare $T/ab.json --format json %s", options);
    return kt_json_get(
        kt_json_first(kt_json_get(kt_json_first(kt_json_get(report, "comparisons")), "tests")),
        NULL);
}

static double growth(const struct kt_json *row)
{
    return kt_json_number(row, "ns", NAN) - kt_json_number(row, "baseline_ns", NAN);
}

static void assert_row(const struct kt_json *row, const char *name, double true_ns)
{
    double low = kt_json_number(row, "low", NAN), high = kt_json_number(row, "high", NAN);
    ck_assert_str_eq(kt_json_string(row, "name", ""), name);
    ck_assert_double_eq_tol(growth(row), (low + high) / 2, 1e-6);
    ck_assert_double_eq_tol(growth(row), true_ns, high - low);
    ck_assert_double_lt(high - low, 50);
}

static const struct cost filtered[] = {{"do_syscall_64", {100, 150}},
                                       {"<script>|*", {60, 10}},
                                       {"__seccomp_filter", {0, 120}},
                                       {"__x86_return_thunk", {10, 90}},
                                       {NULL, {100, 200}}};

static void filter(void)
{
    truth.costs = filtered;
    truth.cost_count = KT_LENGTH(filtered);
    truth.absent = "__seccomp_filter";
    truth.waiting_ns = 200;
}

TEST(the_functions_that_changed_are_named_in_order_and_the_rows_add_up)
{
    filter();
    truth.counted = true;
    store();
    const struct kt_json *test = explained(""), *explain = kt_json_get(test, "explain");
    const struct kt_json *first = kt_json_first(kt_json_get(explain, "functions"));
    ck_assert_uint_eq(kt_json_get(explain, "functions")->count, 4);
    assert_row(first, "__seccomp_filter", 120);
    assert_row(first->next, "__x86_return_thunk", 80);
    assert_row(first->next->next, "do_syscall_64", 50);
    assert_row(first->next->next->next, "<script>|*", -50);
    assert_row(kt_json_get(explain, "user"), "", 100);
    ck_assert_str_eq(kt_json_string(first, "only_in", ""), "B");
    ck_assert_str_eq(kt_json_string(first->next, "mitigation", ""), "return thunk");
    ck_assert(!kt_json_string(first->next, "only_in", NULL));
    ck_assert(kt_json_boolean(first->next->next, "after_interrupts_off", false));

    double sum = growth(kt_json_get(explain, "user")) + growth(kt_json_get(explain, "rest"));
    KT_JSON_EACH (function, kt_json_get(explain, "functions"))
        sum += growth(function);
    ck_assert_double_eq_tol(sum + kt_json_number(explain, "gap_ns", NAN),
                            kt_json_number(test, "added_ns", NAN), 1e-6);
    ck_assert_double_eq_tol(kt_json_number(explain, "gap_ns", NAN), truth.waiting_ns, 40);
    const struct kt_json *counters = kt_json_get(explain, "counters");
    ck_assert_uint_eq(counters->count, 1);
    ck_assert_double_eq_tol(kt_json_number(kt_json_get(counters, "cycles"), "value", 0), 3 * 1070,
                            50);

    explain = kt_json_get(explained("--baseline B"), "explain");
    assert_row(kt_json_get(explain, "functions")->last, "__seccomp_filter", -120);
    ck_assert_str_eq(kt_json_string(kt_json_get(explain, "functions")->last, "only_in", ""), "B");
}

static const struct {
    const char *format, *name, *mark;
} formats[] = {{"text", "<script>|*", "Rest of the kernel"},
               {"markdown", "\\|\\*", "| Gap |"},
               {"html", "&lt;script&gt;|*", "<line class=\"interval\""}};

TEST_EACH(every_format_tells_it_and_names_stay_text, KT_LENGTH(formats))
{
    filter();
    store();
    const char *out = test_shell("ktoll compare $T/ab.json --format %s", formats[row].format).out;
    assert_contains(out, formats[row].name);
    assert_contains(out, formats[row].mark);
    assert_contains(out, "seccomp filter; only in B");
    assert_contains(out, "Time with interrupts off");
    assert_contains(out, "User time");
}

TEST(the_smaller_of_many_functions_share_a_line)
{
    static char names[16][8];
    static struct cost costs[16];
    for (int i = 0; i < 16; i++) {
        snprintf(names[i], sizeof names[i], "fn_%c", 'a' + i);
        costs[i].name = names[i];
        costs[i].ns[i % 2] = i < 4 ? 50 : 200;
    }
    truth.costs = costs;
    truth.cost_count = 16;
    store();
    const char *out = test_shell("ktoll compare $T/ab.json").out;
    assert_contains(out, "4 more functions");
    for (int i = 0; i < 16; i++)
        ck_assert_int_eq(strstr(out, names[i]) != NULL, i >= 4);
    ck_assert_uint_eq(kt_json_get(kt_json_get(explained(""), "explain"), "functions")->count, 16);
}

TEST(without_samples_user_time_is_still_told_from_the_kernels)
{
    filter();
    truth.unsampled = true;
    store();
    const struct kt_json *explain = kt_json_get(explained(""), "explain");
    ck_assert(!kt_json_boolean(explain, "sampled", true));
    assert_row(kt_json_get(explain, "user"), "", 100);
    assert_row(kt_json_get(explain, "rest"), "", 200);
}

TEST_EACH(one_pair_of_boots_names_nothing_and_three_name_what_is_plain, 2)
{
    filter();
    truth.boots = row ? 3 : 1;
    store();
    const struct kt_json *functions =
        kt_json_get(kt_json_get(explained(""), "explain"), "functions");
    ck_assert_str_eq(kt_json_string(kt_json_first(functions), "name", ""),
                     row ? "__seccomp_filter" : "");
}

static const struct truth nulls[] = {{.tests = 1, .rounds = 10, .layout = 0.2},
                                     {.tests = 4, .rounds = 6, .layout = 0.05},
                                     {.tests = 1, .rounds = 4, .boots = 2, .layout = 0.3},
                                     {.tests = 1, .rounds = 8, .boots = 4, .layout = 0.3}};

TEST_EACH(with_no_change_at_most_one_experiment_in_ten_names_a_function, KT_LENGTH(nulls))
{
    enum { EXPERIMENTS = TEST_SANITIZED ? 40 : 200 };
    unsigned naming = 0;
    truth = nulls[row];
    for (uint64_t seed = 0; seed < EXPERIMENTS; seed++) {
        struct kt_json *document = simulate(seed);
        struct result_set set = {0};
        struct comparison comparison;
        struct comparison_settings settings = {.margin = 0.02};
        struct kt_error error;
        size_t named = 0;
        assert_ok(result_load_json(&set, "simulated", document, &error), error);
        assert_ok(comparison_build(&comparison, &set, &settings, &error), error);
        for (size_t i = 0; i < truth.tests; i++)
            named += comparison.sides->tests[i].explanation->function_count;
        naming += named > 0;
        comparison_free(&comparison);
        result_set_free(&set);
        kt_json_free(document);
    }
    ck_assert_uint_le(naming, EXPERIMENTS / 10);
}

static const struct {
    const char *edit, *message;
} faults[] = {
    {".functions[1] = .functions[0]", "listed twice"},
    {".functions[0] = 7", "a function's name"},
    {".functions = []", "more \"hits\" than"},
    {"del(.functions)", "more \"hits\" than"},
    {".rounds[0].sampled.hits[0] = 1e9", "add up to"},
    {".rounds[0].sampled.hits[0] = \"x\"", "must be counts"},
    {".rounds[0].sampled.ops = 0", "at least 1"},
    {".rounds[0].sampled.user_hits = -1", "must be from 0"},
    {".rounds[0].sampled = []", "\"sampled\""},
};

TEST_EACH(damaged_hits_are_refused_with_their_place, KT_LENGTH(faults))
{
    truth.rounds = 2;
    store();
    struct test_output output = test_shell(
        "jq '.sides[1].tests[0] |= (%s)' $T/ab.json >$T/bad.json && ktoll compare $T/bad.json",
        faults[row].edit);
    assert_status(output, KT_USAGE);
    assert_contains(output.err, "kernel.test-1");
    assert_contains(output.err, faults[row].message);
}
