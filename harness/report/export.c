#include "harness/report/export.h"

struct kt_strings export_varied(const struct result_set *set,
                                const struct comparison_settings *settings)
{
    enum { MAX_VARIED = 1000 };
    struct kt_strings varied = {0};

    kt_strings_add_all(&varied, &settings->vary);
    for (size_t r = 0; r < set->run_count; r++)
        for (size_t i = 0; i < set->runs[r].varied.count && varied.count < MAX_VARIED; i++)
            kt_strings_add_once(&varied, set->runs[r].varied.items[i]);
    return varied;
}
