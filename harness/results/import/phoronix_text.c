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

#define HIGHER "> Higher Is Better"
#define LOWER "< Lower Is Better"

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

/* Whether the line had this ending, which is then cut off. */
static bool cut_ending(char *line, const char *ending)
{
    size_t length = strlen(line), ending_length = strlen(ending);

    if (length < ending_length || strcasecmp(line + length - ending_length, ending) != 0)
        return false;
    line[length - ending_length] = '\0';
    return true;
}

/* Terminals' colour codes, in output that was captured from one. */
static void remove_colors(char *line)
{
    char *to = line;

    for (const char *from = line; *from;) {
        const char *end =
            from[0] == '\x1b' && from[1] == '[' ? from + 2 + strspn(from + 2, "0123456789;") : "";

        if (*end == 'm')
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
    char *bar = strrchr(line, '|');
    bool has_bar = bar && !bar[1 + strspn(bar + 1, "=")];
    char *end = has_bar ? bar : line + strlen(line);

    for (char *space = end; (space = memrchr(line, ' ', (size_t)(space - line)));) {
        char *dots_end = space + 1 + strspn(space + 1, ".");

        if (dots_end == space + 1 || (dots_end != end && *dots_end != ' '))
            continue;

        const char *start = dots_end + strspn(dots_end, " ");

        if (!has_bar && start != end && !isdigit((unsigned char)*start))
            return false;
        *end = *space = '\0';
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

static int open_block(struct reader *reader, const char *unit, const char *proportion)
{
    /* An empty description leaves a blank line, and more than that stand above a title. */
    bool described = reader->text_count >= 2 && reader->previous_blanks <= reader->blanks;

    if (!reader->text_count)
        return import_fail(reader->import, reader->line, "no test's title stands above it");
    close_block(reader);

    char *title = reader->previous[described ? 1 : 0];
    char *space = strrchr(title, ' ');
    bool has_version = space && isdigit((unsigned char)space[1]);
    struct phoronix_result fields = {.line = reader->line,
                                     .title = title,
                                     .version = has_version ? space + 1 : "",
                                     .description = described ? reader->previous[0] : "",
                                     .scale = unit,
                                     .proportion = proportion};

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
    if (reader->text_count && cut_ending(reader->previous[0], ":")) {
        reader->system =
            phoronix_system(reader->import, kt_trim(reader->previous[0]), "", reader->line);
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
    char *value;

    /* There a chart stands far below its title, and may compare with strangers' machines. */
    if (strstr(line, "Dynamic Comparison:") ||
        (kt_starts_with(line, "Average: ") && isdigit((unsigned char)line[strlen("Average: ")])))
        return import_fail(reader->import, reader->line,
                           "this is the console output of a Phoronix run; give its composite.xml, "
                           "or what `phoronix-test-suite result-file-to-text` prints");
    if (cut_ending(line, HIGHER))
        return open_block(reader, kt_trim(line), "HIB");
    if (cut_ending(line, LOWER))
        return open_block(reader, kt_trim(line), "LIB");
    if ((reader->block.test || strchr(line, '|')) && split_entry(line, &value))
        return read_entry(reader, kt_trim(line), value);
    if (reader->in_block && strstr(line, "|="))
        return import_fail(reader->import, reader->line,
                           "expected \"LABEL ..... VALUE |====\"; was the line wrapped?");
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

    if (!strcasestr(text, HIGHER) && !strcasestr(text, LOWER))
        return IMPORT_UNKNOWN;
    while (text) {
        char *line = strsep(&text, "\n");

        reader.line++;
        remove_colors(line);
        if (!*kt_trim(line)) {
            reader.blanks++;
            continue;
        }
        if (!file_title)
            file_title = kt_copy(line);
        if (read_line(&reader, line) != 0)
            return -1;
        reader.blanks = 0;
    }
    close_block(&reader);
    /* An excerpt without systems starts with a test's title instead. */
    if (reader.system && !cut_ending(file_title, ":"))
        loader_credit(import->loader, file_title);
    return 0;
}
