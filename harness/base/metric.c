#include <ktoll/metric.h>

static const struct {
    const char *name;
    double base_per_unit;
} units[] = {
    [KT_NS_PER_OP] = {"ns/op", 1},
    [KT_US_PER_OP] = {"us/op", 1e3},
    [KT_MS_PER_OP] = {"ms/op", 1e6},
    [KT_NS] = {"ns", 1},
    [KT_US] = {"us", 1e3},
    [KT_MS] = {"ms", 1e6},
    [KT_S] = {"s", 1e9},
    [KT_OPS_PER_S] = {"ops/s", 1},
    [KT_MIB_PER_S] = {"MiB/s", 1 << 20},
    [KT_MB_PER_S] = {"MB/s", 1e6},
    [KT_MBIT_PER_S] = {"Mbit/s", 1e6 / 8},
    [KT_GBIT_PER_S] = {"Gbit/s", 1e9 / 8},
    [KT_MIB] = {"MiB", 1 << 20},
    [KT_PERCENTAGE] = {"%", 0.01},
    [KT_TIMES] = {"times", 1},
    [KT_EVENTS] = {"count", 1},
    [KT_PER_OP] = {"per op", 1},
    [KT_TICKS_PER_OP] = {"ticks/op", 1},
};

const char *kt_unit_name(enum kt_unit unit)
{
    return units[unit].name;
}

const char *kt_metric_unit_name(const struct kt_metric *metric)
{
    return metric->unit_name ? metric->unit_name : kt_unit_name(metric->unit);
}

double kt_unit_from_base(enum kt_unit unit, double base_value)
{
    return base_value / units[unit].base_per_unit;
}

const char *kt_better_name(enum kt_better better)
{
    return better == KT_LOWER ? "lower" : better == KT_HIGHER ? "higher" : "neither";
}
