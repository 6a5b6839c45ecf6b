/* ktoll compare as users run it, in every format but HTML. */
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

#define HEADER "label,test,unit,better,value\n"

static const char samples[] = HEADER "old,read,ops/s,higher,100\nold,read,ops/s,higher,101\n"
                                     "old,read,ops/s,higher,99\nnew,read,ops/s,higher,80\n"
                                     "new,read,ops/s,higher,80.8\nnew,read,ops/s,higher,79.2\n"
                                     "old,write,us,lower,10\nnew,write,us,lower,5\n"
                                     "old,gone,us,lower,1\n";

static const struct kt_json *find_label(const struct kt_json *report, const char *label)
{
    KT_JSON_EACH (comparison, kt_json_get(report, "comparisons"))
        if (strcmp(kt_json_string(comparison, "label", ""), label) == 0)
            return comparison;
    ck_abort_msg("no comparison of %s", label);
    return NULL;
}

/* The first four by metric are those that Phoronix's article gives. */
static const struct {
    const char *file, *baseline, *label;
    double by_metric, by_test;
} published[] = {
    {"zen3-mitigations", "Ryzen 5 5600X: Default", "Ryzen 5 5600X: mitigations=off", 1.0684,
     1.0713},
    {"zen3-mitigations", "Ryzen 5 3600XT: Default", "Ryzen 5 3600XT: mitigations=off", 1.0379,
     1.0387},
    {"zen3-mitigations", "Ryzen 5 3600XT: Default", "Ryzen 5 5600X: Default", 1.2448, 1.2508},
    {"zen3-mitigations", "Ryzen 5 3600XT: mitigations=off", "Ryzen 5 5600X: mitigations=off",
     1.2813, 1.2900},
    {"fsgsbase", "i9-10980XE: No FSGSBASE", "i9-10980XE: FSGSBASE Patched", 1.0613, 1.0526},
    {"fsgsbase", "TR 3970X: No FSGSBASE", "TR 3970X: FSGSBASE Patched", 1.0734, 1.0868},
};

TEST_EACH(published_means_come_out_to_four_digits, KT_LENGTH(published))
{
    for (int by_metric = 0; by_metric < 2; by_metric++) {
        const struct kt_json *report = test_shell_json(
            "ktoll compare results/reference/%s.csv --baseline '%s' --weights %s --format json",
            published[row].file, published[row].baseline, by_metric ? "metric" : "test");
        const struct kt_json *mean =
            kt_json_get(find_label(report, published[row].label), "geomean");
        ck_assert_double_eq_tol(kt_json_number(mean, "speedup", 0),
                                by_metric ? published[row].by_metric : published[row].by_test,
                                5e-5);
    }
}

TEST(the_reference_files_lead_with_each_machines_own_figure)
{
    const char *text = test_shell("ktoll compare results/reference/fsgsbase.csv | head -n 1").out;
    assert_contains(text,
                    "FSGSBASE Patched changes speed by +5.3% on i9-10980XE and +8.7% on TR 3970X.");
    text = test_shell(
               "ktoll compare results/reference/zen3-mitigations.csv --title 'Zen 3' | head -n 4")
               .out;
    assert_contains(text, "== Zen 3\n");
    assert_contains(text, "+3.9% on Ryzen 5 3600XT");
    assert_contains(text, "+7.1% on Ryzen 5 5600X");
    ck_assert_str_eq(
        test_shell(
            "ktoll compare results/reference/zen3-mitigations.csv --details | grep '.\\{101\\}'")
            .out,
        "");

    const struct kt_json *report =
        test_shell_json("ktoll compare results/reference/fsgsbase.csv --format json");
    const struct kt_json *machine = kt_json_get(report, "machines")->first->next;
    ck_assert_uint_eq(kt_json_get(report, "comparisons")->count, 3);
    ck_assert_str_eq(kt_json_string(machine, "machine", ""), "TR 3970X");
    ck_assert_str_eq(kt_json_string(machine, "baseline", ""), "TR 3970X: No FSGSBASE");
    ck_assert_double_eq_tol(
        kt_json_number(kt_json_get(find_label(machine, "TR 3970X: FSGSBASE Patched"), "geomean"),
                       "speedup", 0),
        1.0868, 5e-5);
    assert_contains(test_shell("ktoll compare results/reference/fsgsbase.csv --format csv").out,
                    ",machine,TR 3970X,,,,,,1.0868");
}

