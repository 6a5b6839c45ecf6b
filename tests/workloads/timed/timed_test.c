/* No test times the harness's code, or an edit there would move its score at one revision. */
#include "tests/support/test.h"

#define PROGRAMS "\"${PATH%%%%:*}\"/../tests/workloads/timed/bin"

TEST(the_trap_names_what_a_window_calls)
{
    struct test_output output = test_shell(PROGRAMS "/ktoll-mock steady --trouble run");
    assert_status(output, 1);
    assert_contains(output.err, "timed harness code: kt_error_set");
    assert_status(test_shell(PROGRAMS "/ktoll-mock steady"), 0);
}

TEST(no_window_calls_more_than_the_primitives)
{
    struct kt_strings programs = {0};
    struct kt_text failures = {0};
    size_t scored_count = 0;
    kt_strings_split(&programs, test_shell("ls " PROGRAMS " | grep -v mock").out, "\n");
    for (size_t i = 0; i < programs.count; i++) {
        const char *program = programs.items[i];
        KT_JSON_EACH (test,
                      kt_json_get(test_shell_json(PROGRAMS "/%s --describe", program), "tests")) {
            const char *id = kt_json_string(test, "id", "");
            struct test_output output =
                test_shell(PROGRAMS "/%s %s --profile quick --time 10ms", program, id);
            scored_count += output.status == KT_OK;
            if (output.status != KT_OK && output.status != KT_SKIPPED)
                kt_text_printf(&failures, "%s: %.*s\n", id, (int)strcspn(output.err, "\n"),
                               output.err);
        }
    }
    ck_assert_msg(!failures.data, "%.3000s", failures.data);
    ck_assert_uint_gt(scored_count, programs.count);
    kt_strings_free(&programs);
}
