/* What the loaders share. Errors here need not name the file: load.c puts that in front. */
#ifndef HARNESS_RESULTS_LOADER_H
#define HARNESS_RESULTS_LOADER_H

#include "result.h"

/* The loading of one file. */
struct loader {
    struct result_set *set;
    const char *name;
    const char *label; /* the user's label for it, or NULL */
    char *own_label;   /* that the user's has replaced */
    struct kt_json *kept;
    struct kt_json_pool pool; /* of the parsed file */
    uint64_t content_hash;
    size_t warning_count;
    struct kt_error *error;
};

#define loader_fail(loader, ...) kt_usage((loader)->error, __VA_ARGS__)

/* Tells the user what was passed over or assumed. A file gets only so many warnings. */
void loader_warn(struct loader *loader, const char *format, ...) KT_PRINTF(2);
void loader_credit(struct loader *loader, const char *credit);
/* Owns the document until the file is loaded. Runs may point into it until they are added. */
struct kt_json *loader_keep(struct loader *loader, struct kt_json *document);
/* An equal value that the set owns. Takes NULL. */
const struct kt_json *loader_share(struct loader *loader, const struct kt_json *value);
/* Refuses a count of "labels", say, above the limit. */
int loader_check_limit(struct loader *loader, const char *what, size_t count, size_t limit);
/* Refuses a name that is empty or too long. `what` is "the label", say. */
int loader_check_name(struct loader *loader, const char *what, const char *name);

/* Appends a test with this id, which must be new to the run, and a family of the text before the
 * first `separator`. Strings that stay NULL become "" when the run is added. */
struct result_test *loader_add_test(struct result_run *run, const char *id, char separator);
/* Moves the runs of one document into the set, or frees them: either way they are empty afterwards.
 * One without a label is named after the file. */
int loader_add_runs(struct loader *loader, struct result_run *runs, size_t count);

void result_run_free(struct result_run *run);

/* ktoll's own documents. */
int result_read_run(struct loader *loader, const struct kt_json *document);
int result_read_ab(struct loader *loader, const struct kt_json *document);
/* A plan says what each label stands for. Its boots are ordinary run files. */
int result_read_plan(struct loader *loader, const struct kt_json *document);
/* An array of workloads' outputs. */
int result_read_workloads(struct loader *loader, const struct kt_json *documents);
/* Makes the list of labels anew, after runs have been moved or relabelled, or a plan was read. */
void result_index_labels(struct result_set *set);
/* Sorts the runs from this position on. An experiment's sides stay together, and runs without a
 * time go last. */
void result_sort_by_start(struct result_set *set, size_t first);
void result_split_unlike(struct result_set *set);

/* Takes text as result_decode leaves it. */
int result_read_json(struct loader *loader, const char *text);

#endif
