#include "vm.h"
#include "check.h"
#include "harness/host/host.h"
#include "harness/host/names.h"
#include "harness/process/signals.h"
#include "initramfs.h"
#include "kernel_image.h"
#include "presets.h"

#include <inttypes.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void note(struct boots_vm *vm, const char *text)
{
    if (!kt_strings_contain(&vm->notes, text))
        kt_strings_add(&vm->notes, text);
}

static const char *kernel_of(const struct boots_vm *vm, const struct plan_side *variant)
{
    return variant->kernel ? variant->kernel : vm->kernel;
}

/* One checksum over the images in use, in the order of the variants that first use them. */
static int put_kernels(struct boots_vm *vm, struct kt_error *error)
{
    const struct plan *plan = &vm->ledger->plan;
    struct kt_strings seen = {0};
    uint64_t checksum = 0;
    int result = 0;
    for (size_t i = 0; i < plan->side_count && result == 0; i++) {
        const char *path = kernel_of(vm, &plan->sides[i]);
        struct boots_kernel kernel = {0};
        if (!path) {
            result =
                kt_usage(error, "give --kernel IMAGE, which '%s' will boot", plan->sides[i].label);
        } else if (!kt_strings_contain(&seen, path)) {
            kt_strings_add(&seen, path);
            result = boots_kernel_read(path, &kernel, error);
            checksum = kt_mix(checksum + kernel.checksum);
        }
        boots_kernel_free(&kernel);
    }
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, checksum);
    kt_json_put_string(vm->settings, "kernel", text);
    kt_strings_free(&seen);
    return result;
}

static int check_settings_kept(const struct boots_vm *vm, struct kt_error *error)
{
    const struct kt_json *before = vm->ledger->plan.guest;
    if (!before)
        return kt_fail(error, "this plan was started on hardware; go on with `ktoll boots next`");
    KT_JSON_EACH (setting, vm->settings) {
        const struct kt_json *earlier = kt_json_get(before, setting->key);
        if (earlier && kt_json_equal(setting, earlier))
            continue;
        if (strcmp(setting->key, "host") == 0)
            return kt_fail(error, "this plan was started on another machine");
        return kt_usage(error,
                        "--%s is not what the counted boots had, and the change would pass for an "
                        "effect; put it back, or make a new plan",
                        setting->key);
    }
    return 0;
}

int boots_vm_prepare(struct boots_vm *vm, struct kt_error *error)
{
    char *host = host_identity("");
    vm->settings = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(vm->settings, "host", host);
    kt_json_put_string(vm->settings, "accel", vm->machine.emulated ? "tcg" : "kvm");
    kt_json_put_string(vm->settings, "cpu", vm->machine.cpu);
    kt_json_put_number(vm->settings, "cpus", vm->machine.cpus);
    kt_json_put_number(vm->settings, "memory", (double)vm->machine.memory_bytes);
    kt_json_put_number(vm->settings, "disk", (double)vm->disk_bytes);
    kt_json_put_boolean(vm->settings, "modules", vm->module_directories->count > 0);
    free(host);
    if (put_kernels(vm, error) < 0 ||
        (vm->ledger->counted_count && check_settings_kept(vm, error) < 0) ||
        boots_archive_programs(&vm->archive, vm->programs, &vm->ledger->plan.tests, error) < 0)
        return -1;
    return boots_archive_modules(&vm->archive, vm->module_directories, vm->module_names, error);
}

/* A fresh one for every guest, so that none inherits another's fragments. */
static int provide_disk(struct boots_vm *vm, const char *path, struct kt_error *error)
{
    if (!vm->disk_bytes || boots_make_disk(path, vm->disk_bytes, error) == 0)
        return 0;
    if (error->code != ENOENT)
        return -1;
    note(vm, "The guest's scratch space is in memory: mke2fs (of e2fsprogs) is not installed.");
    vm->disk_bytes = 0;
    return 0;
}

