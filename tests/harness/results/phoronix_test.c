#include "loading.h"

#include <stdlib.h>

static const char *fact(const struct result_run *run, const char *group, const char *key)
{
    return kt_json_string(kt_json_get(run->system, group), key, "unknown");
}

TEST(xml_gives_samples_means_failures_and_systems)
{
    const struct result_set *set = load_operands(SEEDS "phoronix_xml/composite.xml");

    ck_assert_str_eq(figures(set),
                     "before/Store 1.2: Benchmark: <Fill>/ \u00b5s/op lower: 10.1 10.2 10.3\n"
                     "before/Server: Test: GET/ Requests Per Second higher: 1500\n"
                     "after/Store 1.2: Benchmark: <Fill>/ \u00b5s/op lower: 8 8.1 8.2\n"
                     "after/Server: Test: GET failed: The test quit.\n");
    assert_contains(warnings(set), "line graphs");
    ck_assert_str_eq(set->credits.items[0], "Before & after");
    ck_assert(set->runs[0].tests[1].metrics[0].mean_only);
    ck_assert_str_eq(fact(&set->runs[0], "cpu", "model"), "Example 4-Core @ 3.00GHz");
    ck_assert_str_eq(fact(&set->runs[1], "cpu", "governor"), "powersave");
    ck_assert_str_eq(fact(&set->runs[0], "scratch", "file_system"), "ext4");
    ck_assert_str_eq(fact(&set->runs[0], "vulnerabilities", "meltdown"), "Mitigation: PTI");
}

#define ROOT(inside) "<PhoronixTestSuite>" inside "</PhoronixTestSuite>"
#define SYSTEM(label) "<System><Identifier>" label "</Identifier></System>"
#define RESULT(arguments, entries)                                                                 \
    "<Result><Title>T</Title><Arguments>" arguments "</Arguments><Scale>s</Scale>"                 \
    "<Proportion>LIB</Proportion><Data>" entries "</Data></Result>"
#define ENTRY(label, value, raw)                                                                   \
    "<Entry><Identifier>" label "</Identifier><Value>" value "</Value><RawString>" raw             \
    "</RawString></Entry>"

static const char *const readings[][2] = {
    /* Entries join their systems by name. */
    {ROOT(SYSTEM("a") SYSTEM("idle") SYSTEM("b")
              RESULT("", ENTRY("b", "2", "") ENTRY("a", "1", ""))),
     "a/T/ s lower: 1\nb/T/ s lower: 2\n"},
    {ROOT(RESULT("", ENTRY("a", "0.23", "0.2333"))), "a/T/ s lower: 0.2333\n"},
    {ROOT(RESULT("", ENTRY("a", "1", "1:2") ENTRY("a", "3", "3:4:"))), "a/T/ s lower: 1 2 3 4\n"},
    {ROOT(RESULT("-x", ENTRY("a", "1", "")) RESULT("-y", ENTRY("a", "2", ""))),
     "a/T/ s lower: 1\na/T [-y]/ s lower: 2\n"},
    {ROOT(RESULT("", ENTRY("a", "", ""))), "a/T failed: the file has no value for it\n"},
    {"<?xml version='1.0'?><?xml-stylesheet href='x'?><!-- <a> --><!DOCTYPE PhoronixTestSuite "
     "SYSTEM 'unread.dtd'>" ROOT(RESULT("", ENTRY("&lt;&#x61;&#98;", "\n 1\n", ""))),
     "<ab/T/ s lower: 1\n"},
};

TEST_EACH(xml_as_real_files_have_it, KT_LENGTH(readings))
{
    ck_assert_str_eq(figures(load_text(readings[row][0])), readings[row][1]);
}

