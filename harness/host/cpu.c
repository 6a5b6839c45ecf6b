/* The processor: its model, its topology, its frequency control and this process's share of it. */
#include "parts.h"
#include "tree.h"

#include <math.h>
#include <string.h>

/* Arm's /proc/cpuinfo has only numbers. A part of 0 names the implementer. */
static const char *arm_name(unsigned long implementer, unsigned long part)
{
    static const struct {
        unsigned implementer, part;
        const char *name;
    } names[] = {
        {0x41, 0, "Arm"},
        {0x41, 0xd03, "Cortex-A53"},
        {0x41, 0xd05, "Cortex-A55"},
        {0x41, 0xd07, "Cortex-A57"},
        {0x41, 0xd08, "Cortex-A72"},
        {0x41, 0xd09, "Cortex-A73"},
        {0x41, 0xd0b, "Cortex-A76"},
        {0x41, 0xd0c, "Neoverse N1"},
        {0x41, 0xd40, "Neoverse V1"},
        {0x41, 0xd41, "Cortex-A78"},
        {0x41, 0xd49, "Neoverse N2"},
        {0x41, 0xd4f, "Neoverse V2"},
        {0x42, 0, "Broadcom"},
        {0x43, 0, "Cavium"},
        {0x46, 0, "Fujitsu"},
        {0x48, 0, "HiSilicon"},
        {0x4e, 0, "NVIDIA"},
        {0x51, 0, "Qualcomm"},
        {0x61, 0, "Apple"},
        {0x6d, 0, "Microsoft"},
        {0xc0, 0, "Ampere"},
    };
    for (size_t i = 0; i < KT_LENGTH(names); i++)
        if (names[i].implementer == implementer && names[i].part == part)
            return names[i].name;
    return NULL;
}

static unsigned long integer_field(const char *text, const char *name)
{
    KT_SCOPED_MEMORY char *value = host_field(text, name);
    return value ? strtoul(value, NULL, 0) : 0;
}

static void add_once(struct kt_strings *set, char *owned)
{
    if (owned)
        kt_strings_add_once(set, owned);
    free(owned);
}

static void put_set(struct kt_json *cpu, const char *key, struct kt_strings *set, const char *glue)
{
    host_put_owned(cpu, key, set->count ? kt_strings_join(set, glue) : NULL);
    kt_strings_free(set);
}

/* Big and little cores differ, so every kind is named. */
static void add_arm_model(struct kt_json *cpu, const char *cpuinfo)
{
    unsigned long implementer = integer_field(cpuinfo, "CPU implementer");
    const char *vendor = arm_name(implementer, 0);
    struct kt_strings models = {0};
    for (const char *line = cpuinfo; (line = strstr(line + 1, "\nCPU part"));) {
        unsigned long part = integer_field(line, "CPU part");
        const char *name = part ? arm_name(implementer, part) : NULL;
        add_once(&models, name ? kt_copy(name)
                               : kt_format("%s part 0x%03lx", vendor ? vendor : "Arm", part));
    }
    put_set(cpu, "model", &models, " + ");
    host_put_owned(cpu, "vendor", vendor ? kt_copy(vendor) : kt_format("0x%02lx", implementer));
    host_put_owned(cpu, "signature",
                   kt_format("part 0x%03lx r%lup%lu", integer_field(cpuinfo, "CPU part"),
                             integer_field(cpuinfo, "CPU variant"),
                             integer_field(cpuinfo, "CPU revision")));
}

static void add_model(struct kt_json *cpu, const char *root, const char *cpuinfo)
{
    if (cpuinfo && strstr(cpuinfo, "CPU implementer")) {
        add_arm_model(cpu, cpuinfo);
    } else {
        char *model = host_field(cpuinfo, "model name"), *signature = NULL;
        host_put_owned(cpu, "model", model ? model : host_field(cpuinfo, "cpu"));
        host_put_owned(cpu, "vendor", host_field(cpuinfo, "vendor_id"));
        if (integer_field(cpuinfo, "cpu family"))
            signature =
                kt_format("family %lu model %lu stepping %lu", integer_field(cpuinfo, "cpu family"),
                          integer_field(cpuinfo, "model"), integer_field(cpuinfo, "stepping"));
        host_put_owned(cpu, "signature", signature);
    }
    char *microcode = host_field(cpuinfo, "microcode");
    host_put_owned(cpu, "microcode",
                   microcode ? microcode
                             : host_read(root, HOST_CPU_DIRECTORY "/cpu0/microcode/version"));
}

