/* Whether each side differs from the baseline as meant. */
#include "parts.h"

#include "harness/machine/speculation.h"
#include <ktoll/scratch.h>
#include <string.h>
#include <sys/stat.h>

enum { NAMED_TESTS = 4 };

/* One side in one test. */
struct judged {
    const struct experiment_side *side;
    const struct job *job;
    const struct kt_json *state; /* of a finished process; NULL until there is one */
};

/* Side b against the baseline, a. */
struct judgement {
    struct judged a, b;
    bool has_effect;           /* one of the differences that the user asked for has */
    struct kt_strings reasons; /* why each of the others has none */
};

static bool same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool lists_differ(const struct kt_strings *left, const struct kt_strings *right)
{
    bool differs = left->count != right->count;
    for (size_t i = 0; !differs && i < left->count; i++)
        differs = strcmp(left->items[i], right->items[i]) != 0;
    return differs;
}

static void judge_speculation(struct judgement *judgement, const char *name, bool asked,
                              bool filtered)
{
    const struct judged *a = &judgement->a, *b = &judgement->b;
    const char *before = kt_json_string(a->state, name, "unknown");
    const char *after = kt_json_string(b->state, name, "unknown");
    bool differs = speculation_is_on(before) != speculation_is_on(after);
    if (asked && (differs || !a->state))
        judgement->has_effect = true;
    else if (asked)
        kt_strings_printf(&judgement->reasons,
                          "%s: the mitigation was \"%s\" in %s and \"%s\" in %s", name, before,
                          a->side->run->label, after, b->side->run->label);
    else if (filtered && differs && a->state)
        kt_warn(&b->side->run->warnings, "speculation-differs", NAN,
                "The seccomp filter also changed the speculation state: %s is \"%s\" in %s and "
                "\"%s\" in %s, and that is part of the cost.",
                name, before, a->side->run->label, after, b->side->run->label);
}

static void judge_variable(struct judgement *judgement, const char *name)
{
    const struct job *a = judgement->a.job, *b = judgement->b.job;
    const char *before = changes_variable(a->changes, name);
    const char *after = changes_variable(b->changes, name);
    bool is_static = same_text(kt_json_string(a->test->build, "link", ""), "static") &&
                     !a->test->is_command && !a->server;
    bool is_loaders = kt_starts_with(name, "LD_");
    if (same_text(before, after) || (is_loaders && !(before && *before) && !(after && *after)))
        kt_strings_printf(&judgement->reasons, "env:%s: it has the same value on both sides", name);
    else if (is_static && is_loaders)
        kt_strings_printf(&judgement->reasons, "env:%s: a static program has no dynamic loader",
                          name);
    else
        judgement->has_effect = true;
}

/* The variables that one side sets, and the other does not set alike. */
static void judge_variables(struct judgement *judgement, const struct kt_strings *own,
                            const struct kt_strings *other)
{
    for (size_t i = 0; i < own->count; i++) {
        KT_SCOPED_MEMORY char *name = kt_copy_bytes(own->items[i], strcspn(own->items[i], "="));
        if (!kt_strings_contain(other, own->items[i]))
            judge_variable(judgement, name);
    }
}

/* These four return why a difference has no effect, or NULL if it has one. */

static const char *idle_huge_pages(const struct judged *a, const struct judged *b)
{
    const struct kt_json *system = b->side->run->system;
    if (same_text(kt_json_string(kt_json_get(system, "memory"), "huge_pages", "never"), "never") ||
        kt_json_boolean(kt_json_get(system, "task"), "no_thp", false))
        return "no-thp: transparent huge pages are already off";
    if (a->state && !kt_json_boolean(a->state, "huge_pages", false) &&
        !kt_json_boolean(b->state, "huge_pages", false))
        return "no-thp: the test uses no transparent huge pages";
    return NULL;
}

static const char *idle_directory(const struct judged *a, const struct judged *b)
{
    struct stat before = {0}, after = {0};
    if (!kt_json_boolean(b->job->test->spec, "uses_files", false))
        return "dir: the test uses no files";
    stat(kt_json_string(a->job->values, "dir", kt_scratch_default_parent()), &before);
    stat(kt_json_string(b->job->values, "dir", kt_scratch_default_parent()), &after);
    if (before.st_dev == after.st_dev && before.st_ino == after.st_ino)
        return "dir: both sides have the same directory";
    if (before.st_dev == after.st_dev)
        kt_warn(&b->side->run->warnings, "one-file-system", NAN,
                "Both directories are on one file system.");
    return NULL;
}