#define POINT(threads, time)                                                                       \
    "{\"id\": \"k.t[threads=" #threads "]\", \"status\": \"ok\", \"sweep\": {\"test\": \"k.t\", "  \
    "\"option\": \"threads\", \"value\": " #threads                                                \
    "}, \"metrics\": [{\"name\": \"time\", \"unit\": \"s\", \"better\": \"lower\"}], "             \
    "\"samples\": [" #time "]}"

TEST(a_sweep_is_a_table_by_value_and_a_curve)
{
    test_write(
        "in.json",
        "[{\"format\": 1, \"label\": \"A\", \"tests\": [" POINT(4, 10) "," POINT(
            1,
            10) "]}, {\"format\": 1, \"label\": \"B\", \"tests\": [" POINT(4,
                                                                           20) "," POINT(1,
                                                                                         8) "]}]");
    const char *text = test_shell("ktoll compare $T/in.json").out;
    assert_contains(text, "\nk.t by threads  ");
    assert_contains(text, "\n4               10.00  20.00  s     -50.0%");
    assert_lacks(test_shell("ktoll compare $T/in.json --only 'k.t[threads=1]'").out, "-50.0%");

    /* From the smaller value, which gained and so lies higher, to the larger. */
    const char *line =
        test_shell("ktoll report $T/in.json -o - | grep 'class=.curve' | grep -o '<line[^>]*>' | "
                   "tr -cs '0-9.\"' ' ' | cut -d'\"' -f4,6,8,10 | tr '\"' ' '")
            .out;
    double ends[4];
    for (size_t i = 0; i < 4; i++)
        ends[i] = strtod(line, (char **)&line);
    ck_assert(ends[0] == 25 && ends[2] == 75 && ends[1] < 10 && ends[3] > 90);
}

TEST(json_has_the_promised_keys)
{
    const struct kt_json *report =
        test_shell_json("ktoll compare %s --drift 0 --format json", test_write("in.csv", samples));
    const struct kt_json *label = find_label(report, "new");
    const struct kt_json *read = kt_json_first(kt_json_get(label, "tests"));
    ck_assert_str_eq(kt_json_string(report, "baseline", ""), "old");
    ck_assert_int_eq(kt_json_get(label, "warnings")->type, KT_JSON_ARRAY);
    ck_assert_double_eq_tol(kt_json_number(kt_json_get(label, "geomean"), "speedup", 0), sqrt(1.6),
                            1e-9);
    ck_assert_str_eq(kt_json_string(read, "id", ""), "read");
    ck_assert_str_eq(kt_json_string(read, "verdict", ""), "slower");
    ck_assert_double_eq_tol(kt_json_number(read, "low", 0), 0.7821, 1e-4);
    ck_assert_double_eq_tol(kt_json_number(read, "high", 0), 0.8183, 1e-4);
    ck_assert_int_eq(kt_json_get(read->next, "low")->type, KT_JSON_NULL);
    ck_assert_str_eq(kt_json_string(read->next, "verdict", ""), "unknown");
    ck_assert_str_eq(kt_json_string(kt_json_get(label, "left_out")->first, "id", ""), "gone");
}

TEST(the_mean_of_no_tests_is_null)
{
    test_write("in.csv", HEADER "A,kernel.control,ns,lower,1\nB,kernel.control,ns,lower,2\n");
    const struct kt_json *report = test_shell_json("ktoll compare $T/in.csv --format json");
    ck_assert_int_eq(kt_json_get(find_label(report, "B"), "geomean")->type, KT_JSON_NULL);
}

