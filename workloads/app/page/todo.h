/* A to-do list. A round of 3n edits adds n entries, completes each, and deletes each from the top.
 * Every round is the same, and leaves the page as it found it. */
#ifndef APP_PAGE_TODO_H
#define APP_PAGE_TODO_H

#include "layout.h"
#include "style.h"

enum { TODO_EDITS_PER_ENTRY = 3, TODO_PAGE_WIDTH = 400 };

/* Start from {0}. */
struct todo_page {
    struct page_sheet sheet;
    struct page_node *body, *list, *footer;
    unsigned entry_count, open_count;
};

/* Close the page whether or not this fails. */
int todo_open(struct todo_page *page, unsigned entry_count, struct kt_error *error);
void todo_close(struct todo_page *page);
/* Makes that edit of the round, then restyles and lays out. */
void todo_edit(struct todo_page *page, unsigned edit, struct page_scene *scene);

/* The words in an entry, each of four letters. */
static inline int todo_word_count(unsigned entry)
{
    return (int)(1 + entry * 7 % 23);
}

/* The scene after that edit, by arithmetic alone: no tree, no style sheet, no line breaking. */
void todo_expect(unsigned entry_count, unsigned edit, struct page_scene *scene);

#endif
