/* One block of a plan as experiments in guests: their consoles, and counting their boots. */
#include "vm.h"

#include "check.h"
#include "harness/process/signals.h"
#include "harness/results/run_write.h"
#include "presets.h"
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Guests that are alive together. The first is the baseline, even if its position is counted. */
struct group {
    struct boots_vm *vm;
    size_t positions[PLAN_MAX_SIDES], count;
    struct side sides[PLAN_MAX_SIDES];
    struct experiment_design design;
    struct experiment experiment;
    bool is_probe;
    char *failed_log;
};

static bool has_spare_baseline(const struct group *group)
{
    return ledger_boot_at(group->vm->ledger, group->positions[0]) != NULL;
}

/* A failed guest's gets a name of its own, so that a second try does not overwrite it. */
static void save_console(void *context, size_t side, const char *console,
                         const struct kt_error *failure)
{
    struct group *group = context;
    struct kt_error ignored;
    bool is_spare = !side && has_spare_baseline(group);
    char *directory = kt_format("%s/logs", group->vm->ledger->plan.directory), *path = NULL;
    KT_SCOPED_MEMORY char *stem =
        group->is_probe
            ? kt_format("%s/probe", directory)
            : kt_format("%s/boot-%03zu%s", directory, group->positions[is_spare ? 1 : side] + 1,
                        is_spare ? "-baseline" : "");
    for (unsigned attempt = 1; !path || (failure && access(path, F_OK) == 0); attempt++) {
        free(path);
        path = failure ? kt_format("%s.failed-%u.log", stem, attempt) : kt_format("%s.log", stem);
    }
    if (kt_make_directories(directory, &ignored) == 0 &&
        kt_save_file(path, console, strlen(console), true, &ignored) == 0 && failure)
        group->failed_log = kt_copy(path);
    free(path);
    free(directory);
}

static int measure(struct group *group, struct kt_error *error)
{
    const struct plan *plan = &group->vm->ledger->plan;
    group->design = boots_design(plan, group->positions[0]);
    group->design.rounds = group->is_probe ? 0 : plan->rounds;
    group->design.in_guests = true;
    group->design.boots = 1;
    group->design.earlier_boots = (unsigned)(group->positions[0] / plan->side_count);
    group->design.guest = group->vm->guest;
    group->design.programs = group->vm->programs;
    group->design.directory = plan->directory;
    for (size_t i = 0; i < group->count; i++) {
        const struct plan_side *side = plan_side_at(plan, group->positions[i]);
        group->sides[i] = (struct side){.label = side->label};
        plan_side_changes(side, &group->sides[i].changes);
    }
    if (experiment_prepare(&group->experiment, &group->design, group->sides, group->count, error))
        return -1;
    group->experiment.observer =
        (struct experiment_observer){.guest_ended = save_console, .context = group};
    if (experiment_run(&group->experiment, error) == 0)
        return signals_interruption() ? kt_fail(error, "interrupted") : 0;
    if (group->failed_log) {
        struct kt_error cause = *error;
        kt_error_set(error, cause.status, 0, "%.600s (console: %s)", cause.message,
                     group->failed_log);
    }
    return -1;
}

static void forget_experiment(struct group *group)
{
    experiment_free(&group->experiment);
    for (size_t i = 0; i < KT_LENGTH(group->sides); i++)
        kt_strings_free(&group->sides[i].changes);
    free(group->failed_log);
    group->failed_log = NULL;
}

int boots_vm_probe(struct boots_vm *vm, struct kt_error *error)
{
    struct plan *plan = &vm->ledger->plan;
    struct group group = {.vm = vm, .count = 1, .is_probe = true};
    int result = measure(&group, error);
    KT_SCOPED_JSON struct kt_json *system =
        result == 0 ? kt_json_copy(group.experiment.runs->system) : NULL;
    forget_experiment(&group);
    if (result == 0 && (result = boots_plan_fit(plan, system, error)) == 0)
        result = boots_check_baseline(plan, system, NULL, error);
    return result < 0 ? kt_fail_within(error, "probe boot") : 0;
}

static void tell(struct boots_vm *vm, size_t position, const struct kt_error *failure)
{
    vm->failures += failure != NULL;
    vm->told(vm->ledger, position, failure);
}

/* The baseline first, so that no side is ever stored without the boot that it took turns with. */
static int count_boots(struct group *group, struct kt_error *error)
{
    struct ledger *ledger = group->vm->ledger;
    struct result_run *runs = group->experiment.runs;
    bool is_spare = has_spare_baseline(group);
    for (size_t i = 0; i < group->count; i++) {
        runs[i].origin = RESULT_FROM_RUN;
        runs[i].experiment_id = group->count > 1 ? kt_copy(runs->id) : NULL;
        for (size_t k = 0; k < runs[i].test_count; k++)
            for (size_t round = 0; round < runs[i].tests[k].round_count; round++)
                runs[i].tests[k].rounds[round].boot = 0;
    }
    if (!ledger->counted_count &&
        boots_check_baseline(&ledger->plan, runs->system, NULL, error) < 0)
        return -1;
    if (is_spare ? ledger_store_partner(ledger, group->positions[1], runs, error) < 0
                 : ledger_count(ledger, group->positions[0], runs, error) < 0)
        return -1;
    if (!is_spare)
        tell(group->vm, group->positions[0], NULL);
    kt_warnings_add_all(&ledger->warnings, &group->experiment.guests.warnings);
    for (size_t i = 1; i < group->count; i++)
        tell(group->vm, group->positions[i],
             ledger_count(ledger, group->positions[i], &runs[i], error) < 0 ? error : NULL);
    return 0;
}

/* A side whose guest fails leaves the group, and the others start again. */
static int run_group(struct group *group, struct kt_error *error)
{
    int result = 0;
    while (result == 0 && group->count > (size_t)has_spare_baseline(group)) {
        size_t *positions = group->positions;
        result = measure(group, error);
        size_t failed = group->experiment.failed_side;
        if (result == 0) {
            result = count_boots(group, error);
            group->count = 0;
        } else if (group->failed_log && (group->experiment.sides[failed].machine->lost ||
                                         (failed && error->status == KT_USAGE))) {
            tell(group->vm, positions[failed], error);
            memmove(positions + failed, positions + failed + 1,
                    (group->count - failed - 1) * sizeof *positions);
            group->count = failed ? group->count - 1 : 0;
            result = 0;
        }
        forget_experiment(group);
    }
    return result;
}

int boots_vm_run_block(struct boots_vm *vm, size_t block, struct kt_error *error)
{
    const struct plan *plan = &vm->ledger->plan;
    size_t start = block * plan->side_count, end = start + plan->side_count, baseline = start;
    size_t room = guests_room(&vm->guest), next = start;
    while (plan->order[baseline] != 0)
        baseline++;
    do {
        struct group group = {.vm = vm, .positions = {baseline}, .count = 1};
        for (; next < end && (group.count < room || group.count < 2); next++)
            if (next != baseline && !ledger_boot_at(vm->ledger, next))
                group.positions[group.count++] = next;
        if (run_group(&group, error) < 0)
            return -1;
    } while (next < end && ledger_boot_at(vm->ledger, baseline));
    return 0;
}