/* The CPUs that a list names, after freeing it; none if it is NULL or malformed. */
static struct kt_cpus take_list(char *list)
{
    struct kt_cpus cpus = {0};
    struct kt_error ignored;
    if (list && kt_cpus_parse(list, &cpus, &ignored) < 0)
        cpus = (struct kt_cpus){0};
    free(list);
    return cpus;
}

static char *read_of_cpu(const char *root, unsigned id, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, HOST_CPU_DIRECTORY "/cpu%u/%s", id, name);
    return host_read(root, path);
}

static void put_count(struct kt_json *cpu, const char *key, size_t count)
{
    kt_json_put_number(cpu, key, count ? (double)count : NAN);
}

static void add_topology(struct kt_json *cpu, const char *root, const char *cpuinfo,
                         const struct kt_cpus *online)
{
    KT_SCOPED(kt_strings_free) struct kt_strings packages = {0};
    size_t cores = 0, threads_per_core = 0, listed = 0;
    for (size_t i = 0; i < online->count; i++) {
        unsigned id = online->ids[i];
        struct kt_cpus siblings = take_list(read_of_cpu(root, id, "topology/thread_siblings_list"));
        cores += siblings.count && siblings.ids[0] == id;
        if (siblings.count > threads_per_core)
            threads_per_core = siblings.count;
        free(siblings.ids);
        add_once(&packages, read_of_cpu(root, id, "topology/physical_package_id"));
    }
    for (const char *line = cpuinfo; line; line = strchr(line + 1, '\n'))
        listed += kt_starts_with(line + (*line == '\n'), "processor");
    struct kt_cpus nodes = take_list(host_read(root, "/sys/devices/system/node/online"));

    put_count(cpu, "online", online->count ? online->count : listed);
    put_count(cpu, "cores", cores);
    put_count(cpu, "packages", packages.count);
    put_count(cpu, "numa_nodes", nodes.count);
    put_count(cpu, "threads_per_core", threads_per_core);
    host_put_owned(cpu, "smt", host_read(root, HOST_CPU_DIRECTORY "/smt/control"));
    free(nodes.ids);
}

static void add_frequency(struct kt_json *cpu, const char *root, const struct kt_cpus *cpus)
{
    struct kt_strings governors = {0}, drivers = {0};
    double max_khz = NAN;
    for (size_t i = 0; i < cpus->count; i++) {
        add_once(&governors, read_of_cpu(root, cpus->ids[i], "cpufreq/scaling_governor"));
        add_once(&drivers, read_of_cpu(root, cpus->ids[i], "cpufreq/scaling_driver"));
        KT_SCOPED_MEMORY char *limit = read_of_cpu(root, cpus->ids[i], "cpufreq/scaling_max_freq");
        if (limit)
            max_khz = fmax(max_khz, strtod(limit, NULL));
    }
    put_set(cpu, "governor", &governors, ", ");
    put_set(cpu, "frequency_driver", &drivers, ", ");
    kt_json_put_number(cpu, "max_mhz", round(max_khz / 1000));

    double boost = 1 - host_read_number(root, HOST_CPU_DIRECTORY "/intel_pstate/no_turbo");
    if (isnan(boost))
        boost = host_read_number(root, HOST_CPU_DIRECTORY "/cpufreq/boost");
    if (isnan(boost))
        boost = host_read_number(root, HOST_CPU_DIRECTORY "/cpu0/cpufreq/boost");
    if (isnan(boost))
        kt_json_put_null(cpu, "boost");
    else
        kt_json_put_boolean(cpu, "boost", boost != 0);
}

struct kt_cpus host_allowed_cpus(const char *root)
{
    struct kt_cpus cpus = {0};
    struct kt_error ignored;
    if (!*root && kt_cpus_allowed(&cpus, &ignored) == 0)
        return cpus;
    KT_SCOPED_MEMORY char *status = host_read(root, "/proc/self/status");
    return take_list(host_field(status, "Cpus_allowed_list"));
}

void host_add_cpu(struct kt_json *record, const char *root, const char *cpuinfo)
{
    struct kt_json *cpu = kt_json_put_object(record, "cpu");
    struct kt_cpus online = take_list(host_read(root, HOST_CPU_DIRECTORY "/online"));
    struct kt_cpus allowed = host_allowed_cpus(root);
    double quota = kt_cpu_quota(root);

    add_model(cpu, root, cpuinfo);
    add_topology(cpu, root, cpuinfo, &online);
    add_frequency(cpu, root, allowed.count ? &allowed : &online);
    host_put_owned(cpu, "allowed", allowed.count ? kt_cpus_format(&allowed) : NULL);
    kt_json_put_number(cpu, "quota", quota > 0 ? quota : NAN);
    free(allowed.ids);
    free(online.ids);
}
