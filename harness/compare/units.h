/* The reducer's units: processes, or differences between two sides' processes, and their means. */
#ifndef HARNESS_COMPARE_UNITS_H
#define HARNESS_COMPARE_UNITS_H

#include "harness/compare/reducer.h"

enum level { LEVEL_BOOT, LEVEL_RUN, LEVEL_PROCESS, LEVELS };

/* Figures are logarithms of the metric. The robust ones are NaN for a unit that is set aside. */
struct unit {
    uint64_t place[LEVELS]; /* names its boot, its run and itself */
    /* One side's value; or the baseline's less the other's, and the mean of the two. */
    double value[ESTIMATE_KINDS], centre[ESTIMATE_KINDS];
};

/* Start from {0}, and free the items. */
struct units {
    struct unit *items;
    size_t count;
    bool are_pairs; /* of processes, whose robust mean is a trimmed one */
    struct stats_outliers outliers;
    double run_variance[ESTIMATE_KINDS]; /* as in a measurement, once they are averaged to runs */
};

/* From round to round, within the runs of both sides, without the wildest rounds. */
double units_core_variance(const struct readings sides[BOTH_SIDES]);
/* One side's processes, with outliers set aside. An imported run is one unit. */
struct units units_of_side(const struct readings *readings, double core_variance);
/* A pair of processes without its figures. `boot` and `number` are its round's. */
struct unit units_pair_at(const struct side_run *baseline, unsigned boot, uint64_t number);
/* Adds the differences between the processes of two runs that took turns. */
void units_add_pairs(struct units *units, const struct reading *baseline,
                     const struct reading *other);
/* Sets aside those of the units from `first` on that lie far from the others. */
void units_set_outliers_aside(struct units *units, size_t first, double core_variance);

/* Replaces them by their means at that level. */
void units_average(struct units *units, enum level level);
/* Averages differences up to the highest level that has two units, and names that replicate. Sides
 * that ran in boots of their own need boots as the replicate, however few. */
enum comparison_replicate units_average_pairs(struct units *units, bool in_own_boots);
/* The mean of their values, and of their centres. */
struct stats_series units_series(const struct units *units, enum estimate_kind kind,
                                 uint64_t group);
double units_centre(const struct units *units, enum estimate_kind kind);

#endif
