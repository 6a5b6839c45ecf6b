/* Headings, paragraphs, lists and tables, written for a terminal or as Markdown. Whatever passes
 * through here stays text. */
#ifndef HARNESS_REPORT_PAGE_H
#define HARNESS_REPORT_PAGE_H

#include "harness/base/terminal.h"

/* Fill in the first part. */
struct page {
    FILE *stream;
    bool markdown;
    const struct comparison *comparison; /* that the sections tell of; NULL for a history */
    bool details;

    bool started;
    /* The table under way: a letter for each column, and the cells in one format or the other. */
    struct kt_text alignment;
    struct kt_table table;
    struct kt_strings markdown_cells;
};

void page_heading(struct page *page, const char *format, ...) KT_PRINTF(2);
/* In Markdown, any colour is bold. */
void page_paragraph(struct page *page, enum kt_color color, const char *format, ...) KT_PRINTF(3);
/* A paragraph whose text it frees. */
void page_sentence(struct page *page, enum kt_color color, char *text);
/* Nothing for an empty list. The title may be NULL. */
void page_list(struct page *page, const char *title, const struct kt_strings *items);

/* A table is its columns, then its cells row by row. page_columns adds several columns, given as
 * "Test|>Speed", where > aligns one to the right. */
void page_column(struct page *page, bool to_right, const char *heading);
void page_columns(struct page *page, const char *headings);
void page_cell(struct page *page, enum kt_color color, const char *text);
/* Plain cells, up to a NULL. */
void page_cells(struct page *page, ...) __attribute__((sentinel));
/* A cell in a fixed-width font. The text must be our own. */
void page_code_cell(struct page *page, const char *text);
void page_end_table(struct page *page);

#endif
