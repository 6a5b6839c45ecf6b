/* What a system record shows of the mitigations and of boot flags' effects. The rules follow Linux
 * 6.12's bugs.c (x86), and proton-pack.c and cpufeature.c (arm64). */
#ifndef HARNESS_HOST_MITIGATIONS_H
#define HARNESS_HOST_MITIGATIONS_H

#include "harness/base/warning.h"

#include <ktoll/json.h>

enum { HOST_MECHANISMS = 11 };

/* Mitigations are one mechanism if they share code, or if turning one off takes the other along. */
struct host_mechanism {
    const char *label, *title; /* "no-pti", "page-table isolation" */
    struct kt_strings flags;   /* that turn it off; none if it is not at work */
    struct kt_strings vulnerabilities;
    struct kt_strings overlaps; /* parts of other mechanisms that those flags are known to remove */
};

/* One of the HOST_MECHANISMS, as the record has it. The caller frees the three lists. */
struct host_mechanism host_mechanism(const struct kt_json *record, unsigned index);

/* How one side boots. */
struct host_boot {
    const struct kt_strings *flags; /* those that the side adds */
    const struct kt_json *record;   /* NULL if it has not booted yet */
};

/* Adds the names of the mitigations that the baseline has and the side has lost, although none of
 * its flags names them. */
void host_overlaps(struct host_boot side, struct host_boot baseline, struct kt_strings *names);

enum host_answer { HOST_UNREPORTED, HOST_NO, HOST_YES };

struct host_evidence {
    enum host_answer holds; /* whether things are as the flag asks, with or without it */
    bool turns_on;
    bool unaffected;  /* the CPU needs none of the mitigations that it turns off */
    char report[200]; /* what the kernel reports: meltdown as "Vulnerable" */
};

/* What a boot shows of a flag that switches a mitigation. The flag must be canonical. */
struct host_evidence host_mitigation_evidence(const char *flag, struct host_boot boot);

/* Whether two sides differ as their flags say. Fails if either kernel's report contradicts one of
 * its flags, and as host_check_flags_differ does. Warns of each flag whose effect is unreported. */
int host_check_flags(struct host_boot side, struct host_boot baseline, struct kt_warnings *warnings,
                     struct kt_error *error);

/* A flag of one side is idle if the other is already as it asks, as with nopti on AMD. Fails if the
 * sides differ only in idle flags, and otherwise warns of each. */
int host_check_flags_differ(struct host_boot side, struct host_boot baseline,
                            struct kt_warnings *warnings, struct kt_error *error);

#endif
