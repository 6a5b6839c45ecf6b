#include "session.h"

#include "presence.h"
#include <ktoll/clock.h>
#include <ktoll/cpus.h>
#include <ktoll/scratch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const struct kt_option session_options[] = {
    {"profile", KT_CHOICE(struct session_settings, profile, "quick|standard|full"),
     .preset = "standard", .help = "sizes and times; only full has the originals' sizes"},
    {"output", KT_TEXT(struct session_settings, output), .value_name = "FILE", .letter = 'o',
     .help = "where to store the result; - is standard output"},
    {"force", KT_FLAG(struct session_settings, force), .help = "replace an existing --output"},
    {"set", KT_LIST(struct session_settings, set), .value_name = "[TEST:]OPTION=VALUE",
     .help = "an option for the tests that have it; TEST is a pattern; may be repeated"},
    {"dir", KT_TEXT(struct session_settings, directory), .value_name = "DIR",
     .help = "where tests make their scratch space; unless given, TMPDIR, /var/tmp or /tmp"},
    {"cpus", KT_TEXT(struct session_settings, cpus), .value_name = "LIST",
     .help = "use only these CPUs, such as 2-3,8"},
    {"placement", KT_TEXT(struct session_settings, placement), .value_name = "PLACEMENT",
     .choices = "same-cpu|spread|free",
     .help = "how to pin all tests, in place of each one's own way"},
    {"seed", KT_COUNT(struct session_settings, seed),
     .help = "seed of the order and of the tests' seeds; unless given, a fresh one"},
    {"timeout", KT_DURATION(struct session_settings, timeout_ns), .min = 1e6, .max = 30 * 86400e9,
     .help = "fail a test whose process takes longer; unless given, it follows the profile"},
    {"anonymous", KT_FLAG(struct session_settings, anonymous),
     .help = "store no paths, and no boot flags unrelated to performance"},
    {0},
};

static int confine(const char *list, struct kt_error *error)
{
    struct kt_cpus wanted = {0}, allowed = {0};
    int result = kt_cpus_parse(list, &wanted, error) < 0 ? kt_fail_within(error, "--cpus")
                                                         : kt_cpus_allowed(&allowed, error);
    for (size_t i = 0; result == 0 && i < wanted.count; i++) {
        size_t k = 0;
        while (k < allowed.count && allowed.ids[k] != wanted.ids[i])
            k++;
        if (k < allowed.count)
            continue;
        char *usable = kt_cpus_format(&allowed);
        result = kt_usage(error, "--cpus: CPU %u is not among those that this process may use (%s)",
                          wanted.ids[i], usable);
        free(usable);
    }
    if (result == 0)
        result = kt_cpus_confine(wanted.ids, wanted.count, error);
    free(wanted.ids);
    free(allowed.ids);
    return result;
}

static int add_directory(struct session *session, const char *path, struct kt_error *error)
{
    struct stat status;
    /* Absolute, because a wrapper may change directory. */
    char *absolute = realpath(path, NULL);
    int result = 0;
    if (!absolute || stat(absolute, &status) < 0)
        result = kt_usage(error, "--dir %s: %s", path, strerror(errno));
    else if (!S_ISDIR(status.st_mode))
        result = kt_usage(error, "--dir %s is not a directory", path);
    else
        kt_strings_printf(&session->common, "--dir=%s", absolute);
    free(absolute);
    return result;
}

int session_open(struct session *session, const struct session_settings *settings,
                 const struct kt_invocation *call, struct kt_error *error)
{
    uint64_t seed = kt_given(call, "seed") ? settings->seed : (uint32_t)kt_random_fresh();
    *session = (struct session){settings, .seed = seed, .random = kt_random_seeded(seed, 0)};
    kt_strings_printf(&session->common, "--profile=%s", session_profile_name(session));
    if (settings->placement)
        kt_strings_printf(&session->common, "--placement=%s", settings->placement);
    if ((settings->cpus && confine(settings->cpus, error) < 0) ||
        (settings->directory && add_directory(session, settings->directory, error) < 0) ||
        catalogue_load(&session->catalogue, &call->operands, error) < 0)
        return -1;
    kt_scratch_sweep(session_directory(session));
    presence_announce();
    session->beginning = host_sample_now(NULL);
    return 0;
}

void session_free(struct session *session)
{
    catalogue_free(&session->catalogue);
    kt_strings_free(&session->common);
}

const char *session_profile_name(const struct session *session)
{
    static const char *const names[] = {"quick", "standard", "full"};
    return names[session->settings->profile];
}

const char *session_directory(const struct session *session)
{
    const char *chosen = session->settings->directory;
    return chosen ? chosen : kt_scratch_default_parent();
}

size_t *session_shuffle(struct session *session)
{
    size_t count = session->catalogue.count, *order = kt_allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    kt_random_shuffle(&session->random, order, count, sizeof *order);
    return order;
}

uint64_t session_seed(const struct session *session, const struct job *job, unsigned round)
{
    uint64_t mixed = kt_mix(session->seed) + round;
    for (const char *at = job->test->id; *at; at++)
        mixed = kt_mix(mixed) + (unsigned char)*at;
    return (uint32_t)kt_mix(mixed);
}

uint64_t session_patience_ns(const struct session *session, const struct job *job, double seconds,
                             bool emulated)
{
    static const double set_up_seconds[] = {30, 60, 3600};
    if (session->settings->timeout_ns)
        return session->settings->timeout_ns;
    double allowance = set_up_seconds[session->settings->profile];
    allowance *= job->resized || emulated ? 10 : 1;
    seconds += kt_json_number(job_option(job, "warmup"), NULL, 0);
    return (uint64_t)((allowance + 3 * seconds) * 1e9);
}
