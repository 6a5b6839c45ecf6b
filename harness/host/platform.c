/* What lies under the kernel: the architecture, a hypervisor or an emulator, a container. */
#include "boot_flags.h"
#include "parts.h"
#include "tree.h"

#include <elf.h>
#include <ktoll/file.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#define HAS_CPUID 1
#endif

#define FSGSBASE_BIT 2u /* of AT_HWCAP2, on x86 */

static bool holds(const char *text, const char *part)
{
    return text && strstr(text, part);
}

/* The kernel's own, which a user-mode emulator does not disguise as it does uname's. */
static char *kernel_architecture(const char *root, const char *cpuinfo)
{
    char *name = host_read(root, "/proc/sys/kernel/arch");
    if (name)
        return name;
    if (holds(cpuinfo, "vendor_id") && holds(cpuinfo, " lm "))
        return kt_copy("x86_64");
    return holds(cpuinfo, "CPU implementer") && holds(cpuinfo, " asimd") ? kt_copy("aarch64")
                                                                         : NULL;
}

static bool is_x86(const char *architecture)
{
    return holds(architecture, "86");
}

/* Adds whatever may name the hypervisor, the most telling first. */
static void gather_signs(struct kt_text *signs, const char *root)
{
    static const char *const files[] = {
        "/sys/hypervisor/type",
        "/sys/devices/system/clocksource/clocksource0/available_clocksource",
        "/sys/class/dmi/id/sys_vendor",
        "/sys/class/dmi/id/product_name",
        "/proc/device-tree/compatible",
    };
#ifdef HAS_CPUID
    unsigned words[4] = {0};
    if (!*root && __get_cpuid(1, &words[0], &words[1], &words[2], &words[3]) && words[2] >> 31) {
        __cpuid(0x40000000, words[0], words[1], words[2], words[3]);
        kt_text_printf(signs, "%.12s\n", (const char *)&words[1]);
    }
#endif
    for (size_t i = 0; i < KT_LENGTH(files); i++) {
        KT_SCOPED_MEMORY char *text = host_read(root, files[i]);
        kt_text_printf(signs, "%s\n", text ? text : "");
    }
}

static const char *hypervisor(const char *root, const char *signs, const char *architecture,
                              const char *cpuinfo)
{
    static const struct {
        const char *sign, *name;
    } known[] = {
        {"TCGTCGTCG", "qemu"},
        {"KVM", "kvm"},
        {"kvm-clock", "kvm"},
        {"XenVMM", "xen"},
        {"xen", "xen"},
        {"VMware", "vmware"},
        {"Microsoft Hv", "hyper-v"},
        {"Virtual Machine", "hyper-v"},
        {"VBox", "virtualbox"},
        {"VirtualBox", "virtualbox"},
        {"bhyve", "bhyve"},
        {"Parallels", "parallels"},
        {"QEMU", "qemu"},
        {"dummy-virt", "qemu"},
        {"Apple Virtual", "apple"},
        {"Google Compute Engine", "kvm"},
    };
    if (is_x86(architecture) && cpuinfo && !holds(cpuinfo, " hypervisor"))
        return "none";
    const char *name = NULL, *earliest = NULL;
    for (size_t i = 0; i < KT_LENGTH(known); i++) {
        const char *place = strstr(signs, known[i].sign);
        if (place && (!earliest || place < earliest)) {
            earliest = place;
            name = known[i].name;
        }
    }
    if (name)
        return name;
    if (holds(signs, "Amazon EC2"))
        return holds(signs, ".metal") ? "none" : "kvm";
    /* Arm has no flag to tell by: firmware that names some other product is taken at its word. */
    bool names_product = host_exists(root, "/sys/class/dmi/id/product_name") ||
                         host_exists(root, "/proc/device-tree/compatible");
    return names_product && !is_x86(architecture) ? "none" : "unknown";
}

static const char *container(const char *root)
{
    static const struct {
        const char *path, *name;
    } markers[] = {
        {"/run/secrets/kubernetes.io", "kubernetes"},
        {"/run/.containerenv", "podman"},
        {"/.dockerenv", "docker"},
        {"/.singularity.d", "apptainer"},
        {"/dev/.lxc", "lxc"},
        {"/run/systemd/container", "other"},
    };
    if (!*root && getenv("KUBERNETES_SERVICE_HOST"))
        return "kubernetes";
    for (size_t i = 0; i < KT_LENGTH(markers); i++)
        if (host_exists(root, markers[i].path))
            return markers[i].name;
    return "none";
}

