#include "bisect.h"

static int read_row(struct bisect_look *look, const struct result_set *set, size_t row,
                    char *metric, struct kt_error *error)
{
    /* No verdict of the comparison is used, so any margin will do. */
    struct comparison_settings settings = {
        .baseline = set->labels.items[row], .metric = metric, .margin = 0.02};
    KT_SCOPED(comparison_free) struct comparison comparison = {0};
    if (comparison_build(&comparison, set, &settings, error) < 0)
        return -1;
    for (size_t i = 0; i < comparison.side_count; i++) {
        const struct comparison_side *side = &comparison.sides[i];
        if (side->test_count != 1)
            return kt_fail(error, "%s and %s have no score that can be compared", side->baseline,
                           side->label);
        look->speedups[row][name_index_find(&set->label_index, side->label)] =
            side->tests->effect.finding;
    }
    return 0;
}

int bisect_read_look(struct bisect_look *look, const struct kt_json *document, char *metric,
                     struct kt_error *error)
{
    KT_SCOPED(result_set_free) struct result_set set = {0};
    int result = result_load_json(&set, "the experiment", document, error);
    for (size_t row = 0; result == 0 && row < look->count; row++)
        result = read_row(look, &set, row, metric, error);
    return result;
}
