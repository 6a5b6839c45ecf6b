/* What all guests of an experiment share: their shape, and the files that they start from. */
#include "guest.h"

#include "agent.h"
#include "harness/host/names.h"
#include "harness/host/tree.h"
#include <inttypes.h>
#include <ktoll/file.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define QEMU_OVERHEAD_BYTES ((uint64_t)128 << 20)
enum { USUAL_CPUS = 4, MAX_GUESTS = 64 };

int guests_choose_shape(const struct guest_settings *settings, struct qemu_shape *shape,
                        struct kt_error *error)
{
    bool has_kvm = access("/dev/kvm", R_OK | W_OK) == 0;
    if (settings->accelerator == GUEST_KVM && !has_kvm)
        return kt_fail(error,
                       "cannot use /dev/kvm: %s. Join its group, or give --accel tcg, whose "
                       "timings say nothing about hardware",
                       strerror(errno));
    if (settings->disk_bytes && settings->disk_bytes < 16 << 20)
        return kt_usage(error, "--disk must be 0, or at least 16M");
    bool emulated = settings->accelerator == GUEST_TCG || !has_kvm;
    unsigned usual = kt_cpus_available() < USUAL_CPUS ? kt_cpus_available() : USUAL_CPUS;
    *shape = (struct qemu_shape){.emulated = emulated,
                                 .fixes_layout = emulated,
                                 .cpu = settings->cpu ? settings->cpu
                                        : emulated    ? "max"
                                                      : "host",
                                 .cpus = settings->cpus ? (unsigned)settings->cpus
                                         : emulated     ? 1
                                                        : usual,
                                 .memory_bytes = settings->memory_bytes,
                                 .disk_syncs = settings->disk_syncs};
    return 0;
}

size_t guests_room(const struct guest_settings *settings)
{
    KT_SCOPED_MEMORY char *memory = host_read("", "/proc/meminfo");
    double available = 1024 * host_field_number(memory, "MemAvailable"); /* NaN sets no limit */
    double each = (double)(settings->memory_bytes + QEMU_OVERHEAD_BYTES);
    struct kt_error ignored;
    size_t count = MAX_GUESTS;
    while (count && ((double)count * each > available ||
                     kt_need_memory((double)count * each, "", &ignored) < 0))
        count--;
    return count;
}

static void add_agent_settings(struct guests *guests)
{
    const struct qemu_shape *shape = &guests->shape;
    KT_SCOPED_JSON struct kt_json *settings = kt_json_new(KT_JSON_OBJECT);
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    KT_SCOPED_MEMORY char *identity = host_identity(""), *directory = getcwd(NULL, 0);
    /* Guests of one shape on one host are one machine. */
    KT_SCOPED_MEMORY char *host =
        kt_format("%s %s %s %u %" PRIu64, identity, shape->emulated ? "tcg" : "kvm", shape->cpu,
                  shape->cpus, shape->memory_bytes);
    kt_json_put_string(settings, "host", host);
    kt_json_put_string(settings, "directory", directory);
    kt_json_put_boolean(settings, "disk", shape->disk_bytes > 0);
    kt_json_put_boolean(settings, "nvme", shape->has_nvme);
    struct kt_json *environment = kt_json_put_array(settings, "environment");
    for (char **entry = environ; *entry; entry++)
        kt_json_put_string(environment, NULL, *entry);
    kt_json_write(&text, settings, KT_JSON_ONE_LINE);
    initramfs_add(&guests->files, AGENT_SETTINGS, S_IFREG | 0644, text.data, text.length);
}

static void warn_of_limits(struct guests *guests)
{
    const struct guest_settings *settings = guests->settings;
    if (guests->shape.emulated && settings->accelerator == GUEST_AUTO)
        kt_warn(&guests->warnings, "no-kvm", NAN,
                "/dev/kvm cannot be used, so the guests' CPU is emulated. Join its group.");
    kt_warn(&guests->warnings, "guest", NAN,
            "Measured in guests: the host's own mitigations stay as they are, and entries to the "
            "hypervisor are part of the cost.%s",
            guests->shape.disk_bytes && !settings->disk_syncs
                ? " A guest's syncs end in the host's memory."
                : "");
    if (settings->disk_bytes && !guests->shape.disk_bytes)
        kt_warn(&guests->warnings, "guest-setup", NAN,
                "The guests' scratch space is in memory: mke2fs (of e2fsprogs) is not installed.");
}

int guests_prepare(struct guests *guests, const struct guest_settings *settings, size_t count,
                   const char *directory, struct kt_error *error)
{
    *guests = (struct guests){.settings = settings,
                              .directory = directory,
                              .files = {.limit_bytes = settings->memory_bytes / 4}};
    if (guests_choose_shape(settings, &guests->shape, error) < 0)
        return -1;
    if (guests_room(settings) < count)
        return kt_usage(error,
                        "%zu guests of %" PRIu64 " MiB each need more memory than this machine has "
                        "free; give a smaller --memory",
                        count, settings->memory_bytes >> 20);
    if (qemu_find(&guests->shape, settings->qemu, settings->disk_bytes, error) < 0 ||
        initramfs_begin(&guests->files, error) < 0)
        return -1;
    for (size_t i = 0; i < settings->pack.count; i++)
        if (initramfs_add_path(&guests->files, settings->pack.items[i], NULL, error) < 0)
            return kt_usage(error, "--pack: %s", error->message);
    add_agent_settings(guests);
    warn_of_limits(guests);
    return 0;
}

void guests_free(struct guests *guests)
{
    qemu_shape_free(&guests->shape);
    initramfs_free(&guests->files);
    kt_warnings_free(&guests->warnings);
}
