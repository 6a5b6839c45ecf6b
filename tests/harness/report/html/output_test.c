/* Where ktoll report writes, and what it will not overwrite. */
#include "tests/support/test.h"

#define AB "tests/fuzz/seeds/result_json/ab.json"

static struct test_output report_to(const char *name, const char *more)
{
    return test_shell("ktoll report " AB " --output \"$T/%s\" %s", name, more);
}

TEST(the_file_is_what_compare_prints_as_html)
{
    struct test_output output = report_to("page", "");

    assert_status(output, 0);
    ck_assert_str_eq(output.out, "");
    assert_contains(test_read(test_path("page")), "</html>");
    ck_assert(!strcmp(test_read(test_path("page")),
                      test_shell("ktoll compare " AB " --format html").out));
}

TEST(it_replaces_a_report_or_an_empty_file)
{
    test_write("page", "");
    ck_assert_int_eq(report_to("page", "").status, 0);
    ck_assert_int_eq(report_to("page", "--baseline B").status, 0);
    assert_contains(test_read(test_path("page")), "A against B");
}

TEST(it_replaces_another_file_only_when_forced)
{
    test_write("page", "<!DOCTYPE html>\nmy own");

    struct test_output output = report_to("page", "");

    assert_status(output, 2);
    assert_contains(output.err, "--force");
    assert_contains(test_read(test_path("page")), "my own");
    ck_assert_int_eq(report_to("page", "--force").status, 0);
    assert_contains(test_read(test_path("page")), "</html>");
}

TEST(it_never_replaces_a_result_that_it_read)
{
    struct test_output output =
        test_shell("cp " AB " \"$T/ab\" && cd \"$T\" && ktoll report ab --output ./ab --force");

    assert_status(output, 2);
    ck_assert_int_eq(test_shell("cmp " AB " \"$T/ab\"").status, 0);
}

TEST(the_gate_sets_the_exit_code_and_the_page_is_still_written)
{
    ck_assert_int_eq(report_to("page", "--fail-slower 3%").status, 1);
    assert_contains(test_read(test_path("page")), "Failed: more than 3% slower");
}

static const struct {
    const char *arguments, *message;
    int status;
} mistakes[] = {
    {AB, "--output FILE.html", 2},
    {"--output \"$T/page\"", "at least one result file", 2},
    {AB " --output \"$T/page\" --baseline C", "no result has the label 'C'", 2},
    {AB " --output \"$T\"", "is a directory", 2},
    {AB " --output \"$T/missing/page\"", "No such file", 1},
    {AB " --output /dev/full", "No space left", 1},
};

TEST_EACH(a_mistake_is_named_and_leaves_no_file, KT_LENGTH(mistakes))
{
    struct test_output output = test_shell("ktoll report %s", mistakes[row].arguments);

    assert_status(output, mistakes[row].status);
    assert_contains(output.err, mistakes[row].message);
    ck_assert_int_ne(test_shell("test -e \"$T/page\"").status, 0);
}

TEST(each_chart_is_also_a_file_that_replaces_only_its_like)
{
    test_write("in.csv", "label,test,unit,better,value\na,../<x>&,s,lower,1\nb,../"
                         "<x>&,s,lower,2\na,X,s,lower,1\nb,X,s,lower,4\n");
    for (int again = 0; again < 2; again++)
        assert_status(test_shell("cd $T && ktoll report in.csv -o page --svg charts"), 0);
    ck_assert_str_eq(test_shell("cd $T/charts && LC_ALL=C ls").out,
                     "b-against-a.svg\nx.3.svg\nx.svg\n");
    const char *chart = test_read(test_path("charts/x.svg"));
    assert_contains(chart, "<title>../&lt;x&gt;&amp;</title>");
    assert_contains(chart, "width=\"49.00%\"");
    assert_contains(chart, ">-50.0%</text>");

    test_write("charts/x.svg", "<svg>my own</svg>");
    assert_status(test_shell("cd $T && rm page && ktoll report in.csv -o page --svg charts"), 2);
    assert_contains(test_read(test_path("charts/x.svg")), "my own");
    assert_status(test_shell("test -e $T/page"), 1);
}

TEST(a_chart_s_file_says_that_the_result_is_exploratory)
{
    test_shell("sed '1s/{/{\"exploratory\": true,/' "
               "tests/harness/results/format-1/run.json >$T/in");
    assert_status(test_shell("cd $T && ktoll report in -o page --svg charts"), 0);
    assert_contains(test_read(test_path("charts/scores.svg")), "Exploratory: ");
}
