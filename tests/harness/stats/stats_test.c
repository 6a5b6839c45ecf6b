/* The statistics against published tables and examples small enough to work out on paper. */
#include "harness/stats/distribution.h"
#include "harness/stats/power.h"
#include "harness/stats/robust.h"
#include "harness/stats/series.h"
#include "harness/stats/verdict.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    double tail, freedom, t;
} table[] = {
    {0.025, 1, 12.7062}, {0.025, 2, 4.3027},    {0.025, 9, 2.2622},        {0.05, 5, 2.0150},
    {0.0005, 8, 5.0413}, {0.0005, 1, 636.6192}, {0.2, 30, 0.8538},         {0.025, 120, 1.9799},
    {0.975, 4, -2.7764}, {0.025, 1e6, 1.9600},  {0.025, INFINITY, 1.9600},
};

TEST_EACH(t_agrees_with_the_tables, KT_LENGTH(table))
{
    double t = stats_t_critical(table[row].tail, table[row].freedom);
    ck_assert_double_eq_tol(t, table[row].t, 1e-4);
    ck_assert_double_eq_tol(stats_t_tail(t, table[row].freedom), table[row].tail, 1e-9);
}

TEST(t_keeps_its_precision_far_into_the_tail)
{
    /* One degree of freedom is Cauchy's distribution. */
    ck_assert_double_eq_tol(stats_t_tail(1e9, 1) / (atan(1e-9) / M_PI), 1, 1e-9);
    ck_assert_double_eq(stats_t_tail(INFINITY, 3), 0);
    ck_assert(isnan(stats_t_tail(1, 0)) && isnan(stats_t_critical(0.025, NAN)));
}

TEST(a_difference_of_means_is_welchs)
{
    struct stats_estimate difference =
        stats_sum(stats_mean((const double[]){3, 5, 7, 9}, 4),
                  stats_scaled(stats_mean((const double[]){0, 1, 2}, 3), -1));
    ck_assert_double_eq_tol(difference.value, 5, 1e-12);
    ck_assert_double_eq_tol(difference.variance, 2, 1e-12);
    ck_assert_double_eq_tol(difference.freedom, 4 / (25.0 / 27 + 1.0 / 18), 1e-12);
    ck_assert(!stats_has_error(stats_mean((const double[]){3}, 1)));
    ck_assert_double_eq(stats_mean((const double[]){0.1, 0.1, 0.1}, 3).variance, 0);
}

TEST(the_trimmed_mean_ignores_a_fifth_at_each_end)
{
    struct stats_estimate mean = stats_trimmed_mean((const double[]){1e9, 2, 4, 3, -50}, 5, NULL);
    ck_assert_double_eq_tol(mean.value, 3, 1e-12);
    /* Winsorized, they are 4, 2, 4, 3, 2. */
    ck_assert_double_eq_tol(mean.variance, 4.0 / (3 * 2), 1e-12);
    ck_assert_double_eq(mean.freedom, 2);
    ck_assert_double_eq(stats_median((const double[]){9, 1, 4, 2}, 4), 3);
}

TEST(only_a_far_value_is_an_outlier)
{
    struct stats_core core = stats_core((const double[]){0, 0.01, -0.01, 0.5, 0}, 5);
    ck_assert(stats_is_outlier(&core, 0, 0.5));
    ck_assert(!stats_is_outlier(&core, 0, 0.025));
    ck_assert(!stats_is_outlier(&core, 0.2 * 0.2, 0.5));
}

TEST_EACH(series_over_the_same_replicates_keep_what_they_share, 2)
{
    static const uint64_t replicates[] = {1, 2, 3};
    struct stats_series left = stats_series_mean(1, replicates, (const double[]){1, 2, 3}, 3);
    struct stats_series right =
        stats_series_mean(1 + row, replicates, (const double[]){5, 6, 7}, 3);
    struct stats_estimate mean =
        stats_series_sum((struct stats_addend[]){{&left, 0.5}, {&right, 0.5}}, 2);
    ck_assert_double_eq_tol(mean.value, 4, 1e-12);
    ck_assert_double_eq_tol(mean.variance, row ? 1.0 / 6 : 1.0 / 3, 1e-12);
    ck_assert_double_eq_tol(mean.freedom, row ? 4 : 2, 1e-12);
    free(left.terms);
    free(right.terms);
}

TEST(holm_steps_down_and_passes_over_the_untested)
{
    double p_values[] = {0.04, NAN, 0.01, 0.03, 0.005};
    stats_holm(p_values, KT_LENGTH(p_values));
    ck_assert_double_eq_tol(p_values[4], 0.02, 1e-12);
    ck_assert_double_eq_tol(p_values[2], 0.03, 1e-12);
    ck_assert_double_eq_tol(p_values[3], 0.06, 1e-12);
    ck_assert_double_eq_tol(p_values[0], 0.06, 1e-12);
    ck_assert(isnan(p_values[1]));
}

static const struct {
    struct stats_interval interval;
    double p_value;
    const char *verdict;
} verdicts[] = {
    {{0.001, 0.01}, 0.01, "faster"},     {{-0.3, -0.1}, 0.04, "slower"},
    {{0.001, 0.01}, 0.2, "equivalent"},  {{-0.021, 0.01}, 0.5, "inconclusive"},
    {{0.01, 0.3}, 0.06, "inconclusive"}, {{NAN, NAN}, NAN, "unknown"},
};

TEST_EACH(the_first_verdict_that_matches_is_given, KT_LENGTH(verdicts))
{
    enum stats_verdict verdict = stats_verdict(verdicts[row].interval, verdicts[row].p_value, 0.02);
    ck_assert_str_eq(stats_verdict_name(verdict), verdicts[row].verdict);
}

TEST(a_ratio_has_an_interval_only_if_its_denominator_is_not_zero)
{
    struct stats_estimate part = {1, 0.01, 9};
    struct stats_interval interval =
        stats_ratio_interval(part, (struct stats_estimate){2, 0, 9}, 0);
    ck_assert_double_eq_tol(interval.high, (1 + 0.22622) / 2, 1e-5);
    ck_assert(isnan(stats_ratio_interval(part, (struct stats_estimate){2, 1, 9}, 0).low));
}

TEST(sizes_of_experiments_agree_with_cohens_tables)
{
    ck_assert_uint_eq(stats_replicates_needed(1, 0.5, false, 0.05), 64);
    ck_assert_uint_eq(stats_replicates_needed(1, -1, false, 0.05), 17);
    ck_assert_uint_eq(stats_replicates_needed(1, 0.5, true, 0.05), 34);
    ck_assert_uint_eq(stats_replicates_needed(0, 0.5, true, 0.05), 2);
    ck_assert_uint_eq(stats_replicates_needed(1, 0, true, 0.05), STATS_MAX_REPLICATES);
    ck_assert_double_eq_tol(stats_detectable_effect(1, 64, false, 0.05), 0.5, 0.002);
}
