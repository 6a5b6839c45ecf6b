#include "ledger.h"
#include "check.h"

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

static char *result_path(const struct plan *plan, size_t position)
{
    return kt_format("%s/boot-%03zu.json", plan->directory, position + 1);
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

static size_t count_tests(const struct kt_json *result, const char *status)
{
    size_t count = 0;
    KT_JSON_EACH (test, kt_json_get(result, "tests"))
        count += strcmp(kt_json_string(test, "status", ""), status) == 0;
    return count;
}

static int check_place(const struct ledger *ledger, size_t position, const struct kt_json *result,
                       struct kt_error *error)
{
    const struct kt_json *system = kt_json_get(result, "system");
    const char *label = plan_side_at(&ledger->plan, position)->label;
    if (strcmp(kt_json_string(result, "label", ""), label) != 0)
        return kt_fail(error, "boot %zu of the plan must be labelled '%s'", position + 1, label);
    if (!kt_json_string(system, "boot_id", NULL))
        return kt_fail(error, "the result does not say which boot it is of");
    size_t earlier = ledger_position_of(ledger, system);
    if (earlier != LEDGER_NONE)
        return kt_fail(error, "this boot is already counted, as number %zu", earlier + 1);
    return 0;
}

static void remember(struct ledger *ledger, size_t position, const struct kt_json *result)
{
    while (ledger->counted_length <= position)
        (void)KT_APPEND(ledger->counted, ledger->counted_length);
    ledger->counted[position] = (struct ledger_boot){
        .system = kt_json_copy(kt_json_get(result, "system")),
        .failed_tests = count_tests(result, "failed"),
        .seconds = kt_json_number(kt_json_get(result, "conditions"), "seconds", NAN),
    };
    ledger->counted_count++;
}

static int load_counted(struct ledger *ledger, size_t position, struct kt_error *error)
{
    char *path = result_path(&ledger->plan, position);
    struct kt_json *result = NULL;
    int outcome = 0;
    if (access(path, F_OK) == 0 || errno != ENOENT) {
        result = kt_json_load(path, error);
        const char *plan_id = kt_json_string(kt_json_get(result, "plan"), "id", "");
        if (!result)
            outcome = -1;
        else if (strcmp(plan_id, ledger->plan.id) != 0)
            outcome = kt_fail(error, "%s is not a result of this plan; move it away", path);
        else if (check_place(ledger, position, result, error) < 0)
            outcome = kt_fail_within(error, "%s", path);
        else
            remember(ledger, position, result);
    }
    kt_json_free(result);
    free(path);
    return outcome;
}

static int check_run(const struct kt_json *result, struct kt_error *error)
{
    if (!kt_json_boolean(result, "complete", false))
        return kt_fail(error, "the run did not finish");
    if (count_tests(result, "ok"))
        return 0;
    const struct kt_json *test = kt_json_first(kt_json_get(result, "tests"));
    return kt_fail(error, "no test gave a score (%s: %s)", kt_json_string(test, "id", "no tests"),
                   kt_json_string(test, "reason", "no reason given"));
}

static void mark(struct kt_json *result, const struct plan *plan, size_t position,
                 const struct kt_warnings *warnings)
{
    size_t block = position / plan->side_count;
    struct kt_json *place = kt_json_put_object(result, "plan");
    kt_json_put_string(place, "id", plan->id);
    kt_json_put_number(place, "position", (double)position + 1);
    kt_json_put_number(place, "block", (double)block + 1);
    struct kt_json *texts = kt_json_put_array(place, "notes");
    for (size_t i = 0; i < warnings->count; i++)
        kt_json_put_string(texts, NULL, warnings->items[i].text);
    if (plan->exploratory)
        kt_json_put_boolean(result, "exploratory", true);
}

int ledger_count(struct ledger *ledger, size_t position, struct kt_json *result,
                 struct kt_error *error)
{
    struct kt_warnings warnings = {0};
    char *path = result_path(&ledger->plan, position);
    int outcome = -1;
    if (check_run(result, error) == 0 && check_place(ledger, position, result, error) == 0 &&
        boots_check_boot(ledger, position, kt_json_get(result, "system"), &warnings, error) == 0) {
        mark(result, &ledger->plan, position, &warnings);
        outcome = kt_json_save(path, result, false, error);
    }
    if (outcome == 0)
        remember(ledger, position, result);
    free(path);
    kt_warnings_free(&warnings);
    return outcome;
}

char *ledger_pending_path(const struct ledger *ledger, size_t position)
{
    return kt_format("%s/%zu-%016" PRIx64 ".run", ledger->work, position + 1, kt_random_fresh());
}

/* A run that cannot be counted is dropped, and its position stays open. One that only cannot be
 * stored is an error, so that it is kept. */
static int count_pending(struct ledger *ledger, struct kt_error *error)
{
    struct kt_strings names = {0};
    int outcome = kt_list_directory(ledger->work, &names, error);
    for (size_t i = 0; i < names.count && outcome == 0; i++) {
        size_t position = strtoul(names.items[i], NULL, 10) - 1;
        if (fnmatch("*.run", names.items[i], 0) != 0 || position >= ledger->plan.position_count ||
            ledger_boot_at(ledger, position))
            continue;
        char *path = kt_format("%s/%s", ledger->work, names.items[i]);
        struct kt_json *result = kt_json_load(path, error);
        if (result && ledger_count(ledger, position, result, error) < 0 && error->code)
            outcome = -1;
        kt_json_free(result);
        free(path);
    }
    kt_strings_free(&names);
    return outcome;
}

/* What kt_save_file leaves if it is killed just before it renames. */
static void remove_unsaved(const char *directory)
{
    struct kt_strings names = {0};
    struct kt_error ignored;
    kt_list_directory(directory, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        char *path = kt_format("%s/%s", directory, names.items[i]);
        if (fnmatch(".ktoll-+([0-9a-f]).tmp", names.items[i], FNM_EXTMATCH) == 0)
            unlink(path);
        free(path);
    }
    kt_strings_free(&names);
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
    plan_free(&ledger->plan);
    kt_close(&ledger->lock);
}
