#include "tree.h"

#include <ktoll/memory.h>
#include <stdlib.h>
#include <string.h>

struct page_node *page_append(struct page_node *parent, const char *tag, const char *class,
                              const char *text)
{
    struct page_node *node = kt_allocate(1, sizeof *node);
    *node = (struct page_node){.tag = tag, .classes = {class}, .parent = parent, .stale = true};
    page_set_text(node, text);
    if (parent) {
        node->previous = parent->last;
        *(parent->last ? &parent->last->next : &parent->first) = node;
        parent->last = node;
    }
    return node;
}

static void free_subtree(struct page_node *node)
{
    for (struct page_node *child = node->first, *next; child; child = next) {
        next = child->next;
        free_subtree(child);
    }
    free(node->text);
    free(node);
}

void page_remove(struct page_node *node)
{
    if (node->parent) {
        *(node->previous ? &node->previous->next : &node->parent->first) = node->next;
        *(node->next ? &node->next->previous : &node->parent->last) = node->previous;
    }
    /* Its successor may now match :first. */
    if (node->next && !node->previous)
        node->next->stale = true;
    free_subtree(node);
}

void page_set_text(struct page_node *node, const char *text)
{
    free(node->text);
    node->text = text ? kt_copy(text) : NULL;
}

void page_set_class(struct page_node *node, const char *class, bool present)
{
    size_t index = 0;
    while (index < PAGE_MAX_CLASSES &&
           !(node->classes[index] && strcmp(node->classes[index], class) == 0))
        index++;
    if ((index < PAGE_MAX_CLASSES) == present)
        return;
    if (present)
        for (index = 0; index + 1 < PAGE_MAX_CLASSES && node->classes[index];)
            index++;
    node->classes[index] = present ? class : NULL;
    node->stale = true;
}
