/* The warnings of several runs, gathered into one list. */
#include "loading.h"

#include <stdlib.h>

static const char *const cases[][2] = {
    {"load 1.5).|SMT|load 10.2).|SMT|load 9.9).", "load 10.2).|SMT"},
    {"took 2% of 9|took 3% of 1|took 3% of 0", "took 3% of 1"},
    {"on ext3|on ext4", "on ext3|on ext4"},
    {"took 2|took 2 more|took|took two", "took 2|took 2 more|took|took two"},
};

TEST_EACH(those_that_differ_only_in_a_figure_are_listed_once, KT_LENGTH(cases))
{
    struct result_run run = {0};
    struct kt_strings gathered = {0};
    kt_strings_split(&run.warnings, cases[row][0], "|");
    result_gather_warnings(&gathered, &run);
    result_gather_warnings(&gathered, &run);
    char *listed = kt_strings_join(&gathered, "|");
    ck_assert_str_eq(listed, cases[row][1]);
    free(listed);
    kt_strings_free(&gathered);
    kt_strings_free(&run.warnings);
}

TEST(the_first_fifty_are_kept)
{
    struct result_run run = {0};
    struct kt_strings gathered = {0};
    for (int i = 1; i <= 60; i++)
        kt_strings_printf(&run.warnings, "disk%d is slow", i);
    result_gather_warnings(&gathered, &run);
    ck_assert_uint_eq(gathered.count, 50);
    ck_assert_str_eq(gathered.items[49], "disk50 is slow");
    kt_strings_free(&gathered);
    kt_strings_free(&run.warnings);
}
