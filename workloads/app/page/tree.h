/* A document: a tree of elements, each with its computed style. */
#ifndef APP_PAGE_TREE_H
#define APP_PAGE_TREE_H

#include <stdbool.h>
#include <stddef.h>

/* The first three are inherited. Lengths are in pixels, and a colour of 0 is none. */
enum page_property {
    PAGE_SIZE_OF_TEXT,
    PAGE_COLOR,
    PAGE_STRIKE,
    PAGE_HIDDEN,
    PAGE_BACKGROUND,
    PAGE_MARGIN, /* above */
    PAGE_INDENT,
    PAGE_PADDING,
    PAGE_HEIGHT, /* the least, within the padding */
    PAGE_PROPERTY_COUNT
};

enum { PAGE_INHERITED_COUNT = 3, PAGE_MAX_CLASSES = 4 };

/* Tags and classes are borrowed; the text is owned. */
struct page_node {
    const char *tag, *classes[PAGE_MAX_CLASSES];
    char *text;
    struct page_node *parent, *first, *last, *previous, *next;
    int style[PAGE_PROPERTY_COUNT];
    bool stale; /* its style, and so its descendants', must be computed again */
};

/* The parent, the class and the text may each be NULL. */
struct page_node *page_append(struct page_node *parent, const char *tag, const char *class,
                              const char *text);
/* Frees it and its descendants. */
void page_remove(struct page_node *node);
void page_set_text(struct page_node *node, const char *text);
/* A node has room for PAGE_MAX_CLASSES. */
void page_set_class(struct page_node *node, const char *class, bool present);

#endif
