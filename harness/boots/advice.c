#include "advice.h"
#include "harness/host/boot_flags.h"
#include "harness/host/mitigations.h"
#include "harness/machine/guest.h"

#include <stdlib.h>
#include <string.h>

void advice_switchable(const struct kt_json *record, struct kt_strings *changes)
{
    static const char *const controls[] = {"ssbd", "stibp"};
    for (size_t i = 0; i < KT_LENGTH(controls); i++)
        if (strcmp(kt_json_string(kt_json_get(record, "task"), controls[i], ""), "off") == 0)
            kt_strings_add(changes, controls[i]);
    kt_strings_add(changes, "seccomp");
}

bool advice_has_guests(void)
{
    KT_SCOPED(qemu_shape_free) struct qemu_shape shape = {0};
    struct kt_error ignored;
    KT_SCOPED_MEMORY char *image = kernel_image_find(NULL, &ignored);
    return image &&
           guests_choose_shape(&(struct guest_settings){.accelerator = GUEST_KVM}, &shape,
                               &ignored) == 0 &&
           qemu_find(&shape, NULL, 0, &ignored) == 0;
}

/* Whether mitigations=off makes a difference here, or is making one now. */
static bool has_mitigations(const struct kt_json *record)
{
    struct kt_strings flags = {0};
    KT_JSON_EACH (flag, kt_json_get(kt_json_get(record, "kernel"), "boot_flags"))
        kt_strings_add(&flags, kt_json_string(flag, NULL, ""));
    bool are_off = host_flags_contain(&flags, "mitigations=off");
    kt_strings_free(&flags);
    struct host_evidence evidence = host_mitigation_evidence(
        "mitigations=off", (struct host_boot){.flags = &(struct kt_strings){0}, .record = record});
    bool reports = kt_json_first(kt_json_get(record, "vulnerabilities"));
    return reports && (are_off ? !evidence.unaffected : evidence.holds == HOST_NO);
}

struct advice advice_next(const struct kt_json *record, bool has_guests)
{
    bool can_reboot = strcmp(kt_json_string(record, "container", "none"), "none") == 0;
    if (!has_mitigations(record))
        return (struct advice){.purpose = "No boot flag has a mitigation to turn off here. To see "
                                          "what a sandbox costs every test",
                               .arguments = "ab --b seccomp"};
    if (has_guests)
        return (struct advice){.purpose = "To see what all mitigations cost this kernel, in KVM "
                                          "guests and without a reboot",
                               .arguments = "ab kernel os --b boot:mitigations=off"};
    if (can_reboot)
        return (struct advice){.purpose = "To see what all mitigations cost, plan boots with and "
                                          "without them",
                               .arguments = "boots plan --output cost"};
    return (struct advice){.purpose = "A container cannot choose its boot flags. To see what a "
                                      "sandbox costs every test",
                           .arguments = "ab --b seccomp"};
}
