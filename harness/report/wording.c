#include "harness/report/wording.h"

#include "harness/stats/power.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

struct kt_short_text wording_short(const char *format, ...)
{
    struct kt_short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof(result.text), format, arguments);
    va_end(arguments);
    return result;
}

struct kt_short_text wording_change(double speedup)
{
    if (isnan(speedup))
        return wording_short("-");
    if (speedup >= 10)
        return wording_short(speedup < 1e6 ? "%.1fx" : "%.2gx", speedup);
    double percent = 100 * (speedup - 1);
    return fabs(percent) < 0.05 ? wording_short("0.0%%") : wording_short("%+.1f%%", percent);
}

struct kt_short_text wording_interval(struct comparison_ratio ratio)
{
    if (isnan(ratio.low))
        return wording_short("-");
    return wording_short("%s to %s", wording_change(ratio.low).text,
                         wording_change(ratio.high).text);
}

struct kt_short_text wording_ratio(struct comparison_ratio ratio)
{
    return wording_short("%s (%s)", wording_change(ratio.speedup).text,
                         wording_interval(ratio).text);
}

struct kt_short_text wording_share(double share)
{
    if (isnan(share))
        return wording_short("-");
    /* Adding zero turns -0 into 0. */
    return wording_short(fabs(share) < 1e4 ? "%.0f%%" : "%.1g%%", round(100 * share) + 0.0);
}

struct kt_short_text wording_share_interval(struct comparison_share share)
{
    if (isnan(share.low))
        return wording_short("-");
    return wording_short("%s to %s", wording_share(share.low).text, wording_share(share.high).text);
}

struct kt_short_text wording_whole_share(struct comparison_share share)
{
    return wording_short("%s (%s)", wording_share(share.share).text,
                         wording_share_interval(share).text);
}

const char *wording_replicate(enum comparison_replicate replicate, size_t count)
{
    static const char *const names[][2] = {
        [COMPARISON_NO_REPLICATE] = {"none", "none"},
        [COMPARISON_SAMPLE] = {"sample", "samples"},
        [COMPARISON_PROCESS] = {"process", "processes"},
        [COMPARISON_PAIR] = {"pair", "pairs"},
        [COMPARISON_RUN] = {"run", "runs"},
        [COMPARISON_BOOT] = {"boot", "boots"},
        [COMPARISON_HOST] = {"host", "hosts"},
    };
    return names[replicate][count != 1];
}

struct kt_short_text wording_needed(const struct comparison_effect *effect)
{
    enum comparison_replicate replicate = effect->needed.replicate;
    unsigned count = effect->needed.count;
    if (count == 0)
        return (struct kt_short_text){""};
    const char *over = count == STATS_MAX_REPLICATES ? "over " : "",
               *name = wording_replicate(replicate, count);
    bool in_pairs =
        effect->design.paired && (replicate == COMPARISON_RUN || replicate == COMPARISON_BOOT);
    return wording_short("%s%u %s%s%s", over, count, in_pairs ? "pairs of " : "", name,
                         effect->design.paired ? "" : " a side");
}

struct kt_short_text wording_verdict(const struct comparison_effect *effect)
{
    return wording_short("%s%s", stats_verdict_name(effect->verdict),
                         effect->choice == STATS_ROBUST ? "" : " †");
}

bool wording_has_dagger(const struct comparison_side *side)
{
    bool any = side->geomean.test_count > 1 && side->geomean.effect.choice != STATS_ROBUST;
    for (size_t i = 0; wording_shows_families(side) && i < side->family_count; i++)
        any |= side->families[i].effect.choice != STATS_ROBUST;
    for (size_t i = 0; i < side->test_count; i++)
        any |= side->tests[i].effect.choice != STATS_ROBUST;
    return any;
}

struct kt_short_text wording_added_time(double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    if (isnan(ns))
        return (struct kt_short_text){""};
    for (; fabs(ns) >= 999.5 && unit + 1 < KT_LENGTH(units); unit++)
        ns /= 1000;
    if (fabs(ns) < 0.05)
        return wording_short("0.0 ns");
    return wording_short(fabs(ns) < 9.95  ? "%+.1f %s"
                         : fabs(ns) < 1e6 ? "%+.0f %s"
                                          : "%+.2g %s",
                         ns, units[unit]);
}

struct kt_short_text wording_option_value(double value)
{
    return wording_short("%.12g", value);
}

bool wording_same_sweep(const struct result_test *left, const struct result_test *right)
{
    if (!left->sweep.test || !right->sweep.test)
        return left->sweep.test == right->sweep.test;
    return strcmp(left->sweep.test, right->sweep.test) == 0 &&
           strcmp(left->sweep.option, right->sweep.option) == 0;
}

const char *wording_counted(const struct comparison *comparison)
{
    return comparison->settings->weights == COMPARISON_BY_METRIC && !comparison->settings->metric
               ? "metric"
               : "test";
}

struct kt_short_text wording_count(size_t count, const char *noun)
{
    return wording_short("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void wording_take(struct kt_text *text, char *string)
{
    kt_text_add(text, string);
    free(string);
}

void wording_list(struct kt_strings *list, char *string)
{
    kt_strings_add(list, string);
    free(string);
}

const struct comparison_test *wording_only_test(const struct comparison_side *side)
{
    const struct comparison_test *only = side->tests;
    while (side->geomean.test_count && !only->in_mean)
        only++;
    return only;
}

bool wording_shows_families(const struct comparison_side *side)
{
    return side->family_count > 1 && side->family_count < side->geomean.test_count;
}

static int fastest_first(const void *left_item, const void *right_item, void *speedups)
{
    size_t left = *(const size_t *)left_item, right = *(const size_t *)right_item;
    double a = ((double *)speedups)[left], b = ((double *)speedups)[right];
    return a != b ? (a < b) - (a > b) : (left > right) - (left < right);
}

size_t *wording_rank(const double *first, size_t count, size_t stride_bytes)
{
    size_t *order = kt_allocate(count + 1, sizeof(*order));
    KT_SCOPED_MEMORY double *speedups = kt_allocate(count + 1, sizeof(*speedups));
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
        speedups[i] = fmax(*(const double *)((const char *)first + i * stride_bytes), -1);
    }
    qsort_r(order, count, sizeof(*order), fastest_first, speedups);
    return order;
}
