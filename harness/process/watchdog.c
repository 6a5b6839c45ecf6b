#include "watchdog.h"

#include "signals.h"
#include <ktoll/clock.h>

struct watchdog watchdog_start(uint64_t limit_ns)
{
    return (struct watchdog){
        .limit_ns = limit_ns, .looked_ns = kt_now_ns(), .suspensions = signals_suspensions()};
}

uint64_t watchdog_left_ns(struct watchdog *watchdog)
{
    if (watchdog->suspensions != signals_suspensions())
        *watchdog = watchdog_start(watchdog->limit_ns);
    uint64_t now_ns = kt_now_ns(), gap_ns = now_ns - watchdog->looked_ns;
    watchdog->waited_ns += gap_ns < KT_SECOND ? gap_ns : KT_SECOND;
    watchdog->looked_ns = now_ns;
    return watchdog->waited_ns < watchdog->limit_ns ? watchdog->limit_ns - watchdog->waited_ns : 0;
}

void watchdog_count(struct watchdog *watchdog, uint64_t waited_ns)
{
    watchdog->waited_ns += waited_ns;
    watchdog->looked_ns = kt_now_ns();
}
