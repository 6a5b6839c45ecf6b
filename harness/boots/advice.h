/* What a machine lets its user find out about mitigations, going by its system record. */
#ifndef HARNESS_BOOTS_ADVICE_H
#define HARNESS_BOOTS_ADVICE_H

#include <ktoll/json.h>

/* Adds the protections that are off and that `ktoll ab` can turn on for a process, as changes. */
void advice_switchable(const struct kt_json *record, struct kt_strings *changes);

/* Whether this machine's kernel image, QEMU and KVM are all usable. It starts no guest. */
bool advice_has_guests(void);

struct advice {
    const char *purpose, *arguments; /* a sentence without its end, and ktoll's command line */
};

struct advice advice_next(const struct kt_json *record, bool has_guests);

#endif
