#include "tests/support/test.h"

#include <ktoll/random.h>
#include <math.h>
#include <stdlib.h>

static const struct kt_json *through_text(struct kt_json *value, enum kt_json_layout layout)
{
    struct kt_text text = {0};
    kt_json_write(&text, value, layout);
    const struct kt_json *read = test_json(text.data);
    kt_text_free(&text);
    return read;
}

TEST_EACH(numbers_and_text_read_back_exactly, 2)
{
    struct kt_random random = kt_random_seeded(1, 0);
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    struct kt_json *numbers = kt_json_put_array(document, "a \"key\"\n");
    for (int i = 0; i < 2000; i++)
        kt_json_put_number(numbers, NULL, ldexp(kt_random_real(&random) - 0.5, i % 600 - 300));
    kt_json_put_string(document, "text", "\033[31m\\ é 😀 </script>");
    kt_json_put_boolean(kt_json_put_object(document, "inner"), "flag", true);
    ck_assert(kt_json_equal(document, through_text(document, (enum kt_json_layout)row)));
    kt_json_free(document);
}

TEST(what_json_cannot_hold_is_still_written_as_json)
{
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(document, "nan", NAN);
    kt_json_put_string(document, "bytes", "a\xff");
    const struct kt_json *read = through_text(document, KT_JSON_ONE_LINE);
    ck_assert_int_eq(kt_json_get(read, "nan")->type, KT_JSON_NULL);
    ck_assert_str_eq(kt_json_string(read, "bytes", ""), "a\xef\xbf\xbd");
    kt_json_free(document);
}

TEST(escapes_and_a_byte_order_mark_are_read)
{
    ck_assert_str_eq(test_json("\xef\xbb\xbf\"\\ud83d\\ude00\\t\\u00e9\"")->string, "😀\té");
}

static const char *const malformed[] = {"\n",     "\n[1,]",    "\n{\"a\" 1}", "\n01",    "\nNaN",
                                        "\n\"ab", "\n\"\\x\"", "\n[1] 2",     "\n1e999", "\n{a:1}"};

TEST_EACH(malformed_text_is_refused_with_its_line, KT_LENGTH(malformed))
{
    struct kt_error error;
    ck_assert_ptr_null(kt_json_parse(malformed[row], strlen(malformed[row]), &error));
    assert_contains(error.message, "line 2");
}

TEST(nesting_is_limited)
{
    char text[2 * (KT_JSON_MAX_DEPTH + 1)];
    struct kt_error error;
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    ck_assert_ptr_null(kt_json_parse(text, sizeof text, &error));
    assert_contains(error.message, "64");
    struct kt_json *deepest = kt_json_parse(text + 1, sizeof text - 2, &error);
    ck_assert_ptr_nonnull(deepest);
    kt_json_free(deepest);
}
