/* Style sheets, in a small part of CSS:
 *
 *     ul.list > li:first label { size: 16; color: 0x333333; }
 *
 * The rule with more classes wins, then the one with more tags, then the later one. */
#ifndef APP_PAGE_STYLE_H
#define APP_PAGE_STYLE_H

#include "tree.h"

#include <ktoll/error.h>

/* Start from {0}. It borrows its source. */
struct page_sheet {
    struct page_rule *rules;
    size_t rule_count;
};

/* Free the sheet whether or not this fails. */
int page_sheet_parse(struct page_sheet *sheet, const char *source, struct kt_error *error);
void page_sheet_free(struct page_sheet *sheet);

/* Computes the styles of the stale parts of the tree. */
void page_restyle(const struct page_sheet *sheet, struct page_node *root);

#endif