static struct kt_json *describe_job(const struct boots_vm *vm, const struct kt_strings *arguments)
{
    /* Guests of one shape on one host are one machine. */
    char *host = kt_format("%s %s %s %u %" PRIu64, kt_json_string(vm->settings, "host", ""),
                           kt_json_string(vm->settings, "accel", ""), vm->machine.cpu,
                           vm->machine.cpus, vm->machine.memory_bytes);
    struct kt_json *job = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(job, "host", host);
    kt_json_put_string(job, "port", boots_qemu_reply_port());
    kt_json_put_boolean(job, "disk", vm->disk_bytes > 0);
    if (arguments)
        kt_json_put_strings(job, "arguments", arguments);
    free(host);
    return job;
}

/* Generous: it only has to tell a hang from a slow guest. */
static uint64_t timeout_ns(const struct boots_vm *vm)
{
    double slowdown = vm->machine.emulated ? 100 : 10;
    double seconds = 300 + slowdown * boots_estimate_seconds(&vm->ledger->plan);
    return vm->timeout_ns ? vm->timeout_ns : (uint64_t)seconds * KT_SECOND;
}

/* Returns the reply, or NULL. Without arguments, it is a probe. */
static struct kt_json *launch(struct boots_vm *vm, const struct plan_side *variant,
                              const struct kt_strings *arguments, const char *console,
                              struct kt_error *error)
{
    enum { INITRAMFS, DISK, REPLY };
    struct kt_strings files = {0};
    kt_strings_printf(&files, "%s/initramfs", vm->ledger->work);
    kt_strings_printf(&files, "%s/disk", vm->ledger->work);
    /* A name of its own, so that the last words of a killed command's guest cannot land in it. */
    kt_strings_printf(&files, "%s/reply-%016" PRIx64, vm->ledger->work, kt_random_fresh());
    char *flags = kt_strings_join(&variant->flags, " ");
    struct kt_json *job = NULL, *reply = NULL;
    vm->hopeless = true;
    if (provide_disk(vm, files.items[DISK], error) == 0) {
        job = describe_job(vm, arguments);
        struct boots_launch guest = {
            .kernel = kernel_of(vm, variant),
            .flags = flags,
            .initramfs = files.items[INITRAMFS],
            .disk = vm->disk_bytes ? files.items[DISK] : NULL,
            .console = console,
            .reply = files.items[REPLY],
            .timeout_ns = timeout_ns(vm),
        };
        if (boots_archive_write(&vm->archive, job, guest.initramfs, error) == 0)
            reply = boots_qemu_run(&vm->machine, &guest, &vm->hopeless, error);
    }
    KT_JSON_EACH (line, kt_json_get(reply, "notes"))
        note(vm, kt_json_string(line, NULL, ""));
    for (size_t i = 0; i < files.count; i++)
        unlink(files.items[i]);
    kt_strings_free(&files);
    kt_json_free(job);
    free(flags);
    return reply;
}

/* Returns the path of a guest's console log, or NULL. */
static char *start_log(const struct boots_vm *vm, const char *name, struct kt_error *error)
{
    char *directory = kt_format("%s/logs", vm->ledger->plan.directory), *path = NULL;
    if (kt_make_directories(directory, error) == 0) {
        path = kt_format("%s/%s.log", directory, name);
        unlink(path);
    }
    free(directory);
    return path;
}

/* Renames the log, so that a second try does not overwrite it, and adds its name to the error. */
static void keep_failed_log(const char *path, struct kt_error *error)
{
    char *kept = NULL;
    if (signals_interruption())
        return;
    for (unsigned attempt = 1; !kept || access(kept, F_OK) == 0; attempt++) {
        free(kept);
        kept = kt_format("%.*s.failed-%u.log", (int)(strlen(path) - strlen(".log")), path, attempt);
    }
    if (rename(path, kept) == 0) {
        struct kt_error cause = *error;
        kt_error_set(error, cause.status, 0, "%.600s (console: %s)", cause.message, kept);
    }
    free(kept);
}

bool boots_vm_needs_probe(const struct boots_vm *vm)
{
    const struct plan *plan = &vm->ledger->plan;
    return plan->preset == PLAN_ATTRIBUTE && !vm->ledger->counted_count &&
           !(plan->guest && kt_json_equal(plan->guest, vm->settings));
}

