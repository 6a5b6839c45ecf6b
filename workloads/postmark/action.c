#include "action.h"

#include "report.h"
#include <fcntl.h>
#include <ktoll/file.h>
#include <ktoll/runner.h>
#include <ktoll/scratch.h>
#include <unistd.h>

struct job {
    struct pm_settings settings;
    struct pm_spool *spool; /* shared with the supervised process, which fills its tallies */
};

static int run_phases(struct pm_spool *spool, const struct pm_settings *settings,
                      struct kt_error *error)
{
    bool done = pm_spool_open(spool, settings, error) == 0 && pm_spool_create(spool, error) == 0 &&
                pm_spool_transact(spool, spool->settings.transactions, error) == 0 &&
                pm_spool_audit(spool, error) == 0 && pm_spool_delete(spool, error) == 0;
    pm_spool_close(spool);
    return done ? 0 : -1;
}

/* The supervisor made the first location's scratch space; this makes the others'. */
static int run_job(void *argument, const char *directory, struct kt_error *error)
{
    const struct job *job = argument;
    struct pm_settings settings = job->settings;
    struct kt_scratch spaces[PM_MAX_LOCATIONS] = {0};
    settings.locations[0].path = directory;
    int result = 0;
    for (size_t index = 1; result == 0 && index < settings.location_count; index++) {
        result = kt_scratch_create(&spaces[index], settings.locations[index].path, error);
        settings.locations[index].path = spaces[index].path;
    }
    if (result == 0)
        result = run_phases(job->spool, &settings, error);
    struct kt_error later_error;
    for (size_t index = 1; index < settings.location_count; index++)
        if (kt_scratch_remove(&spaces[index], result ? &later_error : error) != 0)
            result = -1;
    return result;
}

static int run(const struct pm_action *action, const char *directory, struct kt_text *report,
               struct kt_error *error)
{
    struct job job = {action->settings, kt_shared_map(sizeof *job.spool, error)};
    if (!job.spool)
        return -1;
    if (directory || job.settings.location_count == 0) {
        job.settings.locations[0] = (struct pm_location){directory ? directory : ".", 1};
        job.settings.location_count = 1;
    }
    unsigned flags = KT_USES_FILES | (job.settings.location_count > 1 ? KT_MUST_TEAR_DOWN : 0);
    int result = kt_supervise(run_job, &job, flags, job.settings.locations[0].path, error);
    if (result == 0) {
        (action->terse ? pm_report_terse : pm_report_verbose)(report, job.spool->tallies);
        uint64_t reversed = job.spool->tallies[PM_TRANSACTIONS].reversed;
        if (reversed > 0)
            fprintf(stderr,
                    "Note: %ju creates and deletes were turned into their opposite, to keep "
                    "between 1 and %ju files.\n",
                    (uintmax_t)reversed, (uintmax_t)(2 * job.settings.files));
    }
    kt_shared_unmap(job.spool, sizeof *job.spool);
    return result;
}

int pm_perform(const struct pm_action *action, const char *directory, struct kt_error *error)
{
    /* Opened first, so that a long run is not lost to a bad name. */
    int output = action->output ? open(action->output, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
    if (action->output && output < 0)
        return kt_fail_errno(error, "open %s for the report", action->output);
    struct kt_text report = {0};
    int result = 0;
    if (action->verb == PM_RUN)
        result = run(action, directory, &report, error);
    else if (action->verb == PM_SHOW)
        pm_report_settings(&report, action);
    else
        pm_script_describe(&report);
    if (result == 0 && output >= 0 && kt_write_all(output, report.data, report.length) != 0)
        result = kt_fail_errno(error, "append to %s", action->output);
    if (report.data && (output < 0 || result != 0))
        fputs(report.data, stdout);
    kt_close(&output);
    kt_text_free(&report);
    return result;
}
