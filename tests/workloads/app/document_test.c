#include "tests/support/test.h"

#include "workloads/app/tasks/document.h"

/* What is read, and what is written back or NULL if it is refused. */
static const char *const cases[][2] = {
    {" [1, -2.25, true, false, null, {}, [ ]] ", "[1,-2.25,true,false,null,{},[]]"},
    {"{\"a\": {\"\": \"\\\"\\\\\\/\\n\"}}", "{\"a\":{\"\":\"\\\"\\\\/\\u000a\"}}"},
    {"\"\\u0041\\u00e9\\u20ac0\"", "\"Aé€0\""},
    {""},
    {"[1,]"},
    {"[1] 2"},
    {"{\"a\" 1}"},
    {"\"open"},
    {"\"\\"},
    {"\"\\u12\""},
    {"\"\\ud800\""},
    {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"},
};

TEST_EACH(json_is_written_back_or_refused, KT_LENGTH(cases))
{
    struct document *value = document_parse(cases[row][0]);
    struct app_buffer written = {0};
    if (value)
        document_write(&written, value);
    ck_assert_pstr_eq(written.data, cases[row][1]);
    app_buffer_free(&written);
    document_free(value);
}
