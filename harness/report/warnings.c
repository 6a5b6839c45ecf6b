/* The sentences of warnings, and their order. */
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

#include <string.h>

/* With more, the warnings about single sides would push the answer off the screen. */
enum { MOST_SIDES_UP_FRONT = 8 };

/* After a $, a letter stands for a field: test, label, other_label, subject, before, after, count
 * (n), total (m), figure as a change (f) or a percentage (p). $S ends the plural of the count. */
static const char *const templates[WARNING_KINDS] = {
    [WARNING_MISSING] = "missing from $l",
    [WARNING_REVISIONS_DIFFER] = "revision $n in $l and $m in $o do different work",
    [WARNING_OPTION_DIFFERS] =
        "option $s is $b in $l and $a in $o (if that is the experiment, pass --vary $s)",
    [WARNING_OPTION_DIFFERS_IN_SIDE] = "the runs of $l differ in option $s ($b and $a)",
    [WARNING_UNITS_DIFFER] = "$s is in both $b and $a",
    [WARNING_DIRECTIONS_DIFFER] = "the results disagree on which way $s is better",
    [WARNING_NOT_POSITIVE] = "$s is not above zero in $l, so it has no ratio",
    [WARNING_NO_METRIC] = "$l does not report $s",
    [WARNING_NO_DIRECTION] = "neither more nor less of $s is better",
    [WARNING_NO_HOST] = "no host has a score on both sides",
    [WARNING_SOME_RUNS_FAILED] =
        "$t failed in $n of the $m runs of $l, and only the others count: $s",
    [WARNING_CONFOUNDER] = "The $s differs ($a against $b), which can move scores by itself.",
    [WARNING_IDLE_FLAGS] = "The boot flags differ ($a against $b), but no effective mitigation "
                           "does: the kernel reports the same state on both sides.",
    [WARNING_IDLE_FLAGS_ON_A_HOST] = "The boot flags differ ($a against $b), but no effective "
                                     "mitigation does on both sides of at least one host.",
    [WARNING_UNLIKE_RUNS] = "The runs pooled as $l are not alike: they differ in $s ($a).",
    [WARNING_NO_SHARED_HOST] = "No host ran both sides, so any difference between the machines is "
                               "counted as part of the change.",
    [WARNING_RUNS_OF_OTHER_HOSTS] = "Left out $n run$S of $l from hosts that did not run $o, so "
                                    "that hardware does not pass as an effect.",
    [WARNING_UNPAIRED_RUNS] = "Left out $n run$S of $l that no run of $o is paired with.",
    [WARNING_SINGLE_BOOT] =
        "The sides ran in different boots, and one of them in a single boot, so nothing measures "
        "how much boots differ by chance. `ktoll boots plan` repeats them.",
    [WARNING_SINGLE_PAIR_OF_BOOTS] =
        "With one pair of boots, boot-to-boot variation is unmeasured, so there is no interval and "
        "no verdict. Use --boots 2 or more.",
    [WARNING_UNFINISHED_RUNS] = "$l has $n unfinished run$S; only the finished rounds count.",
    [WARNING_NO_SCATTER] = "The samples of $n test$S, such as $t, do not vary at all, so the "
                           "interval has no width. Were they rounded or repeated?",
    [WARNING_NOISY_ROUNDS] =
        "Scores vary by about $p from round to round. On so noisy a machine a whole run can drift "
        "by more than the allowance: alternate several runs of each side, or use `ktoll ab`.",
    [WARNING_CONTROL_MOVED] =
        "The control test, $s, moved by $f although it never enters the kernel: the change alters "
        "plain computation too, or the sides are unequal.",
    [WARNING_CONTROL_DRIFTED] = "The control test, $s, moved by $f although it never enters the "
                                "kernel: the machine drifted or its CPU ran at another speed, and "
                                "changes of that size elsewhere may be no more than that.",
    [WARNING_TOTAL_RATE] = "The sides differ in threads in $n test$S, where speed is the work of "
                           "all threads together in a second.",
    [WARNING_UNFINISHED_PLAN] =
        "Only $n of the plan's $m boots have run. Finish it whatever this shows: stopping at a "
        "result that pleases makes false verdicts likely.",
    [WARNING_SHARE_MISSING] = "$l has no result, so its share is part of the remainder.",
    [WARNING_NO_SHARES] = "Shares need boots with all mitigations off, and with one off.",
    [WARNING_BASELINE_RAN_LATER] = "$o ran before the baseline, $l, whose file only sorts first. "
                                   "Say which is the baseline with --baseline.",
    [WARNING_SINGLE_SETTING] = "$l ran under one setting only, so it has no figure of its own.",
    [WARNING_EXCLUDED] = "--only or --exclude leaves out $n of the $m tests.",
    [WARNING_IDLE_PATTERN] = "--exclude $s matches no test.",
};

/* The codes of those warnings of a run that change what its figures mean. */
static const char *const weighty_codes[] = {"emulated",   "guest",
                                            "guest-lost", "client-only",
                                            "ibpb-only",  "speculation-differs",
                                            "no-effect",  "precision-missed",
                                            "flag-idle",  "overlap"};

static char *why_no_score(const struct comparison_warning *warning)
{
    static const char *const phrases[] = {[RESULT_SKIPPED] = "skipped in ",
                                          [RESULT_FAILED] = "failed in ",
                                          [RESULT_NO_EFFECT] = "no effect",
                                          [RESULT_NOT_RUN] = "not run in "};
    const char *where = warning->label ? warning->label : "both";
    return kt_format("%s%s%s%s", phrases[warning->count],
                     warning->count == RESULT_NO_EFFECT ? "" : where, *warning->subject ? ": " : "",
                     warning->subject);
}

