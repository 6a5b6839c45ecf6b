#include "harness/base/warning.h"
#include "tests/support/test.h"

TEST(of_one_code_the_largest_value_stays)
{
    struct kt_warnings warnings = {0};
    const double loads[] = {1.5, 10.2, 9.9};
    for (size_t i = 0; i < KT_LENGTH(loads); i++) {
        kt_warn(&warnings, "load", loads[i], "load %g", loads[i]);
        kt_warn(&warnings, "smt", NAN, "SMT is on");
        kt_warn(&warnings, "scratch", NAN, "on ext%zu", 3 + i % 2);
    }
    ck_assert_uint_eq(warnings.count, 4);
    ck_assert_str_eq(warnings.items[0].text, "load 10.2");
    ck_assert_str_eq(warnings.items[3].text, "on ext4");
    kt_warnings_free(&warnings);
}

TEST(the_first_fifty_are_kept)
{
    struct kt_warnings warnings = {0};
    for (int i = 1; i <= 60; i++)
        kt_warn(&warnings, "", i, "disk%d is slow", i);
    ck_assert_uint_eq(warnings.count, 50);
    ck_assert_str_eq(warnings.items[49].text, "disk50 is slow");
    kt_warnings_free(&warnings);
}
