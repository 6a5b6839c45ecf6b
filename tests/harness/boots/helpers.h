/* What the tests of plans share. The plan is always in $T/plan, and the machine in $T/root. */
#ifndef TESTS_HARNESS_BOOTS_HELPERS_H
#define TESTS_HARNESS_BOOTS_HELPERS_H

#include "harness/boots/ledger.h"
#include "tests/support/system_tree.h"
#include "tests/support/test.h"

#define PLAN "ktoll boots plan --output \"$T/plan\" kernel.control "
#define ON_TREE " --root \"$T/root\""
#define CHECK_BOOT "ktoll boots next \"$T/plan\" --check" ON_TREE
/* Guests then boot one after the other. */
#define ON_ONE_CPU "taskset -c $(grep -Po 'Cpus_allowed_list:\\s*\\K\\d+' /proc/self/status) "
#define BOOTS_VM                                                                                   \
    "ktoll boots vm \"$T/plan\" --accel tcg --cpus 2 --memory 512M --disk 0 --kernel "             \
    "\"$T/vmlinuz\" "                                                                              \
    "--qemu \"$MOCK_QEMU\""

/* Plans kernel.control for the machine. */
void make_plan(const char *options);
const struct kt_json *plan_status(void);
size_t counted_boots(void);
/* "label:flags label:flags", from plan.json. */
void assert_sides(const char *expected);
/* Recognises the machine's boot and counts a made-up result for it. */
void count_boot(void);
/* Whether `boots next` would start a plan in $T. If not, the test is marked as skipped. */
bool can_start_here(void);
void assert_refused(const char *reason);
/* Writes an x86 image with this banner, under $T. */
void write_kernel(const char *name, const char *banner);
/* Makes what BOOTS_VM needs, with the Intel machine as the guest. */
void prepare_mock_guests(void);

#endif