static const char *const refusals[][2] = {
    {"<?xml version='1.0'?>\n<!DOCTYPE a [<!ENTITY b 'c'>]>" ROOT("&b;"),
     "line 2: entity definitions"},
    {ROOT("\n&nbsp;"), "line 2: \"&nbsp;\" is not one of XML's own"},
    {ROOT("&#0;"), "\"&#0;\" is not"},
    {"<PhoronixTestSuite>\n<Result>\n", "the file ends before <Result> of line 2"},
    {ROOT("\n<a>\n</b>"), "line 3: </b> does not close <a> of line 2"},
    {"<?xml version='1.0'?><svg/>", "the root element is <svg>"},
    {"<!DOCTYPE html><html></html>", "it is a web page"},
    {ROOT(SYSTEM("a")), "it holds no results"},
    {ROOT(RESULT("", "\n" ENTRY("a", "1", "1,5:2"))), "line 2: the value \"1,5\""},
    {ROOT(RESULT("", ENTRY("", "1", ""))), "has no <Identifier>"},
    {"T\nD\ns < Lower Is Better\na .. 1,500 |==\n", "line 4: the value \"1,500\""},
    {"T\nD\ns < Lower Is Better\na .. 15\n|======\n", "line 5: expected \"LABEL"},
    {"T 1:\n  pts/t-1.0\n  Average: 5 s\n\n  Comparison:\n  s < Lower Is Better\n  a .. 5 |=\n",
     "line 3: this is the console output"},
    {"T\nD\ns < Lower Is Better\na .. 1 |=\nT\nD\ns < Lower Is Better\na .. 9 |=\n",
     "line 7: \"T: D\" also stands on line 3"},
    {" ,,a\n\"T - D (s)\",LIB,1\n\"T - D (s)\",LIB,9\n", "line 3: \"T: D\" also stands on line 2"},
    {" ,,a,b\n\"T - D (s)\",LIB,1,5,2,5\n", "line 2: there are more values than systems"},
    {" ,,a,b\nT - D (s),LIB,12,5,\n", "line 2: there are more values than systems"},
    {ROOT("<Result><Title>a</Title>\n<Title>b</Title></Result>"), "line 2: <Title> stands twice"},
    {" ,,a\nT - D (s),LIB,1\nT - E (s),up,1\n", "line 3: the proportion is \"up\""},
    {" ;;a;b\nT - D (s);LIB;990;1.090\n", "line 2: \"1.090\" is ambiguous"},
    {"{\"results\": {\"pts/t\": {\"units\": \"s\", \"results\": {\"a\": {\"value\": 1}}}}}",
     "does not say which way is better"},
    {"s < Lower Is Better\na .. 15 |=\n", "line 1: no test's title"},
};

TEST_EACH(a_refusal_names_the_line_and_the_cause, KT_LENGTH(refusals))
{
    assert_contains(refusal_of_text(refusals[row][0]), refusals[row][1]);
}

TEST(a_text_export_gives_means_failures_and_systems)
{
    const struct result_set *set = load_operands(SEEDS "phoronix_text/export.txt");

    ck_assert_str_eq(
        figures(set),
        "Box: Default/Store 1.2: Benchmark: Fill/ MB/s higher: 20\n"
        "Box: Default/Store 1.2: Benchmark: Fill/ Microseconds Per Op lower: 50\n"
        "Box: Default/Switcher/ Clocks lower: 180\n"
        "Box: Default/Server 6: Test: GET/ Requests Per Second higher: 1500000.25\n"
        "Box: mitigations=off/Store 1.2: Benchmark: Fill/ MB/s higher: 25\n"
        "Box: mitigations=off/Store 1.2: Benchmark: Fill/ Microseconds Per Op lower: 40\n"
        "Box: mitigations=off/Switcher/ Clocks lower: 90\n"
        "Box: mitigations=off/Server 6: Test: GET failed: the file has no value for it\n");
    ck_assert_str_eq(set->runs[0].tests[0].family, "Store");
    ck_assert_str_eq(fact(&set->runs[1], "kernel", "release"), "6.1.1");
    ck_assert_str_eq(set->credits.items[0], "A model-written sample");
}

static const char *const spreadsheets[] = {
    "cat",
    "sed '1,3d; s/\"\\([A-Z][^\"]*\\)\"/\\1/; s/^ //'",
    "sed 's/,\\([^ ]\\)/;\\1/g; s/,\\([^ ]\\)/;\\1/g; s/,$/;/; /IB;/s/\\./,/g'",
};

