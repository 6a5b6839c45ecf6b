/* ktoll boots vm: carries a plan out in QEMU guests. */
#include "boots_print.h"
#include "harness/boots/guest.h"
#include "harness/boots/vm.h"
#include "harness/host/host.h"
#include "harness/process/signals.h"

#include <ktoll/clock.h>
#include <ktoll/command.h>
#include <ktoll/cpus.h>
#include <ktoll/terminal.h>
#include <string.h>
#include <unistd.h>

enum accelerator { KVM, TCG };
/* So many failures in a row, with no success, are not bad luck. */
enum { MAX_FAILED_BLOCKS = 2 };

struct settings {
    char *kernel, *cpu, *qemu, *programs;
    struct kt_strings modules, load;
    unsigned accelerator;
    uint64_t cpus, memory_bytes, disk_bytes, timeout_ns;
};

static const struct kt_option options[] = {
    {"kernel", KT_TEXT(struct settings, kernel), .value_name = "FILE",
     .help = "the kernel image, for variants that name none"},
    {"modules", KT_LIST(struct settings, modules), .value_name = "DIR",
     .help = "a kernel's modules; those for the disk, veth, TUN and WireGuard are loaded"},
    {"load", KT_LIST(struct settings, load), .value_name = "MODULE",
     .help = "another module to load from there"},
    {"accel", KT_CHOICE(struct settings, accelerator, "kvm|tcg"), .preset = "kvm",
     .help = "tcg emulates the CPU: it works anywhere, and says nothing about hardware"},
    {"cpu", KT_TEXT(struct settings, cpu), .value_name = "MODEL",
     .help = "QEMU's -cpu; by default host, or max under tcg"},
    {"cpus", KT_COUNT(struct settings, cpus), .min = 1, .max = 1024,
     .help = "the guest's CPUs; by default those available, up to 4"},
    {"memory", KT_BYTES(struct settings, memory_bytes), .preset = "2G", .min = 128 << 20,
     .help = "the guest's memory"},
    {"disk", KT_BYTES(struct settings, disk_bytes), .preset = "4G",
     .help = "the size of the guest's scratch disk, a sparse file in DIR; 0 for tmpfs"},
    {"timeout", KT_DURATION(struct settings, timeout_ns), .min = 1e6,
     .help = "when a guest counts as hung; by default far beyond what the plan should take"},
    {"qemu", KT_TEXT(struct settings, qemu), .value_name = "FILE",
     .help = "the QEMU program, if not the usual one on PATH"},
    {"programs", KT_TEXT(struct settings, programs), .value_name = "DIR",
     .help = "the bin directory of a static ktoll, if this one is not static"},
    {0},
};

static void print_new_notes(const struct boots_vm *vm, size_t *printed)
{
    for (; *printed < vm->notes.count; ++*printed)
        kt_print_wrapped(stderr, "Note: ", "%s", vm->notes.items[*printed]);
}

/* Tries each open position once. */
static int boot_all(struct boots_vm *vm, struct kt_error *error)
{
    const struct plan *plan = &vm->ledger->plan;
    size_t printed_notes = 0, failures = 0, failures_in_a_row = 0;
    for (size_t i = 0; i < plan->position_count && !signals_interruption(); i++) {
        if (ledger_boot_at(vm->ledger, i))
            continue;
        uint64_t start_ns = kt_now_ns();
        char lead[48];
        snprintf(lead, sizeof lead, "[%zu/%zu] ", i + 1, plan->position_count);
        const char *label = plan_side_at(plan, i)->label;
        int result = boots_vm_boot(vm, i, error);
        print_new_notes(vm, &printed_notes);
        if (result < 0 && (vm->hopeless || signals_interruption()))
            return -1;
        if (result == 0)
            kt_print_wrapped(stderr, lead, "%s: counted after %s", label,
                             kt_duration((double)(kt_now_ns() - start_ns) / 1e9).text);
        else
            kt_print_wrapped(stderr, lead, "%s: %s", label, error->message);
        failures += result < 0;
        failures_in_a_row = result < 0 ? failures_in_a_row + 1 : 0;
        if (!vm->ledger->counted_count && failures_in_a_row == MAX_FAILED_BLOCKS * plan->side_count)
            return kt_fail(error, "no guest of any variant has worked, so the rest were not tried");
    }
    if (failures)
        return kt_fail(error, "%zu of the boots failed; the same command tries them again",
                       failures);
    return 0;
}

