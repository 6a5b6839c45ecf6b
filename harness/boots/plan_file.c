/* plan.json: reading it, checking it and writing it. */
#include "plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const preset_names[] = {"custom", "mitigations", "fsgsbase", "attribute", NULL};
static const char *const role_names[] = {"baseline", "all-off", "mitigation", "other", NULL};
const char *const boots_profile_names[] = {"quick", "standard", "full", NULL};

static int read_choice(const struct kt_json *object, const char *key, const char *const *names,
                       unsigned *choice, struct kt_error *error)
{
    const char *name = kt_json_string(object, key, "");
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(names[*choice], name) == 0)
            return 0;
    return kt_usage(error, "unknown %s '%s'", key, name);
}

static int read_count(const struct kt_json *object, const char *key, unsigned least, unsigned most,
                      unsigned *count, struct kt_error *error)
{
    double number = kt_json_number(object, key, NAN);
    if (!(number >= least && number <= most) || number != floor(number))
        return kt_usage(error, "\"%s\" must be a whole number from %u to %u", key, least, most);
    *count = (unsigned)number;
    return 0;
}

static int read_strings(const struct kt_json *object, const char *key, struct kt_strings *list,
                        struct kt_error *error)
{
    const struct kt_json *array = kt_json_get(object, key);
    bool valid = array && array->type == KT_JSON_ARRAY;
    KT_JSON_EACH (item, array) {
        valid &= item->type == KT_JSON_STRING;
        kt_strings_add(list, kt_json_string(item, NULL, ""));
    }
    return valid ? 0 : kt_usage(error, "\"%s\" must be a list of strings", key);
}

static char *optional_string(const struct kt_json *object, const char *key)
{
    const char *string = kt_json_string(object, key, NULL);
    return string ? kt_copy(string) : NULL;
}

static int read_variant(struct boots_plan *plan, const struct kt_json *entry,
                        struct kt_error *error)
{
    struct kt_strings flags = {0};
    struct boots_variant *variant = NULL;
    unsigned role;
    if (read_choice(entry, "role", role_names, &role, error) == 0 &&
        read_strings(entry, "flags", &flags, error) == 0) {
        char *line = kt_strings_join(&flags, " ");
        variant = boots_variant_add(plan, kt_json_string(entry, "label", ""), line, role, error);
        free(line);
    }
    kt_strings_free(&flags);
    if (!variant)
        return -1;
    if ((role == BOOTS_BASELINE) != (plan->variant_count == 1))
        return kt_usage(error, "the first variant, and no other, must be the baseline");
    variant->title = optional_string(entry, "title");
    variant->kernel = optional_string(entry, "kernel");
    variant->kernel_release = optional_string(entry, "kernel_release");
    variant->kernel_version = optional_string(entry, "kernel_version");
    return read_strings(entry, "covers", &variant->covers, error);
}

static int read_order(struct boots_plan *plan, const struct kt_json *order, struct kt_error *error)
{
    size_t count = plan->variant_count * plan->boots;
    if (!order || order->type != KT_JSON_ARRAY || order->count != count)
        return kt_usage(error, "\"order\" must list %zu boots", count);
    plan->order = kt_allocate(count + 1, sizeof *plan->order);
    KT_JSON_EACH (entry, order) {
        const char *label = kt_json_string(entry, NULL, "");
        const struct boots_variant *variant = boots_variant_find(plan, label);
        if (!variant)
            return kt_usage(error, "\"order\" names '%s', which is no variant", label);
        size_t index = (size_t)(variant - plan->variants), position = plan->position_count++;
        for (size_t i = position - position % plan->variant_count; i < position; i++)
            if (plan->order[i] == index)
                return kt_usage(error, "\"order\" has '%s' twice in one block", label);
        plan->order[position] = index;
    }
    return 0;
}

