/* Tests time these functions, so a change here is a change of their work. */
#include <ktoll/histogram.h>

#include <math.h>

/* Each power of two is cut into 2^KT_HISTOGRAM_BITS equal buckets; small values have one each. */
static size_t bucket_of(uint64_t value)
{
    unsigned shift =
        63 - KT_HISTOGRAM_BITS - (unsigned)__builtin_clzll(value | 1U << KT_HISTOGRAM_BITS);
    return ((size_t)shift << KT_HISTOGRAM_BITS) + (size_t)(value >> shift);
}

static unsigned width_bits(size_t bucket)
{
    size_t group = bucket >> KT_HISTOGRAM_BITS;
    return group ? (unsigned)group - 1 : 0;
}

uint64_t kt_histogram_bucket_start(size_t bucket)
{
    unsigned shift = width_bits(bucket);
    return (uint64_t)(bucket - ((size_t)shift << KT_HISTOGRAM_BITS)) << shift;
}

static void widen(struct kt_histogram *histogram, uint64_t min, uint64_t max)
{
    if (!histogram->count || min < histogram->min)
        histogram->min = min;
    if (max > histogram->max)
        histogram->max = max;
}

void kt_histogram_add_many(struct kt_histogram *histogram, uint64_t value, uint64_t times)
{
    widen(histogram, value, value);
    histogram->count += times;
    histogram->sum += value * times;
    histogram->buckets[bucket_of(value)] += times;
}

void kt_histogram_merge(struct kt_histogram *into, const struct kt_histogram *from)
{
    if (!from->count)
        return;
    widen(into, from->min, from->max);
    into->count += from->count;
    into->sum += from->sum;
    for (size_t i = bucket_of(from->min); i <= bucket_of(from->max); i++)
        into->buckets[i] += from->buckets[i];
}

double kt_histogram_mean(const struct kt_histogram *histogram)
{
    return histogram->count ? (double)histogram->sum / (double)histogram->count : NAN;
}

double kt_histogram_quantile(const struct kt_histogram *histogram, double fraction)
{
    if (!histogram->count)
        return NAN;
    /* The nearest rank. The margin keeps 0.07 * 100 from rounding up to 8. */
    double rank = ceil(fraction * (double)histogram->count - 1e-6);
    if (rank >= (double)histogram->count)
        return (double)histogram->max;
    size_t bucket = bucket_of(histogram->min);
    for (uint64_t seen = histogram->buckets[bucket]; (double)seen < rank;)
        seen += histogram->buckets[++bucket];
    double middle = (double)kt_histogram_bucket_start(bucket) +
                    (double)((UINT64_C(1) << width_bits(bucket)) - 1) / 2;
    return fmin(fmax(middle, (double)histogram->min), (double)histogram->max);
}
