/* What `phoronix-test-suite result-file-to-text` prints: a title, the systems, and then blocks of
 *
 *     LevelDB 1.22
 *     Benchmark: Overwrite
 *     MB/s > Higher Is Better
 *     Default ......... 20.9 |========
 *
 * Lines are told apart by their own shape, so that lost or added blank lines do no harm. */
#include "phoronix.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct reader {
    struct import *import;
    size_t line;
    /* The last two lines of plain text, and how many there have been since anything else. */
    char *previous[2];
    size_t text_count;
    size_t blanks, previous_blanks; /* blank lines above this line, and above previous[0] */
    struct kt_json *system;         /* being described */
    struct import_place block;      /* the last one; it has no test before the first */
    bool in_block, has_entries;
};

/* Cuts " > Higher Is Better" from a line of that shape, which leaves the unit. */
static bool split_scale(char *line, enum kt_better *better)
{
    static const char *const endings[] = {
        [KT_LOWER] = "< Lower Is Better", [KT_HIGHER] = "> Higher Is Better"};
    size_t length = strlen(line);

    for (size_t i = 0; i < KT_LENGTH(endings); i++) {
        size_t ending = strlen(endings[i]);

        if (length >= ending && strcasecmp(line + length - ending, endings[i]) == 0) {
            line[length - ending] = '\0';
            *better = (enum kt_better)i;
            return true;
        }
    }
    return false;
}

/* Terminals' colour codes, in output that was captured from one. */
static void remove_colors(char *line)
{
    char *to = line;

    for (const char *from = line; *from;) {
        const char *end = from[0] == '\x1b' && from[1] == '[' ? from + 2 : from;

        while (end != from && (isdigit((unsigned char)*end) || *end == ';'))
            end++;
        if (end != from && *end == 'm')
            from = end + 1;
        else
            *to++ = *from++;
    }
    *to = '\0';
}

/* Cuts "LABEL ..... VALUE |====" into its parts, if the line has that shape. The label may hold
 * dots and bars itself, so this works from the right. */
static bool split_entry(char *line, char **value)
{
    char *end = line + strlen(line);
    char *bar = strrchr(line, '|');
    bool has_bar = bar && !bar[1 + strspn(bar + 1, "=")];
    char *dots_end = end = has_bar ? bar : end;

    for (char *dots; dots_end > line; dots_end = dots < dots_end ? dots : dots_end - 1) {
        for (dots = dots_end; dots > line && dots[-1] == '.';)
            dots--;
        if (dots == dots_end || dots == line || dots[-1] != ' ' ||
            (dots_end != end && *dots_end != ' '))
            continue;

        const char *start = dots_end + strspn(dots_end, " ");

        if (!has_bar && start != end && !isdigit((unsigned char)*start))
            return false;
        *end = dots[-1] = '\0';
        *value = kt_trim(dots_end);
        return true;
    }
    return false;
}

static void close_block(struct reader *reader)
{
    if (reader->in_block && !reader->has_entries)
        loader_warn(reader->import->loader,
                    "line %zu: \"%.200s\" has no values, and is passed over", reader->block.line,
                    reader->block.family);
    reader->in_block = false;
}

static int open_block(struct reader *reader, const char *unit, enum kt_better better)
{
    /* An empty description leaves a blank line, and more than that stand above a title. */
    bool described = reader->text_count >= 2 && reader->previous_blanks <= reader->blanks;

    if (!reader->text_count)
        return loader_fail(reader->import->loader, "line %zu: no test's title stands above it",
                           reader->line);
    close_block(reader);

    char *title = reader->previous[described ? 1 : 0];
    char *space = strrchr(title, ' ');
    bool has_version = space && isdigit((unsigned char)space[1]);
    struct phoronix_result fields = {.line = reader->line,
                                     .title = title,
                                     .version = has_version ? space + 1 : "",
                                     .description = described ? reader->previous[0] : "",
                                     .scale = unit,
                                     .proportion = better == KT_HIGHER ? "HIB" : "LIB"};

    if (has_version)
        *space = '\0';
    reader->in_block = true;
    reader->has_entries = false;
    reader->text_count = 0;
    return phoronix_open_result(reader->import, &fields, &reader->block);
}

static int read_entry(struct reader *reader, const char *label, const char *text)
{
    struct loader *loader = reader->import->loader;

    if (!reader->in_block) {
        if (reader->text_count)
            loader_warn(loader,
                        "line %zu: nothing above it says which way is better, so these values "
                        "are passed over",
                        reader->line);
        reader->text_count = 0;
        return 0;
    }
    reader->has_entries = true;
    return phoronix_add_entry(
        reader->import, &reader->block,
        (struct phoronix_entry){.line = reader->line, .label = label, .value = text});
}

/* "Processor: ..." and "OS: ..." describe the system that "LABEL:" has just named. */
static int read_description(struct reader *reader, const char *line)
{
    char *label = reader->text_count ? reader->previous[0] : NULL;

    if (label && label[strlen(label) - 1] == ':') {
        label[strlen(label) - 1] = '\0';
        reader->system = phoronix_system(reader->import, kt_trim(label), "", reader->line);
        if (!reader->system)
            return -1;
    }
    if (reader->system)
        phoronix_describe(reader->system, line);
    reader->text_count = 0;
    return 0;
}

static int read_line(struct reader *reader, char *line)
{
    enum kt_better better;
    char *value;

    /* There a chart stands far below its title, and may compare with strangers' machines. */
    if (strstr(line, "Dynamic Comparison:") ||
        (kt_starts_with(line, "Average: ") && isdigit((unsigned char)line[strlen("Average: ")])))
        return import_fail(reader->import, reader->line,
                           "this is the console output of a Phoronix run; give its composite.xml, "
                           "or what `phoronix-test-suite result-file-to-text` prints");
    if (split_scale(line, &better))
        return open_block(reader, kt_trim(line), better);
    if ((reader->block.test || strchr(line, '|')) && split_entry(line, &value))
        return read_entry(reader, kt_trim(line), value);
    if (reader->in_block && strstr(line, "|="))
        return loader_fail(reader->import->loader,
                           "line %zu: expected \"LABEL ..... VALUE |====\"; was the line wrapped?",
                           reader->line);
    if (!reader->block.test &&
        (kt_starts_with(line, "Processor: ") || kt_starts_with(line, "OS: ")))
        return read_description(reader, line);
    close_block(reader);
    reader->previous[1] = reader->previous[0];
    reader->previous[0] = line;
    reader->previous_blanks = reader->blanks;
    reader->text_count++;
    return 0;
}

int import_phoronix_text(struct import *import, char *text)
{
    struct reader reader = {.import = import};
    KT_SCOPED_MEMORY char *file_title = NULL;
    int result = 0;

    if (!strcasestr(text, "> Higher Is Better") && !strcasestr(text, "< Lower Is Better"))
        return IMPORT_UNKNOWN;
    while (text && result == 0) {
        char *line = strsep(&text, "\n");

        reader.line++;
        remove_colors(line);
        line = kt_trim(line);

        bool blank = !*line;

        if (!blank && !file_title)
            file_title = kt_copy(line);
        if (!blank)
            result = read_line(&reader, line);
        reader.blanks = blank ? reader.blanks + 1 : 0;
    }
    close_block(&reader);
    /* An excerpt without systems starts with a test's title instead. */
    if (reader.system && file_title[strlen(file_title) - 1] != ':')
        loader_credit(import->loader, file_title);
    return result;
}
