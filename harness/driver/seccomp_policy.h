/* What the sandbox allows. As in a container's default profile, ordinary calls pass and the others
 * fail with ENOSYS. As in a browser's, the arguments of the risky ones are inspected. */
#ifndef HARNESS_DRIVER_SECCOMP_POLICY_H
#define HARNESS_DRIVER_SECCOMP_POLICY_H

#include <stddef.h>
#include <stdint.h>

enum seccomp_test { SECCOMP_ALWAYS, SECCOMP_ONE_OF, SECCOMP_NONE_OF };

/* Compares the masked low half of one argument with a list. A call that fails gets EPERM. */
struct seccomp_rule {
    uint32_t call;
    enum seccomp_test test;
    uint32_t argument, mask;
    const uint32_t *values;
    size_t value_count;
};

/* The AUDIT_ARCH that the rules are for; 0, with no rules, on an architecture without a policy. */
extern const uint32_t seccomp_architecture;
extern const struct seccomp_rule seccomp_rules[];
extern const size_t seccomp_rule_count;

#endif
