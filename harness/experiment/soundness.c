/* Sides that would measure nothing, or something other than what their names say. */
#include "parts.h"

#include <stdlib.h>
#include <string.h>

static bool is_within(const struct kt_strings *part, const struct kt_strings *whole,
                      const char *kind)
{
    for (size_t i = 0; i < part->count; i++)
        if (kt_starts_with(part->items[i], kind) && strcmp(part->items[i], "none") != 0 &&
            !kt_strings_contain(whole, part->items[i]))
            return false;
    return true;
}

/* Whether they differ in a change that starts with that text. */
static bool differ_in(const struct side *a, const struct side *b, const char *kind)
{
    return !is_within(&a->changes, &b->changes, kind) || !is_within(&b->changes, &a->changes, kind);
}

/* A server that the user started is out of reach of whatever applies to ktoll's processes. */
static int check_foreign_server(const struct experiment *experiment,
                                const struct experiment_side *side, struct kt_error *error)
{
    static const char *const kinds[] = {"seccomp", "ssbd", "stibp", "no-thp", "env:"};
    for (size_t i = 0; i < experiment->test_count; i++) {
        if (!kt_json_string(side->jobs[i].values, "connect", NULL))
            continue;
        for (size_t k = 0; k < KT_LENGTH(kinds); k++)
            if (differ_in(experiment->sides->side, side->side, kinds[k]))
                return kt_usage(error,
                                "%s connects to a server of yours, which %.*s would not reach. "
                                "In place of connect, let ktoll start one for each side: --server "
                                "COMMAND, listening on $KTOLL_PORT",
                                side->jobs[i].test->id, (int)strcspn(kinds[k], ":"), kinds[k]);
        if (differ_in(experiment->sides->side, side->side, "wrap:"))
            kt_warn(&side->run->warnings, "client-only", NAN,
                    "The wrapper covers only ktoll's client, and not the server that it connects "
                    "to.");
    }
    return 0;
}

/* One control stands for two mitigations, and the kernel may let it switch only the other. */
static void name_what_stibp_switches(struct result_run *run)
{
    const char *state =
        kt_json_string(kt_json_get(run->system, "vulnerabilities"), "spectre_v2", "");
    const char *mode = strstr(state, "STIBP: ");
    for (size_t i = 0; i < run->changes.count; i++) {
        if (strcmp(run->changes.items[i], "stibp") != 0 || !strstr(state, "IBPB: conditional") ||
            strstr(state, "STIBP: conditional"))
            continue;
        free(run->changes.items[i]);
        run->changes.items[i] = kt_copy("stibp (IBPB only)");
        mode = mode ? mode + strlen("STIBP: ") : "unused";
        kt_warn(&run->warnings, "ibpb-only", NAN,
                "On this kernel stibp switches only IBPB, the barrier between processes. STIBP "
                "itself is %.*s on every side.",
                (int)strcspn(mode, ";,"), mode);
    }
}

int soundness_check(struct experiment *experiment, struct kt_error *error)
{
    const struct experiment_side *baseline = experiment->sides;
    for (const struct experiment_side *side = baseline; side < baseline + experiment->side_count;
         side++) {
        const struct changes *changes = &side->changes;
        if (side > baseline && !differ_in(baseline->side, side->side, "") && !changes->none)
            return kt_usage(error,
                            "%s and %s are the same, so the change would have no effect; to see "
                            "the noise of identical sides, add --b none",
                            baseline->side->label, side->side->label);
        if (!experiment->in_guests && !changes->hooks.count != !baseline->changes.hooks.count)
            return kt_usage(error,
                            "%s has no hook, so what the other side's hook sets would stay set for "
                            "it too. Give it one that undoes that, or hook:true if nothing stays",
                            (changes->hooks.count ? baseline : side)->side->label);
        for (size_t i = 0; i < changes->environment.count; i++)
            if (environment_check(changes->environment.items[i], side->jobs->test->program, error))
                return -1;
        if (check_foreign_server(experiment, side, error) < 0)
            return -1;
        name_what_stibp_switches(side->run);
    }
    return 0;
}
