#include "sampler.h"

#include "harness/host/tree.h"
#include <ktoll/cpus.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROCESS_IDS = 1 << 22, KERNEL_THREAD_FLAG = 0x00200000, USUAL_MOST_HITS = 1 << 19 };
enum owner { UNKNOWN, OURS, FOREIGN };

static char *explain_refusal(const char *root, const struct kt_error *error)
{
    double paranoid = host_read_number(root, "/proc/sys/kernel/perf_event_paranoid");
    KT_SCOPED_MEMORY char *cause =
        isnan(paranoid) ? kt_copy("this kernel lacks CONFIG_PERF_EVENTS")
        : error->code == EACCES && paranoid > 1
            ? kt_format(
                  "kernel.perf_event_paranoid is %.0f, which forbids sampling the kernel. Run "
                  "as root, or with CAP_PERFMON and CAP_SYSLOG, or set it to 0",
                  paranoid)
            : kt_format("%s. A container or a security module may forbid it", error->message);
    return kt_format("--explain tells only user time from kernel time: %s. Guests (--kernel) "
                     "need no permission.",
                     cause);
}

static char *explain_missing_names(const char *root)
{
    double restriction = host_read_number(root, "/proc/sys/kernel/kptr_restrict");
    if (!host_exists(root, "/proc/kallsyms"))
        return kt_copy("--explain names no functions, since this kernel lacks CONFIG_KALLSYMS.");
    return kt_format("--explain names no functions, since /proc/kallsyms hides their addresses: "
                     "kernel.kptr_restrict is %.0f. %s.",
                     restriction,
                     restriction >= 2 ? "Set it to 1 and run as root"
                                      : "Run as root or with CAP_SYSLOG, or set both it and "
                                        "kernel.perf_event_paranoid to 0");
}

static void open_recorder(struct sampler *sampler, const struct kt_json *request,
                          struct kt_json *answer)
{
    const char *root = sampler->kernel->root;
    struct kt_error error = {0};
    bool own_tasks_only;
    double cpu_ns = kt_json_number(request, "seconds", 0) * 1e9 * kt_cpus_available();
    double period_ns = fmax(kt_json_number(request, "period_ns", 1e6), cpu_ns / USUAL_MOST_HITS);
    sampler->recorder =
        recorder_open(sampler->kernel, (uint64_t)period_ns, &own_tasks_only, &error);
    kt_json_put_boolean(answer, "open", sampler->recorder);
    if (!sampler->recorder) {
        host_put_owned(answer, "limit", explain_refusal(root, &error));
        return;
    }
    symbols_refresh(&sampler->symbols, root);
    if (!sampler->symbols.count)
        host_put_owned(answer, "limit", explain_missing_names(root));
    else if (own_tasks_only)
        kt_json_put_string(answer, "limit",
                           "--explain may not sample whole CPUs, so it misses kernel threads and "
                           "very short-lived tasks, and adds time to each switch and fork. Run as "
                           "root, or set kernel.perf_event_paranoid to 0.");
}

