#include "loading.h"

#include <unistd.h>

#define FILE_OF(results) "{\"results\": [" results "]}"
#define COMMAND(name, times) "{\"command\": \"" name "\", \"times\": [" times "]}"

/* hyperfine 1.15 wrote it: -i -L n 0.01,0.02 'sleep {n}' false */
TEST(commands_are_labels_and_one_that_failed_has_no_score)
{
    const struct result_set *set = load_operands(SEEDS "hyperfine/scan.json");
    const struct kt_json *results =
        kt_json_get(test_json(test_read(SEEDS "hyperfine/scan.json")), "results");
    const struct result_metric *time = set->runs[0].tests[0].metrics;
    size_t count = 0;

    ck_assert_str_eq(labels(set), "sleep 0.01|false|sleep 0.02|false [4]");
    assert_contains(figures(set), "sleep 0.01/command/time s lower: 0.0");
    assert_contains(figures(set), "false/command failed: the command did not exit with 0");
    KT_JSON_EACH (sample, kt_json_get(results->first, "times"))
        ck_assert_double_eq(time->samples[count++], sample->number);
    ck_assert_uint_eq(time->sample_count, 3);
}

TEST(files_are_compared_by_their_lone_command_or_under_given_labels)
{
    test_write("old.json", FILE_OF(COMMAND("./old", "1, 2")));
    test_write("new.json", FILE_OF(COMMAND("./new", "3")));
    test_write("1.json", FILE_OF(COMMAND("a", "1") "," COMMAND("b", "2")));
    test_write("2.json", FILE_OF(COMMAND("a", "3") "," COMMAND("b", "4")));
    ck_assert_int_eq(chdir(test_directory()), 0);
    ck_assert_str_eq(figures(load_operands("old.json|new.json")),
                     "old/command/time s lower: 1 2\nnew/command/time s lower: 3\n");
    ck_assert_str_eq(figures(load_operands("x=1.json|y=2.json")),
                     "x/a/time s lower: 1\nx/b/time s lower: 2\n"
                     "y/a/time s lower: 3\ny/b/time s lower: 4\n");
    assert_contains(warnings(load_operands("1.json|2.json")), "before=a.json after=b.json");
}

TEST(long_commands_that_start_alike_stay_apart)
{
    KT_SCOPED_MEMORY char *text =
        kt_format(FILE_OF(COMMAND("%0*d", "1") "," COMMAND("%0*d", "2")), RESULT_MAX_NAME_BYTES + 1,
                  1, RESULT_MAX_NAME_BYTES + 1, 2);

    ck_assert_uint_eq(load_text(text)->labels.count, 2);
}

TEST(a_result_without_times_is_refused)
{
    assert_contains(refusal_of_text(FILE_OF(COMMAND("a", "1") "," COMMAND("b", ""))),
                    "result 2: \"times\" is missing");
    assert_contains(refusal_of_text(FILE_OF(COMMAND("a", "\"1\""))), "must hold numbers");
}
