#include "rounds.h"

#include "interrupt.h"
#include "progress.h"
#include <stdlib.h>

static void run_one(const struct job *job, size_t test, unsigned round, struct record *record,
                    struct progress *progress)
{
    const struct session *session = record->session;
    double seconds = kt_json_number(job_option(job, "time"), NULL, 0);
    struct trial_plan plan = {
        .seed = session_seed(session, job, round),
        .patience_ns = session_patience_ns(session, job, seconds, record_is_emulated(record))};
    struct trial trial;
    struct kt_error error = {0};
    char *outcome = NULL;
    progress_begin_step(progress, test, job->test->id);
    if (trial_start(&trial, job, &plan, &error) == 0 && trial_finish(&trial, &error) == 0) {
        const struct kt_json *headline = kt_json_first(kt_json_get(trial.result, "metrics"));
        outcome = kt_format("%s %s", kt_number(record_round(record, test, round, &trial)).text,
                            kt_json_string(headline, "unit", ""));
    } else if (!interrupt_signal()) {
        const char *status = kt_status_name(error.status);
        outcome = kt_format("%s: %s", status, error.message);
        if (round > 1)
            kt_error_prefix(&error, "in round %u", round);
        record_no_score(record, test, status, error.message);
        progress->tests[test].planned = round;
    }
    trial_free(&trial);
    if (outcome)
        progress_end_step(progress, test, job->test->id, outcome, !record_goes_on(record, test));
    free(outcome);
}

void rounds_run(struct session *session, const struct job *jobs, unsigned round_count,
                struct record *record, const struct destination *destination)
{
    size_t count = session->catalogue.count;
    struct progress progress;
    progress_start(&progress, count, "round");
    for (size_t i = 0; i < count; i++)
        progress.tests[i].planned = round_count;
    for (unsigned round = 1; round <= round_count && !interrupt_signal(); round++) {
        size_t *order = session_shuffle(session);
        for (size_t i = 0; i < count && !interrupt_signal(); i++)
            if (record_goes_on(record, order[i]))
                run_one(&jobs[order[i]], order[i], round, record, &progress);
        free(order);
        record_update(record, round == round_count && !interrupt_signal());
        if (round < round_count && !interrupt_signal())
            destination_save(destination, record->document);
    }
    progress_finish(&progress);
}
