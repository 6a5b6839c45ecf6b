/* Fills in each side's result. Text from users and from workloads passes through privacy.h. */
#include "parts.h"

#include "harness/base/profile.h"
#include "harness/machine/agent.h"
#include "harness/process/other_runs.h"
#include "harness/results/run_write.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *scratch_of(const struct experiment *experiment, size_t side)
{
    const char *own = experiment->sides[side].changes.directory;
    const char *common = experiment->in_guests ? AGENT_SCRATCH : experiment->scratch;
    return own ? own : common;
}

static void set_options(struct experiment *experiment, size_t side, size_t index,
                        const struct kt_json *source)
{
    const struct catalogue_test *test = experiment->sides[side].jobs[index].test;
    struct kt_json *options = kt_json_new(KT_JSON_OBJECT);
    KT_JSON_EACH (option, kt_json_get(source, "options")) {
        /* A choice is one of ktoll's own words, which may happen to be a host's or a user's name.
         */
        if (option->type == KT_JSON_STRING &&
            !kt_json_string(catalogue_option(test, option->key), "choices", NULL)) {
            KT_SCOPED_MEMORY char *shown =
                privacy_option(&experiment->privacy, option->key, option->string);
            kt_json_put_string(options, option->key, shown);
        } else if (strcmp(option->key, "seed") != 0) {
            kt_json_put(options, option->key, kt_json_copy(option));
        }
    }
    struct result_run *run = &experiment->runs[side];
    result_set_options(run, &run->tests[index], options, kt_json_get(source, "defining"));
}

/* The defining options in which any side differs from the baseline. */
static void find_varied(const struct experiment *experiment, struct kt_strings *names)
{
    for (size_t side = 1; side < experiment->side_count; side++) {
        for (size_t i = 0; i < experiment->test_count; i++) {
            const struct job *base = &experiment->sides->jobs[i];
            const struct job *job = &experiment->sides[side].jobs[i];
            KT_JSON_EACH (item, kt_json_get(base->resolved, "defining")) {
                const char *name = kt_json_string(item, NULL, "");
                if (!kt_json_equal(kt_json_get(base->values, name), kt_json_get(job->values, name)))
                    kt_strings_add_once(names, name);
            }
        }
    }
}

static void put_changes(struct experiment *experiment, const struct side *side,
                        struct result_run *run)
{
    KT_SCOPED(kt_strings_free) struct kt_strings wrappers = {0};
    for (size_t i = 0; i < side->changes.count; i++) {
        KT_SCOPED_MEMORY char *shown = privacy_change(&experiment->privacy, side->changes.items[i]);
        kt_strings_add(&run->changes, shown);
        if (kt_starts_with(shown, "wrap:"))
            kt_strings_add(&wrappers, shown + strlen("wrap:"));
    }
    run->wrap = kt_strings_join(&wrappers, " ");
}

static int put_tags(struct result_run *run, const struct kt_strings *tags, struct kt_error *error)
{
    enum { MAX_TAGS = 64 };
    if (tags->count > MAX_TAGS)
        return kt_usage(error, "the limit is %d tags", MAX_TAGS);
    struct kt_json *object = tags->count ? result_keep(run, kt_json_new(KT_JSON_OBJECT)) : NULL;
    for (size_t i = 0; i < tags->count; i++) {
        const char *tag = tags->items[i], *equals = strchr(tag, '=');
        if (!equals || equals == tag || strlen(tag) > RESULT_MAX_NAME_BYTES)
            return kt_usage(error, "--tag takes NAME=VALUE, of at most %d bytes",
                            RESULT_MAX_NAME_BYTES);
        KT_SCOPED_MEMORY char *name = kt_copy_bytes(tag, (size_t)(equals - tag));
        if (kt_json_get(object, name))
            return kt_usage(error, "--tag %s is given twice", name);
        kt_json_put_string(object, name, equals + 1);
    }
    run->tags = object;
    return 0;
}

static int mark_sweep(struct result_test *test, const struct job *job, struct kt_error *error)
{
    const char *option = job->test->swept_option;
    if (!option)
        return 0;
    test->sweep.test = kt_copy_bytes(test->id, strcspn(test->id, "["));
    test->sweep.option = kt_copy(option);
    test->sweep.value = kt_json_number(job->values, option, NAN);
    return isnan(test->sweep.value)
               ? kt_usage(error, "--sweep: %s is not a number that results record", option)
               : 0;
}

