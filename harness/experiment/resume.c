/* Going on with an interrupted experiment, if nothing about it has changed. */
#include "parts.h"

#include "harness/host/tree.h"
#include "harness/results/run_write.h"
#include "harness/results/system_diff.h"
#include <string.h>
#include <sys/stat.h>

static void put_private(struct experiment *experiment, struct kt_json *object, const char *key,
                        const char *kind, const char *text)
{
    KT_SCOPED_MEMORY char *change = kt_format("%s%s", kind, text ? text : "");
    KT_SCOPED_MEMORY char *shown = privacy_change(&experiment->privacy, change);
    kt_json_put_string(object, key, text ? shown + strlen(kind) : NULL);
}

/* What no result holds: the machine's id or, since containers often lack one, the instant at which
 * ktoll was installed. */
static char *find_salt(void)
{
    char *machine_id = host_read("", "/etc/machine-id");
    struct stat program = {0};
    if (machine_id)
        return machine_id;
    stat("/proc/self/exe", &program);
    return kt_format("%jd.%ld", (intmax_t)program.st_ctim.tv_sec, program.st_ctim.tv_nsec);
}

/* Sixteen salted bits: enough to notice a slip, and no more. */
static double secrets_check(const struct experiment *experiment)
{
    KT_SCOPED(kt_strings_free) struct kt_strings hidden = {0};
    kt_strings_add_all(&hidden, &experiment->privacy.secrets);
    /* The paths in these are all stored alike. */
    if (experiment->design->anonymous) {
        kt_strings_add_all(&hidden, &experiment->design->settings);
        for (size_t i = 0; i < experiment->side_count; i++)
            kt_strings_add_all(&hidden, &experiment->sides[i].side->changes);
    }
    if (!hidden.count)
        return NAN;
    KT_SCOPED_MEMORY char *salt = find_salt();
    kt_strings_add(&hidden, salt);
    KT_SCOPED_MEMORY char *salted = kt_strings_join(&hidden, "\n");
    uint64_t hash = 0;
    for (const char *at = salted; *at; at++)
        hash = kt_mix(hash + (unsigned char)*at);
    return (double)(hash >> 48);
}

struct kt_json *resume_describe_design(struct experiment *experiment)
{
    const struct experiment_design *design = experiment->design;
    struct kt_json *object = kt_json_new(KT_JSON_OBJECT);
    struct kt_json *settings = kt_json_put_array(object, "set");
    for (size_t i = 0; i < design->settings.count; i++)
        put_private(experiment, settings, NULL, "set:", design->settings.items[i]);
    put_private(experiment, object, "server", "hook:", design->own.server);
    kt_json_put_string(object, "placement", design->placement);
    kt_json_put_string(object, "metric", design->metric);
    kt_json_put_number(object, "rounds", (double)design->rounds);
    kt_json_put_number(object, "budget", (double)design->budget_ns / 1e9);
    kt_json_put_number(object, "slice", (double)design->slice_ns / 1e9);
    kt_json_put_number(object, "precision", design->precision);
    kt_json_put_number(object, "boots", experiment->planned_boots);
    kt_json_put_number(object, "disk",
                       experiment->in_guests ? (double)design->guest.disk_bytes : NAN);
    kt_json_put_boolean(object, "whole-runs", design->whole_runs);
    kt_json_put_boolean(object, "explain", design->explain);
    kt_json_put_boolean(object, "anonymous", design->anonymous);
    kt_json_put_number(object, "hidden values", secrets_check(experiment));
    return object;
}

int resume_check_system(const struct result_run *then, const struct kt_json *record,
                        struct kt_error *error)
{
    KT_SCOPED(system_diff_free) struct system_diff diff = {0};
    if (!kt_json_equal(kt_json_get(then->system, "host_id"), kt_json_get(record, "host_id")))
        return kt_usage(error, "it was measured on another machine");
    system_diff_add_records(&diff, then->system, record);
    for (size_t i = 0; i < diff.count; i++) {
        const struct system_difference *found = &diff.items[i];
        /* A guest's free memory, and what the kernel sizes by it, vary from boot to boot. */
        if (!then->in_guest || found->meaning->confounder || found->meaning->mitigation ||
            found->meaning->fixed)
            return kt_usage(error, "%s was \"%s\" and is now \"%s\"", found->key, found->before,
                            found->after);
    }
    return 0;
}

/* A stored count is the one that really ran, and a wrapper can change those that follow the CPUs.
 * The wrapper, the settings and the system are compared apart. */
static bool same_options(const struct kt_json *then, const struct kt_json *now, bool wrapped)
{
    if (!then || then->count != now->count)
        return false;
    KT_JSON_EACH (option, now)
        if (!(wrapped && option->type == KT_JSON_NUMBER) &&
            !kt_json_equal(option, kt_json_get(then, option->key)))
            return false;
    return true;
}

