/* The plan.json of `ktoll boots`: what each label stands for. Its boots are ordinary run files. */
#include "fields.h"

#include <stdlib.h>
#include <string.h>

static int read_variant(struct loader *loader, const struct kt_json *record,
                        struct result_variant *variant)
{
    static const struct field_rule rules[] = {
        {"label", KT_JSON_STRING, true}, {"title", KT_JSON_STRING}, {0}};
    const char *title = kt_json_string(record, "title", "");
    unsigned role = RESULT_OTHER;

    if (fields_check(loader, record, rules) != 0 ||
        fields_choice(loader, record, "role", "baseline|all-off|mitigation|other", &role) != 0 ||
        fields_strings(loader, record, "flags", &variant->flags) != 0)
        return -1;
    variant->label = fields_copy(record, "label");
    variant->title = kt_copy(*title ? title : variant->label);
    variant->role = (enum result_role)role;
    return loader_check_name(loader, "its label", variant->label);
}

static int read_plan(struct loader *loader, const struct kt_json *document,
                     struct result_plan *plan)
{
    static const struct field_rule rules[] = {{"variants", KT_JSON_ARRAY, true},
                                              {"preset", KT_JSON_STRING},
                                              {"baseline", KT_JSON_STRING},
                                              {"exploratory", KT_JSON_BOOLEAN},
                                              {0}};

    if (fields_check(loader, document, rules) != 0 ||
        fields_count(loader, document, "boots", &plan->boots) != 0)
        return -1;
    if (fields_get(document, "variants")->count > RESULT_MAX_LABELS)
        return loader_fail(loader, "there are more variants than the limit of %d",
                           RESULT_MAX_LABELS);
    plan->preset = fields_copy(document, "preset");
    plan->baseline = fields_copy(document, "baseline");
    plan->exploratory = kt_json_boolean(document, "exploratory", false);
    KT_JSON_EACH (record, fields_get(document, "variants"))
        if (read_variant(loader, record, KT_APPEND(plan->variants, plan->variant_count)) != 0)
            return kt_fail_within(loader->error, "variant %zu", plan->variant_count);
    return 0;
}

static bool same_flags(const struct kt_strings *left, const struct kt_strings *right)
{
    for (size_t i = 0; i < left->count; i++)
        if (!kt_strings_contain(right, left->items[i]))
            return false;
    return left->count == right->count;
}

/* Plans from several hosts pool by label, which is only right if a label means one thing. */
static void merge_plan(struct loader *loader, const struct result_plan *plan)
{
    for (size_t i = 0; i < plan->variant_count; i++) {
        const struct result_variant *variant = &plan->variants[i];
        const struct result_variant *known = result_find_variant(loader->set, variant->label);

        if (known && !same_flags(&known->flags, &variant->flags))
            loader_note(loader, "\"%.100s\" has other boot flags here than in an earlier plan",
                        variant->label);
    }
    loader->set->plan->exploratory |= plan->exploratory;
}

int result_read_plan(struct loader *loader, const struct kt_json *document)
{
    struct result_plan *plan = kt_allocate(1, sizeof *plan);
    int result = read_plan(loader, document, plan);

    if (result == 0 && !loader->set->plan) {
        loader->set->plan = plan;
        result_order_labels(loader->set);
        return 0;
    }
    if (result == 0)
        merge_plan(loader, plan);
    result_plan_free(plan);
    return result;
}

void result_order_labels(struct result_set *set)
{
    struct kt_strings labels = {0};
    struct name_index index = {0};

    if (!set->plan)
        return;
    for (size_t i = 0; i < set->plan->variant_count + set->labels.count; i++) {
        const char *label = i < set->plan->variant_count
                                ? set->plan->variants[i].label
                                : set->labels.items[i - set->plan->variant_count];

        if (name_index_find(&set->label_index, label) != NAME_INDEX_ABSENT &&
            name_index_add(&index, label, labels.count) == labels.count)
            kt_strings_add(&labels, label);
    }
    kt_strings_free(&set->labels);
    name_index_free(&set->label_index);
    set->labels = labels;
    set->label_index = index;
}