static const char *const expected_lines[][4] = {
    {"text", "new scores 26.5% faster than old by the geometric mean of 2 tests",
     "read   100.0  80.00  ops/s   -20.0%  -21.8% to -18.2%  slower\n", "- gone: missing from new"},
    {"markdown", "|---|--:|--:|---|--:|--:|---|\n",
     "| read | 100.0 | 80.00 | ops/s | **-20.0%** | -21.8% to -18.2% | **slower** |\n",
     "- gone: missing from new"},
    {"csv", "baseline,label,kind,id,", "\nold,new,test,write,us,us,lower,10,5,2,,,,unknown,",
     "\nold,new,left-out,gone,"},
};

TEST_EACH(each_format_gives_values_change_interval_and_verdict, KT_LENGTH(expected_lines))
{
    struct test_output output = test_shell("ktoll compare - --drift 0 --format %s <%s",
                                           expected_lines[row][0], test_write("in.csv", samples));
    assert_status(output, 0);
    for (int i = 1; i < 4; i++)
        assert_contains(output.out, expected_lines[row][i]);
}

TEST(the_gate_sets_the_exit_code)
{
    test_write("in.csv", samples);
    struct test_output output = test_shell("ktoll compare $T/in.csv --fail-slower 3%%");
    assert_status(output, 1);
    assert_contains(output.out, "- read in new: -20.0%");
    output = test_shell("ktoll compare $T/in.csv --fail-slower 25%%");
    assert_status(output, 3);
    assert_contains(output.out, "- gone: missing from new");
    assert_status(test_shell("ktoll report $T/in.csv --fail-slower 25%% -o -"), 3);
    output = test_shell("ktoll compare $T/in.csv --fail-slower 25%% --exclude gone");
    assert_contains(output.out,
                    "Passed: nothing scores more than 25% slower. write has no interval");
    assert_status(output, 0);
    output = test_shell("ktoll compare $T/in.csv --fail-slower 3%% --baseline new --only read");
    assert_status(output, 0);
}

TEST(changes_that_cancel_are_the_same_and_not_0_percent_faster)
{
    test_write("in.csv", HEADER "A,a,s,lower,10\nB,a,s,lower,20\nA,b,s,lower,30\nB,b,s,lower,15\n");
    assert_contains(test_shell("ktoll compare $T/in.csv").out, "B scores the same as A");
}

#define RUN(label, day, time, more)                                                                \
    "{\"format\": 1, \"label\": \"" label "\", \"started\": \"2026-01-0" #day                      \
    "T00:00:00Z\", " more                                                                          \
    "\"tests\": [{\"id\": \"t\", \"status\": \"ok\", \"metrics\": [{\"name\": \"time\", "          \
    "\"unit\": \"ns/op\", \"better\": \"lower\"}], \"samples\": [" #time "0, " #time "1, " #time   \
    "5]}]}"

TEST(a_glob_that_puts_the_later_run_first_does_not_pass_the_gate)
{
    test_write("after.json", RUN("after", 2, 200, ""));
    test_write("before.json", RUN("before", 1, 100, ""));
    struct test_output output = test_shell("ktoll compare $T/*.json --fail-slower 3%%");
    assert_status(output, 3);
    assert_contains(output.out, "before ran before the baseline");
    assert_status(test_shell("ktoll compare $T/*.json --fail-slower 3%% --baseline after"), 0);
    assert_status(test_shell("ktoll compare $T/*.json --fail-slower 3%% --baseline before"), 1);
}

TEST(a_warning_about_one_of_several_sides_is_in_the_first_lines)
{
    test_write("in.json",
               RUN("a", 1, 100, "") RUN("b", 2, 100, "") RUN("c", 3, 100, "\"complete\": false, "));
    assert_contains(test_shell("ktoll compare $T/in.json | head -n 4").out,
                    "- c: c has 1 unfinished run");
}

