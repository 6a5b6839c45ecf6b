/* Tests time these functions, so a change here is a change of their work. */
#include <ktoll/clock.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>

void kt_sleep_ns(uint64_t duration_ns)
{
    struct timespec until = kt_timespec(kt_now_ns() + duration_ns);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) {
    }
}

int kt_milliseconds_until(uint64_t deadline_ns)
{
    uint64_t now_ns = kt_now_ns();
    if (now_ns >= deadline_ns)
        return 0;
    uint64_t milliseconds = (deadline_ns - now_ns - 1) / KT_MILLISECOND + 1;
    return milliseconds > INT_MAX ? INT_MAX : (int)milliseconds;
}

struct kt_timestamp kt_timestamp_now(void)
{
    struct kt_timestamp stamp;
    struct timespec now;
    struct tm calendar;
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &calendar);
    size_t length = strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S", &calendar);
    snprintf(stamp.text + length, sizeof stamp.text - length, ".%03dZ",
             (int)(now.tv_nsec / 1000000));
    return stamp;
}