static int carry_out(struct boots_vm *vm, const char *directory, struct kt_error *error)
{
    const struct ledger *ledger = vm->ledger;
    int result = 0;
    if (ledger_open_position(ledger, NULL) != LEDGER_NONE) {
        if (boots_vm_prepare(vm, error) < 0)
            return -1;
        if (vm->machine.emulated)
            kt_print_wrapped(stderr, "Note: ", HOST_EMULATED_WARNING);
        if (boots_vm_needs_probe(vm))
            kt_print_wrapped(stderr, "", "Booting a probe to find the guest's mitigations.");
        if (boots_vm_fit(vm, error) < 0)
            return -1;
        result = boot_all(vm, error);
        if (result < 0 && !ledger->counted_count)
            return -1;
        fputc('\n', stderr);
    }
    boots_print_progress(stdout, ledger);
    if (result == 0 && !signals_interruption())
        boots_print_next_step(stdout, ledger, directory);
    fflush(stdout);
    for (size_t i = 0; i < ledger->counted_length && result == 0; i++)
        if (ledger->counted[i].failed_tests)
            result = KT_FAILED;
    return result;
}

static struct boots_machine machine_of(const struct settings *settings)
{
    enum { USUAL_CPUS = 4 };
    bool emulated = settings->accelerator == TCG;
    unsigned cpus = kt_cpus_available() < USUAL_CPUS ? kt_cpus_available() : USUAL_CPUS;
    return (struct boots_machine){
        .qemu = settings->qemu,
        .cpu = settings->cpu ? settings->cpu
               : emulated    ? "max"
                             : "host",
        .emulated = emulated,
        .cpus = settings->cpus ? (unsigned)settings->cpus : cpus,
        .memory_bytes = settings->memory_bytes,
    };
}

static int run(struct kt_invocation *call)
{
    const struct settings *settings = call->settings;
    if (call->operands.count != 1)
        return kt_usage(call->error, "give the one directory of a plan");
    if (settings->disk_bytes && settings->disk_bytes < 16 << 20)
        return kt_usage(call->error, "--disk must be 0, or at least 16M");
    if (settings->accelerator == KVM && access("/dev/kvm", R_OK | W_OK) < 0)
        return kt_fail(call->error,
                       "cannot use /dev/kvm: %s. Join its group, or give --accel tcg, whose "
                       "timings say nothing about hardware",
                       strerror(errno));
    struct ledger ledger;
    struct boots_vm vm = {
        .ledger = &ledger,
        .machine = machine_of(settings),
        .kernel = settings->kernel,
        .programs = settings->programs,
        .module_directories = &settings->modules,
        .module_names = &settings->load,
        .disk_bytes = settings->disk_bytes,
        .timeout_ns = settings->timeout_ns,
    };
    if (signals_hold(call->error) < 0)
        return -1;
    int result = ledger_open(&ledger, call->operands.items[0], true, call->error);
    if (result == 0)
        result = carry_out(&vm, call->operands.items[0], call->error);
    boots_vm_free(&vm);
    ledger_close(&ledger);
    signals_release();
    return result;
}

KT_COMMAND(boots_vm_command) = {
    .name = "boots vm",
    .operands = "DIR",
    .summary = "carry a plan out in QEMU guests",
    .description =
        "Needs no root, network or disk image: each guest gets an initramfs of the static "
        "programs and a fresh scratch disk. A guest that panics or hangs costs that boot only, "
        "and its console is kept in DIR/logs. Run the command again to fill the open boots.\n"
        "It exits with 1 if a boot or a test failed.",
    .examples = "ktoll boots vm cost --kernel /boot/vmlinuz-6.1.0 --modules /lib/modules/6.1.0\n"
                "ktoll boots vm cost --kernel bzImage --accel tcg --cpu max,vendor=GenuineIntel",
    .options = options,
    .settings_size = sizeof(struct settings),
    .run = run,
};

static int run_guest(struct kt_invocation *call)
{
    return boots_guest_main(call->error);
}

KT_COMMAND(boots_guest_command) = {
    .name = "boots guest",
    .summary = "the first process of a guest; only `boots vm` starts it",
    .examples = "ktoll boots guest --help",
    .run = run_guest,
};
