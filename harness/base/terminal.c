#include "terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { GAP = 2, NARROWEST_WRAP = 8 };

struct kt_cell {
    char *text;
    const char *rest; /* what is still to print */
    enum kt_color color;
};

size_t kt_terminal_width(FILE *stream)
{
    if (!isatty(fileno(stream)))
        return 0;
    const char *columns = getenv("COLUMNS");
    long wanted = columns ? strtol(columns, NULL, 10) : 0;
    if (wanted > 0 && wanted < 10000)
        return (size_t)wanted;
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

bool kt_terminal_is_live(FILE *stream)
{
    const char *type = getenv("TERM");
    return isatty(fileno(stream)) && !(type && strcmp(type, "dumb") == 0);
}

const char *kt_color_code(FILE *stream, enum kt_color color)
{
    static const char *const codes[] = {"\033[0m",  "\033[1m",  "\033[2m",
                                        "\033[31m", "\033[32m", "\033[33m"};
    const char *refused = getenv("NO_COLOR");
    return kt_terminal_is_live(stream) && !(refused && *refused) ? codes[color] : "";
}

/* Cuts the next line off a printable string, at a space where there is one. */
static char *next_line(const char **rest, size_t width)
{
    const char *start = *rest, *at = start, *last_space = NULL;
    for (size_t used = 0; *at;) {
        uint32_t character = '?';
        size_t size = kt_utf8_decode(at, strnlen(at, 4), &character);
        if (character == ' ' && at > start && at[-1] != ' ')
            last_space = at;
        used += kt_character_width(character);
        if (used > width && at > start) {
            at = last_space ? last_space : at;
            break;
        }
        at += size ? size : 1;
    }
    *rest = at + strspn(at, " ");
    return kt_copy_bytes(start, (size_t)(at - start));
}

static char *format_printable(const char *format, va_list arguments) KT_VPRINTF(1);
static char *format_printable(const char *format, va_list arguments)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    kt_text_vprintf(&text, format, arguments);
    return kt_printable(text.data);
}

void kt_print_wrapped(FILE *stream, const char *lead, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    KT_SCOPED_MEMORY char *text = format_printable(format, arguments);
    va_end(arguments);
    kt_print_within(stream, kt_terminal_width(stream), lead, text);
}

void kt_print_within(FILE *stream, size_t width, const char *lead, const char *paragraph)
{
    char *text = kt_printable(paragraph), *shown_lead = kt_printable(lead);
    size_t indent = kt_display_width(shown_lead);
    size_t room = !width ? SIZE_MAX : width > indent + NARROWEST_WRAP ? width - indent : width;
    const char *rest = text;
    do {
        bool first = rest == text;
        KT_SCOPED_MEMORY char *line = next_line(&rest, room);
        fprintf(stream, "%s%*s%s\n", first ? shown_lead : "",
                first || room == width ? 0 : (int)indent, "", line);
    } while (*rest);
    free(shown_lead);
    free(text);
}

void kt_table_add(struct kt_table *table, enum kt_color color, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_printable(format, arguments);
    va_end(arguments);
    *KT_APPEND(table->cells, table->cell_count) =
        (struct kt_cell){.text = text, .rest = text, .color = color};
}

void kt_table_headings(struct kt_table *table, const char *headings)
{
    for (const char *at = headings;; at++) {
        size_t length = strcspn(at, "|");
        kt_table_add(table, KT_BOLD, "%.*s", (int)length, at);
        at += length;
        if (!*at)
            return;
    }
}

static size_t longest_word(const char *text)
{
    size_t longest = 0;
    while (*(text += strspn(text, " "))) {
        size_t length = strcspn(text, " ");
        longest = length > longest ? length : longest;
        text += length;
    }
    return longest;
}

/* Narrows the widest text columns, as far as their floors, until the table fits. */
static void shrink(const char *alignment, size_t *widths, const size_t *floors, size_t limit)
{
    size_t columns = strlen(alignment), total = GAP * (columns - 1);
    for (size_t i = 0; i < columns; i++)
        total += widths[i];
    for (; total > limit; total--) {
        size_t *widest = NULL;
        for (size_t i = 0; i < columns; i++)
            if (alignment[i] == 'l' && widths[i] > NARROWEST_WRAP &&
                (!floors || widths[i] > floors[i]) && (!widest || widths[i] > *widest))
                widest = &widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

/* Prints one line of a row, and says whether the row has more. */
static bool print_line(FILE *stream, struct kt_cell *cells, size_t count, const char *alignment,
                       const size_t *widths)
{
    bool more = false;
    size_t spaces_owed = 0;
    for (size_t i = 0; i < count; i++) {
        KT_SCOPED_MEMORY char *line = next_line(&cells[i].rest, widths[i]);
        size_t width = kt_display_width(line), padding = widths[i] > width ? widths[i] - width : 0;
        spaces_owed += alignment[i] == 'r' ? padding : 0;
        if (*line) {
            bool colored = cells[i].color != KT_PLAIN;
            fprintf(stream, "%*s%s%s%s", (int)spaces_owed, "",
                    colored ? kt_color_code(stream, cells[i].color) : "", line,
                    colored ? kt_color_code(stream, KT_PLAIN) : "");
            spaces_owed = 0;
        }
        spaces_owed += GAP + (alignment[i] == 'r' ? 0 : padding);
        more = more || *cells[i].rest;
    }
    fputc('\n', stream);
    return more;
}

void kt_table_print(struct kt_table *table, FILE *stream)
{
    size_t columns = strlen(table->alignment),
           limit = table->width ? table->width : kt_terminal_width(stream);
    size_t *widths = kt_allocate(2 * columns, sizeof *widths), *words = widths + columns;
    for (size_t i = 0; i < table->cell_count; i++) {
        size_t column = i % columns, width = kt_display_width(table->cells[i].text);
        size_t word = longest_word(table->cells[i].text);
        widths[column] = width > widths[column] ? width : widths[column];
        words[column] = word > words[column] ? word : words[column];
    }
    if (limit) {
        shrink(table->alignment, widths, words, limit);
        shrink(table->alignment, widths, NULL, limit);
    }
    for (size_t start = 0; start < table->cell_count; start += columns) {
        size_t left = table->cell_count - start;
        while (print_line(stream, table->cells + start, left < columns ? left : columns,
                          table->alignment, widths)) {
        }
    }
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i].text);
    free(table->cells);
    free(widths);
    *table = (struct kt_table){.alignment = table->alignment};
}
