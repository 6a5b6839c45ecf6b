/* The result model: what every kind of result file is read into. results/README.md describes the
 * files.
 *
 * A set holds runs, a run holds tests, a test holds metrics, and a metric holds samples. The set
 * owns all of it. Strings are never NULL unless said so ("" when unknown), and are users' text:
 * escape them. JSON members are NULL when unknown. Loading into a set moves its runs, so take
 * pointers only after the last load. */
#ifndef HARNESS_RESULTS_RESULT_H
#define HARNESS_RESULTS_RESULT_H

#include "harness/base/warning.h"
#include "harness/results/name_index.h"
#include "harness/results/plan.h"
#include "harness/results/sampled.h"

#include <ktoll/json.h>
#include <ktoll/metric.h>

#define RESULT_MAX_BYTES ((size_t)256 << 20) /* of one file */
#define RESULT_MAX_DEPTH 64
#define RESULT_MAX_LABELS 1000
#define RESULT_MAX_SIDES 32      /* of one experiment */
#define RESULT_MAX_TESTS 100000  /* distinct ids in one set */
#define RESULT_MAX_METRICS 32    /* of one test */
#define RESULT_MAX_SERIES 500000 /* labels times metrics in one imported file */
#define RESULT_MAX_NAME_BYTES 1000
#define RESULT_MIN_SCORE 1e-100
#define RESULT_MAX_SCORE 1e100

enum result_origin {
    RESULT_FROM_RUN,      /* ktoll run, or one boot of a plan */
    RESULT_FROM_AB,       /* one side of ktoll ab */
    RESULT_FROM_WORKLOAD, /* ktoll-FAMILY TEST --json: one round of each test, no system */
    RESULT_FROM_PHORONIX,
    RESULT_FROM_HYPERFINE,
    RESULT_FROM_CSV, /* whose samples, unlike the others', may come from several runs */
};

/* Only RESULT_OK gives a score. */
enum result_status { RESULT_OK, RESULT_SKIPPED, RESULT_FAILED, RESULT_NO_EFFECT, RESULT_NOT_RUN };

enum result_usage {
    RESULT_USER_NS,
    RESULT_SYSTEM_NS,
    RESULT_VOLUNTARY_SWITCHES,
    RESULT_INVOLUNTARY_SWITCHES,
    RESULT_MINOR_FAULTS,
    RESULT_MAJOR_FAULTS,
    RESULT_USAGE_COUNT
};

struct result_metric {
    char *name; /* unique in its test; an import without names uses the unit */
    char *unit;
    enum kt_better better;
    /* In a test with rounds, samples[i] belongs to rounds[i], and is NaN where that round lacks the
     * metric. Other samples are finite. The headline of a test that is ok has at least one sample,
     * and all are above zero; other metrics may have none, or zero and negative ones. */
    double *samples;
    size_t sample_count;
    bool mean_only; /* the one sample is a published mean of samples that are not known */
};

/* One process. Rounds with the same number in one run ran close in time; across the sides of an
 * experiment, they took turns. Numbers rise, but may have gaps. */
struct result_round {
    unsigned number;
    /* From 1 where ab booted a guest for each side; equal numbers across sides were alive together.
     * 0 for the run's one boot. */
    unsigned boot;
    char *started;
    double seed, ops, seconds;        /* NaN if unknown */
    double wall_seconds;              /* with set-up and tear-down; NaN if unknown */
    double usage[RESULT_USAGE_COUNT]; /* per operation; NaN if unknown */
    double *slices; /* headline values above zero; the other side's k-th is this k-th's neighbour */
    size_t slice_count;
    const struct kt_json *state;    /* see kt_task_state */
    struct result_sampled *sampled; /* or NULL */
};

struct result_test {
    char *id;     /* unique in its run: "kv.fillseq", "OSBench: Test: Create Files" */
    char *family; /* "kv", "OSBench" */
    enum result_status status;
    char *reason;      /* unless it is ok */
    unsigned revision; /* 0 for imports */
    char *summary, *operation, *stands_for;
    /* An object of the options that define the work. NULL where the file does not record them:
     * that matches anything. */
    const struct kt_json *defining;
    const struct kt_json *options; /* all of them */
    const struct kt_json *notes;   /* an object of strings */
    struct {
        char *test, *option; /* NULL unless it is one point of a sweep */
        double value;
    } sweep;
    bool sliced;                   /* by ab; otherwise whole runs */
    struct result_metric *metrics; /* the first is the headline; at least one if it is ok */
    size_t metric_count;
    struct result_round *rounds; /* none for imports */
    size_t round_count;
    struct result_functions *functions; /* NULL without --explain */
};

