#include "layout.h"

#include "workloads/lib/checksum.h"
#include <ktoll/memory.h>

void page_scene_resize(struct page_scene *scene, size_t count)
{
    if (count > scene->capacity) {
        scene->capacity = 2 * count;
        scene->items = kt_reallocate(scene->items, scene->capacity, sizeof *scene->items);
    }
    scene->count = count;
}

void page_scene_add(struct page_scene *scene, struct page_item item)
{
    page_scene_resize(scene, scene->count + 1);
    scene->items[scene->count - 1] = item;
}

uint32_t page_scene_checksum(const struct page_scene *scene)
{
    return kt_crc32c(0, scene->items, scene->count * sizeof *scene->items);
}

/* The letters of the first line: whole words while they fit, and at least one. */
static int line_length(const char *text, int room)
{
    int fitted = 0;
    for (int length = 0; length <= room || fitted == 0; length++) {
        if (text[length] == '\0')
            return length;
        if (text[length] == ' ')
            fitted = length;
    }
    return fitted;
}

/* This and the next return where the next thing goes. */
static int lay_out_text(const struct page_node *node, int x, int y, int width,
                        struct page_scene *scene)
{
    int size = node->style[PAGE_SIZE_OF_TEXT], advance = size > 1 ? size / 2 : 1;
    int height = size + size / 4, ink = node->style[PAGE_STRIKE] ? PAGE_STRUCK_TEXT : PAGE_TEXT;
    for (const char *text = node->text; *text; y += height) {
        int length = line_length(text, width / advance);
        page_scene_add(scene, (struct page_item){x, y, length * advance, height,
                                                 node->style[PAGE_COLOR], ink});
        text += length + (text[length] == ' ');
    }
    return y;
}

static int lay_out_box(const struct page_node *node, int x, int y, int width,
                       struct page_scene *scene)
{
    const int *style = node->style;
    if (style[PAGE_HIDDEN])
        return y;
    x += style[PAGE_INDENT];
    width -= style[PAGE_INDENT];
    y += style[PAGE_MARGIN];
    size_t backdrop = scene->count;
    if (style[PAGE_BACKGROUND])
        page_scene_add(scene,
                       (struct page_item){x, y, width, 0, style[PAGE_BACKGROUND], PAGE_FILL});

    int padding = style[PAGE_PADDING], bottom = y + padding, least = bottom + style[PAGE_HEIGHT];
    if (node->text)
        bottom = lay_out_text(node, x + padding, bottom, width - 2 * padding, scene);
    for (const struct page_node *child = node->first; child; child = child->next)
        bottom = lay_out_box(child, x + padding, bottom, width - 2 * padding, scene);
    bottom = (bottom > least ? bottom : least) + padding;
    if (style[PAGE_BACKGROUND])
        scene->items[backdrop].height = bottom - y;
    return bottom;
}

void page_lay_out(const struct page_node *root, int width, struct page_scene *scene)
{
    scene->count = 0;
    lay_out_box(root, 0, 0, width, scene);
}
