/* Puts the system record together, and holds the parts that are a few lines each. */
#include "boot_flags.h"
#include "host.h"
#include "parts.h"
#include "tree.h"

#include "harness/base/cgroup.h"
#include "harness/base/task_state.h"
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <ktoll/scratch.h>
#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static void add_boot_flags(struct kt_json *kernel, const char *root, const struct host_names *names,
                           bool anonymous)
{
    KT_SCOPED(kt_strings_free) struct kt_strings flags = {0};
    if (!host_flags_read(root, &flags)) {
        kt_json_put_null(kernel, "boot_flags");
        return;
    }
    struct kt_json *shown = kt_json_put_array(kernel, "boot_flags");
    for (size_t i = 0; i < flags.count; i++) {
        /* The values of these are keywords and numbers, even on a host called "auto". */
        if (host_flag_affects_speed(flags.items[i]) && !host_is_secret(flags.items[i]))
            kt_json_put_string(shown, NULL, flags.items[i]);
        else if (!anonymous)
            host_put_owned(shown, NULL, host_names_hide_setting(names, flags.items[i]));
    }
}

static void add_kernel(struct kt_json *record, const char *root, const struct host_names *names,
                       bool anonymous)
{
    struct utsname system;
    bool asked = !*root && uname(&system) == 0;
    KT_SCOPED_MEMORY char *release =
        asked ? kt_copy(system.release) : host_read(root, "/proc/sys/kernel/osrelease");
    KT_SCOPED_MEMORY char *version =
        asked ? kt_copy(system.version) : host_read(root, "/proc/sys/kernel/version");
    struct kt_json *kernel = kt_json_put_object(record, "kernel");
    host_put_owned(kernel, "release", host_names_hide(names, release));
    host_put_owned(kernel, "version", host_names_hide(names, version));
    add_boot_flags(kernel, root, names, anonymous);
    host_add_config(kernel, root, release);

    KT_SCOPED_MEMORY char *description = host_read(root, "/etc/os-release");
    if (!description)
        description = host_read(root, "/usr/lib/os-release");
    host_put_owned(record, "distribution", host_field(description, "PRETTY_NAME"));
}

static void add_memory(struct kt_json *record, const char *root)
{
    struct kt_json *memory = kt_json_put_object(record, "memory");
    KT_SCOPED_MEMORY char *sizes = host_read(root, "/proc/meminfo");
    kt_json_put_number(memory, "total_bytes", host_field_number(sizes, "MemTotal") * 1024);
    kt_json_put_number(memory, "swap_bytes", host_field_number(sizes, "SwapTotal") * 1024);
    kt_json_put_number(memory, "limit_bytes", kt_memory_limit_bytes(root));
    kt_json_put_number(memory, "page_bytes", *root ? NAN : (double)sysconf(_SC_PAGESIZE));
    host_put_owned(memory, "huge_pages",
                   host_read_choice(root, "/sys/kernel/mm/transparent_hugepage/enabled"));
    host_put_owned(memory, "huge_pages_defrag",
                   host_read_choice(root, "/sys/kernel/mm/transparent_hugepage/defrag"));
}

static void add_vulnerabilities(struct kt_json *record, const char *root)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    KT_SCOPED_MEMORY char *directory = kt_format("%s" HOST_CPU_DIRECTORY "/vulnerabilities/", root);
    struct kt_error ignored;
    kt_list_directory(directory, &names, &ignored);
    struct kt_json *states = kt_json_put(record, "vulnerabilities",
                                         kt_json_new(names.count ? KT_JSON_OBJECT : KT_JSON_NULL));
    for (size_t i = 0; i < names.count; i++)
        host_put_owned(states, names.items[i], host_read(directory, names.items[i]));
}

/* The best of several batches, so that an interruption does not count. */
static double clock_cost_ns(void)
{
    enum { BATCHES = 8, READS = 256 };
    double best_ns = INFINITY;
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t start_ns = kt_now_ns(), end_ns = start_ns;
        for (int i = 0; i < READS; i++)
            end_ns = kt_now_ns();
        best_ns = fmin(best_ns, (double)(end_ns - start_ns) / READS);
    }
    return best_ns > 0 ? round(best_ns * 10) / 10 : NAN;
}

