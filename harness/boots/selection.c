#include "selection.h"
#include "harness/experiment/job.h"

static int check_settings(const struct plan *plan, const struct catalogue *catalogue,
                          struct kt_error *error)
{
    struct kt_strings common = {0};
    struct changes none = {0};
    struct job *jobs = kt_allocate(catalogue->count, sizeof *jobs);
    kt_strings_printf(&common, "--profile=%s", kt_profile_name(plan->profile));
    kt_strings_printf(&common, "--cpu-count=%u", plan->cpu_count);
    int result = jobs_prepare(jobs, catalogue, &common, &plan->settings, &none, error);
    for (size_t i = 0; result == 0 && i < catalogue->count; i++)
        result = job_resolve(&jobs[i], false, error);
    jobs_free(jobs, catalogue->count);
    kt_strings_free(&common);
    return result;
}

int boots_select_tests(struct plan *plan, const struct kt_strings *patterns, struct kt_error *error)
{
    struct catalogue catalogue;
    int result = catalogue_load(&catalogue, NULL, patterns, error);
    if (result == 0 && plan->settings.count)
        result = check_settings(plan, &catalogue, error);
    for (size_t i = 0; i < catalogue.count && result == 0; i++)
        kt_strings_add(&plan->tests, catalogue.tests[i].id);
    catalogue_free(&catalogue);
    return result;
}