char *sentence_warning(const struct comparison_warning *warning)
{
    static const char letters[] = "tlosbaSf";
    if (warning->kind == WARNING_NO_SCORE)
        return why_no_score(warning);
    struct kt_short_text change = wording_change(warning->figure);
    const char *const strings[] = {
        warning->test,   warning->label, warning->other_label,           warning->subject,
        warning->before, warning->after, warning->count == 1 ? "" : "s", change.text};
    struct kt_text text = {0};
    for (const char *at = templates[warning->kind]; *at; at++) {
        if (*at != '$')
            kt_text_add_bytes(&text, at, 1);
        else if (*++at == 'n' || *at == 'm')
            kt_text_printf(&text, "%zu", *at == 'n' ? warning->count : warning->total);
        else if (*at == 'p')
            kt_text_printf(&text, "%.0f%%", 100 * warning->figure);
        else
            kt_text_add(&text, strings[strchr(letters, *at) - letters]);
    }
    return kt_text_take(&text);
}

char *sentence_left_out(const struct comparison_warning *warning)
{
    KT_SCOPED_MEMORY char *reason = sentence_warning(warning);
    return kt_format("%s: %s", warning->test, reason);
}

void sentences_of_warnings(struct kt_strings *lines, const struct comparison_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        wording_list(lines, sentence_warning(&warnings->items[i]));
}

void sentences_of_marks(struct kt_strings *lines, bool emulated, bool exploratory)
{
    if (emulated)
        kt_strings_add(lines, "Emulated CPU: these timings say nothing about hardware.");
    if (exploratory)
        kt_strings_add(lines, "Exploratory: the experiment was extended after looking, so its "
                              "intervals are too narrow. Confirm it with a fresh one.");
}

static bool same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool has_warning(const struct comparison_side *side, const struct comparison_warning *wanted)
{
    for (size_t i = 0; i < side->warnings.count; i++) {
        const struct comparison_warning *own = &side->warnings.items[i];
        if (own->kind == wanted->kind && own->count == wanted->count &&
            own->figure == wanted->figure && same_text(own->label, wanted->label) &&
            same_text(own->other_label, wanted->other_label) &&
            same_text(own->subject, wanted->subject) && same_text(own->before, wanted->before) &&
            same_text(own->after, wanted->after))
            return true;
    }
    return false;
}

/* Those of the side's warnings that every side has, or the others. */
static void add_side_warnings(struct kt_strings *lines, const struct comparison *comparison,
                              const struct comparison_side *side, bool shared)
{
    for (size_t i = 0; i < side->warnings.count; i++) {
        const struct comparison_warning *warning = &side->warnings.items[i];
        bool everywhere = comparison->leading_count == 1 || !warning->test;
        for (size_t s = 0; everywhere && s < comparison->leading_count; s++)
            everywhere =
                &comparison->leading[s] == side || has_warning(&comparison->leading[s], warning);
        if (everywhere == shared)
            wording_list(lines, sentence_warning(warning));
    }
}

static void add_run_warnings(struct kt_strings *lines, const struct kt_warnings *warnings,
                             bool weighty)
{
    for (size_t i = 0; i < warnings->count; i++) {
        bool listed = false;
        for (size_t k = 0; k < KT_LENGTH(weighty_codes); k++)
            listed |= strcmp(warnings->items[i].code, weighty_codes[k]) == 0;
        if (listed == weighty)
            kt_strings_add(lines, warnings->items[i].text);
    }
}

void sentences_of_shared_warnings(struct kt_strings *lines, const struct comparison *comparison)
{
    sentences_of_marks(
        lines, comparison->emulated && !kt_warnings_contain(&comparison->run_warnings, "emulated"),
        comparison->exploratory);
    add_run_warnings(lines, &comparison->run_warnings, true);
    sentences_of_warnings(lines, &comparison->warnings);
    if (comparison->leading_count)
        add_side_warnings(lines, comparison, comparison->leading, true);
    for (size_t s = 0;
         s < comparison->leading_count && comparison->leading_count <= MOST_SIDES_UP_FRONT; s++) {
        KT_SCOPED(kt_strings_free) struct kt_strings own = {0};
        add_side_warnings(&own, comparison, &comparison->leading[s], false);
        for (size_t i = 0; i < own.count; i++)
            kt_strings_printf(lines, "%s: %s", comparison->leading[s].label, own.items[i]);
    }
    kt_strings_add_all(lines, &comparison->set->warnings);
    add_run_warnings(lines, &comparison->run_warnings, false);
}

void sentences_of_own_warnings(struct kt_strings *lines, const struct comparison *comparison,
                               const struct comparison_side *side)
{
    if (comparison->leading_count > MOST_SIDES_UP_FRONT)
        add_side_warnings(lines, comparison, side, false);
}

void sentences_of_left_out(struct kt_strings *lines, const struct comparison_side *side)
{
    for (size_t i = 0; i < side->left_out.count; i++)
        wording_list(lines, sentence_left_out(&side->left_out.items[i]));
    if (side->left_out_unnamed)
        kt_strings_printf(lines, "%zu more that are missing from %s", side->left_out_unnamed,
                          side->label);
}
