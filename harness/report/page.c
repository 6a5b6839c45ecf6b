#include "harness/report/page.h"

#include "harness/report/wording.h"

#include <ctype.h>
#include <string.h>

enum { PAGE_WIDTH = 100 };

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

static char *as_markdown(const char *text, bool starts_line, bool strong)
{
    KT_SCOPED_MEMORY char *printable = kt_printable(text);
    const char *start = kt_trim(printable), *marker = starts_line ? block_marker(start) : NULL;
    struct kt_text markdown = {0};
    kt_text_add(&markdown, strong ? "**" : "");
    for (const char *at = start; *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            kt_text_add(&markdown, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            kt_text_printf(&markdown, "%s%c", at == marker || is_markup(start, at) ? "\\" : "",
                           *at);
    }
    kt_text_add(&markdown, strong ? "**" : "");
    return kt_text_take(&markdown);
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
        KT_SCOPED_MEMORY char *markdown = as_markdown(text, true, color != KT_PLAIN);
        fprintf(stream, "%s%s\n", lead, markdown);
        return;
    }
    fputs(color == KT_PLAIN ? "" : kt_color_code(stream, color), stream);
    kt_print_within(stream, width_of(page), lead, text);
    fputs(color == KT_PLAIN ? "" : kt_color_code(stream, KT_PLAIN), stream);
}

void page_heading(struct page *page, const char *format, ...)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(&text, format, arguments);
    va_end(arguments);
    begin_block(page);
    write_line(page, page->markdown ? KT_PLAIN : KT_BOLD,
               page->markdown ? "## " : "== ", text.data);
}

void page_paragraph(struct page *page, enum kt_color color, const char *format, ...)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kt_text_vprintf(&text, format, arguments);
    va_end(arguments);
    begin_block(page);
    write_line(page, color, "", text.data);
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

void page_column(struct page *page, bool to_right, const char *heading)
{
    kt_text_add(&page->alignment, to_right ? "r" : "l");
    page_cell(page, page->markdown ? KT_PLAIN : KT_BOLD, heading);
}

void page_columns(struct page *page, const char *headings)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    kt_strings_split(&names, headings, "|");
    for (size_t i = 0; i < names.count; i++) {
        bool to_right = names.items[i][0] == '>';
        page_column(page, to_right, names.items[i] + to_right);
    }
}

void page_cell(struct page *page, enum kt_color color, const char *text)
{
    if (page->markdown) {
        bool strong = color != KT_PLAIN && color != KT_DIM && *text;
        wording_list(&page->markdown_cells, as_markdown(text, false, strong));
    } else {
        kt_table_add(&page->table, color, "%s", text);
    }
}

void page_cells(struct page *page, ...)
{
    va_list cells;
    va_start(cells, page);
    for (const char *text; (text = va_arg(cells, const char *));)
        page_cell(page, KT_PLAIN, text);
    va_end(cells);
}

void page_code_cell(struct page *page, const char *text)
{
    if (page->markdown && *text)
        kt_strings_printf(&page->markdown_cells, "`%s`", text);
    else
        page_cell(page, KT_PLAIN, text);
}

static void write_markdown_table(struct page *page)
{
    size_t columns = page->alignment.length;
    for (size_t first = 0; first < page->markdown_cells.count; first += columns) {
        for (size_t i = 0; i < columns; i++)
            fprintf(page->stream, "| %s ", page->markdown_cells.items[first + i]);
        fputs("|\n", page->stream);
        for (size_t i = 0; first == 0 && i < columns; i++)
            fputs(page->alignment.data[i] == 'r' ? "|--:" : "|---", page->stream);
        fputs(first == 0 ? "|\n" : "", page->stream);
    }
    kt_strings_free(&page->markdown_cells);
}

void page_end_table(struct page *page)
{
    begin_block(page);
    page->table.alignment = page->alignment.data;
    page->table.width = width_of(page);
    if (page->markdown)
        write_markdown_table(page);
    else
        kt_table_print(&page->table, page->stream);
    kt_text_free(&page->alignment);
}
