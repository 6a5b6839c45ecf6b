/* ktoll history on a directory of nightly runs. */
#include "tests/support/test.h"

#include <stdlib.h>

/* What os.a does on a night; os.b never changes. */
struct night {
    double time_ns; /* 0 for a failure, and below that for no such test */
    unsigned revision;
    const char *kernel, *host;
};

static void add_test(struct kt_text *text, const char *id, unsigned revision, double time_ns)
{
    kt_text_printf(text,
                   "{\"id\": \"%s\", \"revision\": %u, \"status\": \"%s\", \"samples\": [%g], "
                   "\"metrics\": [{\"name\": \"time\", \"unit\": \"ns\", \"better\": \"lower\"}]}",
                   id, revision, time_ns > 0 ? "ok" : "failed", time_ns);
}

/* The files' names sort against their times. */
static void write_nights(int first, int end, struct night night)
{
    static const double noise[] = {1, 1.004, 0.997, 0.999, 1.002, 0.995, 1.003};

    for (int day = first; day < end; day++) {
        struct kt_text text = {0};
        char name[20];

        kt_text_printf(&text,
                       "{\"format\": 1, \"label\": \"<n%d>\", \"tags\": {\"commit\": \"c%d\"}, "
                       "\"started\": \"2026-01-%02dT02:00:00Z\", \"system\": {\"host_id\": \"%s\", "
                       "\"kernel\": {\"release\": \"%s\"}}, \"tests\": [",
                       day, day, day, night.host ? night.host : "h",
                       night.kernel ? night.kernel : "6.1");
        add_test(&text, "os.b", 1, 50 * noise[day * 3 % 7]);
        if (night.time_ns >= 0) {
            kt_text_add(&text, ", ");
            add_test(&text, "os.a", night.revision, night.time_ns * noise[day % 7]);
        }
        kt_text_add(&text, "]}");
        snprintf(name, sizeof name, "%d.json", 99 - day);
        test_write(name, text.data);
        kt_text_free(&text);
    }
}

static const struct kt_json *changes(const char *options)
{
    return kt_json_get(test_shell_json("ktoll history \"$T\"/*.json --format json %s", options),
                       "changes");
}

static void write_step(void)
{
    write_nights(1, 11, (struct night){.time_ns = 100});
    write_nights(11, 21, (struct night){.time_ns = 125, .kernel = "6.2"});
}

TEST(a_step_has_its_first_run_its_size_and_what_differs)
{
    write_step();

    const struct kt_json *change = changes("")->first;

    ck_assert_str_eq(kt_json_string(change, "id", ""), "os.a");
    ck_assert_str_eq(kt_json_string(change, "label", ""), "<n11>");
    ck_assert_double_eq_tol(kt_json_number(change, "speedup", 0), 0.8, 0.002);
    ck_assert(kt_json_number(change, "low", 1) < 0.8 && kt_json_number(change, "high", 0) > 0.8);
    ck_assert_str_eq(kt_json_string(change->next, "id", ""), "geomean");
    ck_assert_double_eq_tol(kt_json_number(change->next, "speedup", 0), 0.894, 0.002);
    ck_assert_uint_eq(changes("--exclude os.a")->count, 0);

    struct test_output output = test_shell("ktoll history \"$T\"");

    assert_status(output, 0);
    assert_contains(output.out, "1 of 2 tests stepped over 20 runs");
    assert_contains(output.out, "tags.commit: c10, then c11");
    assert_contains(output.out, "kernel.release: 6.1, then 6.2");
}

TEST(a_tag_that_was_dropped_is_a_difference)
{
    write_step();
    assert_status(test_shell("sed -i 's/\"commit\"/\"build\"/' \"$T\"/88.json"), 0);
    assert_contains(test_shell("ktoll history \"$T\"").out, "tags.commit: c10, then -");
}

TEST(the_page_draws_each_series_and_keeps_names_as_text)
{
    write_step();

    struct test_output output = test_shell("ktoll history \"$T\" --format html --title '<b>Mine'");

    assert_status(output, 0);
    assert_contains(output.out, "<h1>&lt;b&gt;Mine</h1>");
    assert_contains(output.out, "&lt;n11&gt;");
    assert_lacks(output.out, "<n11>");
    assert_lacks(output.out, "nan");
    ck_assert_str_eq(
        test_shell("ktoll history \"$T\" --format html | grep -c 'class=\"series\"'").out, "3\n");
}

/* Nights 11 to `end` are like this, and the rest at 100 ns. */
static const struct {
    int end;
    struct night night;
} no_steps[] = {
    {12, {.time_ns = 200}}, {13, {.time_ns = 200}}, {21, {.time_ns = 200, .revision = 2}},
    {16, {.time_ns = 0}},   {21, {.time_ns = -1}},
};

TEST_EACH(noisy_nights_a_new_revision_and_failures_are_no_steps, KT_LENGTH(no_steps))
{
    write_nights(1, 21, (struct night){.time_ns = 100});
    write_nights(11, no_steps[row].end, no_steps[row].night);
    ck_assert_uint_eq(changes("")->count, 0);
}

TEST_EACH(a_test_that_no_longer_scores_is_named, KT_LENGTH(no_steps))
{
    write_nights(1, 21, (struct night){.time_ns = 100});
    write_nights(11, no_steps[row].end, no_steps[row].night);

    const char *report = test_shell("ktoll history \"$T\"").out;

    assert_lacks(report, "os.b has no score");
    if (no_steps[row].night.time_ns < 0)
        assert_contains(report, "os.a has no score in the newest run, <n20>.");
    else
        assert_lacks(report, "os.a has no score");
}

