/* An experiment in guests: a guest for each side, booted afresh for each replicate. */
#include "parts.h"

#include "harness/host/mitigations.h"
#include "harness/machine/agent.h"
#include "harness/process/signals.h"
#include "harness/results/run_write.h"
#include <string.h>
#include <unistd.h>

/* So many, with none that finished, are not bad luck. */
enum { MOST_FAILED_FIRST_BOOTS = 2 };

static int pack_program(struct initramfs *files, const struct job *job, struct kt_error *error)
{
    const char *program = job->test->program;
    KT_SCOPED_MEMORY char *helpers =
        kt_format("%.*s/../libexec/ktoll", (int)(strrchr(program, '/') - program), program);
    if (initramfs_add_path(files, program, job->changes, error) < 0 ||
        (job->test->keeper && initramfs_add_path(files, job->test->keeper, NULL, error) < 0))
        return -1;
    return access(helpers, R_OK) == 0 ? initramfs_add_path(files, helpers, NULL, error) : 0;
}

static int pack_side(struct initramfs *files, const struct experiment_side *side, size_t test_count,
                     struct kt_error *error)
{
    static const char *const command_options[] = {"command", "prepare", "server"};
    const struct changes *changes = &side->changes;
    KT_SCOPED(kt_strings_free) struct kt_strings commands = {0};
    if (changes->directory && strcmp(changes->directory, "/tmp") != 0 &&
        strcmp(changes->directory, "/dev/shm") != 0)
        return kt_usage(error, "guests cannot see the host's directories: beside their disk they "
                               "have only dir:/tmp and dir:/dev/shm, which are memory");
    for (const struct job *job = side->jobs; job < side->jobs + test_count; job++) {
        bool is_new = job == side->jobs || job->test->program != job[-1].test->program;
        if (is_new && pack_program(files, job, error) < 0)
            return -1;
        for (size_t i = 0; i < KT_LENGTH(command_options); i++) {
            const char *command = kt_json_string(job->values, command_options[i], NULL);
            if (command)
                kt_strings_add(&commands, command);
        }
    }
    kt_strings_add_all(&commands, &changes->wrappers);
    kt_strings_add_all(&commands, &changes->hooks);
    for (size_t i = 0; i < commands.count; i++)
        if (initramfs_add_command(files, commands.items[i], changes, error) < 0)
            return -1;
    return 0;
}

int guests_make_machines(struct experiment *experiment, struct kt_error *error)
{
    struct guests *guests = &experiment->guests;
    if (guests_prepare(guests, &experiment->design->guest, experiment->side_count,
                       experiment->scratch, error) < 0)
        return -1;
    for (size_t i = 0; i < experiment->side_count; i++)
        if (pack_side(&guests->files, &experiment->sides[i], experiment->test_count, error) < 0)
            return -1;
    for (size_t i = 0; i < experiment->side_count; i++) {
        struct experiment_side *side = &experiment->sides[i];
        experiment->failed_side = i;
        side->machine = guests_add(guests, side->changes.kernel, &side->changes.boot_flags, error);
        if (!side->machine)
            return -1;
        side->run->in_guest = true;
        side->run->emulated = guests->shape.emulated;
    }
    return 0;
}

/* Every boot's own report must show that its flags took effect. */
static int check_boots(struct experiment *experiment, struct kt_error *error)
{
    struct host_boot baseline = {0};
    for (size_t i = 0; i < experiment->side_count; i++) {
        struct result_run *run = &experiment->runs[i];
        experiment->failed_side = i;
        kt_warnings_add_all(&run->warnings, &experiment->guests.warnings);
        struct host_boot own = {.flags = &experiment->sides[i].changes.boot_flags,
                                .record = runs_describe_machine(experiment, i, error)};
        if (!own.record)
            return -1;
        if (run->system != own.record && resume_check_system(run, own.record, error) < 0)
            return kt_fail_within(error, "this boot is not like the first");
        if (i == 0) {
            baseline = own;
        } else if (host_check_flags(own, baseline, &run->warnings, error) < 0) {
            error->status = KT_USAGE;
            return -1;
        }
    }
    return 0;
}