TEST(weighty_warnings_come_first_and_json_has_the_plain_scores)
{
    test_write("a.json", RUN("a", 1, 100, ""));
    test_write("b.json", RUN("b", 2, 200,
                             "\"warnings\": [\"Busy.\", \"Only IBPB.\"], \"warning_codes\": "
                             "[{\"code\": \"load\"}, {\"code\": \"ibpb-only\"}], "));
    const char *text = test_shell("ktoll compare $T/a.json $T/b.json").out;
    assert_contains(text, "\n\nWarnings:\n- Only IBPB.\n- Busy.\n\nTest ");
    assert_contains(text, "+1.0 us");
    const struct kt_json *scores =
        kt_json_get(test_shell_json("ktoll compare $T/a.json $T/b.json --format json"), "scores");
    const struct kt_json *metric =
        kt_json_get(kt_json_get(scores->first, "tests")->first, "metrics")->first;
    ck_assert_double_eq(kt_json_number(metric, "median", 0), 1001);
    ck_assert_double_eq_tol(kt_json_number(metric, "spread", 0), sqrt(7) / 1002, 1e-12);
}

static const char *const mistakes[][2] = {
    {"", "name the results"},
    {"$T/absent.json", "absent.json"},
    {"$T/one.csv", "every result has the label 'A'"},
    {"$T/in.csv --baseline odl", "did you mean 'old'"},
    {"$T/in.csv --format jsno", "json"},
};

TEST_EACH(mistakes_exit_with_2_and_are_named, KT_LENGTH(mistakes))
{
    test_write("in.csv", samples);
    test_write("one.csv", HEADER "A,t,s,lower,1\n");
    struct test_output output = test_shell("ktoll compare %s", mistakes[row][0]);
    assert_status(output, 2);
    assert_contains(output.err, mistakes[row][1]);
    ck_assert_str_eq(output.out, "");
}

/* As it stands in the input's CSV, then in text, Markdown and CSV. */
static const char *const hostile[][4] = {
    {"<script>alert(1)</script>", "<script>alert(1)</script>",
     "&lt;script&gt;alert(1)&lt;/script&gt;", ",<script>alert(1)</script>,"},
    {"=1+1", "=1+1", "**\\=1+1 ", ",'=1+1,"},
    {"@SUM(A1)", "@SUM(A1)", "@SUM(A1)", ",'@SUM(A1),"},
    {"\"x;=1,\"\"y\"", "x;=1,\"y", "x;=1,\"y", ",\"x;=1,\"\"y\","},
    {"\033[2Jred\a", "\\x1b[2Jred\\x07", "\\\\x1b\\[2Jred\\\\x07", ",\\x1b[2Jred\\x07,"},
    {"\"a\nb\"", "a\\x0ab", "a\\\\x0ab", ",a\\x0ab,"},
    {"a|b ![i](http://h) `c`", "a|b ![i](http://h) `c`", "a\\|b !\\[i\\](http\\://h) \\`c\\`",
     ",a|b ![i](http://h) `c`,"},
    {"%s%n", "%s%n", "%s%n", ",%s%n,"},
};

TEST_EACH(hostile_names_stay_text, KT_LENGTH(hostile))
{
    static const char *const formats[] = {"json", "text", "markdown", "csv"};
    const char *name = hostile[row][0];
    char *input = kt_format(HEADER "A,%s,%s,lower,2\n%s,%s,%s,lower,1\nA,only,s,lower,1\n", name,
                            name, name, name, name);
    test_write("in.csv", input);
    free(input);
    for (size_t i = 0; i < KT_LENGTH(formats); i++) {
        struct test_output output =
            test_shell("ktoll compare $T/in.csv --details --format %s", formats[i]);
        assert_status(output, 0);
        ck_assert_ptr_null(strpbrk(output.out, "\033\a"));
        if (i == 0)
            ck_assert_uint_eq(kt_json_get(test_json(output.out), "comparisons")->count, 1);
        else
            assert_contains(output.out, hostile[row][i]);
        assert_lacks(output.out, i == 2 ? "<" : i == 3 ? ",=" : "\nb");
    }
}

/* Shapes that would take minutes, and so pass the limit on CPU time, if any step were quadratic:
 * labels, tests of each, samples of each, and whether the labels share their tests. */
