/* Collects the figures of another tool's file, in any order, into one run for each label. */
#ifndef HARNESS_RESULTS_IMPORT_H
#define HARNESS_RESULTS_IMPORT_H

#include "loader.h"

/* Start from {loader, origin}, and end with import_finish. */
struct import {
    struct loader *loader;
    enum result_origin origin;
    struct result_run *runs;
    size_t run_count;
    struct import_series *series;
    size_t series_count;
    struct import_metric *metrics;
    size_t metric_count;
    struct name_index run_index, series_index, metric_index, spellings;
    struct kt_text key; /* scratch */
};

/* Which label's figure for which metric, and where the file states it. */
struct import_place {
    size_t line;
    const char *label, *test;
    const char *family; /* NULL for the start of the test's name */
    const char *metric; /* NULL to name it after its unit */
    const char *unit;
    enum kt_better better;
    const struct kt_json *defining; /* kept by the set, or NULL */
};

enum import_kind {
    IMPORT_SAMPLE,
    IMPORT_MEAN, /* gives way to samples; several are averaged */
};

/* The label's run, made if need be; valid until the next call on the import. NULL on an error. */
struct result_run *import_run(struct import *import, const char *label, size_t line);
int import_value(struct import *import, const struct import_place *place, enum import_kind kind,
                 double value);
/* A place without a figure. Unless it gets one, the test fails with this reason. */
int import_failure(struct import *import, const struct import_place *place, const char *reason);
/* Adds the runs to the set if `result` is 0, frees the import, and returns the overall result. */
int import_finish(struct import *import, int result);

#endif