int boots_plan_read(struct boots_plan *plan, const struct kt_json *document, struct kt_error *error)
{
    *plan = (struct boots_plan){0};
    double format = kt_json_number(document, "format", 0);
    if (strcmp(kt_json_string(document, "kind", ""), "plan") != 0 || format < 1)
        return kt_usage(error, "not a plan of ktoll's");
    if (format != BOOTS_FORMAT)
        return kt_usage(error, "the plan has format %g, which needs a newer ktoll", format);

    unsigned preset, profile;
    if (read_choice(document, "preset", preset_names, &preset, error) < 0 ||
        read_choice(document, "profile", boots_profile_names, &profile, error) < 0 ||
        read_count(document, "boots", 1, BOOTS_MAX_BOOTS, &plan->boots, error) < 0 ||
        read_count(document, "rounds", 1, BOOTS_MAX_ROUNDS, &plan->rounds, error) < 0 ||
        read_count(document, "cpu_count", 1, BOOTS_MAX_CPUS, &plan->cpu_count, error) < 0 ||
        read_count(document, "seed", 0, UINT32_MAX, &plan->seed, error) < 0 ||
        read_strings(document, "tests", &plan->tests, error) < 0 ||
        read_strings(document, "settings", &plan->settings, error) < 0 ||
        read_strings(document, "base_flags", &plan->base_flags, error) < 0)
        return -1;
    plan->preset = preset;
    plan->profile = kt_copy(boots_profile_names[profile]);
    plan->id = optional_string(document, "id");
    plan->created = optional_string(document, "created");
    plan->host_id = optional_string(document, "host_id");
    plan->exploratory = kt_json_boolean(document, "exploratory", false);
    plan->anonymous = kt_json_boolean(document, "anonymous", false);
    plan->cpu_count_chosen = kt_json_boolean(document, "cpu_count_chosen", false);
    const struct kt_json *guest = kt_json_get(document, "guest");
    plan->guest = guest && guest->type == KT_JSON_OBJECT ? kt_json_copy(guest) : NULL;
    if (!plan->id || !plan->tests.count)
        return kt_usage(error, "the plan has no %s", plan->id ? "tests" : "id");
    /* A plan may come from someone else, and its tests go on a command line. */
    for (size_t i = 0; i < plan->tests.count; i++)
        if (*plan->tests.items[i] == '-')
            return kt_usage(error, "'%s' is not a test", plan->tests.items[i]);

    KT_JSON_EACH (entry, kt_json_get(document, "variants"))
        if (read_variant(plan, entry, error) < 0)
            return -1;
    if (plan->variant_count < 2)
        return kt_usage(error, "the plan has fewer than two variants");
    return read_order(plan, kt_json_get(document, "order"), error);
}

int boots_plan_load(struct boots_plan *plan, const char *directory, struct kt_error *error)
{
    *plan = (struct boots_plan){0};
    char *path = kt_format("%s/plan.json", directory);
    struct kt_json *document = NULL;
    int result = -1;
    if (access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR)) {
        result = kt_usage(error, "%s is not a directory with a plan; `ktoll boots plan` makes one",
                          directory);
    } else if ((document = kt_json_load(path, error))) {
        if (boots_plan_read(plan, document, error) < 0)
            result = kt_fail_within(error, "%s", path);
        else if (!(plan->directory = realpath(directory, NULL)))
            result = kt_fail_errno(error, "resolve %s", directory);
        else
            result = 0;
    }
    kt_json_free(document);
    free(path);
    return result;
}

static void put_variant(struct kt_json *entry, const struct boots_variant *variant)
{
    kt_json_put_string(entry, "label", variant->label);
    kt_json_put_string(entry, "role", role_names[variant->role]);
    kt_json_put_string(entry, "title", variant->title);
    kt_json_put_strings(entry, "flags", &variant->flags);
    kt_json_put_strings(entry, "covers", &variant->covers);
    kt_json_put_string(entry, "kernel", variant->kernel);
    kt_json_put_string(entry, "kernel_release", variant->kernel_release);
    kt_json_put_string(entry, "kernel_version", variant->kernel_version);
}

struct kt_json *boots_plan_document(const struct boots_plan *plan)
{
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(document, "format", BOOTS_FORMAT);
    kt_json_put_string(document, "kind", "plan");
    kt_json_put_string(document, "id", plan->id);
    kt_json_put_string(document, "created", plan->created);
    kt_json_put_string(document, "preset", preset_names[plan->preset]);
    kt_json_put_string(document, "baseline", plan->variants[0].label);
    kt_json_put_boolean(document, "exploratory", plan->exploratory);
    kt_json_put_number(document, "boots", plan->boots);
    struct kt_json *variants = kt_json_put_array(document, "variants");
    for (size_t i = 0; i < plan->variant_count; i++)
        put_variant(kt_json_put_object(variants, NULL), &plan->variants[i]);
    struct kt_json *order = kt_json_put_array(document, "order");
    for (size_t i = 0; i < plan->position_count; i++)
        kt_json_put_string(order, NULL, boots_variant_at(plan, i)->label);
    kt_json_put_strings(document, "tests", &plan->tests);
    kt_json_put_strings(document, "settings", &plan->settings);
    kt_json_put_string(document, "profile", plan->profile);
    kt_json_put_number(document, "rounds", plan->rounds);
    kt_json_put_number(document, "cpu_count", plan->cpu_count);
    kt_json_put_boolean(document, "cpu_count_chosen", plan->cpu_count_chosen);
    kt_json_put_number(document, "seed", plan->seed);
    kt_json_put_boolean(document, "anonymous", plan->anonymous);
    kt_json_put_string(document, "host_id", plan->host_id);
    kt_json_put_strings(document, "base_flags", &plan->base_flags);
    kt_json_put(document, "guest",
                plan->guest ? kt_json_copy(plan->guest) : kt_json_new(KT_JSON_NULL));
    return document;
}

int boots_plan_save(const struct boots_plan *plan, bool replace, struct kt_error *error)
{
    char *path = kt_format("%s/plan.json", plan->directory);
    struct kt_json *document = boots_plan_document(plan);
    int result = kt_json_save(path, document, replace, error);
    kt_json_free(document);
    free(path);
    return result;
}