static const int shapes[][4] = {
    {2, 20000, 2, 1}, {2, 1, 200000, 1}, {1000, 20, 2, 1}, {1000, 50, 1, 0}};

TEST_EACH(large_inputs_finish, KT_LENGTH(shapes))
{
    const int *shape = shapes[row];
    int tests = TEST_SANITIZED ? shape[1] / 10 + 1 : shape[1];
    FILE *file = fopen(test_path("in.csv"), "w");
    fputs(HEADER, file);
    for (int label = 0; label < shape[0]; label++)
        for (int test = 0; test < tests; test++)
            for (int sample = 0; sample < shape[2]; sample++)
                fprintf(file, "L%d,t%d,s,lower,%d\n", label, shape[3] ? test : label * tests + test,
                        100 + (test + sample * (label + 1)) % 7);
    fclose(file);
    struct test_output output =
        test_shell("ulimit -t 30; ktoll compare $T/in.csv >$T/out && grep -c . $T/out");
    assert_status(output, 0);
    ck_assert_int_ge(strtol(output.out, NULL, 10), (shape[0] - 1) * tests);
}

TEST(the_advice_is_for_the_only_test_even_if_the_control_stands_first)
{
    test_write("in.csv",
               HEADER "a,kernel.control,ns,lower,100\na,kernel.control,ns,lower,100.1\n"
                      "b,kernel.control,ns,lower,100\nb,kernel.control,ns,lower,100.1\n"
                      "a,t,ns,lower,100\na,t,ns,lower,120\nb,t,ns,lower,101\nb,t,ns,lower,119\n");
    assert_contains(test_shell("ktoll compare $T/in.csv --format markdown").out, "To settle t, ");
}

TEST(benchstat_starts_with_the_baseline_that_a_setting_names)
{
    ck_assert_str_eq(test_shell("ktoll compare results/reference/zen3-mitigations.csv --baseline "
                                "mitigations=off --format benchstat | grep -m 1 ^label:")
                         .out,
                     "label: Ryzen 5 5600X: mitigations=off\n");
}

TEST(csv_counts_the_missing_tests_that_it_does_not_name)
{
    test_write("in.csv", HEADER "a,t,ns,lower,1\nb,t,ns,lower,1\n");
    assert_contains(test_shell("seq -f a,t%%g,ns,lower,1 205 >>$T/in.csv && "
                               "ktoll compare $T/in.csv --format csv")
                        .out,
                    "5 more tests are missing from b.");
}

TEST(csv_gives_a_machine_the_figure_of_the_text)
{
    test_write("in.csv", HEADER "m: a,t,ns,lower,2\nm: b,t,ns,lower,1\nm: c,t,ns,lower,2\n"
                                "m: a,u,ns,lower,8\nm: b,u,ns,lower,1\n"
                                "n: a,t,ns,lower,2\nn: b,t,ns,lower,2\nn: c,t,ns,lower,2\n");
    assert_contains(test_shell("ktoll compare $T/in.csv").out, "by +100.0% on m");
    assert_contains(test_shell("ktoll compare $T/in.csv --format csv").out,
                    "m: b,machine,m,,,,,,2,");
}

TEST_EACH(a_table_of_means_explains_its_dagger, 2)
{
    static const char *const labels[][4] = {{"a", "b", "c", "d"}, {"m: a", "m: b", "n: a", "n: b"}};
    struct kt_text file = {0};
    for (int side = 0; side < 4; side++)
        kt_text_printf(
            &file,
            "{\"format\": 1, \"label\": \"%s\", \"tests\": [{\"id\": \"t\", \"status\": \"ok\", "
            "\"metrics\": [{\"name\": \"time\", \"unit\": \"ns\", \"better\": \"lower\"}], "
            "\"samples\": [100, 101, 99, %d]}]}\n",
            labels[row][side], side == 1 ? 300 : 100);
    test_write("in.json", file.data);
    kt_text_free(&file);
    assert_contains(test_shell("ktoll compare $T/in.json --format markdown").out,
                    "geometric mean of the tests. † Stalls");
}
