/* Whether each side differs from the baseline as meant. */
#include "parts.h"

#include "harness/machine/speculation.h"
#include <ktoll/scratch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BASELINE, OTHER, NAMED_TESTS = 4 };

/* One side against the baseline, for one test. */
struct judgement {
    const struct job *jobs[2];
    struct result_run *runs[2];
    const struct kt_json *states[2]; /* of a finished process; NULL until there is one */
    const struct kt_strings *tuned[2];
    size_t effective_count;    /* of the differences that the user asked for */
    struct kt_strings reasons; /* why each of the others has no effect */
};

static bool same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool same_list(const struct kt_strings *left, const struct kt_strings *right)
{
    bool same = left->count == right->count;
    for (size_t i = 0; same && i < left->count; i++)
        same = same_text(left->items[i], right->items[i]);
    return same;
}

static void judge_speculation(struct judgement *judgement, const char *name, bool asked,
                              bool filtered)
{
    if (!judgement->states[BASELINE]) {
        judgement->effective_count += asked;
        return;
    }
    const char *a = kt_json_string(judgement->states[BASELINE], name, "unknown");
    const char *b = kt_json_string(judgement->states[OTHER], name, "unknown");
    const char *a_label = judgement->runs[BASELINE]->label,
               *b_label = judgement->runs[OTHER]->label;
    bool differs = speculation_is_on(a) != speculation_is_on(b);
    if (asked && differs)
        judgement->effective_count++;
    else if (asked)
        kt_strings_printf(&judgement->reasons,
                          "%s: the mitigation was \"%s\" in %s and \"%s\" in %s", name, a, a_label,
                          b, b_label);
    else if (filtered && differs)
        kt_warn(&judgement->runs[OTHER]->warnings, "speculation-differs", NAN,
                "The seccomp filter also changed the speculation state: %s is \"%s\" in %s and "
                "\"%s\" in %s, and that is part of the cost.",
                name, a, a_label, b, b_label);
}

static void judge_huge_pages(struct judgement *judgement)
{
    const struct kt_json *system = judgement->runs[OTHER]->system;
    if (system &&
        (same_text(kt_json_string(kt_json_get(system, "memory"), "huge_pages", "never"), "never") ||
         kt_json_boolean(kt_json_get(system, "task"), "no_thp", false)))
        kt_strings_add(&judgement->reasons, "no-thp: transparent huge pages are already off");
    else if (judgement->states[BASELINE] &&
             !kt_json_boolean(judgement->states[BASELINE], "huge_pages", false) &&
             !kt_json_boolean(judgement->states[OTHER], "huge_pages", false))
        kt_strings_add(&judgement->reasons, "no-thp: the test uses no transparent huge pages");
    else
        judgement->effective_count++;
}

static void judge_variable(struct judgement *judgement, const char *name)
{
    const struct job *a = judgement->jobs[BASELINE], *b = judgement->jobs[OTHER];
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
        judgement->effective_count++;
}

static void judge_environment(struct judgement *judgement)
{
    struct kt_strings names = {0};
    for (int side = BASELINE; side <= OTHER; side++) {
        const struct kt_strings *own = &judgement->jobs[side]->changes->environment;
        for (size_t i = 0; i < own->count; i++) {
            char *name = kt_copy_bytes(own->items[i], strcspn(own->items[i], "="));
            if (!kt_strings_contain(&judgement->jobs[!side]->changes->environment, own->items[i]) &&
                !kt_strings_contain(&names, name)) {
                kt_strings_add(&names, name);
                judge_variable(judgement, name);
            }
            free(name);
        }
    }
    kt_strings_free(&names);
}

static void judge_directory(struct judgement *judgement)
{
    struct stat places[2] = {0};
    for (int side = BASELINE; side <= OTHER; side++)
        stat(kt_json_string(job_option(judgement->jobs[side], "dir"), NULL,
                            kt_scratch_default_parent()),
             &places[side]);
    bool same_device = places[BASELINE].st_dev == places[OTHER].st_dev;
    if (!kt_json_boolean(judgement->jobs[OTHER]->test->spec, "uses_files", false)) {
        kt_strings_add(&judgement->reasons, "dir: the test uses no files");
    } else if (same_device && places[BASELINE].st_ino == places[OTHER].st_ino) {
        kt_strings_add(&judgement->reasons, "dir: both sides have the same directory");
    } else {
        judgement->effective_count++;
        if (same_device)
            kt_warn(&judgement->runs[OTHER]->warnings, "one-file-system", NAN,
                    "Both directories are on one file system.");
    }
}