TEST_EACH(a_csv_export_gives_means_failures_and_systems, KT_LENGTH(spreadsheets))
{
    const struct result_set *set =
        load_text(test_shell("%s <" SEEDS "phoronix_csv/export.csv", spreadsheets[row]).out);

    ck_assert_str_eq(figures(set),
                     "old/Store: Benchmark: Fill - Size: 4/ MB/s higher: 20.5\n"
                     "old/Store: Benchmark: Fill - Size: 4/ us/Op lower: 50\n"
                     "old/Switcher/ Clocks (TSC) lower: 1180\n"
                     "old/Server: Test: GET/ Reqs/sec higher: 1500000.25\n"
                     "new, patched/Store: Benchmark: Fill - Size: 4/ MB/s higher: 25\n"
                     "new, patched/Store: Benchmark: Fill - Size: 4/ us/Op lower: 40.25\n"
                     "new, patched/Switcher/ Clocks (TSC) lower: 90\n"
                     "new, patched/Server: Test: GET failed: the file has no value for it\n");
    ck_assert_str_eq(fact(&set->runs[1], "kernel", "release"), "6.1.1");
    ck_assert_str_eq(warnings(set), "");
}

TEST(a_json_export_gives_samples_means_failures_and_systems)
{
    const struct result_set *set = load_operands(SEEDS "phoronix_json/export.json");

    ck_assert_str_eq(figures(set), "old/Store 1.2: Benchmark: Fill/ MB/s higher: 20.5\n"
                                   "old/Server/ Seconds lower: 3\n"
                                   "new/Store 1.2: Benchmark: Fill/ MB/s higher: 24.5 25.5\n"
                                   "new/Server failed: The test quit.\n");
    assert_contains(warnings(set), "line graphs");
    ck_assert_str_eq(fact(&set->runs[0], "cpu", "model"), "Example 4-Core");
    ck_assert_str_eq(fact(&set->runs[0], "vulnerabilities", "meltdown"), "Mitigation: PTI");
    ck_assert_double_eq(result_start_seconds(set->runs), 1709287200);
}

TEST(under_a_given_label_the_identifiers_are_repeats)
{
    char operand[1000];

    snprintf(operand, sizeof operand, "small=%s",
             test_write("a", ROOT(RESULT("", ENTRY("try-0", "1", "") ENTRY("try-1", "2", "")))));

    const struct result_set *set = load_operands(operand);

    ck_assert_str_eq(figures(set), "small/T/ s lower: 1\nsmall/T/ s lower: 2\n");
    assert_contains(warnings(set), "its 2 identifiers count as repeats of \"small\"");
}

static const char *const pastings[] = {
    "grep .",
    "sed G",
    "cat -s",
    "sed 's/^/    /'",
    "sed 's/ /\u00a0/g'",
    "sed 's/|=*$/\033[32m&\033[0m/'",
};

TEST_EACH(a_pasted_text_export_gives_the_same_figures, KT_LENGTH(pastings))
{
    const char *clean = figures(load_operands(SEEDS "phoronix_text/export.txt"));
    struct test_output pasted = test_shell("%s <" SEEDS "phoronix_text/export.txt", pastings[row]);

    ck_assert_str_eq(figures(load_text(pasted.out)), clean);
}

TEST(a_label_may_hold_dots_and_bars)
{
    ck_assert_str_eq(figures(load_text("T\nD\ns < Lower Is Better\n6.1 .. a|b ... 1.5 |==\n")),
                     "6.1 .. a|b/T: D/ s lower: 1.5\n");
}

TEST(a_doubtful_row_is_refused_and_not_taken_for_a_sensor)
{
    test_write("in.csv",
               "T\n\n ,,a,b\nFoo - x (ms),LIB,12.5,13.5\nBar - Monitor lock (ms),LIB,12,130,\n");
    assert_contains(test_shell("ktoll compare \"$T/in.csv\"").err, "more values than systems");
}
