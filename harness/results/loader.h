/* What the loaders share. Errors here need not name the file: load.c puts that in front. */
#ifndef HARNESS_RESULTS_LOADER_H
#define HARNESS_RESULTS_LOADER_H

#include "result.h"

/* The loading of one file. */
struct loader {
    struct result_set *set;
    const char *name;
    const char *label; /* the user's label for its only run, or NULL */
    uint64_t content_hash;
    size_t run_count, note_count;
    struct kt_error *error;
};

#define loader_fail(loader, ...) kt_usage((loader)->error, __VA_ARGS__)

/* Tells the user what was passed over or assumed. A file gets only so many notes. */
void loader_note(struct loader *loader, const char *format, ...) KT_PRINTF(2);
void loader_credit(struct loader *loader, const char *credit);
/* Gives the document to the set, which keeps it for runs to point into. */
struct kt_json *loader_keep(struct loader *loader, struct kt_json *document);
/* Refuses a name that is empty or too long. `what` is "the label", say. */
int loader_check_name(struct loader *loader, const char *what, const char *name);

/* Appends a test with this id, which must be new to the run, and a family of the text before the
 * first `separator`. Strings that stay NULL become "" when the run is added. */
struct result_test *loader_add_test(struct result_run *run, const char *id, char separator);
struct result_metric *loader_add_metric(struct result_test *test, const char *name,
                                        const char *unit, enum kt_better better);
/* Moves the run into the set, or frees it: either way it is empty afterwards. Without a label it
 * is named after the file. */
int loader_add_run(struct loader *loader, struct result_run *run);

void result_round_free(struct result_round *round);
void result_rounds_free(struct result_test *test);
void result_run_free(struct result_run *run);

/* ktoll's own documents, which the set must already keep. */
int result_read_run(struct loader *loader, const struct kt_json *document);
int result_read_ab(struct loader *loader, const struct kt_json *document);
int result_read_plan(struct loader *loader, const struct kt_json *document);
/* An array of workloads' outputs. */
int result_read_workloads(struct loader *loader, const struct kt_json *documents);
/* Puts the labels of the set's plan first, in the plan's order. */
void result_order_labels(struct result_set *set);

/* These take text as result_decode leaves it. */
int result_read_json(struct loader *loader, const char *text);
int result_read_phoronix_xml(struct loader *loader, const char *text);
bool result_is_phoronix_text(const char *text);
int result_read_phoronix_text(struct loader *loader, char *text);
bool result_is_csv(const char *text);
int result_read_csv(struct loader *loader, const char *text);

#endif
