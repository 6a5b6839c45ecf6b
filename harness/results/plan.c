#include "plan.h"
#include "fields.h"

#include <ktoll/version.h>
#include <string.h>

#define SIDE(member) FIELD(struct plan_side, member)
static const struct field side_fields[] = {
    {"label", SIDE(label), .type = KT_JSON_STRING, .required = true},
    {"role", SIDE(role), .choices = "baseline|all-off|mitigation|other"},
    {"title", SIDE(title), .type = KT_JSON_STRING},
    {"flags", SIDE(flags), .type = KT_JSON_ARRAY},
    {"covers", SIDE(covers)},
    {"overlaps", SIDE(overlaps)},
    {"kernel", SIDE(kernel), .nullable = true},
    {"kernel_release", SIDE(kernel_release), .nullable = true},
    {"kernel_version", SIDE(kernel_version), .nullable = true},
    {0},
};

#define PLAN(member) FIELD(struct plan, member)
static const struct field plan_fields[] = {
    {"id", PLAN(id), .nullable = true},
    {"created", PLAN(created), .nullable = true},
    {"preset", PLAN(preset), .choices = PLAN_PRESETS},
    {"baseline", PLAN(baseline)},
    {"exploratory", PLAN(exploratory)},
    {"boots", PLAN(boots), .least = 1, .most = PLAN_MAX_BOOTS},
    {"variants"},
    {"order"},
    {"tests", PLAN(tests), .type = KT_JSON_ARRAY},
    {"settings", PLAN(settings), .type = KT_JSON_ARRAY},
    {"profile", PLAN(profile), .choices = KT_PROFILES},
    {"rounds", PLAN(rounds), .least = 1, .most = PLAN_MAX_ROUNDS},
    {"cpu_count", PLAN(cpu_count), .least = 1, .most = PLAN_MAX_CPUS},
    {"cpu_count_chosen", PLAN(cpu_count_chosen)},
    {"seed", PLAN(seed), .most = UINT32_MAX},
    {"anonymous", PLAN(anonymous)},
    {"host_id", PLAN(host_id), .nullable = true},
    {"base_flags", PLAN(base_flags), .type = KT_JSON_ARRAY},
    {0},
};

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
    KT_SCOPED_MEMORY char *flags = kt_strings_join(&side->flags, " ");
    if (side->kernel)
        kt_strings_printf(changes, "kernel:%s", side->kernel);
    if (*flags)
        kt_strings_printf(changes, "boot:%s", flags);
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
    fields_free(side_fields, side);
}

static int read_side(struct loader *loader, struct plan *plan, const struct kt_json *entry)
{
    struct plan_side *side = KT_APPEND(plan->sides, plan->side_count);
    if (fields_check(loader, entry, side_fields) < 0)
        return -1;
    side->role = PLAN_OTHER;
    fields_read(entry, side_fields, side);
    if (!*side->title) {
        free(side->title);
        side->title = kt_copy(side->label);
    }
    return loader_check_name(loader, "its label", side->label);
}

/* Checks only what a comparison needs, so that results outlive damage to the rest. */
static int read_sides(struct loader *loader, struct plan *plan, const struct kt_json *document)
{
    static const struct field needed[] = {{"variants", .type = KT_JSON_ARRAY, .required = true},
                                          {"preset", .type = KT_JSON_STRING},
                                          {"baseline", .type = KT_JSON_STRING},
                                          {"exploratory", .type = KT_JSON_BOOLEAN},
                                          {"boots", PLAN(boots)},
                                          {0}};
    const struct kt_json *sides = kt_json_get(document, "variants");
    if (fields_check(loader, document, needed) < 0 ||
        loader_check_limit(loader, "sides", sides->count, RESULT_MAX_LABELS) < 0)
        return -1;
    fields_read(document, plan_fields, plan);
    fields_read(document, needed, plan); /* which allow more boots than ktoll would plan */
    KT_JSON_EACH (entry, sides)
        if (read_side(loader, plan, entry) < 0)
            return kt_fail_within(loader->error, "side %zu", plan->side_count);
    return 0;
}

int result_read_plan(struct loader *loader, const struct kt_json *document)
{
    struct result_set *set = loader->set;
    if (!set->plan) {
        set->plan = kt_allocate(1, sizeof *set->plan);
        if (read_sides(loader, set->plan, document) < 0)
            return -1;
        result_index_labels(set);
        return 0;
    }
    KT_SCOPED(plan_free) struct plan later = {0};
    if (read_sides(loader, &later, document) < 0)
        return -1;
    /* Plans from several hosts pool by label, which is only right if a label means one thing. */
    for (size_t i = 0; i < later.side_count; i++) {
        const struct plan_side *known = plan_find_side(set->plan, later.sides[i].label);
        if (known && !kt_strings_same_set(&known->flags, &later.sides[i].flags))
            loader_warn(loader, "\"%.100s\" has other boot flags here than in an earlier plan",
                        known->label);
    }
    set->plan->exploratory |= later.exploratory;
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
    *plan = (struct plan){0};
    if (strcmp(kt_json_string(document, "kind", ""), "plan") != 0)
        return kt_usage(error, "not a plan of ktoll's");
    if (fields_check_format(&loader, document) < 0 || read_sides(&loader, plan, document) < 0)
        return -1;
    if (!kt_profile_find(kt_json_string(document, "profile", ""), &plan->profile))
        return kt_usage(error, "\"profile\" must be one of " KT_PROFILES);
    if (fields_check(&loader, document, plan_fields) < 0)
        return -1;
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

struct kt_json *plan_document(const struct plan *plan)
{
    struct kt_json *document = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(document, "format", KT_FORMAT);
    kt_json_put_string(document, "kind", "plan");
    fields_write(document, plan_fields, plan);
    struct kt_json *sides = kt_json_put_array(document, "variants");
    for (size_t i = 0; i < plan->side_count; i++) {
        struct kt_json *entry = kt_json_put_object(sides, NULL);
        fields_write(entry, side_fields, &plan->sides[i]);
        if (strcmp(plan->sides[i].title, plan->sides[i].label) == 0)
            kt_json_put_null(entry, "title");
    }
    struct kt_json *order = kt_json_put_array(document, "order");
    for (size_t i = 0; i < plan->position_count; i++)
        kt_json_put_string(order, NULL, plan_side_at(plan, i)->label);
    kt_json_put(document, "guest", kt_json_copy(plan->guest));
    return document;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->side_count; i++)
        plan_side_free(&plan->sides[i]);
    free(plan->sides);
    free(plan->order);
    free(plan->directory);
    fields_free(plan_fields, plan);
    kt_json_free(plan->guest);
    *plan = (struct plan){0};
}