static bool is_kernel_thread(const char *root, uint32_t process)
{
    KT_SCOPED_MEMORY char *path = kt_format("/proc/%u/stat", process),
                          *status = host_read(root, path);
    const char *field = status ? strrchr(status, ')') : NULL;
    for (int i = 0; field && i < 7; i++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & KERNEL_THREAD_FLAG;
}

static bool counts(unsigned char *owners, const char *root, uint32_t process)
{
    /* A task has no id in the last moments of its exit. */
    if (process >= PROCESS_IDS)
        return true;
    if (owners[process] == UNKNOWN)
        owners[process] = is_kernel_thread(root, process) ? OURS : FOREIGN;
    return owners[process] == OURS;
}

static int by_time(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* Leaves only the hits that count. */
static void select_hits(struct recording *recording, const struct kt_json *windows,
                        const char *root)
{
    KT_SCOPED_MEMORY unsigned char *owners = kt_allocate(PROCESS_IDS, 1);
    uint32_t self = (uint32_t)getpid();
    bool inside = false;
    size_t kept = 0;
    KT_JSON_EACH (edge, windows)
        *KT_APPEND(recording->hits, recording->hit_count) =
            (struct hit){.time_ns = (uint64_t)kt_json_number(edge, NULL, 0), .kind = HIT_EDGE};
    if (recording->hit_count)
        qsort(recording->hits, recording->hit_count, sizeof *recording->hits, by_time);
    for (size_t i = 0; i < recording->hit_count; i++) {
        struct hit hit = recording->hits[i];
        if (hit.kind == HIT_EDGE)
            inside = !inside;
        else if (hit.kind == HIT_BIRTH && hit.process < PROCESS_IDS && hit.parent < PROCESS_IDS)
            owners[hit.process] =
                hit.parent == self || counts(owners, root, hit.parent) ? OURS : FOREIGN;
        else if (hit.kind == HIT_PERIOD && inside && counts(owners, root, hit.process))
            recording->hits[kept++] = hit;
    }
    recording->hit_count = kept;
}

static void put_hits(struct kt_json *answer, const struct recording *recording,
                     const struct symbols *symbols)
{
    static const char *const counters[] = {[HIT_CYCLES] = "cycles",
                                           [HIT_INSTRUCTIONS] = "instructions",
                                           [HIT_BRANCH_MISSES] = "branch_misses"};
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    double counts[HIT_SOURCES] = {0}, user = 0;
    for (size_t i = 0; i < recording->hit_count; i++) {
        const struct hit *hit = &recording->hits[i];
        counts[hit->source]++;
        user += hit->source == HIT_TIMER && !hit->address;
        if (hit->source == HIT_TIMER && hit->address && symbols->count) {
            const char *name = symbols_resolve(symbols, hit->address);
            kt_strings_add(&names, name ? name : SAMPLER_GENERATED_CODE);
        }
    }
    kt_json_put_number(answer, "period_ns", (double)recording->periods[HIT_TIMER]);
    kt_json_put_number(answer, "user_hits", user);
    kt_json_put_number(answer, "kernel_hits", counts[HIT_TIMER] - user);
    for (int source = HIT_TIMER + 1; source < HIT_SOURCES; source++)
        if (recording->periods[source])
            kt_json_put_number(answer, counters[source],
                               counts[source] * (double)recording->periods[source]);
    struct kt_json *functions = kt_json_put_object(answer, "functions");
    kt_strings_sort(&names);
    for (size_t first = 0, end = 0; first < names.count; first = end) {
        while (end < names.count && strcmp(names.items[end], names.items[first]) == 0)
            end++;
        kt_json_put_number(functions, names.items[first], (double)(end - first));
    }
}

/* Without windows, it only closes. */
static void close_recorder(struct sampler *sampler, const struct kt_json *windows,
                           struct kt_json *answer)
{
    if (!sampler->recorder)
        return;
    struct recording recording = recorder_close(sampler->recorder);
    sampler->recorder = NULL;
    if (windows && recording.periods[HIT_TIMER]) {
        select_hits(&recording, windows, sampler->kernel->root);
        put_hits(answer, &recording, &sampler->symbols);
    }
    free(recording.hits);
}

static void put_lacking(struct symbols *symbols, const struct kt_json *names,
                        struct kt_json *answer)
{
    struct kt_json *lacking = kt_json_put_array(answer, "names");
    KT_JSON_EACH (item, symbols->count ? names : NULL) {
        const char *name = kt_json_string(item, NULL, "");
        if (strcmp(name, SAMPLER_GENERATED_CODE) != 0 && !symbols_have(symbols, name))
            kt_json_put_string(lacking, NULL, name);
    }
}

struct kt_json *sampler_answer(struct sampler *sampler, const struct kt_json *request)
{
    struct kt_json *answer = kt_json_new(KT_JSON_OBJECT);
    const char *verb = kt_json_string(request, "do", "");
    if (strcmp(verb, "open") == 0 && !sampler->recorder)
        open_recorder(sampler, request, answer);
    else if (strcmp(verb, "close") == 0)
        close_recorder(sampler, kt_json_get(request, "windows"), answer);
    else if (strcmp(verb, "lacks") == 0)
        put_lacking(&sampler->symbols, kt_json_get(request, "names"), answer);
    else if (sampler->recorder)
        recorder_switch(sampler->recorder, strcmp(verb, "resume") == 0);
    return answer;
}

void sampler_free(struct sampler *sampler)
{
    close_recorder(sampler, NULL, NULL);
    symbols_free(&sampler->symbols);
}