static bool is_emulated(const char *signs, const char *cpuinfo)
{
    KT_SCOPED_MEMORY char *implementer = host_field(cpuinfo, "CPU implementer");
    /* Arm reserves implementer 0 for software. */
    return (implementer && strcmp(implementer, "0x00") == 0) || holds(signs, "TCGTCGTCG") ||
           holds(cpuinfo, "QEMU TCG") || holds(cpuinfo, "VirtualApple");
}

/* CPUID and /proc/cpuinfo only say that the CPU has the instructions. */
static void add_fsgsbase(struct kt_json *record, const char *root, const char *architecture)
{
    kt_json_put_null(record, "fsgsbase");
    if (!is_x86(architecture))
        return;
    if (!*root) {
        kt_json_put_boolean(record, "fsgsbase", getauxval(AT_HWCAP2) & FSGSBASE_BIT);
        return;
    }
    KT_SCOPED_MEMORY char *path = kt_format("%s/proc/self/auxv", root);
    KT_SCOPED(kt_text_free) struct kt_text vector = {0};
    struct kt_error ignored;
    if (kt_read_file(path, 4096, &vector, &ignored) < 0)
        return;
    bool enabled = false;
    Elf64_auxv_t entry;
    for (size_t offset = 0; offset + sizeof entry <= vector.length; offset += sizeof entry) {
        memcpy(&entry, vector.data + offset, sizeof entry);
        enabled |= entry.a_type == AT_HWCAP2 && (entry.a_un.a_val & FSGSBASE_BIT);
    }
    kt_json_put_boolean(record, "fsgsbase", enabled);
}

/* The meltdown entry hides isolation that a flag, or on Arm KASLR, forces on a CPU that is not
 * affected. x86 shows it as a CPU feature. Arm shows it nowhere, but KASLR does without it from
 * ARMv8.5, of which frint is a sign. */
static void add_isolation(struct kt_json *record, const char *root, const char *architecture,
                          const char *cpuinfo)
{
    KT_SCOPED_MEMORY char *entry = host_read(root, HOST_CPU_DIRECTORY "/vulnerabilities/meltdown");
    KT_SCOPED(kt_strings_free) struct kt_strings flags = {0};
    host_flags_read(root, &flags);
    bool needless = holds(cpuinfo, " frint") || kt_strings_contain(&flags, "nokaslr");
    bool forced = kt_strings_contain(&flags, "kpti=1") || kt_strings_contain(&flags, "kpti=on");
    if (entry && !holds(entry, "Not affected"))
        kt_json_put_boolean(record, "page_table_isolation", holds(entry, "PTI"));
    else if (entry && cpuinfo && is_x86(architecture))
        kt_json_put_boolean(record, "page_table_isolation", holds(cpuinfo, " pti"));
    else if (entry && needless && !forced)
        kt_json_put_boolean(record, "page_table_isolation", false);
    else
        kt_json_put_null(record, "page_table_isolation");
}

void host_add_platform(struct kt_json *record, const char *root, const char *cpuinfo)
{
    KT_SCOPED_MEMORY char *underneath = kernel_architecture(root, cpuinfo);
    struct utsname system;
    const char *architecture = !*root && uname(&system) == 0 ? system.machine : underneath;
    bool translated = underneath && is_x86(underneath) != is_x86(architecture);
    KT_SCOPED(kt_text_free) struct kt_text signs = {0};
    gather_signs(&signs, root);

    kt_json_put_string(record, "architecture", architecture);
    kt_json_put_string(record, "virtualization",
                       hypervisor(root, signs.data, architecture, cpuinfo));
    kt_json_put_string(record, "container", container(root));
    kt_json_put_boolean(record, "emulated", translated || is_emulated(signs.data, cpuinfo));
    add_fsgsbase(record, root, architecture);
    add_isolation(record, root, architecture, cpuinfo);
}
