/* A plan's variants, their order, and the run that each boot makes. */
#include "plan.h"
#include "harness/host/boot_flags.h"

#include <fnmatch.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>

static bool is_printable(const char *text)
{
    char *shown = kt_printable(text);
    bool unchanged = strcmp(shown, text) == 0;
    free(shown);
    return unchanged;
}

static int check_flags(const char *label, const char *flags, struct kt_error *error)
{
    if (strlen(flags) > BOOTS_MAX_FLAGS_BYTES)
        return kt_usage(error, "the flags of '%s' are longer than %d bytes", label,
                        BOOTS_MAX_FLAGS_BYTES);
    if (!is_printable(flags))
        return kt_usage(error, "the flags of '%s' hold a control character", label);
    bool quoted = false;
    for (const char *place = flags; *place; place++) {
        quoted ^= *place == '"';
        if (!quoted && (place == flags || place[-1] == ' ') && kt_starts_with(place, "--"))
            return kt_usage(error, "the flags of '%s' hold --, which ends the kernel's", label);
    }
    return quoted ? kt_usage(error, "the flags of '%s' have an unclosed quote", label) : 0;
}

static int check_variant(const struct boots_plan *plan, const char *label, const char *flags,
                         struct kt_error *error)
{
    if (!*label || strlen(label) > BOOTS_MAX_LABEL_BYTES || !is_printable(label))
        return kt_usage(error, "a variant's label must be 1 to %d bytes of printable text",
                        BOOTS_MAX_LABEL_BYTES);
    if (boots_variant_find(plan, label))
        return kt_usage(error, "two variants are labelled '%s'", label);
    if (plan->variant_count == BOOTS_MAX_VARIANTS)
        return kt_usage(error, "a plan has at most %d variants", BOOTS_MAX_VARIANTS);
    return check_flags(label, flags, error);
}

struct boots_variant *boots_variant_add(struct boots_plan *plan, const char *label,
                                        const char *flags, enum boots_role role,
                                        struct kt_error *error)
{
    if (check_variant(plan, label, flags, error) < 0)
        return NULL;
    struct boots_variant *variant = KT_APPEND(plan->variants, plan->variant_count);
    variant->label = kt_copy(label);
    variant->role = role;
    host_flags_split(flags, &variant->flags);
    return variant;
}

struct boots_variant *boots_variant_find(const struct boots_plan *plan, const char *label)
{
    for (size_t i = 0; i < plan->variant_count; i++)
        if (strcmp(plan->variants[i].label, label) == 0)
            return &plan->variants[i];
    return NULL;
}

void boots_variant_free(struct boots_variant *variant)
{
    free(variant->label);
    free(variant->title);
    kt_strings_free(&variant->flags);
    kt_strings_free(&variant->covers);
    free(variant->kernel);
    free(variant->kernel_release);
    free(variant->kernel_version);
}

bool boots_is_bare_value(const char *flags)
{
    return fnmatch("@(on|off|auto*(,*)|force|never|always|+([0-9]))", flags, FNM_EXTMATCH) == 0;
}

bool boots_flags_contain(const struct kt_strings *flags, const char *flag)
{
    char *wanted = host_flag_canonical(flag);
    bool found = false;
    for (size_t i = 0; i < flags->count && !found; i++) {
        char *candidate = host_flag_canonical(flags->items[i]);
        found = strcmp(candidate, wanted) == 0;
        free(candidate);
    }
    free(wanted);
    return found;
}

static bool has_flags_of(const struct boots_variant *variant, const struct boots_variant *other)
{
    for (size_t i = 0; i < other->flags.count; i++)
        if (!boots_flags_contain(&variant->flags, other->flags.items[i]))
            return false;
    return true;
}

int boots_variants_distinct(const struct boots_plan *plan, struct kt_error *error)
{
    for (size_t i = 0; i < plan->variant_count; i++) {
        for (size_t k = 0; k < i; k++) {
            const struct boots_variant *one = &plan->variants[k], *two = &plan->variants[i];
            if (has_flags_of(one, two) && has_flags_of(two, one) &&
                strcmp(one->kernel ? one->kernel : "", two->kernel ? two->kernel : "") == 0)
                return kt_usage(error,
                                "variants '%s' and '%s' have the same flags and kernel, so their "
                                "boots could not be told apart",
                                one->label, two->label);
        }
    }
    return 0;
}

/* Each block boots every variant once. Even blocks are the rows of Williams's Latin square, which
 * vary what follows what; each odd block mirrors the one before, so that steady drift cancels. */
void boots_plan_arrange(struct boots_plan *plan)
{
    size_t count = plan->variant_count;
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

void boots_run_arguments(const struct boots_plan *plan, size_t position,
                         struct kt_strings *arguments)
{
    /* The variants of a block get the same data, and each block gets other data. */
    struct kt_random random = kt_random_seeded(plan->seed, position / plan->variant_count);
    kt_strings_add(arguments, "run");
    for (size_t i = 0; i < plan->tests.count; i++)
        kt_strings_add(arguments, plan->tests.items[i]);
    kt_strings_printf(arguments, "--label=%s", boots_variant_at(plan, position)->label);
    kt_strings_printf(arguments, "--profile=%s", plan->profile);
    kt_strings_printf(arguments, "--rounds=%u", plan->rounds);
    kt_strings_printf(arguments, "--seed=%u", (unsigned)kt_random_next(&random));
    kt_strings_printf(arguments, "--set=cpu-count=%u", plan->cpu_count);
    for (size_t i = 0; i < plan->settings.count; i++)
        kt_strings_printf(arguments, "--set=%s", plan->settings.items[i]);
    if (plan->anonymous)
        kt_strings_add(arguments, "--anonymous");
}

void boots_plan_free(struct boots_plan *plan)
{
    for (size_t i = 0; i < plan->variant_count; i++)
        boots_variant_free(&plan->variants[i]);
    free(plan->variants);
    free(plan->order);
    free(plan->directory);
    free(plan->id);
    free(plan->created);
    free(plan->profile);
    free(plan->host_id);
    kt_strings_free(&plan->tests);
    kt_strings_free(&plan->settings);
    kt_strings_free(&plan->base_flags);
    kt_json_free(plan->guest);
    *plan = (struct boots_plan){0};
}
