/* Gathers the warnings of several runs without repeating any. */
#include "result.h"

#include <ctype.h>
#include <stdlib.h>

/* These keep the time linear in the size of a file. */
enum { MAX_WARNINGS = 50, MAX_FIGURE_BYTES = 20 };

struct figure {
    double value;
    const char *end;
};

static struct figure read_figure(const char *start)
{
    char text[MAX_FIGURE_BYTES + 1] = {0};
    size_t length = 0;
    for (; length < MAX_FIGURE_BYTES; length++) {
        if (!isdigit((unsigned char)start[length]) && start[length] != '.')
            break;
        text[length] = start[length];
    }
    return (struct figure){strtod(text, NULL), start + length};
}

/* A figure starts a word, so "ext3" and "ext4" are not alike. The first figure that differs says
 * whether the added warning is the larger. */
static bool are_alike(const char *added, const char *kept, bool *larger)
{
    double excess = 0;
    for (bool word_starts = true; *added || *kept;) {
        if (word_starts && isdigit((unsigned char)*added) && isdigit((unsigned char)*kept)) {
            struct figure added_figure = read_figure(added), kept_figure = read_figure(kept);
            excess = excess != 0 ? excess : added_figure.value - kept_figure.value;
            added = added_figure.end;
            kept = kept_figure.end;
            word_starts = false;
        } else if (*added == *kept++) {
            word_starts = *added++ == ' ';
        } else {
            return false;
        }
    }
    *larger = excess > 0;
    return true;
}

static void gather(struct kt_strings *gathered, const char *warning)
{
    for (size_t i = 0; i < gathered->count; i++) {
        bool larger;
        if (!are_alike(warning, gathered->items[i], &larger))
            continue;
        if (larger) {
            free(gathered->items[i]);
            gathered->items[i] = kt_copy(warning);
        }
        return;
    }
    if (gathered->count < MAX_WARNINGS)
        kt_strings_add(gathered, warning);
}

void result_gather_warnings(struct kt_strings *gathered, const struct result_run *run)
{
    for (size_t i = 0; i < run->warnings.count; i++)
        gather(gathered, run->warnings.items[i]);
}
