/* What the page says, through ktoll report. */
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

#define HEADER "label,test,unit,better,value\n"
#define SEEDS "tests/fuzz/seeds/"

static const char *page_of(const char *arguments)
{
    struct test_output output = test_shell("ktoll report %s --output -", arguments);

    assert_status(output, 0);
    return output.out;
}

static const char *page_of_csv(const char *text)
{
    test_write("in.csv", text);
    return page_of("\"$T/in.csv\"");
}

/* What follows the first occurrence. */
static const char *after(const char *text, const char *part)
{
    assert_contains(text, part);
    return strstr(text, part) + strlen(part);
}

static double number_after(const char *text, const char *part)
{
    return strtod(after(text, part), NULL);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char two_labels[] = HEADER
    "a,halved,s,lower,10\na,halved,s,lower,10.1\nb,halved,s,lower,20\nb,halved,s,lower,20.2\n"
    "a,doubled,MB/s,higher,10\na,doubled,MB/s,higher,10.1\n"
    "b,doubled,MB/s,higher,20\nb,doubled,MB/s,higher,20.2\na,alone,s,lower,1\n";

TEST(the_headline_is_the_sentence_of_compare)
{
    const char *page = page_of_csv(two_labels);
    const char *line = test_shell("ktoll compare \"$T/in.csv\" | head -n 1 | cut -c 1-40").out;

    ck_assert_int_eq(strncmp(after(page, "<p class=\"lead\">"), line, 40), 0);
    assert_contains(after(page, "Left out"), "alone");
}

TEST(changes_are_sorted_and_drawn_to_scale)
{
    const char *page = page_of_csv(two_labels);
    const char *doubled = after(page, ">doubled</a>"), *halved = after(page, ">halved</a>");
    double zero = number_after(page, "<rect class=\"zero\" x=\"");
    double right = number_after(doubled, "cx=\""), left = number_after(halved, "cx=\"");

    ck_assert(doubled < halved);
    ck_assert_double_gt(right, zero + 20);
    ck_assert_double_eq_tol(right - zero, zero - left, 0.03);
    ck_assert_double_lt(number_after(doubled, "x1=\""), right);
    ck_assert_double_gt(number_after(doubled, "x2=\""), right);
    ck_assert_double_eq(number_after(doubled, "<td class=\"figure\">"), 100);
    ck_assert_double_eq(number_after(halved, "<td class=\"figure\">"), -50);
}

TEST(bars_start_at_zero_and_carry_every_sample)
{
    const char *first = after(after(page_of_csv(two_labels), "<h3>halved</h3>"), "class=\"bar\"");
    const char *second = after(first, "class=\"bar\"");

    ck_assert_double_eq_tol(number_after(second, "width=\""), 2 * number_after(first, "width=\""),
                            0.03);
    ck_assert_double_eq(number_after(first, "<title>"), 10);
    ck_assert_double_eq(number_after(after(second, "</circle>"), "<title>"), 20.2);
    ck_assert_double_eq(number_after(second, "<td class=\"figure\">"), 20.1);
}

TEST(of_many_samples_the_extremes_are_drawn)
{
    test_shell("{ printf '" HEADER "'; seq 999 -1 1 | sed 's/^/a,t,s,lower,/'; } >\"$T/in.csv\"");

    const char *bars = after(page_of("\"$T/in.csv\""), "<h3>t</h3>");

    ck_assert_uint_eq(occurrences(bars, "<circle"), 100);
    assert_contains(bars, "<title>1.000<");
    assert_contains(bars, "<title>999.0<");
    ck_assert_double_eq(number_after(bars, "<td class=\"figure\">"), 500);
}

TEST(one_run_shows_its_scores_and_what_each_test_measures)
{
    const char *page = page_of("tests/harness/results/format-1/run.json");

    assert_contains(page, "3 of 3 tests gave a score");
    assert_contains(after(page, "<h3>kernel.syscall</h3>"), "one getppid call");
    assert_contains(page, "vulnerabilities.meltdown");
    assert_lacks(page, "format-1");
    assert_contains(page_of("tests/harness/results/format-1/run.json --metric best"),
                    "<caption>best in");
}

#define ROUND(time, user)                                                                          \
    "{\"metrics\": {\"time\": " #time "}, \"usage\": {\"user_ns\": " #user "}}"
#define RUN(label, rounds)                                                                         \
    "{\"format\": 1, \"label\": \"" label "\", \"tests\": [{\"id\": \"t\", \"status\": \"ok\", "   \
    "\"metrics\": [{\"name\": \"time\", \"unit\": \"ns\", \"better\": \"lower\"}], "               \
    "\"rounds\": [" ROUND(100, 10) "," ROUND(101, 20) "," ROUND(99, 30) "," rounds "]}]}\n"

TEST(a_wild_round_is_marked_and_leaves_the_usage_alone)
{
    test_write("in.json", RUN("a", ROUND(100, 40)) RUN("b", ROUND(300, 9000)));

    const char *page = page_of("\"$T/in.json\"");

    assert_contains(page, "inconclusive †");
    assert_contains(page, "† Stalls");
    ck_assert_double_eq(number_after(after(page, "Per operation"), ">b</th><td>"), 25);
}

TEST(a_phoronix_result_is_quoted_as_unrepeated)
{
    assert_contains(page_of(SEEDS "phoronix_xml/composite.xml"), "from unrepeated runs)");
    assert_lacks(page_of_csv(two_labels), "unrepeated");
}

TEST(runs_of_other_work_stay_out_of_a_score)
{
    test_shell("f=" SEEDS "result_json/workload.json; head -n 1 $f >\"$T/1\"; "
               "sed -n '2s/\"revision\":1/\"revision\":2/p' $f >\"$T/2\"");

    const char *bars = after(page_of("x=\"$T/1\" x=\"$T/2\""), "<h3>os.create-files</h3>");

    ck_assert_double_eq(number_after(bars, "<td class=\"figure\">"), 12.2);
    assert_contains(bars, "Without 1 run that");
}

TEST(twenty_labels_get_an_overview_and_a_part_each)
{
    test_shell("{ printf '" HEADER "'; seq 20 | sed 's/.*/l&,t,s,lower,&/'; } >\"$T/in.csv\"");

    const char *page = page_of("\"$T/in.csv\" --baseline l10");

    assert_contains(page, "runs from -50.0% for l20 to 10.0x for l1.");
    ck_assert_uint_eq(occurrences(page, "<div id=\"side-"), 19);
    ck_assert_uint_eq(occurrences(page, "class=\"bar\""), 20);
    ck_assert_uint_eq(occurrences(page, "class=\"sample\""), 0);
}

TEST(differences_warnings_failures_and_credit_are_shown)
{
    const char *page = page_of(SEEDS "phoronix_xml/composite.xml");

    assert_contains(after(page, "cpu.governor"), "confounder");
    assert_contains(after(page, "class=\"warnings\""), "governor");
    assert_contains(after(page, "<h3>Server: Test: GET</h3>"), "<b>failed</b> The test quit.");
    assert_contains(page, "Source: Before &amp; after");
}

TEST(shares_stack_up_to_the_whole_cost)
{
    const char *page = page_of(SEEDS "result_json/plan.json");
    const struct kt_json *overall = kt_json_get(
        kt_json_get(test_shell_json("ktoll compare " SEEDS "result_json/plan.json --format json"),
                    "attribution"),
        "overall");
    double share = kt_json_number(kt_json_first(kt_json_get(overall, "shares")), "share", NAN);
    const char *first = after(page, "class=\"share c0\""), *rest = after(first, "share rest\"");
    const char *marks = after(rest, "class=\"zero\"");
    double zero = number_after(marks, "x=\""), whole = number_after(marks, "zero\" x=\"") - zero;

    ck_assert_double_eq_tol(number_after(first, "x=\""), zero, 0.02);
    ck_assert_double_eq_tol(number_after(first, "width=\""), share * whole, 0.03);
    ck_assert_double_eq_tol(number_after(rest, "x=\""), zero + share * whole, 0.03);
    ck_assert_double_eq_tol(number_after(rest, "width=\""), (1 - share) * whole, 0.03);
    assert_contains(page, "Emulated CPU");
    ck_assert_double_eq(number_after(after(page, "Shares, with"), "<td>"), round(100 * share));
}

TEST(no_share_is_printed_of_a_total_that_may_be_nothing)
{
    test_shell("sed '/\"off\",\"plan/s/\\[5\\(.\\),53/[9\\1,93/' " SEEDS
               "result_json/plan.json >\"$T/plan\"");

    const char *page = page_of("\"$T/plan\"");

    assert_contains(page, "no clear cost");
    assert_lacks(page, "class=\"share ");
    assert_lacks(page, "largest share");
}

#define BOOT(label, cpu, meltdown, time)                                                           \
    "{\"format\": 1, \"label\": \"" label "\", \"system\": {\"cpu\": {\"model\": \"" cpu           \
    "\"}, \"vulnerabilities\": {\"mds\": \"Not affected\", \"meltdown\": \"" meltdown              \
    "\"}}, \"tests\": [{\"id\": \"t\", \"status\": \"ok\", \"metrics\": [{\"name\": \"time\", "    \
    "\"unit\": \"s\", \"better\": \"lower\"}], \"samples\": [" #time "]}]}\n"

TEST(a_grid_has_a_colour_for_each_setting_and_a_column_for_each_machine)
{
    test_write("in.json", BOOT("X: on", "Xeon", "PTI", 10) BOOT("X: off", "Xeon", "Vulnerable", 5)
                              BOOT("Z: on", "Zen", "Not affected", 4)
                                  BOOT("Z: off", "Zen", "Not affected", 4));
    const char *page = page_of("\"$T/in.json\" --title '<My> review'");
    const char *bars = after(page, "<h3>t</h3>"), *table = after(page, "their mitigations");

    assert_contains(page, "<h1>&lt;My&gt; review</h1>");
    assert_contains(after(page, "class=\"lead\""), "+100.0% on X and 0.0% on Z");
    assert_contains(after(after(after(after(bars, ">X</td>"), "\"c0\""), "\"c1\""), ">Z</td>"),
                    "\"c1\"");
    assert_contains(table, "<th>X</th><th>Z</th>");
    assert_contains(
        table,
        "</i>PTI</p><p><i class=\"c1\" title=\"off\"></i>Vulnerable</p></td><td>Not affected</td>");
    ck_assert(strstr(table, "mds") > strstr(table, "</table>"));
}

TEST(names_stay_text)
{
    const char *page =
        page_of_csv("# Source: <script>\n" HEADER "<script>,</title><img src=x>,'&\x1b[2J,lower,1\n"
                    "\"\"\" on=\"\"%s\",</title><img src=x>,'&\x1b[2J,lower,2\n");

    assert_contains(page, "&quot; on=&quot;%s against &lt;script&gt;</title>");
    assert_contains(page, "&#39;&amp;\\x1b[2J");
    assert_lacks(page, "<script");
    assert_lacks(page, "<img");
    assert_lacks(page, "\x1b");
}

static const char *const inputs[] = {
    "results/reference/zen3-mitigations.csv --weights metric",
    "tests/harness/results/format-1/run.json",
    "tests/harness/results/format-1/ab.json",
    SEEDS "result_json/plan.json",
};

TEST_EACH(a_page_is_whole_and_refers_only_to_itself, KT_LENGTH(inputs))
{
    static const char *const tags[] = {"table", "tr", "td", "svg", "details", "section", "div"};
    const char *page = page_of(inputs[row]);
    char mark[80];

    assert_lacks(page, "src=");
    assert_lacks(page, "url(");
    assert_lacks(page, "://");
    for (const char *at = page; (at = strstr(at, "href=\"")); at++) {
        ck_assert_int_eq(at[6], '#');
        snprintf(mark, sizeof mark, "id=\"%.*s\"", (int)strcspn(at + 7, "\""), at + 7);
        ck_assert_msg(occurrences(page, mark) == 1, "not one %s", mark);
    }
    for (size_t i = 0; i < KT_LENGTH(tags); i++) {
        snprintf(mark, sizeof mark, "<%s", tags[i]);

        size_t opened = occurrences(page, mark);

        snprintf(mark, sizeof mark, "</%s>", tags[i]);
        ck_assert_uint_eq(opened, occurrences(page, mark));
    }
}