static const char *idle_options(const struct judged *a, const struct judged *b)
{
    KT_SCOPED_JSON struct kt_json *before = kt_json_copy(a->job->values);
    KT_SCOPED_JSON struct kt_json *after = kt_json_copy(b->job->values);
    kt_json_remove(before, "dir");
    kt_json_remove(after, "dir");
    return kt_json_equal(before, after) ? "set: the test's options are the same on both sides"
                                        : NULL;
}

static const char *idle_sysctls(const struct judged *a, const struct judged *b)
{
    bool same = kt_strings_same_set(&a->side->tuned, &b->side->tuned);
    return same ? "sysctl: both sides have the same values" : NULL;
}

static void judge_by(struct judgement *judgement,
                     const char *(*why_idle)(const struct judged *a, const struct judged *b))
{
    const char *reason = why_idle(&judgement->a, &judgement->b);
    if (reason)
        kt_strings_add(&judgement->reasons, reason);
    else
        judgement->has_effect = true;
}

static void judge(struct judgement *judgement)
{
    const struct changes *a = judgement->a.job->changes, *b = judgement->b.job->changes;
    bool filtered = a->seccomp != b->seccomp;
    judgement->has_effect = filtered || lists_differ(&a->wrappers, &b->wrappers) ||
                            lists_differ(&a->hooks, &b->hooks) ||
                            lists_differ(&a->boot_flags, &b->boot_flags) ||
                            !same_text(a->kernel, b->kernel);
    judge_speculation(judgement, "ssbd", a->ssbd != b->ssbd, filtered);
    judge_speculation(judgement, "stibp", a->stibp != b->stibp, filtered);
    if (a->no_thp != b->no_thp)
        judge_by(judgement, idle_huge_pages);
    judge_variables(judgement, &a->environment, &b->environment);
    judge_variables(judgement, &b->environment, &a->environment);
    if (!same_text(a->directory, b->directory))
        judge_by(judgement, idle_directory);
    if (lists_differ(&a->settings, &b->settings))
        judge_by(judgement, idle_options);
    if (lists_differ(&a->sysctls, &b->sysctls))
        judge_by(judgement, idle_sysctls);
    /* Two spellings of one change, such as a directory and a link to it. */
    if (!judgement->has_effect && !judgement->reasons.count && !b->none)
        kt_strings_add(&judgement->reasons, "the changes of both sides come to the same");
}

static struct judged judged_of(const struct experiment_side *side,
                               const struct experiment_test *test)
{
    const struct result_round *first = side->run->tests[test->index].rounds;
    return (struct judged){
        .side = side, .job = &side->jobs[test->index], .state = test->rounds ? first->state : NULL};
}

void difference_judge_test(struct experiment *experiment, struct experiment_test *test)
{
    KT_SCOPED(kt_strings_free) struct kt_strings reasons = {0};
    bool matters = experiment->side_count == 1;
    for (size_t side = 1; side < experiment->side_count; side++) {
        struct judgement judgement = {.a = judged_of(experiment->sides, test),
                                      .b = judged_of(&experiment->sides[side], test)};
        judge(&judgement);
        matters |= judgement.has_effect || !judgement.reasons.count;
        for (size_t i = 0; i < judgement.reasons.count; i++)
            kt_strings_add_once(&reasons, judgement.reasons.items[i]);
        kt_strings_free(&judgement.reasons);
    }
    KT_SCOPED_MEMORY char *reason = kt_strings_join(&reasons, "; ");
    if (!matters)
        runs_end_test(experiment, test, RESULT_NO_EFFECT, reason);
    else if (test->rounds)
        kt_strings_add_all(&test->unaffected, &reasons);
}

/* One warning for each reason, however many tests it covers. */
void difference_warn_of_unaffected(struct experiment *experiment)
{
    const struct experiment_test *tests = experiment->tests;
    for (size_t i = 0; i < experiment->test_count; i++) {
        for (size_t k = 0; k < tests[i].unaffected.count; k++) {
            const char *reason = tests[i].unaffected.items[k];
            KT_SCOPED(kt_text_free) struct kt_text ids = {0};
            size_t count = 0;
            for (size_t other = 0; other < experiment->test_count; other++)
                if (kt_strings_contain(&tests[other].unaffected, reason) && count++ < NAMED_TESTS)
                    kt_text_printf(&ids, "%s%s", count > 1 ? ", " : "", tests[other].id);
            if (count > NAMED_TESTS)
                kt_text_printf(&ids, " and %zu more", count - NAMED_TESTS);
            kt_warn(&experiment->runs->warnings, "no-effect", NAN,
                    "A change has no effect on %s (%s).", ids.data, reason);
        }
    }
}
