#include "plan.h"
#include "fields.h"

#include <ktoll/version.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const preset_names[] = {"custom", "mitigations", "fsgsbase", "attribute"};
static const char *const role_names[] = {"baseline", "all-off", "mitigation", "other"};

struct plan_side *plan_add_side(struct plan *plan, const char *label, const char *title,
                                enum plan_role role)
{
    struct plan_side *side = KT_APPEND(plan->sides, plan->side_count);
    side->label = kt_copy(label);
    side->title = kt_copy(title && *title ? title : label);
    side->role = role;
    if (!plan->baseline)
        plan->baseline = kt_copy(label);
    return side;
}

void plan_side_changes(const struct plan_side *side, struct kt_strings *changes)
{
    char *flags = kt_strings_join(&side->flags, " ");
    if (side->kernel)
        kt_strings_printf(changes, "kernel:%s", side->kernel);
    if (*flags)
        kt_strings_printf(changes, "boot:%s", flags);
    free(flags);
}

struct plan_side *plan_find_side(const struct plan *plan, const char *label)
{
    for (size_t i = 0; i < plan->side_count; i++)
        if (strcmp(plan->sides[i].label, label) == 0)
            return &plan->sides[i];
    return NULL;
}

void plan_side_free(struct plan_side *side)
{
    free(side->label);
    free(side->title);
    kt_strings_free(&side->flags);
    kt_strings_free(&side->covers);
    kt_strings_free(&side->overlaps);
    free(side->kernel);
    free(side->kernel_release);
    free(side->kernel_version);
}

static char *optional_string(const struct kt_json *object, const char *key)
{
    const char *string = kt_json_string(object, key, NULL);
    return string ? kt_copy(string) : NULL;
}

static int read_side(struct loader *loader, struct plan *plan, const struct kt_json *entry)
{
    static const struct field_rule rules[] = {
        {.key = "label", .type = KT_JSON_STRING, .required = true},
        {.key = "title", .type = KT_JSON_STRING},
        {0}};
    unsigned role = PLAN_OTHER;
    if (fields_check(loader, entry, rules) < 0 ||
        fields_choice(loader, entry, "role", "baseline|all-off|mitigation|other", &role) < 0)
        return -1;
    struct plan_side *side = plan_add_side(plan, kt_json_string(entry, "label", ""),
                                           kt_json_string(entry, "title", NULL), role);
    side->kernel = optional_string(entry, "kernel");
    side->kernel_release = optional_string(entry, "kernel_release");
    side->kernel_version = optional_string(entry, "kernel_version");
    KT_JSON_EACH (item, kt_json_get(entry, "covers"))
        kt_strings_add(&side->covers, kt_json_string(item, NULL, ""));
    KT_JSON_EACH (item, kt_json_get(entry, "overlaps"))
        kt_strings_add(&side->overlaps, kt_json_string(item, NULL, ""));
    if (fields_strings(loader, entry, "flags", &side->flags) < 0)
        return -1;
    return loader_check_name(loader, "its label", side->label);
}

