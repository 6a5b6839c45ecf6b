/* Histograms, units and random numbers. */
#include "tests/support/test.h"

#include <ktoll/histogram.h>
#include <ktoll/metric.h>
#include <ktoll/random.h>
#include <math.h>

TEST(quantiles_of_merged_histograms_are_within_a_bucket)
{
    static struct kt_histogram halves[2];
    ck_assert_double_nan(kt_histogram_quantile(halves, 0.5));
    for (uint64_t rank = 1; rank <= 10000; rank++)
        kt_histogram_add(&halves[rank % 2], rank * rank);
    kt_histogram_merge(&halves[0], &halves[1]);
    for (int percent = 1; percent < 100; percent++) {
        double exact = pow(percent * 100, 2);
        ck_assert_double_eq_tol(kt_histogram_quantile(halves, percent / 100.0), exact, exact / 128);
    }
    ck_assert_double_eq(kt_histogram_quantile(halves, 1), 1e8);
    ck_assert_double_eq(kt_histogram_mean(halves), 10001.0 * 20001 / 6);
}

TEST(no_value_is_too_large_for_a_histogram)
{
    static struct kt_histogram histogram;
    kt_histogram_add(&histogram, 0);
    kt_histogram_add_many(&histogram, UINT64_MAX, 3);
    ck_assert_double_eq(kt_histogram_quantile(&histogram, 0.25), 0);
    ck_assert_double_gt(kt_histogram_quantile(&histogram, 0.5), 0x1.fp63);
}

static const struct {
    enum kt_unit unit;
    const char *name;
    double base;
} ones[] = {
    {KT_US_PER_OP, "us/op", 1e3},     {KT_MS, "ms", 1e6},         {KT_S, "s", 1e9},
    {KT_MIB_PER_S, "MiB/s", 0x1p20},  {KT_MB_PER_S, "MB/s", 1e6}, {KT_GBIT_PER_S, "Gbit/s", 125e6},
    {KT_MBIT_PER_S, "Mbit/s", 125e3}, {KT_PERCENTAGE, "%", 0.01}};

TEST_EACH(a_unit_converts_as_its_name_says, KT_LENGTH(ones))
{
    ck_assert_str_eq(kt_unit_name(ones[row].unit), ones[row].name);
    ck_assert_double_eq_tol(kt_unit_from_base(ones[row].unit, ones[row].base), 1, 1e-12);
}

TEST(a_shuffle_gives_every_order_equally_often)
{
    struct kt_random random = kt_random_seeded(5, 0);
    int seen[3][3] = {0};
    for (int trial = 0; trial < 60000; trial++) {
        int items[] = {0, 1, 2};
        kt_random_shuffle(&random, items, 3, sizeof *items);
        seen[items[0]][items[1]]++;
    }
    for (int first = 0; first < 3; first++)
        for (int second = 0; second < 3; second++)
            ck_assert_double_eq_tol(seen[first][second], first == second ? 0 : 10000, 400);
}
