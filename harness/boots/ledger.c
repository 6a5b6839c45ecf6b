#include "ledger.h"
#include "check.h"
#include "harness/results/run_write.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define WORK_NAME ".ktoll-work"

static char *result_path(const struct plan *plan, size_t position, bool of_partner)
{
    return kt_format("%s/boot-%03zu%s.json", plan->directory, position + 1,
                     of_partner ? "-baseline" : "");
}

const struct ledger_boot *ledger_boot_at(const struct ledger *ledger, size_t position)
{
    bool counted = position < ledger->counted_length && ledger->counted[position].system;
    return counted ? &ledger->counted[position] : NULL;
}

size_t ledger_open_position(const struct ledger *ledger, const struct plan_side *side)
{
    for (size_t i = 0; i < ledger->plan.position_count; i++)
        if (!ledger_boot_at(ledger, i) && (!side || plan_side_at(&ledger->plan, i) == side))
            return i;
    return LEDGER_NONE;
}

size_t ledger_position_of(const struct ledger *ledger, const struct kt_json *record)
{
    for (size_t i = 0; i < ledger->counted_length; i++) {
        const struct kt_json *system = ledger->counted[i].system;
        if (system && kt_json_equal(kt_json_get(system, "boot_id"), kt_json_get(record, "boot_id")))
            return i;
    }
    return LEDGER_NONE;
}

static size_t count_tests(const struct result_run *run, enum result_status status)
{
    size_t count = 0;
    for (size_t i = 0; i < run->test_count; i++)
        count += run->tests[i].status == status;
    return count;
}

static int check_place(const struct ledger *ledger, size_t position, const struct result_run *run,
                       struct kt_error *error)
{
    const char *label = plan_side_at(&ledger->plan, position)->label;
    if (strcmp(run->label, label) != 0)
        return kt_fail(error, "boot %zu of the plan must be labelled '%s'", position + 1, label);
    if (!kt_json_string(run->system, "boot_id", NULL))
        return kt_fail(error, "the result does not say which boot it is of");
    size_t earlier = ledger_position_of(ledger, run->system);
    if (earlier != LEDGER_NONE)
        return kt_fail(error, "this boot is already counted, as number %zu", earlier + 1);
    return 0;
}

static void remember(struct ledger *ledger, size_t position, const struct result_run *run)
{
    while (ledger->counted_length <= position)
        (void)KT_APPEND(ledger->counted, ledger->counted_length);
    ledger->counted[position] = (struct ledger_boot){
        .system = kt_json_copy(run->system),
        .failed_tests = count_tests(run, RESULT_FAILED),
        .seconds = kt_json_number(run->conditions, "seconds", NAN),
    };
    ledger->counted_count++;
}

/* Returns the file's only run, which the set owns, or NULL. */
static struct result_run *load_run(struct result_set *set, const char *path, struct kt_error *error)
{
    if (result_load(set, path, error) < 0)
        return NULL;
    if (set->run_count == 1)
        return set->runs;
    kt_error_set(error, KT_FAILED, 0, "%s is not one run", path);
    return NULL;
}

static int load_counted(struct ledger *ledger, size_t position, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *path = result_path(&ledger->plan, position, false);
    KT_SCOPED(result_set_free) struct result_set set = {0};
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return 0;
    const struct result_run *run = load_run(&set, path, error);
    if (!run)
        return kt_fail_within(error, "not a result of this plan");
    if (!run->plan_id || strcmp(run->plan_id, ledger->plan.id) != 0)
        return kt_fail(error, "%s is not a result of this plan; move it away", path);
    if (check_place(ledger, position, run, error) < 0)
        return kt_fail_within(error, "%s", path);
    remember(ledger, position, run);
    return 0;
}

static int check_run(const struct result_run *run, struct kt_error *error)
{
    if (!run->complete)
        return kt_fail(error, "the run did not finish");
    if (count_tests(run, RESULT_OK))
        return 0;
    if (!run->test_count)
        return kt_fail(error, "the run has no tests");
    return kt_fail(error, "no test gave a score (%s: %s)", run->tests->id, run->tests->reason);
}

static int store(const struct plan *plan, size_t position, bool is_partner,
                 const struct result_run *run, const struct kt_warnings *warnings,
                 struct kt_error *error)
{
    size_t block = position / plan->side_count;
    KT_SCOPED_JSON struct kt_json *document = result_write_run(run);
    struct kt_json *place = kt_json_put_object(document, "plan");
    kt_json_put_string(place, "id", plan->id);
    kt_json_put_number(place, "position", (double)position + 1);
    kt_json_put_number(place, "block", (double)block + 1);
    struct kt_json *texts = kt_json_put_array(place, "notes");
    for (size_t i = 0; i < warnings->count; i++)
        kt_json_put_string(texts, NULL, warnings->items[i].text);
    KT_SCOPED_MEMORY char *path = result_path(plan, position, is_partner);
    return kt_json_save(path, document, is_partner, error);
}

