/* What in a system record, or in a run's conditions, adds noise or misleads. */
#include "host.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static void warn_of_cpu(const struct kt_json *cpu, struct kt_warnings *warnings)
{
    const char *governor = kt_json_string(cpu, "governor", "performance");
    if (strcmp(governor, "performance") != 0 && strcmp(governor, "userspace") != 0)
        kt_warn(warnings, "governor", NAN,
                "The CPU frequency governor is %s, so speed follows load. Steady it "
                "with: cpupower frequency-set -g performance",
                governor);
    if (kt_json_boolean(cpu, "boost", false)) {
        const char *driver = kt_json_string(cpu, "frequency_driver", "");
        kt_warn(warnings, "boost", NAN,
                "Frequency boost is on, so speed follows temperature. Turn it off by "
                "writing %s.",
                kt_starts_with(driver, "intel_")
                    ? "1 to /sys/devices/system/cpu/intel_pstate/no_turbo"
                    : "0 to /sys/devices/system/cpu/cpufreq/boost");
    }
    if (kt_json_number(cpu, "threads_per_core", 1) > 1)
        kt_warn(warnings, "smt", NAN,
                "SMT is on, so a thread's speed depends on what shares its core. "
                "To avoid that, give --cpus one CPU of each core.");
    double quota = kt_json_number(cpu, "quota", 0);
    if (quota > 0 && !(quota >= kt_json_number(cpu, "online", NAN)))
        kt_warn(warnings, "quota", NAN,
                "A control group allows only %.3g CPUs' worth of time, and pauses a test "
                "that uses it up. Limit by a CPU set instead.",
                quota);
}

static void warn_of_scratch(const struct kt_json *scratch, struct kt_warnings *warnings)
{
    static const struct {
        const char *types, *consequence;
    } kinds[] = {
        {"@(tmpfs|ramfs|rootfs|devtmpfs)", "file tests measure memory, and a sync costs nothing"},
        {"@(overlay*|aufs)", "file tests also measure the overlay"},
        {"@(nfs*|cifs|smb*|ceph|lustre|gpfs|9p|virtiofs|fuse*)",
         "file tests mostly measure its server"},
    };
    const char *type = kt_json_string(scratch, "file_system", "");
    for (size_t i = 0; i < KT_LENGTH(kinds); i++)
        if (fnmatch(kinds[i].types, type, FNM_EXTMATCH) == 0)
            kt_warn(warnings, "scratch", NAN,
                    "Scratch space is on %s, so %s. Give --dir a directory on a local "
                    "disk.",
                    type, kinds[i].consequence);
}

static void warn_of_clock(const struct kt_json *clock, struct kt_warnings *warnings)
{
    const char *source = kt_json_string(clock, "source", "unknown");
    double cost_ns = kt_json_number(clock, "cost_ns", 0);
    double resolution_ns = kt_json_number(clock, "resolution_ns", 0);
    const char *fault = NULL;
    if (cost_ns > 250 || fnmatch("@(hpet|acpi_pm|pit)", source, FNM_EXTMATCH) == 0)
        fault = "slow to read";
    else if (resolution_ns > 1000 || strstr(source, "jiffies"))
        fault = "coarse";
    if (fault)
        kt_warn(warnings, "clock", NAN,
                "The clock source (%s) is %s, which distorts latencies. Look for a better "
                "one in /sys/devices/system/clocksource/clocksource0.",
                source, fault);
}

void host_warnings(const struct kt_json *record, struct kt_warnings *warnings)
{
    const struct kt_json *cpu = kt_json_get(record, "cpu"), *load = kt_json_get(record, "load");
    if (kt_json_boolean(record, "emulated", false))
        kt_warn(warnings, "emulated", NAN, HOST_EMULATED_WARNING);
    else
        warn_of_clock(kt_json_get(record, "clock"), warnings);
    warn_of_cpu(cpu, warnings);
    warn_of_scratch(kt_json_get(record, "scratch"), warnings);

    /* The average alone would still remember the run before this one. */
    double average = kt_json_number(load, "average", 0);
    if (kt_json_number(load, "running", 0) >= 1 &&
        average >= fmax(0.5, kt_json_number(cpu, "online", 1) / 10))
        kt_warn(warnings, "load", average,
                "Other work is running (load average %.1f). Stop it, or wait until the "
                "machine is idle.",
                average);
    if (!kt_json_first(kt_json_get(record, "vulnerabilities")))
        kt_warn(warnings, "mitigations-unknown", NAN,
                "The state of the mitigations is unknown: "
                "/sys/devices/system/cpu/vulnerabilities cannot be read.");
}

/* CPU and I/O pressure are recorded but give no warning: the tests themselves cause both. */
void host_condition_warnings(const struct kt_json *conditions, struct kt_warnings *warnings)
{
    double steal = kt_json_number(conditions, "steal", 0);
    double memory = kt_json_number(kt_json_get(conditions, "pressure"), "memory", 0);
    double throttled = kt_json_number(conditions, "throttled", 0);
    double swapped_pages = kt_json_number(conditions, "swapped_pages", 0);
    if (steal >= 0.01)
        kt_warn(warnings, "steal", steal,
                "The hypervisor gave %.1f%% of the CPUs' time to others (steal time).",
                steal * 100);
    if (memory >= 0.01)
        kt_warn(warnings, "memory-pressure", memory,
                "Tasks waited for memory during %.1f%% of the run.", memory * 100);
    if (throttled >= 0.01)
        kt_warn(warnings, "throttled", throttled,
                "The CPU quota paused the tests for up to %.1f%% of the run.", throttled * 100);
    if (swapped_pages >= 256)
        kt_warn(warnings, "swapped", swapped_pages,
                "The machine swapped %.0f pages during the run.", swapped_pages);
    if (kt_json_number(conditions, "thermal_events", 0) > 0)
        kt_warn(warnings, "overheated", NAN,
                "The CPU overheated and slowed itself down during the run.");
}
