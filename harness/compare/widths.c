#include "widths.h"

void comparison_half_widths(const struct comparison_settings *settings,
                            const struct kt_json *document, double *half_widths)
{
    const struct kt_json *tests =
        kt_json_get(kt_json_first(kt_json_get(document, "sides")), "tests");
    struct comparison_settings headlines = {.metric = settings->metric, .margin = settings->margin};
    KT_SCOPED(result_set_free) struct result_set set = {0};
    KT_SCOPED(comparison_free) struct comparison comparison = {0};
    struct kt_error ignored;
    for (size_t i = 0; i < tests->count; i++)
        half_widths[i] = NAN;
    bool compared = result_load_json(&set, "the experiment", document, &ignored) == 0 &&
                    comparison_build(&comparison, &set, &headlines, &ignored) == 0;
    for (size_t side = 0; compared && side < comparison.side_count; side++) {
        for (size_t i = 0; i < comparison.sides[side].test_count; i++) {
            const struct comparison_test *test = &comparison.sides[side].tests[i];
            double *widest = &half_widths[name_index_find(&set.runs->test_index, test->test->id)];
            *widest = fmax(*widest, log(test->effect.ratio.high / test->effect.ratio.low) / 2);
        }
    }
}