int runs_begin(struct experiment *experiment, size_t side, struct kt_error *error)
{
    const struct experiment_design *design = experiment->design;
    const struct job *jobs = experiment->sides[side].jobs;
    struct result_run *run = &experiment->runs[side];
    *run =
        (struct result_run){.label = kt_copy(experiment->sides[side].side->label),
                            .origin = experiment->side_count > 1 ? RESULT_FROM_AB : RESULT_FROM_RUN,
                            .experiment = experiment->side_count > 1,
                            .id = kt_format("%016" PRIx64, kt_random_fresh()),
                            .profile = kt_copy(kt_profile_name(design->profile)),
                            .started = kt_copy(kt_timestamp_now().text),
                            .seed = (double)design->seed,
                            .budget_seconds = (double)design->budget_ns / 1e9,
                            .cpus = kt_copy(design->cpus ? design->cpus : ""),
                            .build = jobs->test->build};
    privacy_add_path(&experiment->privacy, scratch_of(experiment, side));
    put_changes(experiment, experiment->sides[side].side, run);
    find_varied(experiment, &run->varied);
    for (size_t i = 0; i < experiment->test_count; i++) {
        if (mark_sweep(result_describe_test(run, jobs[i].test->id, jobs[i].test->spec), &jobs[i],
                       error) < 0)
            return -1;
        set_options(experiment, side, i, jobs[i].resolved);
        if (!kt_json_equal(jobs[i].test->build, run->build))
            kt_warn(&run->warnings, "mixed-builds", NAN,
                    "%s was built differently from the build record of this run.",
                    strrchr(jobs[i].test->program, '/') + 1);
    }
    return put_tags(run, &design->tags, error);
}

const struct kt_json *runs_describe_machine(struct experiment *experiment, size_t side,
                                            struct kt_error *error)
{
    struct machine *machine = experiment->sides[side].machine;
    struct result_run *run = &experiment->runs[side];
    struct host_request request = {.scratch = scratch_of(experiment, side),
                                   .anonymous = experiment->design->anonymous};
    struct kt_json *record = result_keep(run, machine->calls->describe(machine, &request, error));
    if (!record)
        return NULL;
    run->system = run->system ? run->system : record;
    run->emulated = kt_json_boolean(record, "emulated", false);
    /* A guest's load is that of its own boot. */
    if (experiment->in_guests)
        kt_json_put_null(record, "load");
    host_warnings(record, &run->warnings);
    return record;
}

void runs_add_round(const struct round *round, double wall_seconds)
{
    struct experiment *experiment = round->experiment;
    for (size_t side = 0; side < experiment->side_count; side++) {
        struct trial *trial = &round->trials[side];
        struct result_run *run = &experiment->runs[side];
        struct result_test *test = &run->tests[round->test->index];
        /* What really ran: a wrapper can change the CPUs, and with them a thread count. */
        set_options(experiment, side, round->test->index, trial->result);
        struct kt_json *notes = kt_json_new(KT_JSON_OBJECT);
        KT_JSON_EACH (note, kt_json_get(trial->result, "notes")) {
            KT_SCOPED_MEMORY char *shown =
                privacy_text(&experiment->privacy, kt_json_string(note, NULL, ""));
            kt_json_put_string(notes, note->key, shown);
        }
        test->notes = result_keep(run, notes);

        struct result_round *kept = result_add_round(run, test, trial->result);
        kept->number = round->number;
        kept->boot = experiment->boot;
        kept->started = kt_copy(trial->started.text);
        kept->wall_seconds = wall_seconds / (double)experiment->side_count;
        kept->slices = trial->slices;
        kept->slice_count = trial->slice_count;
        trial->slices = NULL;
        if (trial->sampled)
            result_add_sampled(test, kept, trial->sampled);
    }
}

void runs_end_test(struct experiment *experiment, struct experiment_test *test,
                   enum result_status status, const char *reason)
{
    test->ended = true;
    for (size_t side = 0; side < experiment->side_count; side++) {
        struct result_test *stored = &experiment->runs[side].tests[test->index];
        stored->status = status;
        free(stored->reason);
        stored->reason = kt_copy(reason);
    }
}

size_t experiment_count(const struct experiment *experiment, enum result_status status)
{
    size_t count = 0;
    for (size_t i = 0; i < experiment->test_count; i++)
        count += experiment->runs->tests[i].status == status;
    return count;
}

static void add_conditions(struct result_run *run, const struct kt_json *conditions)
{
    run->conditions = conditions;
    host_condition_warnings(conditions, &run->warnings);
    if (other_runs_seen())
        kt_warn(&run->warnings, "other-run", NAN,
                "Another ktoll run was measuring on this machine at the same time, and each "
                "disturbed the other. Run one at a time.");
}

void runs_finish(struct experiment *experiment, bool complete)
{
    struct host_sample now = host_sample_now(NULL);
    for (struct result_run *run = experiment->runs; run < experiment->runs + experiment->side_count;
         run++) {
        run->complete = complete;
        add_conditions(run, result_keep(run, host_conditions(&experiment->beginning, &now)));
    }
}

struct kt_json *experiment_document(struct experiment *experiment)
{
    struct host_sample now = host_sample_now(NULL);
    size_t count = experiment->side_count;
    /* Conditions are of the whole time, so until the end their warnings go into copies. */
    KT_SCOPED_MEMORY struct result_run *copies = kt_allocate(count, sizeof *copies);
    KT_SCOPED_JSON struct kt_json *conditions = host_conditions(&experiment->beginning, &now);
    for (size_t i = 0; i < count; i++) {
        copies[i] = experiment->runs[i];
        copies[i].warnings = (struct kt_warnings){0};
        kt_warnings_add_all(&copies[i].warnings, &experiment->runs[i].warnings);
        if (!copies[i].conditions)
            add_conditions(&copies[i], conditions);
    }
    struct kt_json *document =
        count > 1 ? result_write_ab(copies, count) : result_write_run(copies);
    for (size_t i = 0; i < count; i++)
        kt_warnings_free(&copies[i].warnings);
    return document;
}