int plan_read_sides(struct plan *plan, const struct kt_json *document, struct kt_error *error)
{
    static const struct field_rule rules[] = {
        {.key = "variants", .type = KT_JSON_ARRAY, .required = true},
        {.key = "preset", .type = KT_JSON_STRING},
        {.key = "baseline", .type = KT_JSON_STRING},
        {.key = "exploratory", .type = KT_JSON_BOOLEAN},
        {0}};
    struct loader loader = {.error = error};
    *plan = (struct plan){.baseline = fields_copy(document, "baseline"),
                          .exploratory = kt_json_boolean(document, "exploratory", false)};
    if (fields_check(&loader, document, rules) < 0 ||
        fields_count(&loader, document, "boots", &plan->boots) < 0)
        return -1;
    if (fields_get(document, "variants")->count > RESULT_MAX_LABELS)
        return kt_usage(error, "there are more sides than the limit of %d", RESULT_MAX_LABELS);
    for (unsigned i = 0; i < KT_LENGTH(preset_names); i++)
        if (strcmp(preset_names[i], kt_json_string(document, "preset", "")) == 0)
            plan->preset = i;
    KT_JSON_EACH (entry, fields_get(document, "variants")) {
        size_t number = plan->side_count + 1;
        if (read_side(&loader, plan, entry) < 0)
            return kt_fail_within(error, "side %zu", number);
    }
    return 0;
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

static int read_order(struct plan *plan, const struct kt_json *order, struct kt_error *error)
{
    size_t count = plan->side_count * plan->boots;
    if (!order || order->type != KT_JSON_ARRAY || order->count != count)
        return kt_usage(error, "\"order\" must list %zu boots", count);
    plan->order = kt_allocate(count + 1, sizeof *plan->order);
    KT_JSON_EACH (entry, order) {
        const char *label = kt_json_string(entry, NULL, "");
        const struct plan_side *side = plan_find_side(plan, label);
        if (!side)
            return kt_usage(error, "\"order\" names '%s', which is no side", label);
        size_t index = (size_t)(side - plan->sides), position = plan->position_count++;
        for (size_t i = position - position % plan->side_count; i < position; i++)
            if (plan->order[i] == index)
                return kt_usage(error, "\"order\" has '%s' twice in one block", label);
        plan->order[position] = index;
    }
    return 0;
}

int plan_read(struct plan *plan, const struct kt_json *document, struct kt_error *error)
{
    struct loader loader = {.error = error};
    unsigned preset;
    *plan = (struct plan){0};
    if (strcmp(kt_json_string(document, "kind", ""), "plan") != 0)
        return kt_usage(error, "not a plan of ktoll's");
    if (fields_check_format(&loader, document) < 0 || plan_read_sides(plan, document, error) < 0 ||
        fields_choice(&loader, document, "preset", PLAN_PRESETS, &preset) < 0 ||
        read_count(document, "boots", 1, PLAN_MAX_BOOTS, &plan->boots, error) < 0 ||
        read_count(document, "rounds", 1, PLAN_MAX_ROUNDS, &plan->rounds, error) < 0 ||
        read_count(document, "cpu_count", 1, PLAN_MAX_CPUS, &plan->cpu_count, error) < 0 ||
        read_count(document, "seed", 0, UINT32_MAX, &plan->seed, error) < 0 ||
        fields_strings(&loader, document, "tests", &plan->tests) < 0 ||
        fields_strings(&loader, document, "settings", &plan->settings) < 0 ||
        fields_strings(&loader, document, "base_flags", &plan->base_flags) < 0)
        return -1;
    if (!kt_profile_find(kt_json_string(document, "profile", ""), &plan->profile))
        return kt_usage(error, "\"profile\" must be one of " KT_PROFILES);
    plan->id = optional_string(document, "id");
    plan->created = optional_string(document, "created");
    plan->host_id = optional_string(document, "host_id");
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
    if (plan->side_count < 2 || plan->side_count > PLAN_MAX_SIDES)
        return kt_usage(error, "a plan has 2 to %d sides", PLAN_MAX_SIDES);
    for (size_t i = 0; i < plan->side_count; i++)
        if ((plan->sides[i].role == PLAN_BASELINE) != (i == 0))
            return kt_usage(error, "the first side, and no other, must be the baseline");
    return read_order(plan, kt_json_get(document, "order"), error);
}

static void put_side(struct kt_json *entry, const struct plan_side *side)
{
    kt_json_put_string(entry, "label", side->label);
    kt_json_put_string(entry, "role", role_names[side->role]);
    kt_json_put_string(entry, "title", strcmp(side->title, side->label) != 0 ? side->title : NULL);
    kt_json_put_strings(entry, "flags", &side->flags);
    kt_json_put_strings(entry, "covers", &side->covers);
    kt_json_put_strings(entry, "overlaps", &side->overlaps);
    kt_json_put_string(entry, "kernel", side->kernel);
    kt_json_put_string(entry, "kernel_release", side->kernel_release);
    kt_json_put_string(entry, "kernel_version", side->kernel_version);
}

struct kt_json *plan_document(const struct plan *plan)
{
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(document, "format", KT_FORMAT);
    kt_json_put_string(document, "kind", "plan");
    kt_json_put_string(document, "id", plan->id);
    kt_json_put_string(document, "created", plan->created);
    kt_json_put_string(document, "preset", preset_names[plan->preset]);
    kt_json_put_string(document, "baseline", plan->baseline);
    kt_json_put_boolean(document, "exploratory", plan->exploratory);
    kt_json_put_number(document, "boots", plan->boots);
    struct kt_json *sides = kt_json_put_array(document, "variants");
    for (size_t i = 0; i < plan->side_count; i++)
        put_side(kt_json_put_object(sides, NULL), &plan->sides[i]);
    struct kt_json *order = kt_json_put_array(document, "order");
    for (size_t i = 0; i < plan->position_count; i++)
        kt_json_put_string(order, NULL, plan_side_at(plan, i)->label);
    kt_json_put_strings(document, "tests", &plan->tests);
    kt_json_put_strings(document, "settings", &plan->settings);
    kt_json_put_string(document, "profile", kt_profile_name(plan->profile));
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

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->side_count; i++)
        plan_side_free(&plan->sides[i]);
    free(plan->sides);
    free(plan->order);
    free(plan->directory);
    free(plan->id);
    free(plan->created);
    free(plan->baseline);
    free(plan->host_id);
    kt_strings_free(&plan->tests);
    kt_strings_free(&plan->settings);
    kt_strings_free(&plan->base_flags);
    kt_json_free(plan->guest);
    *plan = (struct plan){0};
}
