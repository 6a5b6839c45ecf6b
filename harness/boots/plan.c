#include "plan.h"
#include "harness/host/boot_flags.h"

#include <fnmatch.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LABEL_BYTES = 64 };

static bool is_printable(const char *text)
{
    KT_SCOPED_MEMORY char *shown = kt_printable(text);
    return strcmp(shown, text) == 0;
}

/* Of the side that would stand at this index. */
static int check_side(const struct plan *plan, size_t index, const char *label, const char *flags,
                      struct kt_error *error)
{
    if (!*label || strlen(label) > MAX_LABEL_BYTES || !is_printable(label))
        return kt_usage(error, "a side's label must be 1 to %d bytes of printable text",
                        MAX_LABEL_BYTES);
    const struct plan_side *namesake = plan_find_side(plan, label);
    if (namesake && namesake < plan->sides + index)
        return kt_usage(error, "two sides are labelled '%s'", label);
    if (index == PLAN_MAX_SIDES)
        return kt_usage(error, "a plan has at most %d sides", PLAN_MAX_SIDES);
    return host_flags_check(flags, error) < 0 ? kt_fail_within(error, "side '%s'", label) : 0;
}

int boots_add_side(struct plan *plan, const char *label, const char *title, const char *flags,
                   enum plan_role role, struct kt_error *error)
{
    if (check_side(plan, plan->side_count, label, flags, error) < 0)
        return -1;
    host_flags_split(flags, &plan_add_side(plan, label, title, role)->flags);
    return 0;
}

static int read_checked(struct plan *plan, const struct kt_json *document, struct kt_error *error)
{
    int result = plan_read(plan, document, error);
    for (size_t i = 0; i < plan->side_count && result == 0; i++) {
        struct plan_side *side = &plan->sides[i];
        KT_SCOPED_MEMORY char *flags = kt_strings_join(&side->flags, " ");
        result = check_side(plan, i, side->label, flags, error);
        kt_strings_free(&side->flags);
        host_flags_split(flags, &side->flags);
    }
    return result;
}

int boots_plan_load(struct plan *plan, const char *directory, struct kt_error *error)
{
    *plan = (struct plan){0};
    KT_SCOPED_MEMORY char *path = kt_format("%s/plan.json", directory);
    if (access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR))
        return kt_usage(error, "%s is not a directory with a plan; `ktoll boots plan` makes one",
                        directory);
    KT_SCOPED_JSON struct kt_json *document = kt_json_load(path, error);
    if (!document)
        return -1;
    if (read_checked(plan, document, error) < 0)
        return kt_fail_within(error, "%s", path);
    plan->directory = realpath(directory, NULL);
    return plan->directory ? 0 : kt_fail_errno(error, "resolve %s", directory);
}

int boots_plan_save(const struct plan *plan, bool replace, struct kt_error *error)
{
    KT_SCOPED_MEMORY char *path = kt_format("%s/plan.json", plan->directory);
    KT_SCOPED_JSON struct kt_json *document = plan_document(plan);
    return kt_json_save(path, document, replace, error);
}

bool boots_is_bare_value(const char *flags)
{
    return fnmatch("@(on|off|auto*(,*)|force|never|always|+([0-9]))", flags, FNM_EXTMATCH) == 0;
}

bool boots_same_kernel(const struct plan_side *one, const struct plan_side *two)
{
    return strcmp(one->kernel ? one->kernel : "", two->kernel ? two->kernel : "") == 0;
}

static bool has_flags_of(const struct plan_side *side, const struct plan_side *other)
{
    for (size_t i = 0; i < other->flags.count; i++)
        if (!host_flags_contain(&side->flags, other->flags.items[i]))
            return false;
    return true;
}

int boots_sides_distinct(const struct plan *plan, struct kt_error *error)
{
    for (size_t i = 0; i < plan->side_count; i++) {
        for (size_t k = 0; k < i; k++) {
            const struct plan_side *one = &plan->sides[k], *two = &plan->sides[i];
            if (has_flags_of(one, two) && has_flags_of(two, one) && boots_same_kernel(one, two))
                return kt_usage(error,
                                "sides '%s' and '%s' have the same flags and kernel, so their "
                                "boots could not be told apart",
                                one->label, two->label);
        }
    }
    return 0;
}

/* Each block boots every side once. Even blocks are the rows of Williams's Latin square, which
 * vary what follows what; each odd block mirrors the one before, so that steady drift cancels. */
void boots_plan_arrange(struct plan *plan)
{
    size_t count = plan->side_count;
    plan->position_count = count * plan->boots;
    plan->order = kt_reallocate(plan->order, plan->position_count + 1, sizeof *plan->order);
    for (size_t position = 0; position < plan->position_count; position++) {
        size_t block = position / count, step = position % count;
        if (block % 2)
            step = count - 1 - step;
        size_t first_row = step % 2 ? (step + 1) / 2 : count - step / 2;
        plan->order[position] = (first_row + block / 2) % count;
    }
}

double boots_estimate_seconds(const struct plan *plan)
{
    static const double process_seconds[] = {[KT_QUICK] = 0.4, [KT_STANDARD] = 0.8, [KT_FULL] = 30};
    return process_seconds[plan->profile] * (double)plan->tests.count * plan->rounds;
}

struct experiment_design boots_design(const struct plan *plan, size_t position)
{
    /* The sides of a block get the same data, and each block gets other data. */
    struct kt_random random = kt_random_seeded(plan->seed, position / plan->side_count);
    return (struct experiment_design){.patterns = plan->tests,
                                      .settings = plan->settings,
                                      .profile = plan->profile,
                                      .rounds = plan->rounds,
                                      .seed = (uint32_t)kt_random_next(&random),
                                      .cpu_count = plan->cpu_count,
                                      .anonymous = plan->anonymous};
}

int boots_select_tests(struct plan *plan, const struct kt_strings *patterns, struct kt_error *error)
{
    struct experiment_design design = {.patterns = *patterns,
                                       .settings = plan->settings,
                                       .profile = plan->profile,
                                       .cpu_count = plan->cpu_count};
    struct side side = {.label = plan->sides->label};
    struct experiment experiment;
    int result = experiment_prepare(&experiment, &design, &side, 1, error);
    for (size_t i = 0; result == 0 && i < experiment.test_count; i++)
        kt_strings_add(&plan->tests, experiment.tests[i].id);
    experiment_free(&experiment);
    return result;
}
