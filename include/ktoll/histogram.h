/* A histogram of any 64-bit values, with buckets at most 1/128 of their value wide. The count,
 * mean, minimum and maximum are exact. Zeroed memory is an empty one. Not locked: keep one per
 * thread. */
#ifndef KTOLL_HISTOGRAM_H
#define KTOLL_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

enum {
    KT_HISTOGRAM_BITS = 7,
    KT_HISTOGRAM_BUCKETS = (65 - KT_HISTOGRAM_BITS) << KT_HISTOGRAM_BITS
};

struct kt_histogram {
    uint64_t count, sum, min, max;
    uint64_t buckets[KT_HISTOGRAM_BUCKETS];
};

/* Records the value `times` times, at least once. */
void kt_histogram_add_many(struct kt_histogram *histogram, uint64_t value, uint64_t times);

static inline void kt_histogram_add(struct kt_histogram *histogram, uint64_t value)
{
    kt_histogram_add_many(histogram, value, 1);
}

void kt_histogram_merge(struct kt_histogram *into, const struct kt_histogram *from);

/* The smallest value that falls into a bucket. */
uint64_t kt_histogram_bucket_start(size_t bucket);

/* Both are NaN when it is empty. The fraction is 0.99 for the 99th percentile. */
double kt_histogram_mean(const struct kt_histogram *histogram);
double kt_histogram_quantile(const struct kt_histogram *histogram, double fraction);

#endif
