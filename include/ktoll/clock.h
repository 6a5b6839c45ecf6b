/* Time. Every measurement uses the monotonic clock, in nanoseconds. */
#ifndef KTOLL_CLOCK_H
#define KTOLL_CLOCK_H

#include <stdint.h>
#include <time.h>

#define KT_MICROSECOND UINT64_C(1000)
#define KT_MILLISECOND UINT64_C(1000000)
#define KT_SECOND UINT64_C(1000000000)

static inline uint64_t kt_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * KT_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec kt_timespec(uint64_t time_ns)
{
    return (struct timespec){(time_t)(time_ns / KT_SECOND), (long)(time_ns % KT_SECOND)};
}

/* Sleeps for all of it, through signals. */
void kt_sleep_ns(uint64_t duration_ns);

/* What poll should wait for a deadline: rounded up, 0 once it has passed. */
int kt_milliseconds_until(uint64_t deadline_ns);

/* The calendar time in UTC, as 2020-12-01T09:30:00.000Z. */
struct kt_timestamp {
    char text[32];
};
struct kt_timestamp kt_timestamp_now(void);

#endif