static int probe(struct boots_vm *vm, struct kt_error *error)
{
    struct plan *plan = &vm->ledger->plan;
    char *log = start_log(vm, "probe", error);
    struct kt_json *reply = log ? launch(vm, &plan->sides[0], NULL, log, error) : NULL;
    const struct kt_json *system = kt_json_get(reply, "system");
    int result = -1;
    if (reply && boots_plan_fit(plan, system, error) == 0)
        result = boots_check_baseline(plan, system, NULL, error);
    else if (log && !reply)
        keep_failed_log(log, error);
    kt_json_free(reply);
    free(log);
    return result < 0 ? kt_fail_within(error, "probe boot") : 0;
}

int boots_vm_fit(struct boots_vm *vm, struct kt_error *error)
{
    struct plan *plan = &vm->ledger->plan;
    if (vm->ledger->counted_count)
        return 0;
    if (boots_vm_needs_probe(vm) && probe(vm, error) < 0)
        return -1;
    if (!plan->cpu_count_chosen)
        plan->cpu_count = vm->machine.cpus;
    kt_strings_free(&plan->base_flags);
    free(plan->host_id);
    plan->host_id = NULL;
    kt_json_free(plan->guest);
    plan->guest = kt_json_copy(vm->settings);
    return boots_plan_save(plan, true, error);
}

/* A guest cannot always tell that its CPU is emulated. */
static void mark_emulated(struct kt_json *result)
{
    struct kt_json *system = kt_json_get(result, "system");
    struct kt_json *warnings = kt_json_get(result, "warnings");
    if (!system || system->type != KT_JSON_OBJECT || kt_json_boolean(system, "emulated", false))
        return;
    kt_json_put_boolean(system, "emulated", true);
    if (warnings && warnings->type == KT_JSON_ARRAY)
        kt_json_put_string(warnings, NULL, HOST_EMULATED_WARNING);
}

static int count_reply(struct boots_vm *vm, size_t position, const struct kt_json *reply,
                       struct kt_error *error)
{
    const struct plan *plan = &vm->ledger->plan;
    struct kt_json *result = kt_json_get(reply, "result");
    if (!result) {
        vm->hopeless = kt_json_number(reply, "status", 0) == KT_USAGE;
        return kt_fail(error, "%s", kt_json_string(reply, "error", "the guest sent no result"));
    }
    if (plan_side_at(plan, position)->role == PLAN_BASELINE &&
        boots_check_baseline(plan, kt_json_get(result, "system"), NULL, error) < 0) {
        vm->hopeless = true;
        return -1;
    }
    if (vm->machine.emulated)
        mark_emulated(result);
    struct result_set set = {0};
    int outcome = result_load_json(&set, "the guest's result", result, error);
    if (outcome == 0)
        outcome = ledger_count(vm->ledger, position, set.runs, error);
    result_set_free(&set);
    for (size_t i = 0; i < vm->ledger->warnings.count; i++)
        note(vm, vm->ledger->warnings.items[i].text);
    return outcome;
}

int boots_vm_boot(struct boots_vm *vm, size_t position, struct kt_error *error)
{
    const struct plan *plan = &vm->ledger->plan;
    char name[32];
    snprintf(name, sizeof name, "boot-%03zu", position + 1);
    char *log = start_log(vm, name, error);
    vm->hopeless = !log;
    if (!log)
        return -1;
    struct kt_strings arguments = {0};
    boots_run_arguments(plan, position, &arguments);
    struct kt_json *reply = launch(vm, plan_side_at(plan, position), &arguments, log, error);
    int result = reply ? count_reply(vm, position, reply, error) : -1;
    if (result < 0)
        keep_failed_log(log, error);
    kt_json_free(reply);
    kt_strings_free(&arguments);
    free(log);
    return result;
}

void boots_vm_free(struct boots_vm *vm)
{
    kt_text_free(&vm->archive);
    kt_json_free(vm->settings);
    kt_strings_free(&vm->notes);
}
