/* What the to-do page must look like, worked out from its style sheet. */
#include "todo.h"

/* A label is 332 pixels wide. That holds 41 letters of 8 pixels: 8 words and their 7 spaces. */
enum { WORDS_PER_LINE = 8, LINE_HEIGHT = 20 };

static void add(struct page_scene *scene, int x, int y, int width, int height, int color,
                enum page_ink ink)
{
    page_scene_add(scene, (struct page_item){x, y, width, height, color, (int32_t)ink});
}

/* Returns its height. */
static int expect_entry(struct page_scene *scene, int top, int words, bool completed)
{
    int lines = (words + WORDS_PER_LINE - 1) / WORDS_PER_LINE;
    int height = 4 + 12 + lines * LINE_HEIGHT + (completed ? 10 : 0) + 4;
    add(scene, 10, top, 380, height, 0xffffff, PAGE_FILL);
    add(scene, 14, top + 4, 372, 12, completed ? 0x5dc2af : 0xeeeeee, PAGE_FILL);
    for (int line = 0; line < lines; line++) {
        int held = line + 1 < lines ? WORDS_PER_LINE : words - line * WORDS_PER_LINE;
        add(scene, 54, top + 16 + line * LINE_HEIGHT, (5 * held - 1) * 8, LINE_HEIGHT,
            completed ? 0xd9d9d9 : 0x484848, completed ? PAGE_STRUCK_TEXT : PAGE_TEXT);
    }
    if (completed)
        add(scene, 354, top + height - 14, 32, 10, 0xcc9a9a, PAGE_FILL);
    return height;
}

/* How many entries a phase of the round has dealt with, after that edit. */
static unsigned progress(unsigned entry_count, unsigned edit, unsigned phase)
{
    unsigned done = edit + 1 > phase * entry_count ? edit + 1 - phase * entry_count : 0;
    return done < entry_count ? done : entry_count;
}

void todo_expect(unsigned entry_count, unsigned edit, struct page_scene *scene)
{
    unsigned added = progress(entry_count, edit, 0), completed = progress(entry_count, edit, 1);
    unsigned deleted = progress(entry_count, edit, 2);
    scene->count = 0;
    add(scene, 0, 0, TODO_PAGE_WIDTH, 0, 0xf5f5f5, PAGE_FILL);
    add(scene, 10, 10, 5 * 20, 50, 0xb83f45, PAGE_TEXT);
    int y = 10 + 50 + 8;
    for (unsigned entry = deleted; entry < added; entry++) {
        y += entry > deleted;
        y += expect_entry(scene, y, todo_word_count(entry), entry < completed);
    }
    if (deleted < added) {
        int letters = sizeof "0 left" - 1;
        for (unsigned open = added - completed; open >= 10; open /= 10)
            letters++;
        add(scene, 10, y + 6, letters * 7, 17, 0x777777, PAGE_TEXT);
        y += 6 + 17;
    }
    scene->items[0].height = y + 10;
}
