#include "harness/report/page.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_ARGUMENTS(text, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        kt_text_vprintf(&(text), format, arguments);                                               \
        va_end(arguments);                                                                         \
    } while (0)

/* Where a line starts, "- ", "1. " and their like would open a list or underline a heading. */
static const char *block_marker(const char *line)
{
    const char *after_digits = line + strspn(line, "0123456789");
    if (after_digits == line)
        return *line && strchr("+-=", *line) ? line : NULL;
    bool numbered = (*after_digits == '.' || *after_digits == ')') &&
                    (after_digits[1] == ' ' || !after_digits[1]);
    return numbered ? after_digits : NULL;
}

static bool is_markup(const char *start, const char *at)
{
    if (*at == '_')
        return !(at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]));
    /* These two would make a link of a bare address. */
    if (*at == ':')
        return at[1] == '/';
    if (*at == '.')
        return at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    return strchr("\\`*[]|#~$", *at) != NULL;
}

static void write_markdown(FILE *stream, const char *text, bool starts_line)
{
    char *printable = kt_printable(text);
    const char *start = kt_trim(printable), *marker = starts_line ? block_marker(start) : NULL;
    for (const char *at = start; *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", stream);
        else
            fprintf(stream, "%s%c", at == marker || is_markup(start, at) ? "\\" : "", *at);
    }
    free(printable);
}

/* Also in a pipe, since that mostly ends in a log or a pager. */
static size_t width_of(const struct page *page)
{
    size_t width = kt_terminal_width(page->stream);
    return width && width < PAGE_WIDTH ? width : PAGE_WIDTH;
}

static void begin_block(struct page *page)
{
    if (page->started)
        fputc('\n', page->stream);
    page->started = true;
}

static void write_line(struct page *page, enum kt_color color, const char *lead, const char *text)
{
    FILE *stream = page->stream;
    if (page->markdown) {
        const char *emphasis = color == KT_PLAIN ? "" : "**";
        fprintf(stream, "%s%s", lead, emphasis);
        write_markdown(stream, text, true);
        fprintf(stream, "%s\n", emphasis);
        return;
    }
    fputs(color == KT_PLAIN ? "" : kt_color_code(stream, color), stream);
    kt_print_within(stream, width_of(page), lead, text);
    fputs(color == KT_PLAIN ? "" : kt_color_code(stream, KT_PLAIN), stream);
}

void page_heading(struct page *page, const char *format, ...)
{
    struct kt_text text = {0};
    FORMAT_ARGUMENTS(text, format);
    begin_block(page);
    write_line(page, page->markdown ? KT_PLAIN : KT_BOLD,
               page->markdown ? "## " : "== ", text.data);
    kt_text_free(&text);
}

void page_paragraph(struct page *page, enum kt_color color, const char *format, ...)
{
    struct kt_text text = {0};
    FORMAT_ARGUMENTS(text, format);
    begin_block(page);
    write_line(page, color, "", text.data);
    kt_text_free(&text);
}

void page_sentence(struct page *page, enum kt_color color, char *text)
{
    page_paragraph(page, color, "%s", text);
    free(text);
}

void page_list(struct page *page, const char *title, const struct kt_strings *items)
{
    if (!items->count)
        return;
    if (title)
        page_paragraph(page, KT_BOLD, "%s", title);
    if (page->markdown)
        begin_block(page);
    for (size_t i = 0; i < items->count; i++)
        write_line(page, KT_PLAIN, "- ", items->items[i]);
}

void page_begin_table(struct page *page, const char *alignment)
{
    begin_block(page);
    page->table = (struct kt_table){.alignment = alignment, .width = width_of(page)};
}

void page_headings(struct page *page, const char *headings)
{
    struct kt_strings names = {0};
    kt_strings_split(&names, headings, "|");
    for (size_t i = 0; i < names.count; i++)
        page_cell(page, KT_BOLD, "%s", names.items[i]);
    kt_strings_free(&names);
}

static void end_markdown_cell(struct page *page)
{
    size_t columns = strlen(page->table.alignment);
    fputs(++page->table.cell_count % columns ? " " : " |\n", page->stream);
    if (page->table.cell_count != columns)
        return;
    for (size_t i = 0; i < columns; i++)
        fputs(page->table.alignment[i] == 'r' ? "|--:" : "|---", page->stream);
    fputs("|\n", page->stream);
}

void page_cell(struct page *page, enum kt_color color, const char *format, ...)
{
    struct kt_text text = {0};
    FORMAT_ARGUMENTS(text, format);
    if (page->markdown) {
        bool heading = page->table.cell_count < strlen(page->table.alignment);
        bool strong = color != KT_PLAIN && color != KT_DIM && !heading && text.length;
        fputs(strong ? "| **" : "| ", page->stream);
        write_markdown(page->stream, text.data, false);
        fputs(strong ? "**" : "", page->stream);
        end_markdown_cell(page);
    } else {
        kt_table_add(&page->table, color, "%s", text.data);
    }
    kt_text_free(&text);
}

void page_code_cell(struct page *page, const char *text)
{
    if (page->markdown) {
        fprintf(page->stream, "| `%s`", text);
        end_markdown_cell(page);
    } else {
        kt_table_add(&page->table, KT_PLAIN, "%s", text);
    }
}

void page_end_table(struct page *page)
{
    if (!page->markdown)
        kt_table_print(&page->table, page->stream);
}
