/* Block layout. Boxes stack from the top; text wraps at spaces, in a font whose letters are half as
 * wide as its size and whose lines are a quarter taller. */
#ifndef APP_PAGE_LAYOUT_H
#define APP_PAGE_LAYOUT_H

#include "tree.h"

#include <stdint.h>

enum page_ink { PAGE_FILL, PAGE_TEXT, PAGE_STRUCK_TEXT };

/* A filled box, or one line of text. */
struct page_item {
    int32_t x, y, width, height, color, ink;
};

/* What to draw, back to front. Start from {0}, and free the items. */
struct page_scene {
    struct page_item *items;
    size_t count, capacity;
};

void page_scene_resize(struct page_scene *scene, size_t count);
void page_scene_add(struct page_scene *scene, struct page_item item);
uint32_t page_scene_checksum(const struct page_scene *scene);

/* Replaces the scene with that of a styled tree. */
void page_lay_out(const struct page_node *root, int width, struct page_scene *scene);

#endif
