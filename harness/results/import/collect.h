/* Collects the figures of another program's file, in any order, into one run for each label. */
#ifndef HARNESS_RESULTS_IMPORT_COLLECT_H
#define HARNESS_RESULTS_IMPORT_COLLECT_H

#include "import.h"

struct import {
    struct loader *loader;
    enum result_origin origin;
    const char *counted; /* what a place's `line` counts: "line", or in JSON "result" */
    char decimal_mark;   /* of a table, once a first pass has found it; else 0 */
    size_t phoronix_test_count, phoronix_graph_count;

    /* collect.c's own. */
    struct result_run *runs;
    struct import_series **series;
    void **kept;
    size_t run_count, series_count, kept_count;
    struct name_index run_index, record_index;
};

/* Which label's figure for which metric, and where the file states it. */
struct import_place {
    size_t line;
    const char *label, *test;
    const char *family; /* NULL for the start of the test's name */
    const char *metric; /* NULL or empty to name it after its unit */
    const char *unit;
    enum kt_better better;
    const struct kt_json *defining; /* kept by the set, or NULL */
};

/* Fails with the place in front of the message. */
#define import_fail(import, line, ...)                                                             \
    (kt_error_set((import)->loader->error, KT_USAGE, 0, __VA_ARGS__),                              \
     kt_fail_within((import)->loader->error, "%s %zu", (import)->counted, (size_t)(line)))

/* Frees the memory when the import ends. */
void *import_keep(struct import *import, void *memory);
/* The record with this key, zeroed at first, which lasts until the import ends. Each type of record
 * starts its keys with a word of its own, and sets their parts apart with \r, which decoded text
 * never holds. */
void *import_record(struct import *import, size_t size_bytes, const char *key_format, ...)
    KT_PRINTF(3);

/* Whether the word is one of "a|b|c", in any case. */
bool import_is_among(const char *word, const char *choices);

/* The label's run, made if need be; valid until the next call on the import. NULL on an error. */
struct result_run *import_run(struct import *import, const char *label, size_t line);
int import_sample(struct import *import, const struct import_place *place, double value);
/* A mean gives way to samples, and several are averaged. */
int import_mean(struct import *import, const struct import_place *place, double value);
/* A place without a figure. Unless it gets one, the test fails with this reason. */
int import_failure(struct import *import, const struct import_place *place, const char *reason);
/* Hands the runs to the loader if `result` is 0, frees the import, and returns the outcome. */
int import_finish(struct import *import, int result);

/* units.c: changes the place's unit, and the value with it, to the one that this quantity of the
 * test had first: in the set's first run, or else in this file. */
int import_convert_unit(struct import *import, struct import_place *place, double *value);

/* The formats. Those that take any text return IMPORT_UNKNOWN where it is not theirs. */
int import_csv(struct import *import, const char *text);
int import_phoronix_csv(struct import *import, const char *text);
int import_phoronix_text(struct import *import, char *text);
int import_phoronix_xml(struct import *import, const char *text);
int import_phoronix_json(struct import *import, const struct kt_json *document);
int import_hyperfine(struct import *import, const struct kt_json *results);

#endif