struct result_run {
    char *label; /* never empty */
    char *path;  /* of its file, as given */
    enum result_origin origin;
    char *id, *profile, *started;
    char *host_id, *boot_id; /* "" if unknown */
    bool complete, exploratory, emulated;
    bool in_guest; /* of ktoll's */
    double seed;   /* NaN if unknown */
    /* Runs that took turns share a number above 0: the sides of an ab file, which stand together in
     * the set with the baseline first, or boots of a plan that were alive together. */
    unsigned experiment;
    char *experiment_id;       /* what names it across a plan's files; NULL elsewhere */
    double budget_seconds;     /* of that experiment */
    char *plan_id;             /* NULL unless it is a boot of a plan */
    unsigned plan_block;       /* from 1, for a boot of a plan: one boot of each side per block */
    struct kt_strings changes; /* "seccomp", "set:work=1020" */
    struct kt_strings varied;  /* options that the experiment itself varies */
    struct kt_warnings warnings;
    char *wrap, *cpus;
    /* As harness/host/host.h has it. Phoronix files fill the keys that they can (cpu.model,
     * cpu.governor, cpu.microcode, cpu.online, kernel.release, kernel.boot_flags, distribution,
     * architecture, scratch.file_system, memory.huge_pages, vulnerabilities) and put the rest under
     * "described": {"Motherboard": "..."}. */
    const struct kt_json *system;
    /* A loaded run has the string kernel.config here and not in `system`, so that runs share it. */
    const struct kt_json *kernel_config;
    const struct kt_json *build, *conditions;
    const struct kt_json *tags;   /* an object of strings */
    const struct kt_json *design; /* the settings that sized it, which --resume must repeat */
    struct kt_json *kept;         /* an array of JSON values that its members point into */
    struct result_test *tests;    /* in the file's order */
    size_t test_count;
    struct name_index test_index;
};

/* Start from {0}. */
struct result_set {
    struct result_run *runs;
    size_t run_count;
    struct kt_strings labels;   /* distinct, in order of appearance; a plan's in the plan's order */
    struct kt_strings test_ids; /* distinct, in order of appearance */
    struct plan *plan;          /* the first one loaded, or NULL */
    struct kt_strings warnings; /* what loading passed over or assumed: show them */
    struct kt_strings credits;  /* titles and sources that imported files state */

    /* The loaders' own. */
    struct name_index label_index, test_id_index, run_id_index, experiment_index, given_labels;
    struct kt_strings run_paths;    /* in step with run_id_index */
    struct kt_json **shared;        /* what runs point into, each value once */
    struct name_index shared_index; /* by its hash */
    unsigned experiment_count;
};

/* Each loader adds to the set, recognising the kind by content. An error (KT_USAGE) names the file,
 * the line or key, and the cause; the set is then good only for result_set_free. A run that the set
 * already holds is passed over with a warning, so that no sample counts twice. */

/* A file ("-" is standard input), or a directory: a boots plan, a Phoronix result, or else every
 * .json file in it, in the order in which their runs started. */
int result_load(struct result_set *set, const char *path, struct kt_error *error);
/* All of a command's operands; one that names no file may be LABEL=PATH. Runs that share a label
 * but are not alike get labels of their own, unless the user gave them theirs. */
int result_load_all(struct result_set *set, const struct kt_strings *operands,
                    struct kt_error *error);
/* The same with the runs in the order in which they started, and their labels as they are. */
int result_load_by_start(struct result_set *set, const struct kt_strings *operands,
                         struct kt_error *error);
/* The contents of a file called `name`. */
int result_load_bytes(struct result_set *set, const char *name, const void *bytes, size_t length,
                      struct kt_error *error);
/* A run, an ab experiment or a workload's output. It keeps a copy of the document. */
int result_load_json(struct result_set *set, const char *name, const struct kt_json *document,
                     struct kt_error *error);
void result_set_free(struct result_set *set);
/* Keeps the first so many rounds. A test that loses them all has not run. */
void result_drop_rounds(struct result_test *test, size_t kept_count);

/* The label that ran first, where the set starts with another only because a glob would have put
 * its file first. Else NULL. */
const char *result_earlier_label(const struct result_set *set);
/* Since 1970; NaN if unknown. */
double result_start_seconds(const struct result_run *run);

/* In constant time; NULL if there is none. */
const struct result_test *result_find_test(const struct result_run *run, const char *id);
/* NULL if there is none. A NULL name means the headline. */
const struct result_metric *result_find_metric(const struct result_test *test, const char *name);
/* NULL if the set has no plan, or the plan no such side. */
const struct plan_side *result_find_side(const struct result_set *set, const char *label);

/* "revision=2 threads=4", without the varied options: scores are comparable only where this is
 * equal. The caller frees it. */
KT_ALLOCATES char *result_describe_work(const struct result_test *test,
                                        const struct kt_strings *varied);

/* "ok", "skipped", "failed", "no-effect" or "not-run". */
const char *result_status_name(enum result_status status);
/* The key in a result file: "user_ns", "minor_faults". */
const char *result_usage_name(enum result_usage usage);
/* Whether ktoll measured it, as opposed to an import. */
bool result_is_native(const struct result_run *run);

#endif
