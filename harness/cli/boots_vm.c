/* ktoll boots vm: carries a plan out in QEMU guests. */
#include "boots_print.h"
#include "harness/boots/vm.h"
#include "harness/machine/agent.h"
#include "harness/process/signals.h"
#include "measure.h"

#include "harness/base/terminal.h"

/* So many, with no boot counted, are not bad luck. */
enum { MAX_FAILED_BLOCKS = 2, USUAL_CPUS = 4 };

static const struct kt_option options[] = {
    KT_INCLUDE(guest_options, struct boots_vm, guest),
    {"cpus", KT_COUNT(struct boots_vm, guest.cpus), .min = 1, .max = 1024,
     .help = "the guests' CPUs; by default those available, up to 4"},
    {"timeout", KT_DURATION(struct boots_vm, guest.silence_ns), .preset = "90s", .min = 1e6,
     .help = "a guest that is silent for this long has hung; it gets twice that to boot"},
    {"programs", KT_TEXT(struct boots_vm, programs), .value_name = "DIR",
     .help = "the bin directory of the workload programs, if not those beside ktoll"},
    {0},
};

static void print_boot(const struct ledger *ledger, size_t position, const struct kt_error *failure)
{
    char lead[48];
    snprintf(lead, sizeof lead, "[%zu/%zu] ", position + 1, ledger->plan.position_count);
    const char *label = plan_side_at(&ledger->plan, position)->label;
    if (failure && kt_starts_with(failure->message, label))
        kt_print_wrapped(stderr, lead, "%s", failure->message);
    else
        kt_print_wrapped(stderr, lead, "%s: %s", label, failure ? failure->message : "counted");
}

static int boot_all(struct boots_vm *vm, struct kt_error *error)
{
    for (size_t block = 0; block < vm->ledger->plan.boots && !signals_interruption(); block++) {
        if (block == MAX_FAILED_BLOCKS && !vm->ledger->counted_count)
            return kt_fail(error, "no guest has worked, so the rest were not tried");
        if (boots_vm_run_block(vm, block, error) < 0)
            return -1;
    }
    if (vm->failures)
        return kt_fail(error, "%zu of the boots failed; the same command tries them again",
                       vm->failures);
    return 0;
}

static int carry_out(struct boots_vm *vm, const char *directory, struct kt_error *error)
{
    const struct ledger *ledger = vm->ledger;
    int result = 0;
    if (ledger_open_position(ledger, NULL) != LEDGER_NONE) {
        if (boots_vm_prepare(vm, error) < 0)
            return -1;
        if (vm->shape.emulated)
            kt_print_wrapped(stderr, "Warning: ", "%s" HOST_EMULATED_WARNING,
                             vm->guest.accelerator == GUEST_TCG ? "" : "/dev/kvm cannot be used. ");
        if (boots_vm_needs_probe(vm))
            kt_print_wrapped(stderr, "", "Booting a probe to find the guest's mitigations.");
        if (boots_vm_fit(vm, error) < 0)
            return -1;
        result = boot_all(vm, error);
        if (result < 0 && !ledger->counted_count)
            return -1;
        boots_print_warnings(stderr, &ledger->warnings);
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

static int run(struct kt_invocation *call)
{
    struct boots_vm *vm = call->settings;
    struct ledger ledger;
    if (call->operands.count != 1)
        return kt_usage(call->error, "give the one directory of a plan");
    if (signals_hold(call->error) < 0)
        return -1;
    if (!vm->guest.cpus)
        vm->guest.cpus = kt_cpus_available() < USUAL_CPUS ? kt_cpus_available() : USUAL_CPUS;
    vm->ledger = &ledger;
    vm->told = print_boot;
    int result = ledger_open(&ledger, call->operands.items[0], true, call->error);
    if (result == 0)
        result = carry_out(vm, call->operands.items[0], call->error);
    kt_json_free(vm->settings);
    ledger_close(&ledger);
    signals_release();
    return result;
}

KT_COMMAND(boots_vm_command) = {
    .name = "boots vm",
    .operands = "DIR",
    .summary = "carry a plan out in QEMU guests",
    .description =
        "The sides of each block are alive together and take turns, as in `ktoll ab`. It needs no "
        "root, network or disk image. A guest that panics or hangs costs that boot only, and its "
        "console is kept in DIR/logs. Run the command again to fill the open boots.\n"
        "It exits with 1 if a boot or a test failed.",
    .examples = "ktoll boots vm cost\n"
                "ktoll boots vm cost --kernel bzImage --accel tcg --cpu max,vendor=GenuineIntel",
    .options = options,
    .settings_size = sizeof(struct boots_vm),
    .run = run,
};

static int run_guest(struct kt_invocation *call)
{
    return agent_init(call->error);
}

KT_COMMAND(boots_guest_command) = {
    .name = "boots guest",
    .summary = "the first process of a guest; only ktoll starts it",
    .examples = "ktoll boots guest --help",
    .run = run_guest,
};