/* The smallest step that the clock is seen to take. clock_getres claims 1 ns for any counter. */
static double clock_resolution_ns(void)
{
    uint64_t smallest_ns = UINT64_MAX, start_ns = kt_now_ns(), last_ns = start_ns;
    for (int steps = 0; steps < 100 && last_ns - start_ns < 5 * KT_MILLISECOND;) {
        uint64_t now_ns = kt_now_ns();
        if (now_ns == last_ns)
            continue;
        if (now_ns - last_ns < smallest_ns)
            smallest_ns = now_ns - last_ns;
        last_ns = now_ns;
        steps++;
    }
    return (double)smallest_ns;
}

static void add_clock(struct kt_json *record, const char *root)
{
    struct kt_json *clock = kt_json_put_object(record, "clock");
    host_put_owned(
        clock, "source",
        host_read(root, "/sys/devices/system/clocksource/clocksource0/current_clocksource"));
    kt_json_put_number(clock, "cost_ns", *root ? NAN : clock_cost_ns());
    kt_json_put_number(clock, "resolution_ns", *root ? NAN : clock_resolution_ns());
}

static void add_load(struct kt_json *record, const char *root)
{
    enum { AVERAGE = 0, RUNNING = 3 };
    KT_SCOPED_MEMORY char *line = host_read(root, "/proc/loadavg");
    KT_SCOPED(kt_strings_free) struct kt_strings fields = {0};
    kt_strings_split(&fields, line ? line : "", " ");
    bool known = fields.count > RUNNING;
    struct kt_json *load = kt_json_put_object(record, "load");
    kt_json_put_number(load, "average", known ? strtod(fields.items[AVERAGE], NULL) : NAN);
    kt_json_put_number(load, "running",
                       known ? fmax(strtod(fields.items[RUNNING], NULL) - 1, 0) : NAN);
}

struct kt_json *host_record(const struct host_request *request)
{
    const char *root = request->root ? request->root : "";
    const char *scratch = request->scratch;
    if (!scratch)
        scratch = *root ? "/var/tmp" : kt_scratch_default_parent();
    KT_SCOPED(host_names_free) struct host_names names = host_names_find(root);
    KT_SCOPED_MEMORY char *cpuinfo = host_read(root, "/proc/cpuinfo");

    struct kt_json *record = kt_json_new(KT_JSON_OBJECT);
    host_put_owned(record, "host_id", host_identity(root));
    host_put_owned(record, "boot_id", host_read(root, "/proc/sys/kernel/random/boot_id"));
    host_add_platform(record, root, cpuinfo);
    host_add_cpu(record, root, cpuinfo);
    add_memory(record, root);
    add_kernel(record, root, &names, request->anonymous);
    add_vulnerabilities(record, root);
    host_add_settings(record, root, scratch);
    kt_json_put(record, "task", *root ? kt_json_new(KT_JSON_NULL) : kt_task_state());
    add_clock(record, root);
    host_add_scratch(record, root, scratch, &names, request->anonymous);
    add_load(record, root);
    kt_json_put_boolean(record, "anonymous", request->anonymous);
    return record;
}

char *host_summary(const struct kt_json *record)
{
    const struct kt_json *cpu = kt_json_get(record, "cpu");
    const char *platform = kt_json_string(record, "virtualization", "unknown");
    const char *file_system = kt_json_string(kt_json_get(record, "scratch"), "file_system", NULL);
    double online = kt_json_number(cpu, "online", 0);

    struct kt_text line = {0};
    kt_text_add(&line, kt_json_string(cpu, "model", "unknown CPU"));
    if (online > 0)
        kt_text_printf(&line, ", %.0f CPU%s", online, online == 1 ? "" : "s");
    if (kt_json_boolean(record, "emulated", false))
        kt_text_add(&line, " (emulated)");
    else if (strcmp(platform, "none") != 0 && strcmp(platform, "unknown") != 0)
        kt_text_printf(&line, " (%s)", platform);
    kt_text_printf(&line, ", Linux %s",
                   kt_json_string(kt_json_get(record, "kernel"), "release", "of unknown release"));
    if (file_system)
        kt_text_printf(&line, ", %s", file_system);
    return kt_text_take(&line);
}
