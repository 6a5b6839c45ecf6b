#include "harness/compare/warning.h"

#include <stdlib.h>

static const char *keep(struct kt_strings *kept, const char *text)
{
    if (!text)
        return NULL;
    kt_strings_add(kept, text);
    return kept->items[kept->count - 1];
}

void comparison_warn(struct comparison_warnings *warnings, struct comparison_warning warning)
{
    warning.subject = keep(&warnings->kept, warning.subject);
    warning.before = keep(&warnings->kept, warning.before);
    warning.after = keep(&warnings->kept, warning.after);
    *KT_APPEND(warnings->items, warnings->count) = warning;
}

void comparison_warnings_free(struct comparison_warnings *warnings)
{
    free(warnings->items);
    kt_strings_free(&warnings->kept);
}
