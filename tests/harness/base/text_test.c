#include "tests/support/test.h"

#include "harness/base/terminal.h"
#include <stdlib.h>

TEST(control_codes_and_invalid_bytes_are_spelled_out)
{
    char *shown = kt_printable("é\033[2J\xff\n\xc2\x9b");
    assert_contains(shown, "é\\x1b[2J\\xff");
    ck_assert_ptr_null(strpbrk(shown, "\033\n\x9b\xff"));
    free(shown);
}

TEST(a_shell_word_stays_one_word)
{
    const char *word = "it's $(exit 1) `x` \"a b\" \\ ;*\n";
    struct kt_text quoted = {0};
    kt_text_add_shell_word(&quoted, word);
    ck_assert_str_eq(test_shell("printf %%s %s", quoted.data).out, word);
    kt_text_free(&quoted);
}

TEST(numbers_have_four_digits)
{
    ck_assert_str_eq(kt_number(0.0123456).text, "0.01235");
    ck_assert_str_eq(kt_number(9.99996).text, "10.00");
    ck_assert_str_eq(kt_number(1234567.8).text, "1234568");
    ck_assert_str_eq(kt_duration(200).text, "3 min 20 s");
}

TEST(table_columns_line_up_by_width_on_screen)
{
    struct kt_table table = {.alignment = "lr"};
    FILE *stream = fopen(test_path("table"), "w");
    kt_table_headings(&table, "Name|N");
    kt_table_add(&table, KT_RED, "日本語");
    kt_table_add(&table, KT_PLAIN, "%d", 100);
    kt_table_print(&table, stream);
    fclose(stream);
    ck_assert_str_eq(test_read(test_path("table")), "Name      N\n日本語  100\n");
}
