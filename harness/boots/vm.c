/* The guests' settings, which a plan keeps from its first counted boot on. */
#include "vm.h"

#include "harness/host/names.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One checksum over the images in use, in the order of the sides that first use them. */
static int put_kernels(struct boots_vm *vm, struct kt_error *error)
{
    const struct plan *plan = &vm->ledger->plan;
    KT_SCOPED(kt_strings_free) struct kt_strings seen = {0};
    uint64_t checksum = 0;
    for (size_t i = 0; i < plan->side_count; i++) {
        const char *chosen = plan->sides[i].kernel ? plan->sides[i].kernel : vm->guest.kernel;
        KT_SCOPED_MEMORY char *path = kernel_image_find(chosen, error);
        if (!path)
            return -1;
        if (kt_strings_contain(&seen, chosen ? chosen : path))
            continue;
        kt_strings_add(&seen, chosen ? chosen : path);
        KT_SCOPED(kernel_image_free) struct kernel_image kernel = {0};
        if (kernel_image_read(path, &kernel, error) < 0)
            return -1;
        checksum = kt_mix(checksum + kernel.checksum);
    }
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, checksum);
    kt_json_put_string(vm->settings, "kernel", text);
    return 0;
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
    const struct qemu_shape *shape = &vm->shape;
    if (guests_choose_shape(&vm->guest, &vm->shape, error) < 0)
        return -1;
    /* A plan whose counted boots had real syncs does not name its disk's cache. */
    vm->guest.disk_syncs =
        vm->ledger->counted_count && !kt_json_get(vm->ledger->plan.guest, "cache");
    KT_SCOPED_MEMORY char *host = host_identity("");
    vm->settings = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(vm->settings, "host", host);
    kt_json_put_string(vm->settings, "accel", shape->emulated ? "tcg" : "kvm");
    kt_json_put_string(vm->settings, "cpu", shape->cpu);
    kt_json_put_number(vm->settings, "cpus", shape->cpus);
    kt_json_put_number(vm->settings, "memory", (double)shape->memory_bytes);
    kt_json_put_number(vm->settings, "disk", (double)vm->guest.disk_bytes);
    kt_json_put_boolean(vm->settings, "modules", vm->guest.modules.count > 0);
    if (!vm->guest.disk_syncs)
        kt_json_put_string(vm->settings, "cache", "unsafe");
    if (put_kernels(vm, error) < 0)
        return -1;
    return vm->ledger->counted_count ? check_settings_kept(vm, error) : 0;
}

bool boots_vm_needs_probe(const struct boots_vm *vm)
{
    const struct plan *plan = &vm->ledger->plan;
    return plan->preset == PLAN_ATTRIBUTE && !vm->ledger->counted_count &&
           !(plan->guest && kt_json_equal(plan->guest, vm->settings));
}

int boots_vm_fit(struct boots_vm *vm, struct kt_error *error)
{
    struct plan *plan = &vm->ledger->plan;
    if (vm->ledger->counted_count)
        return 0;
    if (boots_vm_needs_probe(vm) && boots_vm_probe(vm, error) < 0)
        return -1;
    if (!plan->cpu_count_chosen)
        plan->cpu_count = vm->shape.cpus;
    kt_strings_free(&plan->base_flags);
    free(plan->host_id);
    plan->host_id = NULL;
    kt_json_free(plan->guest);
    plan->guest = kt_json_copy(vm->settings);
    return boots_plan_save(plan, true, error);
}