static void judge_options(struct judgement *judgement)
{
    bool differs = false;
    for (int side = BASELINE; side <= OTHER; side++)
        KT_JSON_EACH (option, kt_json_get(judgement->jobs[side]->resolved, "options")) {
            const struct kt_json *other = job_option(judgement->jobs[!side], option->key);
            if (strcmp(option->key, "dir") != 0)
                differs = differs || !other || !kt_json_equal(option, other);
        }
    if (differs)
        judgement->effective_count++;
    else
        kt_strings_add(&judgement->reasons, "set: the test's options are the same on both sides");
}

static void judge_sysctls(struct judgement *judgement)
{
    const struct kt_strings *a = judgement->tuned[BASELINE], *b = judgement->tuned[OTHER];
    bool differs = a->count != b->count;
    for (size_t i = 0; i < a->count; i++)
        differs |= !kt_strings_contain(b, a->items[i]);
    if (differs)
        judgement->effective_count++;
    else
        kt_strings_add(&judgement->reasons, "sysctl: both sides have the same values");
}

static void judge(struct judgement *judgement)
{
    const struct changes *a = judgement->jobs[BASELINE]->changes;
    const struct changes *b = judgement->jobs[OTHER]->changes;
    bool filtered = a->seccomp != b->seccomp;
    judgement->effective_count += filtered;
    judgement->effective_count += !same_list(&a->wrappers, &b->wrappers);
    judgement->effective_count += !same_list(&a->hooks, &b->hooks);
    judgement->effective_count +=
        !same_list(&a->boot_flags, &b->boot_flags) || !same_text(a->kernel, b->kernel);
    judge_speculation(judgement, "ssbd", a->ssbd != b->ssbd, filtered);
    judge_speculation(judgement, "stibp", a->stibp != b->stibp, filtered);
    if (a->no_thp != b->no_thp)
        judge_huge_pages(judgement);
    judge_environment(judgement);
    if (!same_text(a->directory, b->directory))
        judge_directory(judgement);
    if (!same_list(&a->settings, &b->settings))
        judge_options(judgement);
    if (!same_list(&a->sysctls, &b->sysctls))
        judge_sysctls(judgement);
    /* Two spellings of one change, such as a directory and a link to it. */
    if (!judgement->effective_count && !judgement->reasons.count && !b->none)
        kt_strings_add(&judgement->reasons, "the changes of both sides come to the same");
}

void difference_judge_test(struct experiment *experiment, size_t index)
{
    struct kt_strings reasons = {0};
    bool matters = experiment->side_count == 1, has_run = experiment->tests[index].rounds > 0;
    for (size_t side = 1; side < experiment->side_count; side++) {
        struct judgement judgement = {
            .jobs = {&experiment->sides->jobs[index], &experiment->sides[side].jobs[index]},
            .tuned = {&experiment->sides->tuned, &experiment->sides[side].tuned},
            .runs = {experiment->runs, &experiment->runs[side]}};
        for (int k = BASELINE; has_run && k <= OTHER; k++)
            judgement.states[k] = judgement.runs[k]->tests[index].rounds->state;
        judge(&judgement);
        matters |= judgement.effective_count || !judgement.reasons.count;
        for (size_t i = 0; i < judgement.reasons.count; i++)
            if (!kt_strings_contain(&reasons, judgement.reasons.items[i]))
                kt_strings_add(&reasons, judgement.reasons.items[i]);
        kt_strings_free(&judgement.reasons);
    }
    if (!matters) {
        char *reason = kt_strings_join(&reasons, "; ");
        runs_end_test(experiment, index, RESULT_NO_EFFECT, reason);
        free(reason);
    } else if (has_run) {
        kt_strings_add_all(&experiment->tests[index].unaffected, &reasons);
    }
    kt_strings_free(&reasons);
}

/* One warning for each reason, however many tests it covers. */
void difference_warn_of_unaffected(struct experiment *experiment)
{
    const struct experiment_test *tests = experiment->tests;
    for (size_t i = 0; i < experiment->test_count; i++) {
        for (size_t k = 0; k < tests[i].unaffected.count; k++) {
            const char *reason = tests[i].unaffected.items[k];
            struct kt_text ids = {0};
            size_t count = 0;
            for (size_t other = 0; other < experiment->test_count; other++)
                if (kt_strings_contain(&tests[other].unaffected, reason) && count++ < NAMED_TESTS)
                    kt_text_printf(&ids, "%s%s", count > 1 ? ", " : "", tests[other].id);
            if (count > NAMED_TESTS)
                kt_text_printf(&ids, " and %zu more", count - NAMED_TESTS);
            kt_warn(&experiment->runs->warnings, "no-effect", NAN,
                    "A change has no effect on %s (%s).", ids.data, reason);
            kt_text_free(&ids);
        }
    }
}
