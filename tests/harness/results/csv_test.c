#include "loading.h"

#define CLEAN_FIGURES "old one/t/ ms lower: 1234.5 2.25\nnew/t/ ms lower: 3\n"
#define CLEAN_ROWS "old one,t,ms,lower,1234.5\nold one,t,ms,lower,2.25\nnew,t,ms,lower,3\n"

static const char *const spellings[] = {
    CSV_HEADER CLEAN_ROWS,
    " Label , TEST,Unit,Better?,Value \n" CLEAN_ROWS,
    "Results, \"March\n\n,,,,\n" CSV_HEADER CLEAN_ROWS "\n,,,,\n",
    "# label: what ran\n" CSV_HEADER CLEAN_ROWS "# done\n",
    "```csv\n" CSV_HEADER CLEAN_ROWS "```\n",
    "sep=;\nlabel;test;unit;better;value\nold one;t;ms;lower;1234,5\nold one;t;ms;lower;2,25\n"
    "new;t;ms;lower;3",
    "label;test;unit;better;value\nold one;t;ms;lower;1.234,50\nold one;t;ms;lower;2,25\n"
    "new;t;ms;lower;3,00\n",
    "label;test;unit;better;value\nold one;t;ms;lower;1'234.5\nold one;t;ms;lower;2.25\n"
    "new;t;ms;lower;3\n",
    "label\ttest\tunit\tbetter\tvalue\nold\u00a0one\tt\tms\tlower\t1\u202f234,5\n"
    "old one\u00a0\tt\tms\tlower\t2,25\nnew\tt\tms\tlower\t3\n",
    CSV_HEADER "\"old one\",\"t\",\"ms\",\"lower\",\"1,234.5\"\n"
               "old one, t ,ms,Lower is better,2.25 ms\nnew,t,ms,LIB,3.00E+00,,\n",
    CSV_HEADER "old one,t,ms,lower,\"1234,5\"\nold one,t,ms,lower,\"2,25\"\nnew,t,ms,lower,3\n",
    ",value,note,better,unit,test,label\n0,1234.5,x,lower,ms,t,old one\n"
    "1,2.25,,lower,ms,t,old one\n2,3,,lower,ms,t,new\n",
    CSV_HEADER "old one,t,ms,lower,1234.5\nold one,t,ms,lower,2.25\n\n"
               "test,label,unit,better,value\nt,new,ms,lower,3\n",
    "| label | test | unit | better | value |\n|---|---|---|---|--:|\n"
    "| old one | t | ms | lower | 1234.5 |\n| old one | t | ms | lower | 2.25 |\n"
    "| new | t | ms | lower | 3 |\n",
};

TEST_EACH(each_spelling_gives_the_clean_figures, KT_LENGTH(spellings))
{
    const struct result_set *set = load_text(spellings[row]);

    ck_assert_str_eq(figures(set), CLEAN_FIGURES);
    ck_assert_str_eq(warnings(set), "");
}

static const char *const refusals[][2] = {
    {CSV_HEADER "a,t,s,lower,12,5\n", "line 2 has more cells than the header"},
    {"label,test,better,value,note\na,t,lower,12,5,\n", "line 2 has more cells than the header"},
    {CSV_HEADER "a,t,s,lower,2\na,t,s,lower,\"1,234\"\n", "line 3: \"1,234\" is ambiguous"},
    {"label;test;unit;better;value\na;t;s;lower;987\nb;t;s;lower;1.234\n",
     "line 3: \"1.234\" is ambiguous"},
    {"label\ttest\tunit\tbetter\tvalue\na\tt\ts\tlower\t990\nb\tt\ts\tlower\t1.090\n",
     "line 3: \"1.090\" is ambiguous"},
    {"label;test;unit;better;value\na;t;s;lower;1,090\nb;t;s;lower;990\n",
     "line 2: \"1,090\" is ambiguous"},
    {CSV_HEADER "a,t,s,lower,60\na,t,ms,lower,2\n", "line 3: \"t\" has values in both s and ms"},
    {CSV_HEADER "a,t,s,lower,\na,t,s,lower,60\na,t,ms,lower,2\n",
     "line 4: \"t\" has values in both"},
    {"label;test;unit;better;value\na;t;s;lower;1.5\nb;t;s;lower;2,5\n",
     "line 3: \"2,5\" has a decimal comma, but \"1.5\" on line 2"},
    {CSV_HEADER "\n\na,t,s,lower,#DIV/0!\n", "line 4: the value \"#DIV/0!\" is not a number"},
    {CSV_HEADER "a,t,s,lower,inf\n", "line 2: the value \"inf\" is not"},
    {CSV_HEADER "a,t,s,lower,0x10\n", "line 2: the value \"0x10\" is not"},
    {CSV_HEADER "a,t,s,lower,5 ms\n", "line 2: the value \"5 ms\" is not"},
    {CSV_HEADER "a,t,s,lower,1e200\n", "line 2: the value is outside the limits"},
    {CSV_HEADER "a,t,s,up,1\n", "line 2: better is \"up\""},
    {CSV_HEADER "a,t,s,lower,1\nb,t,s,higher,1\n", "line 3: better is \"higher\" for \"t\""},
    {CSV_HEADER "a,t, with a comma,s,lower,1\n", "line 2 has 6 cells"},
    {CSV_HEADER ",t,s,lower,1\n", "line 2: the label is empty"},
    {CSV_HEADER "\"a\nb\",t,s,lower,1\n\"c,t,s,lower,1\n", "line 4: a quote is never closed"},
    {CSV_HEADER, "no row follows the header on line 1"},
    {"title\nlabel,test,unit,value\na,t,s,1\n", "line 2: the header has no column \"better\""},
    {"label,test,better,value,value\na,t,lower,1,2\n", "two columns \"value\""},
    {"Dear reader,\nthis is a letter.\n", "not a result file; ktoll reads its own JSON, CSV with"},
    {" \n\n", "the file is empty"},
};

