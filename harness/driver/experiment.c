#include "experiment.h"

#include "interrupt.h"
#include "pair.h"
#include "progress.h"
#include <ktoll/version.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_SLICE_NS (5 * KT_MILLISECOND)
/* Processes differ by their memory layout, so a large budget buys more pairs, not longer ones. */
#define LONGEST_USUAL_PAIR_NS (400 * KT_MILLISECOND)
enum { USUAL_PAIRS = 10, MOST_USUAL_PAIRS = 100, SLICES_IN_A_BLOCK = 4, NAMED_TESTS = 4 };

struct experiment_test {
    bool sliced;
    uint64_t slice_ns, side_ns;
    unsigned pair_count;
    int first; /* alternates from a random start */
    double measured_seconds;
    struct kt_strings idle; /* the changes that have no effect on it, though others have */
};

static uint64_t within(uint64_t value, uint64_t lowest, uint64_t highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

static bool needs_whole_runs(const struct changes *changes)
{
    return changes->wrappers.count || changes->hooks.count || changes->directory;
}

static void plan_test(const struct experiment *experiment, size_t index)
{
    struct experiment_test *test = &experiment->tests[index];
    const struct kt_json *topic = experiment->jobs[SIDE_A][index].test->topic;
    uint64_t honest_ns = (uint64_t)(kt_json_number(topic, "shortest_slice", 0) * 1e9);
    uint64_t budget_ns = experiment->budget_ns;
    bool fixed = kt_json_boolean(topic, "fixed_work", false);
    bool usually_whole = experiment->whole_runs || kt_json_boolean(topic, "whole_runs", false) ||
                         needs_whole_runs(experiment->jobs[SIDE_A]->changes) ||
                         needs_whole_runs(experiment->jobs[SIDE_B]->changes);
    test->sliced = !fixed && (experiment->slice_ns || !usually_whole);
    test->slice_ns = experiment->slice_ns ? experiment->slice_ns : USUAL_SLICE_NS;
    test->slice_ns = test->slice_ns < honest_ns ? honest_ns : test->slice_ns;

    uint64_t usual = within(budget_ns / LONGEST_USUAL_PAIR_NS, USUAL_PAIRS, MOST_USUAL_PAIRS);
    uint64_t affordable = budget_ns / (test->slice_ns * (test->sliced ? SLICES_IN_A_BLOCK : SIDES));
    /* An even number, so that each side goes first as often as the other. */
    test->pair_count = experiment->pair_count
                           ? experiment->pair_count
                           : (unsigned)within(affordable, EXPERIMENT_FEWEST_PAIRS, usual) / 2 * 2;
    test->side_ns = within(budget_ns / SIDES / test->pair_count, test->slice_ns, UINT64_MAX);
    test->first = (int)kt_random_below(&experiment->session->random, SIDES);
    for (int side = 0; side < SIDES; side++)
        kt_json_put_string(experiment->records[side].tests[index], "method",
                           test->sliced ? "slices" : "whole-runs");
}

static void take_out(struct experiment *experiment, size_t index, const char *status,
                     const char *reason)
{
    for (int side = 0; side < SIDES; side++)
        record_no_score(&experiment->records[side], index, status, reason);
}

/* `states` is NULL before the test's first pair. */
static void judge(struct experiment *experiment, size_t index, const struct kt_json *states[SIDES])
{
    const struct job *jobs[] = {&experiment->jobs[SIDE_A][index], &experiment->jobs[SIDE_B][index]};
    struct record *record = &experiment->records[SIDE_B];
    struct contrast contrast = {0};
    contrast_judge(&contrast, jobs, kt_json_get(record->document, "system"), states);
    if (!contrast.effective_count && contrast.idle.count) {
        char *reason = kt_strings_join(&contrast.idle, "; ");
        take_out(experiment, index, "no-effect", reason);
        free(reason);
    } else if (states) {
        kt_strings_add_all(&experiment->tests[index].idle, &contrast.idle);
        for (size_t i = 0; i < contrast.remarks.count; i++)
            record_warn(record, "%s", contrast.remarks.items[i]);
    }
    if (states && jobs[SIDE_A]->changes->seccomp != jobs[SIDE_B]->changes->seccomp)
        kt_json_put_boolean(experiment->document, "speculation_differs",
                            !kt_json_equal(kt_json_get(states[SIDE_A], "ssbd"),
                                           kt_json_get(states[SIDE_B], "ssbd")) ||
                                !kt_json_equal(kt_json_get(states[SIDE_A], "stibp"),
                                               kt_json_get(states[SIDE_B], "stibp")));
    contrast_free(&contrast);
}

static void start_side(struct experiment *experiment, int side, const struct kt_strings *varied)
{
    struct record *record = &experiment->records[side];
    record_start(record, experiment->session, experiment->jobs[side], side == SIDE_A ? "A" : "B");
    kt_json_put(kt_json_get(experiment->document, "sides"), NULL, record->document);
    kt_json_put_strings(record->document, "varied", varied);
    struct kt_json *changes = kt_json_put_array(record->document, "changes");
    for (size_t i = 0; i < experiment->words[side]->count; i++)
        record_put_text(record, changes, NULL, experiment->words[side]->items[i]);
    if (experiment->jobs[side]->changes->hooks.count &&
        !experiment->jobs[!side]->changes->hooks.count)
        record_warn(record, "Only one side has a hook, so whatever it sets stays set for the other "
                            "side too. Give that side a hook that undoes it.");
}

void experiment_start(struct experiment *experiment)
{
    size_t count = experiment->session->catalogue.count;
    struct kt_strings varied = {0};
    experiment->tests = kt_allocate(count, sizeof *experiment->tests);
    experiment->document = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(experiment->document, "format", KT_FORMAT);
    kt_json_put_string(experiment->document, "kind", "ab");
    kt_json_put_number(experiment->document, "budget_seconds", (double)experiment->budget_ns / 1e9);
    kt_json_put_array(experiment->document, "sides");
    for (size_t i = 0; i < count; i++)
        contrast_varied_options(
            (const struct job *[]){&experiment->jobs[SIDE_A][i], &experiment->jobs[SIDE_B][i]},
            &varied);
    for (int side = 0; side < SIDES; side++)
        start_side(experiment, side, &varied);
    for (size_t i = 0; i < count; i++) {
        plan_test(experiment, i);
        judge(experiment, i, NULL);
    }
    kt_strings_free(&varied);
}

/* Returns the outcome for the progress line. */
static char *keep_pair(struct experiment *experiment, size_t index, unsigned number,
                       const struct pair *pair)
{
    struct experiment_test *test = &experiment->tests[index];
    const struct kt_json *states[SIDES];
    double values[SIDES];
    for (int side = 0; side < SIDES; side++) {
        values[side] = record_round(&experiment->records[side], index, number, &pair->trials[side]);
        states[side] = kt_json_get(pair->trials[side].result, "state");
        test->measured_seconds += pair->trials[side].measured_seconds;
    }
    if (number == 1)
        judge(experiment, index, states);
    /* Only running fixed work shows how many pairs of it the budget pays for. */
    if (!experiment->pair_count && number >= EXPERIMENT_FEWEST_PAIRS && number % 2 == 0 &&
        test->measured_seconds >= (double)experiment->budget_ns / 1e9)
        test->pair_count = number;
    const struct kt_json *headline = kt_json_first(kt_json_get(pair->trials->result, "metrics"));
    return kt_format("A %s, B %s %s", kt_number(values[SIDE_A]).text,
                     kt_number(values[SIDE_B]).text, kt_json_string(headline, "unit", ""));
}

static void run_pair(struct experiment *experiment, size_t index, unsigned number,
                     struct progress *progress)
{
    struct session *session = experiment->session;
    struct experiment_test *test = &experiment->tests[index];
    const struct job *job = &experiment->jobs[SIDE_B][index];
    struct pair pair = {{&experiment->jobs[SIDE_A][index], job},
                        {session_seed(session, job, number), test->side_ns, 0, test->sliced},
                        test->slice_ns,
                        test->first ^ (int)(number % 2),
                        &session->random};
    pair.plan.patience_ns =
        session_patience_ns(session, job->resized ? job : pair.jobs[SIDE_A],
                            (double)test->side_ns / 1e9, record_is_emulated(experiment->records));
    struct kt_error error = {0};
    char *outcome = NULL;
    progress_begin_step(progress, index, job->test->id);
    if (pair_run(&pair, &error) == 0) {
        outcome = keep_pair(experiment, index, number, &pair);
    } else if (!interrupt_signal()) {
        kt_error_prefix(&error, "side %s", pair.culprit == SIDE_A ? "A" : "B");
        take_out(experiment, index, kt_status_name(error.status), error.message);
        outcome = kt_format("%s: %s", kt_status_name(error.status), error.message);
    }
    pair_free(&pair);
    bool goes_on = record_goes_on(experiment->records, index);
    progress->tests[index].planned = goes_on ? test->pair_count : number;
    if (outcome)
        progress_end_step(progress, index, job->test->id, outcome, error.status != KT_OK);
    free(outcome);
}

/* One warning for each reason, however many tests it covers. */
static void warn_of_idle_changes(struct experiment *experiment)
{
    const struct catalogue *catalogue = &experiment->session->catalogue;
    for (size_t i = 0; i < catalogue->count; i++) {
        for (size_t k = 0; k < experiment->tests[i].idle.count; k++) {
            const char *reason = experiment->tests[i].idle.items[k];
            struct kt_text ids = {0};
            size_t count = 0;
            for (size_t other = 0; other < catalogue->count; other++)
                if (kt_strings_contain(&experiment->tests[other].idle, reason) &&
                    count++ < NAMED_TESTS)
                    kt_text_printf(&ids, "%s%s", count > 1 ? ", " : "", catalogue->tests[other].id);
            if (count > NAMED_TESTS)
                kt_text_printf(&ids, " and %zu more", count - NAMED_TESTS);
            record_warn(&experiment->records[SIDE_B], "A change has no effect on %s (%s).",
                        ids.data, reason);
            kt_text_free(&ids);
        }
    }
}

static bool is_due(const struct experiment *experiment, size_t index, unsigned number)
{
    return record_goes_on(experiment->records, index) &&
           number <= experiment->tests[index].pair_count;
}

void experiment_run(struct experiment *experiment, const struct destination *destination)
{
    size_t count = experiment->session->catalogue.count;
    struct progress progress;
    progress_start(&progress, count, "pair");
    for (size_t i = 0; i < count; i++)
        progress.tests[i].planned = is_due(experiment, i, 1) ? experiment->tests[i].pair_count : 0;
    for (bool more = true; more && !interrupt_signal();) {
        unsigned number = experiment->finished_pairs + 1;
        size_t *order = session_shuffle(experiment->session);
        more = false;
        for (size_t i = 0; i < count && !interrupt_signal(); i++) {
            if (is_due(experiment, order[i], number))
                run_pair(experiment, order[i], number, &progress);
            more = more || is_due(experiment, order[i], number + 1);
        }
        free(order);
        experiment->finished_pairs += !interrupt_signal();
        if (number == 1)
            warn_of_idle_changes(experiment);
        for (int side = 0; side < SIDES; side++)
            record_update(&experiment->records[side], !more && !interrupt_signal());
        if (more && !interrupt_signal())
            destination_save(destination, experiment->document);
    }
    progress_finish(&progress);
}

void experiment_free(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->session->catalogue.count; i++)
        kt_strings_free(&experiment->tests[i].idle);
    for (int side = 0; side < SIDES; side++)
        record_free(&experiment->records[side]);
    free(experiment->tests);
    kt_json_free(experiment->document);
}