int ledger_count(struct ledger *ledger, size_t position, struct result_run *run,
                 struct kt_error *error)
{
    KT_SCOPED(kt_warnings_free) struct kt_warnings warnings = {0};
    if (check_run(run, error) < 0 || check_place(ledger, position, run, error) < 0 ||
        boots_check_boot(ledger, position, run->system, &warnings, error) < 0)
        return -1;
    kt_warnings_add_all(&run->warnings, &warnings);
    run->exploratory |= ledger->plan.exploratory;
    if (store(&ledger->plan, position, false, run, &warnings, error) < 0)
        return -1;
    remember(ledger, position, run);
    kt_warnings_add_all(&ledger->warnings, &warnings);
    return 0;
}

int ledger_store_partner(struct ledger *ledger, size_t position, struct result_run *run,
                         struct kt_error *error)
{
    run->exploratory |= ledger->plan.exploratory;
    return store(&ledger->plan, position, true, run, &(struct kt_warnings){0}, error);
}

int ledger_count_file(struct ledger *ledger, size_t position, const char *path,
                      struct kt_error *error)
{
    KT_SCOPED(result_set_free) struct result_set set = {0};
    struct result_run *run = load_run(&set, path, error);
    return run ? ledger_count(ledger, position, run, error) : -1;
}

char *ledger_pending_path(const struct ledger *ledger, size_t position)
{
    return kt_format("%s/%zu-%016" PRIx64 ".run", ledger->work, position + 1, kt_random_fresh());
}

/* A run that cannot be counted is dropped, and its position stays open. One that only cannot be
 * stored is an error, so that it is kept. */
static int count_pending(struct ledger *ledger, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    int outcome = kt_list_directory(ledger->work, &names, error);
    for (size_t i = 0; i < names.count && outcome == 0; i++) {
        size_t position = strtoul(names.items[i], NULL, 10) - 1;
        if (fnmatch("*.run", names.items[i], 0) != 0 || position >= ledger->plan.position_count ||
            ledger_boot_at(ledger, position))
            continue;
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", ledger->work, names.items[i]);
        if (ledger_count_file(ledger, position, path, error) < 0 && error->code)
            outcome = -1;
    }
    return outcome;
}

/* What kt_save_file leaves if it is killed just before it renames. */
static void remove_unsaved(const char *directory)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    struct kt_error ignored;
    kt_list_directory(directory, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", directory, names.items[i]);
        if (fnmatch(".ktoll-+([0-9a-f]).tmp", names.items[i], FNM_EXTMATCH) == 0)
            unlink(path);
    }
}

/* The lock is on the directory itself, since plan.json is replaced when it changes. */
static int lock_directory(struct ledger *ledger, const char *directory, struct kt_error *error)
{
    ledger->lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Loading the plan reports a missing directory. Some network file systems have no such locks,
     * and even there a position cannot be filled twice. */
    if (ledger->lock < 0 || flock(ledger->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return 0;
    return kt_fail(error, "another ktoll is working on %s", directory);
}

int ledger_open(struct ledger *ledger, const char *directory, bool as_writer,
                struct kt_error *error)
{
    *ledger = (struct ledger){.lock = -1};
    if ((as_writer && lock_directory(ledger, directory, error) < 0) ||
        boots_plan_load(&ledger->plan, directory, error) < 0)
        return -1;
    for (size_t i = 0; i < ledger->plan.position_count; i++)
        if (load_counted(ledger, i, error) < 0)
            return -1;
    if (!as_writer)
        return 0;

    remove_unsaved(ledger->plan.directory);
    ledger->work = kt_format("%s/" WORK_NAME, ledger->plan.directory);
    if (access(ledger->work, F_OK) == 0) {
        if (count_pending(ledger, error) < 0 || kt_remove_tree(ledger->work, error) < 0)
            return -1;
    }
    return kt_make_directories(ledger->work, error);
}

void ledger_close(struct ledger *ledger)
{
    /* Only if it is empty: a finished run that could not be stored is worth another try. */
    if (ledger->work)
        rmdir(ledger->work);
    free(ledger->work);
    for (size_t i = 0; i < ledger->counted_length; i++)
        kt_json_free(ledger->counted[i].system);
    free(ledger->counted);
    kt_warnings_free(&ledger->warnings);
    plan_free(&ledger->plan);
    kt_close(&ledger->lock);
}