/* The sides swap places from boot to boot, and with that the order in which they get their memory
 * and their disks. As many boot at once as there are CPUs. */
static int boot_all(struct experiment *experiment, struct kt_error *error)
{
    size_t count = experiment->side_count, started = 0;
    unsigned number = experiment->design->earlier_boots + experiment->boot;
    for (size_t i = 0; i < count; i++) {
        for (; started < count && started < i + kt_cpus_available(); started++) {
            experiment->failed_side = schedule_place(count, 0, number, started);
            if (guest_boot(experiment->sides[experiment->failed_side].machine, error) < 0)
                return -1;
        }
        experiment->failed_side = schedule_place(count, 0, number, i);
        if (guest_await_boot(experiment->sides[experiment->failed_side].machine, error) < 0)
            return -1;
    }
    if (check_boots(experiment, error) < 0)
        return -1;
    if (experiment->switch_ns)
        return 0;
    /* The dearest side's, so that no side is favoured. */
    for (size_t i = 0; i < count; i++) {
        uint64_t cost_ns = guest_switch_cost_ns(experiment->sides[i].machine);
        experiment->switch_ns = cost_ns > experiment->switch_ns ? cost_ns : experiment->switch_ns;
    }
    return prepare_tests(experiment, error);
}

/* A result holds whole boots only, so that every test has the same replicates. */
static void drop_boot(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->test_count; i++) {
        struct experiment_test *test = &experiment->tests[i];
        const struct result_test *kept = &experiment->runs->tests[i];
        for (; test->rounds && kept->rounds[test->rounds - 1].boot == experiment->boot;
             test->rounds--)
            test->wall_seconds -=
                kept->rounds[test->rounds - 1].wall_seconds * (double)experiment->side_count;
        for (size_t side = 0; side < experiment->side_count; side++)
            result_drop_rounds(&experiment->runs[side].tests[i], test->rounds);
    }
}

static void warn_of_loss(struct experiment *experiment, const struct kt_error *loss)
{
    KT_SCOPED_MEMORY char *cause = privacy_text(&experiment->privacy, loss->message);
    kt_warn(&experiment->runs[experiment->failed_side].warnings, "guest-lost", NAN,
            "Boot %u was lost on every side, because in %s %s.", experiment->boot,
            experiment->runs[experiment->failed_side].label, cause);
    experiment->lost_boots++;
}

static void shut_down_all(struct experiment *experiment, const struct kt_error *loss)
{
    for (size_t i = 0; i < experiment->side_count; i++) {
        KT_SCOPED_MEMORY char *console = guest_shut_down(experiment->sides[i].machine);
        if (experiment->observer.guest_ended)
            experiment->observer.guest_ended(experiment->observer.context, i, console,
                                             i == experiment->failed_side ? loss : NULL);
    }
}

int guests_run_boots(struct experiment *experiment, struct kt_error *error)
{
    while (!signals_interruption() &&
           (experiment->boot < experiment->planned_boots || precision_plan_more(experiment))) {
        experiment->boot++;
        int result = boot_all(experiment, error);
        bool booted = result == 0;
        if (booted) {
            sizing_begin_boot(experiment);
            result = schedule_run_passes(experiment, error);
        }
        bool failed = result < 0 && !signals_interruption();
        bool lost = failed && experiment->sides[experiment->failed_side].machine->lost;
        shut_down_all(experiment, failed ? error : NULL);
        if (lost)
            warn_of_loss(experiment, error);
        if (result == 0 && !signals_interruption())
            experiment->finished_boots++;
        else
            drop_boot(experiment);
        bool gives_up = !experiment->finished_boots &&
                        (experiment->boot == experiment->planned_boots ||
                         (!booted && experiment->boot >= MOST_FAILED_FIRST_BOOTS));
        if (failed && (!lost || gives_up))
            return kt_fail_within(error, "%s", experiment->runs[experiment->failed_side].label);
        if (!signals_interruption() && experiment->observer.pass_ended)
            experiment->observer.pass_ended(experiment->observer.context,
                                            experiment->boot == experiment->planned_boots &&
                                                experiment->design->precision == 0);
    }
    return 0;
}