TEST_EACH(a_refusal_names_the_file_the_line_and_the_cause, KT_LENGTH(refusals))
{
    const char *message = refusal_of_text(refusals[row][0]);

    assert_contains(message, "in/put.txt: ");
    assert_contains(message, refusals[row][1]);
}

static const char *const warned[][3] = {
    {"a,t,s,lower,1\nTotal,,,,1\n", "a/t/ s lower: 1\n", "line 3 holds no result"},
    {"a,t,s,lower,1\na,t,s,lower,n/a\n", "a/t/ s lower: 1\n", "line 3 has no value"},
    {"a,t,s,lower,\n", "a/t failed: line 2 has no value\n", "line 2 has no value"},
    {"a,t,s,lower,1\nA,t,s,lower,2\n", "a/t/ s lower: 1\nA/t/ s lower: 2\n",
     "line 3: the label \"A\" is spelled almost the same on line 2"},
    {"a,t,s,lower,1\na.,t,s,lower,2\n", "a./t/ s lower: 2\n", "almost the same"},
    {"#a,t,s,lower,9\na,t,s,lower,1\n", "a/t/ s lower: 1\n", "line 2 is commented out"},
    {"\"#a\",t,s,lower,9\na,t,s,lower,1\n", "a/t/ s lower: 1\n", "line 2 is commented out"},
    {"a,t,s,lower,1\n// a,\"t,s,lower,9\n", "a/t/ s lower: 1\n", "line 3 is commented out"},
    {"a,t,s,lower,1\nb,t,s,lower,1\nb,t,ticks,lower,9\n", "b/t/ s lower: 1\n",
     "line 4: only \"b\" has \"ticks\""},
};

TEST_EACH(what_is_passed_over_or_doubtful_is_said, KT_LENGTH(warned))
{
    char text[200];

    snprintf(text, sizeof text, CSV_HEADER "%s", warned[row][0]);

    const struct result_set *set = load_text(text);

    assert_contains(figures(set), warned[row][1]);
    assert_lacks(labels(set), " a");
    assert_lacks(labels(set), "#");
    assert_contains(warnings(set), warned[row][2]);
}

static const char *const conversions[][2] = {
    {"a,t,ms,lower,950\nb,t,ms,lower,951\nb,t,s,lower,1.9\n",
     "a/t/ ms lower: 950\nb/t/ ms lower: 951 1900\n"},
    {"a,t,\u00b5s/op,lower,2\nb,t,ns per op,lower,500\n",
     "a/t/ \u00b5s/op lower: 2\nb/t/ \u00b5s/op lower: 0.5\n"},
    {"a,t,MB/s,higher,1\nb,t,Gbit/s,higher,1\nc,t,MiB/sec,higher,1\n",
     "a/t/ MB/s higher: 1\nb/t/ MB/s higher: 125\nc/t/ MB/s higher: 1.048576\n"},
    {"a,t,ops/s,higher,1\nb,t,kops/min,higher,6\n",
     "a/t/ ops/s higher: 1\nb/t/ ops/s higher: 100\n"},
};

TEST_EACH(units_of_one_quantity_are_converted, KT_LENGTH(conversions))
{
    char text[200];

    snprintf(text, sizeof text, CSV_HEADER "%s", conversions[row][0]);

    const struct result_set *set = load_text(text);

    ck_assert_str_eq(figures(set), conversions[row][1]);
    assert_contains(warnings(set), "are converted to");
}

TEST(a_later_file_takes_the_units_of_the_first)
{
    char operands[1000];

    snprintf(operands, sizeof operands, "%s|%s", test_write("a", CSV_HEADER "a,t,ms,lower,950\n"),
             test_write("b", CSV_HEADER "b,t,s,lower,1.9\n"));
    ck_assert_str_eq(figures(load_operands(operands)), "a/t/ ms lower: 950\nb/t/ ms lower: 1900\n");
}

