/* The sysctls and settings in /sys that are known to affect speed. Each holds only numbers and
 * keywords. Those that the kernel derives from the memory left at boot would differ for nothing. */
#include "parts.h"
#include "tree.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define QUEUE_FILES "scheduler read_ahead_kb nr_requests write_cache wbt_lat_usec nomerges"

static const struct group {
    const char *prefix, *directory, *files;
} groups[] = {
    {"kernel.", "/proc/sys/kernel",
     "numa_balancing sched_autogroup_enabled sched_schedstats sched_energy_aware "
     "sched_rt_runtime_us sched_cfs_bandwidth_slice_us sched_child_runs_first timer_migration "
     "nmi_watchdog watchdog task_delayacct randomize_va_space split_lock_mitigate "
     "unprivileged_bpf_disabled io_uring_disabled bpf_stats_enabled"},
    {"vm.", "/proc/sys/vm",
     "swappiness dirty_ratio dirty_bytes dirty_background_ratio dirty_background_bytes "
     "dirty_expire_centisecs dirty_writeback_centisecs vfs_cache_pressure overcommit_memory "
     "zone_reclaim_mode nr_hugepages compaction_proactiveness watermark_scale_factor "
     "watermark_boost_factor page_lock_unfairness percpu_pagelist_high_fraction stat_interval"},
    {"fs.", "/proc/sys/fs", "pipe-max-size pipe-user-pages-soft"},
    {"net.core.", "/proc/sys/net/core",
     "bpf_jit_enable bpf_jit_harden busy_poll busy_read default_qdisc netdev_budget "
     "netdev_max_backlog somaxconn rmem_default rmem_max wmem_default wmem_max"},
    {"net.ipv4.", "/proc/sys/net/ipv4",
     "tcp_congestion_control tcp_rmem tcp_wmem tcp_autocorking tcp_timestamps tcp_sack "
     "tcp_slow_start_after_idle tcp_notsent_lowat tcp_fastopen tcp_tw_reuse"},
    {"mm.", "/sys/kernel/mm",
     "ksm/run lru_gen/enabled transparent_hugepage/shmem_enabled "
     "transparent_hugepage/khugepaged/defrag transparent_hugepage/hugepages-64kB/enabled"},
    {"cpu.", HOST_CPU_DIRECTORY,
     "cpuidle/current_driver cpuidle/current_governor isolated nohz_full intel_pstate/status "
     "amd_pstate/status cpu0/cpufreq/energy_performance_preference cpu0/cpufreq/scaling_min_freq "
     "cpu0/power/energy_perf_bias"},
    {"", "/sys/kernel", "rcu_expedited rcu_normal sched_ext/state"},
    {"", "/sys/module", "zswap/parameters/enabled pcie_aspm/parameters/policy"},
    {"", "/sys/firmware", "acpi/platform_profile"},
    {"", "/sys/fs", "selinux/enforce"},
};

static void add_group(struct kt_json *settings, const char *root, const struct group *group)
{
    KT_SCOPED(kt_strings_free) struct kt_strings files = {0};
    kt_strings_split(&files, group->files, " ");
    for (size_t i = 0; i < files.count; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", group->directory, files.items[i]);
        KT_SCOPED_MEMORY char *key = kt_format("%s%s", group->prefix, files.items[i]);
        char *value = host_read_choice(root, path);
        for (char *place = key; (place = strchr(place, '/'));)
            *place = '.';
        for (char *place = value; place && (place = strchr(place, '\t'));)
            *place = ' ';
        if (value)
            host_put_owned(settings, key, value);
    }
}

void host_add_settings(struct kt_json *record, const char *root, const char *scratch)
{
    struct kt_json *settings = kt_json_put_object(record, "settings");
    for (size_t i = 0; i < KT_LENGTH(groups); i++)
        add_group(settings, root, &groups[i]);
    struct stat status;
    if (*root || stat(scratch, &status) < 0)
        return;
    /* A partition has the queue of its disk. */
    for (int parent = 0; parent < 2; parent++) {
        KT_SCOPED_MEMORY char *queue =
            kt_format("/sys/dev/block/%u:%u/%squeue", major(status.st_dev), minor(status.st_dev),
                      parent ? "../" : "");
        add_group(settings, root,
                  &(struct group){.prefix = "block.", .directory = queue, .files = QUEUE_FILES});
    }
}
