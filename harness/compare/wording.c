#include "harness/compare/wording.h"

#include "harness/stats/power.h"

#include <math.h>
#include <stdarg.h>

KT_PRINTF(1) static struct kt_short_text short_text(const char *format, ...)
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
        return short_text("-");
    if (speedup >= 10)
        return short_text(speedup < 1e6 ? "%.1fx" : "%.2gx", speedup);
    double percent = 100 * (speedup - 1);
    return fabs(percent) < 0.05 ? short_text("0.0%%") : short_text("%+.1f%%", percent);
}

struct kt_short_text wording_interval(struct comparison_ratio ratio)
{
    if (isnan(ratio.low))
        return short_text("-");
    return short_text("%s to %s", wording_change(ratio.low).text, wording_change(ratio.high).text);
}

struct kt_short_text wording_share(double share)
{
    if (isnan(share))
        return short_text("-");
    /* Adding zero turns -0 into 0. */
    return short_text(fabs(share) < 1e4 ? "%.0f%%" : "%.1g%%", round(100 * share) + 0.0);
}

struct kt_short_text wording_share_interval(struct comparison_share share)
{
    if (isnan(share.low))
        return short_text("-");
    return short_text("%s to %s", wording_share(share.low).text, wording_share(share.high).text);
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
    return short_text("%s%u %s%s", count == STATS_MAX_REPLICATES ? "over " : "", count,
                      wording_replicate(replicate, count),
                      replicate == COMPARISON_PAIR || replicate == COMPARISON_HOST ? ""
                                                                                   : " a side");
}

const char *wording_lead(enum stats_lead lead)
{
    static const char *const names[] = {"robust", "stretched", "total"};
    return names[lead];
}