TEST(three_decimals_beside_a_whole_number_of_their_size_are_decimals)
{
    ck_assert_str_eq(
        figures(load_text(CSV_HEADER "a,t,s,lower,2\nb,t,s,lower,1.125\nb,u,s,lower,990\n")),
        "a/t/ s lower: 2\nb/t/ s lower: 1.125\nb/u/ s lower: 990\n");
}

#define SPLIT(a1, a2, b1, b2)                                                                      \
    ("a/t[" a1 "]/ s lower: 1\na/t[" a2 "]/ s lower: 2\nb/t[" b1 "]/ s lower: 3\nb/t[" b2          \
     "]/ s lower: 4\n")
#define POOLED "a/t/ s lower: 1 2\nb/t/ s lower: 3 4\n"

/* The column's name, its four cells, the figures, and the warning. */
static const char *const columns[][7] = {
    {"queue", "1", "8", "1", "8", SPLIT("queue=1", "queue=8", "queue=1", "queue=8"),
     "counts as a test of its own"},
    {"Threads", "1", "2", "3", "4", SPLIT("Threads=1", "Threads=2", "Threads=3", "Threads=4"),
     "counts as a test of its own"},
    {"celsius", "51", "52", "53", "54", POOLED, "varies within a test, and is ignored"},
    {"Run no.", "1", "2", "1", "2", POOLED, ""},
    {"commit", "x", "x", "y", "y", POOLED, ""},
};

TEST_EACH(another_column_splits_a_test_only_where_it_holds_settings, KT_LENGTH(columns))
{
    const char *const *column = columns[row];
    char text[200];

    snprintf(text, sizeof text,
             "label,test,%s,unit,better,value\na,t,%s,s,lower,1\na,t,%s,s,lower,2\n"
             "b,t,%s,s,lower,3\nb,t,%s,s,lower,4\n",
             column[0], column[1], column[2], column[3], column[4]);

    const struct result_set *set = load_text(text);

    ck_assert_str_eq(figures(set), column[5]);
    assert_contains(warnings(set), column[6]);
    ck_assert_uint_eq(set->warnings.count, *column[6] != '\0');
}

TEST(a_value_that_gives_no_ratio_costs_the_test_its_score)
{
    ck_assert_str_eq(figures(load_text(CSV_HEADER "a,t,s,lower,2\na,t,s,lower,0\n")),
                     "a/t failed: line 3 has the value 0, which gives no ratio\n");
}

TEST(the_first_metric_of_the_file_leads_for_every_label)
{
    const struct result_set *set = load_text(CSV_HEADER "a,kv.t,MB/s,higher,1\nb,kv.t,us,lower,2\n"
                                                        "b,kv.t,MB/s,higher,3\n");

    ck_assert_str_eq(figures(set), "a/kv.t/ MB/s higher: 1\nb/kv.t/ MB/s higher: 3\n"
                                   "b/kv.t/ us lower: 2\n");
    ck_assert_str_eq(set->runs[0].tests[0].family, "kv");
    ck_assert(set->runs[0].tests[0].metrics[0].mean_only);
}

TEST(quoted_cells_keep_their_text)
{
    ck_assert_str_eq(figures(load_text("label,test,metric,unit,better,value\n"
                                       "\"#1, \"\"x\"\"\",=1+1,p99,us,lower,7\n")),
                     "#1, \"x\"/=1+1/p99 us lower: 7\n");
}

static const struct {
    const char *path, *credit;
    size_t labels, tests, metrics;
} references[] = {
    {"results/reference/zen3-mitigations.csv", "2012011-HA-AMDRYZENM28 by Michael Larabel", 6, 33,
     36},
    {"results/reference/fsgsbase.csv", "2005123-NI-FSGSBASE659", 4, 21, 25},
};

TEST_EACH(the_reference_results_are_whole_and_carry_their_credit, KT_LENGTH(references))
{
    const struct result_set *set = load_operands(references[row].path);

    ck_assert_uint_eq(set->labels.count, references[row].labels);
    ck_assert_uint_eq(set->test_ids.count, references[row].tests);
    for (size_t r = 0; r < set->run_count; r++) {
        size_t samples = 0;

        for (size_t t = 0; t < set->runs[r].test_count; t++)
            for (size_t m = 0; m < set->runs[r].tests[t].metric_count; m++)
                samples += set->runs[r].tests[t].metrics[m].sample_count;
        ck_assert_uint_eq(samples, references[row].metrics);
    }
    ck_assert_uint_eq(set->credits.count, 1);
    assert_contains(set->credits.items[0], references[row].credit);
    ck_assert_str_eq(warnings(set), "");
}
