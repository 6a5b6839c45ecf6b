#include "settings.h"

#include "harness/base/profile.h"
#include <ktoll/cpus.h>
#include <stdlib.h>
#include <string.h>

#define UNSET UINT64_MAX
#define DAY_NS 86400e9

static const struct kt_option stored_options[] = {
    {"threads", KT_COUNT(struct runner_settings, threads), .preset = "1", .min = 1, .max = 16384,
     .help = "workers; cpus stands for the number of available CPUs"},
    {"placement", KT_CHOICE(struct runner_settings, placement, "same-cpu|spread|free"),
     .preset = "spread", .help = "how workers and servers are pinned to the allowed CPUs"},
    {"time", KT_DURATION(struct runner_settings, time_ns), .letter = 't', .preset = "1s",
     .min = 1e6, .max = DAY_NS, .incidental = true, .help = "how long a steady test is measured"},
    {"warmup", KT_DURATION(struct runner_settings, warmup_ns), .max = DAY_NS, .incidental = true,
     .help = "untimed work first; unless given, an eighth of --time and at most 1s"},
    {"seed", KT_COUNT(struct runner_settings, seed), .incidental = true,
     .help = "seed of all random choices; unless given, a fresh one"},
    {"dir", KT_TEXT(struct runner_settings, directory), .value_name = "DIR", .incidental = true,
     .help = "where to make scratch space; unless given, TMPDIR, /var/tmp or /tmp"},
    {0},
};

static const struct kt_option steering_options[] = {
    {"profile", KT_CHOICE(struct runner_settings, profile, KT_PROFILES), .preset = "standard",
     .incidental = true,
     .help = "sizes and time as in `ktoll run`; only full has the original's sizes"},
    {"cpu-count", KT_COUNT(struct runner_settings, cpu_count), .min = 1, .max = 16384,
     .incidental = true, .help = "size the test as for this many available CPUs"},
    {"json", KT_FLAG(struct runner_settings, json), .incidental = true,
     .help = "print the result as JSON"},
    {"slices", KT_FLAG(struct runner_settings, slices), .incidental = true,
     .help = "stay alive and run one slice for each request on standard input"},
    {"windows", KT_FLAG(struct runner_settings, windows), .incidental = true,
     .help = "first print, as JSON, when the timed work began and ended"},
    {"describe", KT_FLAG(struct runner_settings, describe), .incidental = true,
     .help = "print the test's description and resolved options as JSON, and run nothing"},
    {0},
};

static int bind_all(struct runner_settings *settings, const struct kt_test *test,
                    uint64_t cpu_count, struct kt_error *error)
{
    *settings = (struct runner_settings){.test = test, .options.cpu_count = (unsigned)cpu_count};
    /* Aligned, so that a test may keep parts of its state on cache lines of their own. */
    size_t state_bytes = (test->state_size / KT_CACHE_LINE + 1) * KT_CACHE_LINE;
    settings->state = aligned_alloc(KT_CACHE_LINE, state_bytes);
    if (!settings->state)
        return kt_fail_errno(error, "allocate the test's state");
    memset(settings->state, 0, state_bytes);
    if (kt_options_bind(&settings->options, test->options, settings->state, error) < 0)
        return -1;
    settings->own_count = settings->options.count;
    if (kt_options_bind(&settings->options, stored_options, settings, error) < 0)
        return -1;
    settings->stored_count = settings->options.count;
    settings->warmup_ns = settings->seed = UNSET;
    return kt_options_bind(&settings->options, steering_options, settings, error);
}

unsigned runner_steps(const struct runner_settings *settings)
{
    return settings->profile == KT_FULL ? 0 : settings->test->steps;
}

static int check(struct runner_settings *settings, struct kt_error *error)
{
    const struct kt_test *test = settings->test;
    if (test->flags & KT_ONE_WORKER && settings->threads > 1)
        return kt_usage(error, "%s has one worker; the nearest valid value of --threads is 1",
                        test->name);
    if (test->flags & KT_FIXED_WORK && settings->slices && !runner_steps(settings))
        return kt_usage(error, "%s does a fixed amount of work, and cannot run in --slices",
                        test->name);
    if (settings->seed == UNSET)
        settings->seed = (uint32_t)kt_random_fresh();
    if (settings->warmup_ns == UNSET)
        settings->warmup_ns = settings->time_ns / 8 < KT_SECOND ? settings->time_ns / 8 : KT_SECOND;
    return 0;
}

int runner_settings_parse(struct runner_settings *settings, const struct kt_test *test,
                          const struct kt_strings *arguments, struct kt_error *error)
{
    static const char *const profile_time[] = {
        [KT_QUICK] = "time=150ms", [KT_STANDARD] = "time=400ms", [KT_FULL] = "time=5s"};
    const char *const profile_sizes[] = {[KT_QUICK] = test->quick, [KT_FULL] = test->full};
    struct kt_options *options = &settings->options;

    /* The profile and the CPU count set what the other arguments override, so a first pass finds
     * those two. */
    if (bind_all(settings, test, 0, error) < 0 ||
        kt_options_parse(options, arguments->count, arguments->items, NULL, error) < 0)
        return -1;
    unsigned profile = settings->profile;
    bool profile_given = kt_options_find(options, "profile")->given;
    uint64_t cpu_count = settings->cpu_count ? settings->cpu_count : kt_cpus_available();
    runner_settings_free(settings);

    if (bind_all(settings, test, cpu_count, error) < 0 ||
        kt_options_apply(options, profile_given ? profile_time[profile] : NULL, error) < 0 ||
        kt_options_apply(options, test->defaults, error) < 0 ||
        kt_options_apply(options, profile_sizes[profile], error) < 0 ||
        kt_options_parse(options, arguments->count, arguments->items, NULL, error) < 0)
        return -1;
    if (test->configure) {
        settings->configured = *test;
        settings->test = &settings->configured;
        if (test->configure(&settings->configured, settings->state, error) < 0)
            return -1;
    }
    return check(settings, error);
}

void runner_settings_free(struct runner_settings *settings)
{
    kt_options_free(&settings->options);
    free(settings->state);
    settings->state = NULL;
}

void runner_settings_record(const struct runner_settings *settings, struct kt_json *result)
{
    struct kt_options stored = {.items = settings->options.items, .count = settings->stored_count};
    kt_json_put(result, "options", kt_options_values(&stored));
    struct kt_json *defining = kt_json_put_array(result, "defining");
    for (size_t i = 0; i < stored.count; i++)
        if (!stored.items[i].option->incidental)
            kt_json_put_string(defining, NULL, stored.items[i].option->name);
}
