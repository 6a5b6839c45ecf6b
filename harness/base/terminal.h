/* Output for people: wrapped paragraphs and aligned tables. All text passes through kt_printable.
 */
#ifndef HARNESS_BASE_TERMINAL_H
#define HARNESS_BASE_TERMINAL_H

#include <ktoll/text.h>

enum kt_color { KT_PLAIN, KT_BOLD, KT_DIM, KT_RED, KT_GREEN, KT_YELLOW };

/* COLUMNS or the terminal's width; 0, for no limit, when the stream is not a terminal. */
size_t kt_terminal_width(FILE *stream);
/* Whether it is a terminal that can redraw a line. */
bool kt_terminal_is_live(FILE *stream);
/* The escape code, or "" under NO_COLOR and off a terminal. KT_PLAIN ends a colour. */
const char *kt_color_code(FILE *stream, enum kt_color color);

/* kt_print_wrapped within that many columns, wherever the stream goes; 0 is no limit. */
void kt_print_within(FILE *stream, size_t width, const char *lead, const char *paragraph);

/* Start from {.alignment = "lrr"}: one letter per column, l(eft) or r(ight). */
struct kt_table {
    const char *alignment;
    size_t width; /* to fit; 0 for the terminal's */
    struct kt_cell *cells;
    size_t cell_count;
};

/* Cells fill the rows from left to right. */
void kt_table_add(struct kt_table *table, enum kt_color color, const char *format, ...)
    KT_PRINTF(3);
/* Adds a row of headings, given as "Test|Median|Unit". */
void kt_table_headings(struct kt_table *table, const char *headings);
/* Prints and frees it. On a narrow terminal the widest text columns wrap; numbers never do. */
void kt_table_print(struct kt_table *table, FILE *stream);

#endif