TEST(a_loss_that_is_mended_is_two_steps)
{
    write_nights(1, 31, (struct night){.time_ns = 100});
    write_nights(11, 15, (struct night){.time_ns = 125});

    const struct kt_json *found = changes("--only os.a");

    ck_assert_uint_eq(found->count, 2);
    ck_assert_str_eq(kt_json_string(found->last, "label", ""), "<n15>");
    ck_assert_double_eq_tol(kt_json_number(found->last, "speedup", 0), 1.25, 0.01);
}

TEST(hosts_that_alternate_are_followed_apart)
{
    for (int day = 1; day < 31; day++)
        write_nights(day, day + 1,
                     day % 2 ? (struct night){.time_ns = day > 15 ? 110 : 100, .host = "odd"}
                             : (struct night){.time_ns = 300, .host = "even"});

    const struct kt_json *found = changes("--only os.a");

    ck_assert_uint_eq(found->count, 1);
    ck_assert_str_eq(kt_json_string(found->first, "track", ""), "host odd");
    ck_assert_str_eq(kt_json_string(found->first, "label", ""), "<n17>");
    assert_contains(
        test_shell("ktoll history \"$T\" --fail-slower 30%% --only os.a | paste -sd ' '").out,
        "gone unseen, in os.a (host ");
    write_nights(29, 30, (struct night){.time_ns = 200, .host = "odd"});
    assert_status(test_shell("ktoll history \"$T\" --fail-slower 3%%"), 1);
}

/* The newest nights, after the step from 100 to 125 ns. */
static const struct {
    int count;
    struct night night;
    const char *options;
    int status;
    const char *text;
} gates[] = {
    {1, {.time_ns = 125}, "", 0, "gone unseen"},
    {1, {.time_ns = 127}, "", 0, "shows no loss of more than 3%"},
    {1, {.time_ns = 140}, "", 1, "os.a: -10.7%"},
    {2, {.time_ns = 140}, "", 1, "has lost more than 3%"},
    {1, {.time_ns = 129.8}, "", 3, "may be chance"},
    {5, {.time_ns = 0}, "", 3, "os.a has no score"},
    {1, {.time_ns = -1}, "", 3, "os.a has no score"},
    {1, {.time_ns = 125, .revision = 2}, "", 3, "os.a has no score"},
    {2, {.time_ns = 250, .revision = 2}, "", 0, "too few runs"},
    {1, {.time_ns = 0}, "--exclude os.a", 0, "shows no loss"},
    {1, {.time_ns = 125}, "--only none", 3, "no test has an earlier score"},
};

TEST_EACH(the_gate_holds_the_newest_run_against_the_runs_since_the_last_step, KT_LENGTH(gates))
{
    write_step();
    write_nights(21, 21 + gates[row].count, gates[row].night);

    struct test_output output =
        test_shell("COLUMNS=1000 ktoll history \"$T\" --fail-slower 3%% %s", gates[row].options);

    assert_status(output, gates[row].status);
    assert_contains(output.out, gates[row].text);
}

/* For so many nights os.a is absent, or fails. */
static const struct {
    int count;
    double time_ns;
    int status;
} endings[] = {{1, -1, 3}, {3, -1, 3}, {4, -1, 0}, {4, 0, 3}};

TEST_EACH(either_the_gate_or_a_warning_names_a_vanished_test, KT_LENGTH(endings))
{
    write_nights(1, 11, (struct night){.time_ns = 100});
    write_nights(11, 11 + endings[row].count, (struct night){.time_ns = endings[row].time_ns});

    struct test_output output = test_shell("ktoll history \"$T\" --fail-slower 3%%");

    assert_status(output, endings[row].status);
    assert_contains(output.out, "os.a has no score");
    assert_lacks(strstr(output.out, "os.a has no score") + 1, "os.a has no score");
}

TEST(a_test_that_returns_with_other_work_does_not_pass_unseen)
{
    write_nights(1, 11, (struct night){.time_ns = 100});
    write_nights(11, 12, (struct night){.time_ns = 0});
    write_nights(12, 13, (struct night){.time_ns = 200, .revision = 2});
    assert_status(test_shell("ktoll history \"$T\" --fail-slower 3%%"), 3);
}

TEST(a_test_that_has_lost_the_chosen_metric_does_not_pass_unseen)
{
    write_nights(1, 13, (struct night){.time_ns = 100});
    assert_status(test_shell("sed -i 's/\"time\"/\"other\"/2' \"$T\"/8[78].json"), 0);
    assert_status(test_shell("ktoll history \"$T\" --metric time --fail-slower 3%%"), 3);
}

TEST_EACH(noisy_nights_do_not_excuse_a_loss, 7)
{
    write_nights(1, 11, (struct night){.time_ns = 100});
    write_nights(1 + (int)row, 3 + (int)row, (struct night){.time_ns = 150});
    write_nights(11, 12, (struct night){.time_ns = 132});

    int status = test_shell("ktoll history \"$T\" --fail-slower 3%%").status;

    ck_assert_msg(status == 1 || status == 3, "it exited with %d", status);
    write_nights(11, 12, (struct night){.time_ns = 100});
    assert_status(test_shell("ktoll history \"$T\" --fail-slower 3%%"), 0);
}

TEST(a_short_history_says_what_it_cannot_show)
{
    write_nights(1, 2, (struct night){.time_ns = 100});
    assert_contains(test_shell("ktoll history \"$T\"").out, "at least 6 runs");
    assert_status(test_shell("ktoll history \"$T\" --fail-slower 3%%"), 3);
    write_nights(2, 3, (struct night){.time_ns = 200});
    assert_status(test_shell("ktoll history \"$T\" --fail-slower 3%%"), 3);
    assert_status(test_shell("ktoll history \"$T\" --metric none"), 2);
    assert_status(test_shell("ktoll history"), 2);
}
