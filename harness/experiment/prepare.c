/* From a design and sides to an experiment that is ready to run. */
#include "parts.h"

#include "harness/base/profile.h"
#include "harness/machine/agent.h"
#include "harness/process/other_runs.h"
#include "harness/results/loader.h"
#include "harness/results/run_write.h"
#include <inttypes.h>
#include <ktoll/cpus.h>
#include <ktoll/scratch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int confine(const char *list, struct kt_error *error)
{
    struct kt_cpus wanted = {0}, allowed = {0};
    int result = kt_cpus_parse(list, &wanted, error) < 0 ? kt_fail_within(error, "--cpus")
                                                         : kt_cpus_allowed(&allowed, error);
    KT_SCOPED_MEMORY char *usable = kt_cpus_format(&allowed);
    for (size_t i = 0; result == 0 && i < wanted.count; i++) {
        size_t k = 0;
        while (k < allowed.count && allowed.ids[k] != wanted.ids[i])
            k++;
        if (k == allowed.count)
            result =
                kt_usage(error, "--cpus: CPU %u is not among those that this process may use (%s)",
                         wanted.ids[i], usable);
    }
    if (result == 0)
        result = kt_cpus_confine(wanted.ids, wanted.count, error);
    free(wanted.ids);
    free(allowed.ids);
    return result;
}

