/* What the machine is, and how quiet it was.
 *
 * The system record is a JSON object. What cannot be found out is null, and no value holds a host
 * or user name.
 *
 *   host_id          16 hex digits: the same on every boot of a machine, different between machines
 *   boot_id          the kernel's, different on every boot
 *   architecture     "x86_64", "aarch64"
 *   virtualization   "none", "kvm", "qemu", "xen", "vmware", "hyper-v", ..., or "unknown"
 *   container        "none", "docker", "podman", "kubernetes", ...
 *   emulated         true if software plays the CPU: then timings say nothing about hardware
 *   cpu              {model, vendor, signature, microcode, online, cores, packages, numa_nodes,
 *                     threads_per_core, smt ("on", "off", "forceoff", "notsupported"),
 *                     governor, frequency_driver, max_mhz, boost (a boolean),
 *                     allowed ("0-3"), quota (in CPUs)}
 *   memory           {total_bytes, swap_bytes, limit_bytes, page_bytes, huge_pages ("madvise"),
 *                     huge_pages_defrag}
 *   kernel           {release, version, boot_flags: ["mitigations=off", ...],
 *                     config: "SMP HZ=250 TUN=m", the options that are set, without CONFIG_ and =y}
 *   settings         {"vm.swappiness": "60", "block.scheduler": "none", ...}: see settings.c
 *   distribution     "Debian GNU/Linux 12 (bookworm)"
 *   vulnerabilities  {"meltdown": "Mitigation: PTI", ...}: all that the kernel lists
 *   task             {ssbd, stibp, seccomp_filters, ...}: see kt_task_state
 *   fsgsbase         whether the kernel enabled the instructions; null except on x86
 *   page_table_isolation  whether it is on; null where the kernel leaves that open
 *   clock            {source, cost_ns, resolution_ns} of the monotonic clock
 *   scratch          {path, file_system, mount_options: ["rw", ...], free_bytes}
 *   load             {average (over a minute), running (other tasks, now)}
 *   anonymous        whether paths and the boot flags unrelated to performance were dropped
 *
 * The compiler and the libraries are in kt_build_record. */
#ifndef HARNESS_HOST_HOST_H
#define HARNESS_HOST_HOST_H

#include "harness/base/warning.h"

#include <ktoll/json.h>

#define HOST_EMULATED_WARNING "The CPU is emulated: these timings say nothing about hardware."

/* Start from {0}. */
struct host_request {
    /* NULL or "" for this machine. Otherwise a directory that holds the proc/, sys/ and etc/ of
     * another; what only a running process can ask (task, the clock's cost) is then null. */
    const char *root;
    const char *scratch; /* a directory; NULL for the default parent of scratch space */
    bool anonymous;
};

/* Never fails, and takes a few milliseconds. The caller frees it. */
KT_ALLOCATES struct kt_json *host_record(const struct host_request *request);

/* Adds a warning for each thing in a record that will add noise or mislead, with its remedy. */
void host_warnings(const struct kt_json *record, struct kt_warnings *warnings);

/* Gives a record that has no kernel.config the one beside the kernel's image, if there is one:
 * config-RELEASE for vmlinuz-RELEASE, config for vmlinuz, or a build tree's .config. */
void host_add_image_config(struct kt_json *record, const char *image);

/* One line: "AMD EPYC 7R13, 2 CPUs (kvm), Linux 6.1.0, ext4". The caller frees it. */
KT_ALLOCATES char *host_summary(const struct kt_json *record);

/* A copy of the text with this machine's host name and the user's name and home directory
 * replaced by <host>, <user> and ~: for commands and reasons that go into a result. */
KT_ALLOCATES char *host_without_names(const char *text);

/* Whether the value of NAME=VALUE may be a secret, by its name or as a URL's credentials. */
bool host_is_secret(const char *setting);

/* Fails, with the reason and the remedy, for a directory in memory or under /tmp. The path must be
 * a real one. */
int host_check_survives_reboot(const char *directory, struct kt_error *error);

/* The kernel's counters at one moment. Holds no pointer. */
struct host_sample {
    uint64_t time_ns;
    double total_ticks, steal_ticks; /* of the allowed CPUs; NaN if unknown, as below */
    double cpu_stall_us, memory_stall_us, io_stall_us;
    double throttled_us, swapped_pages, thermal_events;
};

struct host_sample host_sample_now(const char *root);

/* What happened between two samples, for the caller to free. Shares are fractions of the time:
 *   {seconds, steal, pressure: {cpu, memory, io}, throttled, swapped_pages, thermal_events}
 * Pressure is the share in which some task of the machine waited, ktoll's own included. */
KT_ALLOCATES struct kt_json *host_conditions(const struct host_sample *begin,
                                             const struct host_sample *end);

/* Adds a warning for each of those conditions that made the run noisy. */
void host_condition_warnings(const struct kt_json *conditions, struct kt_warnings *warnings);

#endif
