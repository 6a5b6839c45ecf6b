/* What `phoronix-test-suite result-file-to-text` prints: a title, the systems, and then blocks of
 *
 *     LevelDB 1.22
 *     Benchmark: Overwrite
 *     MB/s > Higher Is Better
 *     Default ......... 20.9 |========
 *
 * Lines are told apart by their own shape, so that lost or added blank lines do no harm. */
#include "decode.h"
#include "number.h"
#include "phoronix.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct reader {
    struct import import;
    size_t line;
    /* The last two lines of plain text, and how many there have been since anything else. */
    char *previous[2];
    size_t text_count;
    size_t blanks, previous_blanks; /* blank lines above this line, and above previous[0] */
    bool seen_block;
    struct kt_json *system; /* being described */
    /* The open block. */
    char *id, *family;
    struct import_place place;
    size_t block_line, entry_count;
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

bool result_is_phoronix_text(const char *text)
{
    return strcasestr(text, "> Higher Is Better") || strcasestr(text, "< Lower Is Better");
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
        *value = result_trim(dots_end);
        return true;
    }
    return false;
}

static void close_block(struct reader *reader)
{
    if (reader->id && !reader->entry_count)
        loader_note(reader->import.loader, "line %zu: \"%.200s\" has no values, and is passed over",
                    reader->block_line, reader->id);
    free(reader->id);
    free(reader->family);
    reader->id = reader->family = NULL;
}

static int open_block(struct reader *reader, const char *unit, enum kt_better better)
{
    /* An empty description leaves a blank line, and more than that stand above a title. */
    bool described = reader->text_count >= 2 && reader->previous_blanks <= reader->blanks;

    if (!reader->text_count)
        return loader_fail(reader->import.loader, "line %zu: no test's title stands above it",
                           reader->line);
    close_block(reader);

    const char *title = reader->previous[described ? 1 : 0];
    const char *space = strrchr(title, ' ');
    bool has_version = space && isdigit((unsigned char)space[1]);

    reader->id = phoronix_test_id(title, described ? reader->previous[0] : "");
    reader->family = kt_copy_bytes(title, has_version ? (size_t)(space - title) : strlen(title));
    reader->place = (struct import_place){
        .test = reader->id, .family = reader->family, .unit = unit, .better = better};
    reader->block_line = reader->line;
    reader->entry_count = reader->text_count = 0;
    reader->seen_block = true;
    return 0;
}

static int read_entry(struct reader *reader, const char *label, const char *text)
{
    struct loader *loader = reader->import.loader;
    double value;

    if (!reader->id) {
        if (reader->text_count)
            loader_note(loader,
                        "line %zu: nothing above it says which way is better, so these values "
                        "are passed over",
                        reader->line);
        reader->text_count = 0;
        return 0;
    }
    reader->entry_count++;
    reader->place.label = label;
    reader->place.line = reader->line;
    if (result_is_missing_value(text))
        return import_failure(&reader->import, &reader->place, "the file has no value for it");
    if (strchr(text, ',') || !result_parse_number(text, '.', &value))
        return loader_fail(loader, "line %zu: the value \"%.60s\" is not a number", reader->line,
                           text);
    return import_value(&reader->import, &reader->place, IMPORT_MEAN, value);
}

/* "Processor: ..." and "OS: ..." describe the system that "LABEL:" has just named. */
static int read_description(struct reader *reader, const char *line)
{
    char *label = reader->text_count ? reader->previous[0] : NULL;

    if (label && label[strlen(label) - 1] == ':') {
        label[strlen(label) - 1] = '\0';
        reader->system = phoronix_system(&reader->import, result_trim(label), reader->line);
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

    if (split_scale(line, &better))
        return open_block(reader, result_trim(line), better);
    if ((reader->seen_block || strchr(line, '|')) && split_entry(line, &value))
        return read_entry(reader, result_trim(line), value);
    if (reader->id && strstr(line, "|="))
        return loader_fail(reader->import.loader,
                           "line %zu: expected \"LABEL ..... VALUE |====\"; was the line wrapped?",
                           reader->line);
    if (!reader->seen_block &&
        (kt_starts_with(line, "Processor: ") || kt_starts_with(line, "OS: ")))
        return read_description(reader, line);
    close_block(reader);
    reader->previous[1] = reader->previous[0];
    reader->previous[0] = line;
    reader->previous_blanks = reader->blanks;
    reader->text_count++;
    return 0;
}

int result_read_phoronix_text(struct loader *loader, char *text)
{
    struct reader reader = {.import = {loader, RESULT_FROM_PHORONIX_TEXT}};
    char *file_title = NULL;
    int result = 0;

    while (text && result == 0) {
        char *line = strsep(&text, "\n");

        reader.line++;
        remove_colors(line);
        line = result_trim(line);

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
        loader_credit(loader, file_title);
    free(file_title);
    return import_finish(&reader.import, result);
}