static int check_settings(const struct result_run *then, const struct result_run *now,
                          struct kt_error *error)
{
    if (!then->design)
        return kt_usage(error, "it does not record its settings");
    KT_JSON_EACH (setting, now->design)
        if (!kt_json_equal(setting, kt_json_get(then->design, setting->key)))
            return kt_usage(error, "it was measured with other settings (%s)", setting->key);
    const char *other = strcmp(then->profile, now->profile) != 0              ? "profile"
                        : strcmp(then->cpus, now->cpus) != 0                  ? "set of CPUs"
                        : strcmp(then->wrap, now->wrap) != 0                  ? "wrapper"
                        : *now->label && strcmp(then->label, now->label) != 0 ? "label"
                        : then->seed != now->seed                             ? "seed"
                        : !kt_json_equal(then->build, now->build)             ? "build"
                        : then->test_count != now->test_count                 ? "choice of tests"
                                                                              : NULL;
    if (other)
        return kt_usage(error, "it was measured with another %s", other);
    for (size_t i = 0; i < now->test_count; i++) {
        const struct result_test *before = &then->tests[i], *after = &now->tests[i];
        if (strcmp(before->id, after->id) != 0 || before->revision != after->revision ||
            !same_options(before->defining, after->defining, *now->wrap) ||
            before->metric_count != after->metric_count ||
            before->metrics->sample_count != before->round_count)
            return kt_usage(error, "%s is not the test that it measured", after->id);
    }
    return 0;
}

/* A guest's stibp is named for what it really switches only once it has booted. */
static bool same_changes(const struct kt_strings *then, const struct kt_strings *now)
{
    bool same = then->count == now->count;
    for (size_t i = 0; same && i < now->count; i++)
        same = strcmp(then->items[i], now->items[i]) == 0 ||
               (kt_starts_with(then->items[i], "stibp") && kt_starts_with(now->items[i], "stibp"));
    return same;
}

static int check_run(const struct result_run *then, const struct result_run *now,
                     struct kt_error *error)
{
    if (check_settings(then, now, error) < 0)
        return -1;
    if (now->origin == RESULT_FROM_AB && !same_changes(&then->changes, &now->changes))
        return kt_usage(error, "%s had other changes", then->label);
    if (!now->system)
        return 0;
    if (!kt_json_equal(kt_json_get(then->system, "boot_id"), kt_json_get(now->system, "boot_id")))
        return kt_usage(error,
                        "it was measured in another boot; make a new one, and compare pools them");
    return resume_check_system(then, now->system, error);
}

#define SWAP(left, right)                                                                          \
    do {                                                                                           \
        __typeof__(left) swapped = (left);                                                         \
        (left) = (right);                                                                          \
        (right) = swapped;                                                                         \
    } while (0)

static void take_over(struct result_run *now, struct result_run *then)
{
    SWAP(now->tests, then->tests);
    SWAP(now->label, then->label);
    SWAP(now->id, then->id);
    SWAP(now->started, then->started);
    now->tags = now->tags ? now->tags : then->tags;
    if (now->in_guest) {
        now->system = then->system;
        now->kernel_config = then->kernel_config;
    }
    kt_warnings_add_all(&now->warnings, &then->warnings);
}

static void take_stock(struct experiment *experiment, size_t index)
{
    struct experiment_test *test = &experiment->tests[index];
    const struct result_test *stored = &experiment->runs->tests[index];
    test->ended = stored->status != RESULT_OK && stored->status != RESULT_NOT_RUN;
    for (size_t i = 0; i < stored->round_count; i++) {
        test->wall_seconds += stored->rounds[i].wall_seconds * (double)experiment->side_count;
        for (size_t side = 0; side < experiment->side_count; side++)
            test->measured_seconds += experiment->runs[side].tests[index].rounds[i].seconds;
        if (stored->rounds[i].boot > experiment->boot)
            experiment->boot = experiment->finished_boots = stored->rounds[i].boot;
    }
    test->rounds = (unsigned)stored->round_count;
    experiment->earlier_seconds += test->wall_seconds;
    if (test->rounds > experiment->finished_passes)
        experiment->finished_passes = test->rounds;
    if (test->rounds && !experiment->in_guests)
        sizing_after_round(experiment, test);
    if (test->planned_rounds < test->rounds || experiment->in_guests)
        test->planned_rounds = test->rounds;
}

int experiment_resume(struct experiment *experiment, struct result_set *earlier,
                      struct kt_error *error)
{
    if (earlier->run_count != experiment->side_count)
        return kt_usage(error, "it has another number of sides");
    for (size_t i = 0; i < experiment->side_count; i++) {
        if (check_run(&earlier->runs[i], &experiment->runs[i], error) < 0)
            return -1;
        for (size_t k = 0; k < experiment->test_count; k++)
            if (earlier->runs[i].tests[k].round_count != earlier->runs->tests[k].round_count)
                return kt_usage(error, "its sides have different rounds");
    }
    for (size_t i = 0; i < experiment->side_count; i++) {
        take_over(&experiment->runs[i], &earlier->runs[i]);
        experiment->lost_boots += kt_warnings_contain(&experiment->runs[i].warnings, "guest-lost");
    }
    for (size_t i = 0; i < experiment->test_count; i++)
        take_stock(experiment, i);
    if (experiment->planned_boots < experiment->boot)
        experiment->planned_boots = experiment->boot;
    return 0;
}
