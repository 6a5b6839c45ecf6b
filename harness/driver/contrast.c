#include "contrast.h"

#include "speculation.h"
#include <ktoll/scratch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static void judge_speculation(struct contrast *contrast, const char *name, bool asked,
                              bool filtered, const struct kt_json *states[SIDES])
{
    if (!states) {
        contrast->effective_count += asked;
        return;
    }
    const char *a = kt_json_string(states[SIDE_A], name, "unknown");
    const char *b = kt_json_string(states[SIDE_B], name, "unknown");
    bool differs = speculation_is_on(a) != speculation_is_on(b);
    if (asked && differs)
        contrast->effective_count++;
    else if (asked)
        kt_strings_printf(&contrast->idle, "%s: the mitigation was \"%s\" in A and \"%s\" in B",
                          name, a, b);
    else if (filtered && differs)
        kt_strings_printf(&contrast->remarks,
                          "The seccomp filter also changed the speculation state: %s is \"%s\" in "
                          "A and \"%s\" in B, and that is part of the cost.",
                          name, a, b);
}

static void judge_huge_pages(struct contrast *contrast, const struct kt_json *system,
                             const struct kt_json *states[SIDES])
{
    if (same_text(kt_json_string(kt_json_get(system, "memory"), "huge_pages", "never"), "never") ||
        kt_json_boolean(kt_json_get(system, "task"), "no_thp", false))
        kt_strings_add(&contrast->idle, "no-thp: transparent huge pages are already off");
    else if (states && !kt_json_boolean(states[SIDE_A], "huge_pages", false) &&
             !kt_json_boolean(states[SIDE_B], "huge_pages", false))
        kt_strings_add(&contrast->idle, "no-thp: the test uses no transparent huge pages");
    else
        contrast->effective_count++;
}

static void judge_variable(struct contrast *contrast, const struct job *jobs[SIDES],
                           const char *name)
{
    const struct job *a = jobs[SIDE_A], *b = jobs[SIDE_B];
    const char *values[] = {changes_variable(a->changes, name), changes_variable(b->changes, name)};
    bool is_static = same_text(kt_json_string(a->test->build, "link", ""), "static");
    bool preloads = strcmp(name, "LD_PRELOAD") == 0;
    bool nothing_loaded = (!values[SIDE_A] || !*values[SIDE_A] || a->loader_complaint) &&
                          (!values[SIDE_B] || !*values[SIDE_B] || b->loader_complaint);
    const char *complaint = b->loader_complaint ? b->loader_complaint : a->loader_complaint;
    if (same_text(values[SIDE_A], values[SIDE_B]))
        kt_strings_printf(&contrast->idle, "env:%s: it has the same value on both sides", name);
    else if (is_static && kt_starts_with(name, "LD_"))
        kt_strings_printf(&contrast->idle, "env:%s: a static program has no dynamic loader", name);
    else if (preloads && nothing_loaded)
        kt_strings_printf(&contrast->idle, "env:%s: nothing was loaded. %s", name,
                          complaint ? complaint : "The value is empty.");
    else
        contrast->effective_count++;
}

static void judge_environment(struct contrast *contrast, const struct job *jobs[SIDES])
{
    struct kt_strings names = {0};
    for (int side = 0; side < SIDES; side++) {
        const struct kt_strings *own = &jobs[side]->changes->environment;
        for (size_t i = 0; i < own->count; i++) {
            char *name = kt_copy_bytes(own->items[i], strcspn(own->items[i], "="));
            if (!kt_strings_contain(&jobs[!side]->changes->environment, own->items[i]) &&
                !kt_strings_contain(&names, name)) {
                kt_strings_add(&names, name);
                judge_variable(contrast, jobs, name);
            }
            free(name);
        }
    }
    kt_strings_free(&names);
}

static void judge_directory(struct contrast *contrast, const struct job *jobs[SIDES])
{
    struct stat places[SIDES] = {0};
    for (int side = 0; side < SIDES; side++)
        stat(kt_json_string(job_option(jobs[side], "dir"), NULL, kt_scratch_default_parent()),
             &places[side]);
    bool same_device = places[SIDE_A].st_dev == places[SIDE_B].st_dev;
    if (!kt_json_boolean(jobs[SIDE_A]->test->topic, "uses_files", false)) {
        kt_strings_add(&contrast->idle, "dir: the test uses no files");
    } else if (same_device && places[SIDE_A].st_ino == places[SIDE_B].st_ino) {
        kt_strings_add(&contrast->idle, "dir: both sides have the same directory");
    } else {
        contrast->effective_count++;
        if (same_device)
            kt_strings_add(&contrast->remarks, "Both directories are on one file system.");
    }
}

static void judge_options(struct contrast *contrast, const struct job *jobs[SIDES])
{
    bool differs = false;
    for (int side = 0; side < SIDES; side++)
        KT_JSON_EACH (option, kt_json_get(jobs[side]->resolved, "options")) {
            const struct kt_json *other = job_option(jobs[!side], option->key);
            if (strcmp(option->key, "dir") != 0)
                differs = differs || !other || !kt_json_equal(option, other);
        }
    if (differs)
        contrast->effective_count++;
    else
        kt_strings_add(&contrast->idle, "set: the test's options are the same on both sides");
}

void contrast_judge(struct contrast *contrast, const struct job *jobs[SIDES],
                    const struct kt_json *system, const struct kt_json *states[SIDES])
{
    const struct changes *a = jobs[SIDE_A]->changes, *b = jobs[SIDE_B]->changes;
    bool filtered = a->seccomp != b->seccomp;
    contrast->effective_count += filtered;
    contrast->effective_count += !same_list(&a->wrappers, &b->wrappers);
    contrast->effective_count += !same_list(&a->hooks, &b->hooks);
    judge_speculation(contrast, "ssbd", a->ssbd != b->ssbd, filtered, states);
    judge_speculation(contrast, "stibp", a->stibp != b->stibp, filtered, states);
    if (a->no_thp != b->no_thp)
        judge_huge_pages(contrast, system, states);
    judge_environment(contrast, jobs);
    if (!same_text(a->directory, b->directory))
        judge_directory(contrast, jobs);
    if (!same_list(&a->settings, &b->settings))
        judge_options(contrast, jobs);
    /* Two spellings of one change, such as a directory and a link to it. */
    if (!contrast->effective_count && !contrast->idle.count && !b->none)
        kt_strings_add(&contrast->idle, "the changes of both sides come to the same");
}

void contrast_free(struct contrast *contrast)
{
    kt_strings_free(&contrast->idle);
    kt_strings_free(&contrast->remarks);
    *contrast = (struct contrast){0};
}

void contrast_varied_options(const struct job *jobs[SIDES], struct kt_strings *names)
{
    KT_JSON_EACH (item, kt_json_get(jobs[SIDE_A]->resolved, "defining")) {
        const char *name = kt_json_string(item, NULL, "");
        if (!kt_json_equal(job_option(jobs[SIDE_A], name), job_option(jobs[SIDE_B], name)) &&
            !kt_strings_contain(names, name))
            kt_strings_add(names, name);
    }
}
