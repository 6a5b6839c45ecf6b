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
    ck_assert_str_eq(notes(set), "");
}

static const char *const refusals[][2] = {
    {CSV_HEADER "a,t,s,lower,12,5\n", "line 2 has more cells than the header"},
    {CSV_HEADER "a,t,s,lower,2\na,t,s,lower,\"1,234\"\n", "line 3: \"1,234\" is ambiguous"},
    {"label;test;unit;better;value\na;t;s;lower;987\nb;t;s;lower;1.234\n",
     "line 3: \"1.234\" is ambiguous"},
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
    {"Dear reader,\nthis is a letter.\n", "not a result file"},
    {" \n\n", "the file is empty"},
};

TEST_EACH(a_refusal_names_the_file_the_line_and_the_cause, KT_LENGTH(refusals))
{
    const char *message = refusal_of_text(refusals[row][0]);

    assert_contains(message, "in/put.txt: ");
    assert_contains(message, refusals[row][1]);
}

static const char *const noted[][3] = {
    {"a,t,s,lower,1\nTotal,,,,1\n", "a/t/ s lower: 1\n", "line 3 holds no result"},
    {"a,t,s,lower,1\na,t,s,lower,n/a\n", "a/t/ s lower: 1\n", "line 3 has no value"},
    {"a,t,s,lower,\n", "a/t failed: line 2 has no value\n", "line 2 has no value"},
    {"a,t,s,lower,1\nA,t,s,lower,2\n", "a/t/ s lower: 1\nA/t/ s lower: 2\n",
     "line 3: the label \"A\" is spelled almost the same on line 2"},
    {"a,t,s,lower,1\na.,t,s,lower,2\n", "a./t/ s lower: 2\n", "almost the same"},
    {"a,t,s,lower,1\n\uff41,t,s,lower,2\n", "a/t/ s lower: 1\n", "almost the same"},
    {"a,\u00e9,s,lower,1\na,e\u0301,s,lower,2\n", "a/\u00e9/ s lower: 1\n", "almost the same"},
};

TEST_EACH(what_is_passed_over_or_doubtful_is_noted, KT_LENGTH(noted))
{
    char text[200];

    snprintf(text, sizeof text, CSV_HEADER "%s", noted[row][0]);

    const struct result_set *set = load_text(text);

    assert_contains(figures(set), noted[row][1]);
    assert_contains(notes(set), noted[row][2]);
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
    ck_assert_str_eq(notes(set), "");
}
