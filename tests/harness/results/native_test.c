/* ktoll's own files, and the ways to name them. */
#include "loading.h"

#include <unistd.h>

#define METRICS "\"metrics\": [{\"name\": \"time\", \"unit\": \"ns\", \"better\": \"lower\"}]"
#define RUN(members, test)                                                                         \
    "{\"format\": 1, " members "\"tests\": [{\"id\": \"os.t\", \"status\": \"ok\", " test "}]}"
#define SAMPLES(list) METRICS ", \"samples\": [" list "]"
#define ROUND(number, value) "{\"round\": " #number ", \"metrics\": {\"time\": " #value "}}"

static const char *const refusals[][2] = {
    {"{\"format\": 2, \"tests\": []}", "open it with a newer ktoll"},
    {"{\"format\": 2, \"kind\": \"ab\"}", "open it with a newer ktoll"},
    {"{\"format\": 2, \"kind\": \"plan\"}", "open it with a newer ktoll"},
    {"{\"format\": 2, \"test\": \"os.t\"}", "open it with a newer ktoll"},
    {"{\"name\": \"a package\"}",
     "not a result file: \"format\" is missing; ktoll reads its own JSON, CSV"},
    {"{\"baseline\": \"A\", \"comparisons\": []}", "it is a printed comparison"},
    {"// mine\n" RUN("", SAMPLES("1")), "other text stands above the JSON"},
    {"{\"format\": 1,\n\"tests\": [", "line 2"},
    {RUN("", SAMPLES("1, 0")), "test os.t: item 2 of \"samples\""},
    {RUN("", SAMPLES("")), "has no samples"},
    {RUN("", "\"samples\": [1]"), "has no \"metrics\""},
    {RUN("\"label\": 7, ", SAMPLES("1")), "\"label\" must be a string, not a number"},
    {RUN("", METRICS ", \"rounds\": [" ROUND(2, 1) "," ROUND(2, 1) "]"), "does not follow 2"},
    {RUN("", METRICS ", \"rounds\": [" ROUND(1, null) "]"), "sample 1 of \"time\" is missing"},
    {RUN("", SAMPLES("1") ", \"options\": {\"a\": {}}"), "the option \"a\" must be a plain value"},
    {RUN("", SAMPLES("1") "}, {\"id\": \"os.t\""), "test os.t: it is listed twice"},
    {"{\"format\": 1, \"kind\": \"ab\", \"sides\": []}", "must hold 2 to 32 runs"},
};

TEST_EACH(a_refusal_names_the_key_and_the_cause, KT_LENGTH(refusals))
{
    assert_contains(refusal_of_text(refusals[row][0]), refusals[row][1]);
}

TEST(a_minimal_run_is_named_after_its_file_and_may_have_unknown_keys)
{
    ck_assert_str_eq(figures(load_text(RUN("\"later\": {}, ", SAMPLES("1.5, 2")))),
                     "put/os.t/time ns lower: 1.5 2\n");
}

TEST(edited_samples_win_over_the_rounds_with_a_warning)
{
    const struct result_set *set =
        load_text(RUN("", SAMPLES("3") ", \"rounds\": [" ROUND(1, 1) "," ROUND(2, 2) "]"));

    ck_assert_str_eq(figures(set), "put/os.t/time ns lower: 3\n");
    assert_contains(warnings(set), "differ from its \"rounds\"");
}

TEST(appended_outputs_of_a_workload_are_rounds_of_the_same_work)
{
    ck_assert_str_eq(figures(load_operands(SEEDS "result_json/workload.json")),
                     "workload/os.create-files/time us/op lower: 12.2 12.4\n");
    assert_contains(refusal_of_text(test_shell("sed '2s/\"threads\":1/\"threads\":2/' " SEEDS
                                               "result_json/workload.json")
                                        .out),
                    "document 2: os.create-files has another revision or other options");
}

static void enter_directory_of_runs(void)
{
    test_write("a.json", RUN("\"label\": \"x\", \"id\": \"1\", ", SAMPLES("1")));
    test_write("b=2.json", RUN("\"label\": \"x\", \"id\": \"2\", ", SAMPLES("2")));
    test_write("two.csv", CSV_HEADER "a,t,s,lower,1\nb,t,s,lower,1\n");
    ck_assert_int_eq(chdir(test_directory()), 0);
}

TEST(a_run_that_is_given_twice_counts_once)
{
    enter_directory_of_runs();

    const struct result_set *set = load_operands(".|a.json|two.csv|./two.csv");

    ck_assert_uint_eq(set->run_count, 4);
    assert_contains(warnings(set), "a.json: \"x\" is the same run as in ./a.json");
}

TEST(an_operand_may_give_a_label)
{
    enter_directory_of_runs();
    ck_assert_str_eq(figures(load_operands("mitigations=off=a.json|new=b=2.json|b=2.json")),
                     "mitigations=off/os.t/time ns lower: 1\nnew/os.t/time ns lower: 2\n"
                     "x/os.t/time ns lower: 2\n");
    assert_contains(refusal_of_operands("one=two.csv"), "it holds several labels");
}

TEST(a_path_without_results_is_named)
{
    assert_contains(refusal_of_operands(""), "name at least one result file");
    assert_contains(refusal_of_operands(test_path("lost.json")), "lost.json: No such file");
    assert_contains(refusal_of_operands(test_directory()), "the directory holds no");
    test_write("plan.json", "{}");
    assert_contains(refusal_of_operands(test_directory()), "no boot of this plan has finished");
}

TEST(a_phoronix_directory_gives_its_composite_file)
{
    ck_assert_uint_eq(load_operands(SEEDS "phoronix_xml")->run_count, 2);
}