static int add_directory(struct kt_strings *options, const char *path, struct kt_error *error)
{
    struct stat status;
    char absolute[PATH_MAX]; /* because a wrapper may change directory */
    if (!realpath(path, absolute) || stat(absolute, &status) < 0)
        return kt_usage(error, "--dir %s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return kt_usage(error, "--dir %s is not a directory", path);
    kt_strings_printf(options, "--dir=%s", absolute);
    return 0;
}

static int add_common_options(const struct experiment *experiment, struct kt_strings *options,
                              struct kt_error *error)
{
    const struct experiment_design *design = experiment->design;
    kt_strings_printf(options, "--profile=%s", kt_profile_name(design->profile));
    if (design->placement)
        kt_strings_printf(options, "--placement=%s", design->placement);
    struct qemu_shape shape = {.cpus = kt_cpus_available()};
    if (experiment->in_guests && guests_choose_shape(&design->guest, &shape, error) < 0)
        return -1;
    /* All sides do the same work, even where a wrapper takes CPUs away from one. */
    if (design->cpu_count || experiment->side_count > 1 || experiment->in_guests)
        kt_strings_printf(options, "--cpu-count=%" PRIu64,
                          design->cpu_count ? design->cpu_count : shape.cpus);
    /* Each trial overrides this. Until then, a profile's own time must not pass for a difference.
     */
    if (design->budget_ns)
        kt_strings_add(options, "--time=100ms");
    if (design->directory && add_directory(options, design->directory, error) < 0)
        return -1;
    if (experiment->in_guests)
        kt_strings_add(options, "--dir=" AGENT_SCRATCH);
    return 0;
}

static int parse_side(struct experiment *experiment, size_t index, struct kt_error *error)
{
    struct experiment_side *side = &experiment->sides[index];
    const struct kt_strings *own = &side->changes.settings;
    if (changes_parse(&side->changes, &side->side->changes, error) < 0)
        return -1;
    if (experiment->design->budget_ns && (job_settings_have(own, "time") ||
                                          job_settings_have(&experiment->design->settings, "time")))
        return kt_usage(error, "ab sets the option time itself; use --budget");
    if (job_settings_have(own, "dir"))
        return kt_usage(error, "write dir:PATH in place of set:dir=PATH");
    return 0;
}

static int make_jobs(struct experiment *experiment, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings common = {0};
    int result = add_common_options(experiment, &common, error);
    experiment->test_count = experiment->catalogue.count;
    for (size_t i = 0; result == 0 && i < experiment->side_count; i++) {
        struct experiment_side *side = &experiment->sides[i];
        side->jobs = kt_allocate(experiment->test_count, sizeof *side->jobs);
        result = jobs_prepare(side->jobs, &experiment->catalogue, &common,
                              &experiment->design->settings, &side->changes, error);
        for (size_t k = 0; result == 0 && k < experiment->test_count; k++)
            result = job_resolve(
                &side->jobs[k], !experiment->design->make_machine && !experiment->in_guests, error);
    }
    return result;
}

int prepare_tests(struct experiment *experiment, struct kt_error *error)
{
    if (soundness_check(experiment, error) < 0 ||
        (experiment->runs->system && tuning_try_sides(experiment, error) < 0))
        return -1;
    for (size_t i = 0; i < experiment->test_count; i++) {
        sizing_begin(experiment, &experiment->tests[i]);
        if (experiment->runs->system)
            difference_judge_test(experiment, &experiment->tests[i]);
    }
    return 0;
}

static int make_machines(struct experiment *experiment, struct kt_error *error)
{
    struct machine *(*make)(void) = experiment->design->make_machine;
    if (experiment->in_guests)
        return guests_make_machines(experiment, error);
    for (size_t i = 0; i < experiment->side_count; i++) {
        experiment->sides[i].machine = make ? make() : machine_local();
        if (!runs_describe_machine(experiment, i, error))
            return -1;
    }
    return 0;
}

bool experiment_needs_guests(const struct experiment_design *design, const struct side *sides,
                             size_t side_count)
{
    for (const struct side *side = sides; side < sides + side_count; side++)
        for (size_t i = 0; i < side->changes.count; i++)
            if (kt_starts_with(side->changes.items[i], "boot:") ||
                kt_starts_with(side->changes.items[i], "kernel:"))
                return true;
    return design->in_guests || design->guest.kernel;
}

int experiment_prepare(struct experiment *experiment, const struct experiment_design *design,
                       const struct side *sides, size_t side_count, struct kt_error *error)
{
    *experiment = (struct experiment){.design = design,
                                      .sides = kt_allocate(side_count, sizeof *experiment->sides),
                                      .runs = kt_allocate(side_count, sizeof *experiment->runs),
                                      .side_count = side_count,
                                      .privacy = {.anonymous = design->anonymous},
                                      .random = kt_random_seeded(design->seed, 0)};
    experiment->scratch = design->directory ? design->directory : kt_scratch_default_parent();
    experiment->in_guests = experiment_needs_guests(design, sides, side_count);
    experiment->planned_boots = experiment->in_guests ? (unsigned)design->boots : 0;
    for (size_t i = 0; i < side_count; i++) {
        experiment->sides[i] =
            (struct experiment_side){.side = &sides[i], .run = &experiment->runs[i]};
        if (parse_side(experiment, i, error) < 0)
            return -1;
    }
    if ((design->cpus && confine(design->cpus, error) < 0) ||
        commands_load_catalogue(&experiment->catalogue, design->programs, &design->patterns,
                                &design->own, &experiment->sides->changes.settings, error) < 0 ||
        selection_apply(experiment, error) < 0 || make_jobs(experiment, error) < 0)
        return -1;
    kt_scratch_sweep(experiment->scratch);
    experiment->beginning = host_sample_now(NULL);
    experiment->tests = kt_allocate(experiment->test_count, sizeof *experiment->tests);
    for (size_t i = 0; i < experiment->test_count; i++)
        experiment->tests[i] =
            (struct experiment_test){.id = experiment->catalogue.tests[i].id,
                                     .is_command = experiment->catalogue.tests[i].is_command,
                                     .index = i,
                                     .job = &experiment->sides->jobs[i]};
    for (size_t i = 0; i < side_count; i++)
        if (runs_begin(experiment, i, error) < 0)
            return -1;
    for (size_t i = 0; i < side_count; i++)
        experiment->runs[i].design =
            result_keep(&experiment->runs[i], resume_describe_design(experiment));
    if (design->rounds || design->budget_ns)
        other_runs_announce();
    return make_machines(experiment, error) < 0 ? -1 : prepare_tests(experiment, error);
}

void experiment_free(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->side_count; i++) {
        struct experiment_side *side = &experiment->sides[i];
        if (side->machine)
            side->machine->calls->free(side->machine);
        jobs_free(side->jobs, side->jobs ? experiment->test_count : 0);
        changes_free(&side->changes);
        kt_strings_free(&side->tuned);
        result_run_free(&experiment->runs[i]);
    }
    for (size_t i = 0; experiment->tests && i < experiment->test_count; i++)
        kt_strings_free(&experiment->tests[i].unaffected);
    free(experiment->tests);
    free(experiment->runs);
    free(experiment->sides);
    guests_free(&experiment->guests);
    kt_strings_free(&experiment->without_metric);
    privacy_free(&experiment->privacy);
    catalogue_free(&experiment->catalogue);
    *experiment = (struct experiment){0};
}
