/* Headings, paragraphs, lists and tables, written for a terminal or as Markdown. Whatever passes
 * through here stays text. */
#ifndef HARNESS_REPORT_PAGE_H
#define HARNESS_REPORT_PAGE_H

#include "harness/base/terminal.h"

enum { PAGE_WIDTH = 100 };

/* Start from {.stream = ..., .markdown = ...}. */
struct page {
    FILE *stream;
    bool markdown;
    bool started;
    struct kt_table table; /* under way; Markdown uses only its alignment and its count of cells */
};

void page_heading(struct page *page, const char *format, ...) KT_PRINTF(2);
/* In Markdown, any colour is bold. */
void page_paragraph(struct page *page, enum kt_color color, const char *format, ...) KT_PRINTF(3);
/* A paragraph whose text it frees. */
void page_sentence(struct page *page, enum kt_color color, char *text);
/* Nothing for an empty list. The title may be NULL. */
void page_list(struct page *page, const char *title, const struct kt_strings *items);

/* The alignment is that of a kt_table, and must last until the table ends. The first row holds the
 * headings; page_headings adds some of them, given as "Unit|Verdict". */
void page_begin_table(struct page *page, const char *alignment);
void page_headings(struct page *page, const char *headings);
void page_cell(struct page *page, enum kt_color color, const char *format, ...) KT_PRINTF(3);
/* A cell in a fixed-width font. The text must be our own. */
void page_code_cell(struct page *page, const char *text);
void page_end_table(struct page *page);

#endif
