/* A plan in a set of results: what each label stands for. Its boots are ordinary run files. */
#include "loader.h"

#include <stdlib.h>
#include <string.h>

static bool same_flags(const struct kt_strings *left, const struct kt_strings *right)
{
    for (size_t i = 0; i < left->count; i++)
        if (!kt_strings_contain(right, left->items[i]))
            return false;
    return left->count == right->count;
}

/* Plans from several hosts pool by label, which is only right if a label means one thing. */
static void merge_plan(struct loader *loader, const struct plan *plan)
{
    for (size_t i = 0; i < plan->side_count; i++) {
        const struct plan_side *side = &plan->sides[i];
        const struct plan_side *known = result_find_side(loader->set, side->label);

        if (known && !same_flags(&known->flags, &side->flags))
            loader_warn(loader, "\"%.100s\" has other boot flags here than in an earlier plan",
                        side->label);
    }
    loader->set->plan->exploratory |= plan->exploratory;
}

int result_read_plan(struct loader *loader, const struct kt_json *document)
{
    struct plan *plan = kt_allocate(1, sizeof *plan);
    int result = plan_read_sides(plan, document, loader->error);

    if (result == 0 && !loader->set->plan) {
        loader->set->plan = plan;
        result_order_labels(loader->set);
        return 0;
    }
    if (result == 0)
        merge_plan(loader, plan);
    plan_free(plan);
    free(plan);
    return result;
}

void result_order_labels(struct result_set *set)
{
    struct kt_strings labels = {0};
    struct name_index index = {0};

    if (!set->plan)
        return;
    for (size_t i = 0; i < set->plan->side_count + set->labels.count; i++) {
        const char *label = i < set->plan->side_count
                                ? set->plan->sides[i].label
                                : set->labels.items[i - set->plan->side_count];

        if (name_index_find(&set->label_index, label) != NAME_INDEX_ABSENT &&
            name_index_add(&index, label, labels.count) == labels.count)
            kt_strings_add(&labels, label);
    }
    kt_strings_free(&set->labels);
    name_index_free(&set->label_index);
    set->labels = labels;
    set->label_index = index;
}
