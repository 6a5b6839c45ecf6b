#include "tests/workloads/sabotage/sabotage.h"

#include "workloads/app/page/todo.h"
#include <stdlib.h>

void __real_page_set_class(struct page_node *, const char *, bool);
void __wrap_page_set_class(struct page_node *node, const char *class, bool present);

/* The classic bug: a change that does not invalidate the style. */
void __wrap_page_set_class(struct page_node *node, const char *class, bool present)
{
    bool was_stale = node->stale;
    __real_page_set_class(node, class, present);
    if (*sabotaged_test && strcmp(class, "completed") == 0)
        node->stale = was_stale;
}

TEST(a_stale_style_gives_no_score)
{
    assert_sabotage_fails(&(struct sabotage){"dom", "--entries 4", "after edit 5 is wrong"});
}

/* 300 entries need several reads for one frame's updates. */
TEST_EACH(every_frame_is_right_at_any_size, 3)
{
    static const char *const options[] = {"--entries 1", "--entries 300",
                                          "--entries 9 --threads 3 --placement spread"};
    const struct kt_json *result =
        test_shell_json("ktoll-app dom %s --time 1ms --warmup 0 --json", options[row]);
    ck_assert_double_gt(test_metric(result, "frames"), 0);
}

static const struct {
    const char *sheet;
    int color;
} cascades[] = {
    {"a { color: 1; } a { color: 2; }", 2},
    {".x { color: 1; } div p a { color: 2; }", 1},
    {"div a { color: 1; } div > a { color: 2; }", 1},
    {"div { color: 3; }", 3},
    {"a.x:first { color: 4; } a .x { color: 5; } p.x { color: 6; }", 4},
};

TEST_EACH(the_cascade_follows_css, KT_LENGTH(cascades))
{
    struct page_node *root = page_append(NULL, "div", NULL, NULL);
    struct page_node *link = page_append(page_append(root, "p", NULL, NULL), "a", "x", NULL);
    struct page_sheet sheet = {0};
    struct kt_error error;
    assert_ok(page_sheet_parse(&sheet, cascades[row].sheet, &error), error);
    page_restyle(&sheet, root);
    ck_assert_int_eq(link->style[PAGE_COLOR], cascades[row].color);
    page_sheet_free(&sheet);
    page_remove(root);
}

TEST(text_wraps_at_spaces_and_a_long_word_overflows)
{
    struct page_node *root = page_append(NULL, "p", NULL, "ab cd efghijk l");
    struct page_scene scene = {0};
    root->style[PAGE_SIZE_OF_TEXT] = 8;
    page_lay_out(root, 5 * 4, &scene);
    ck_assert_uint_eq(scene.count, 3);
    ck_assert_int_eq(scene.items[0].width, 5 * 4);
    ck_assert_int_eq(scene.items[1].width, 7 * 4);
    ck_assert_int_eq(scene.items[2].y, 2 * 10);
    free(scene.items);
    page_remove(root);
}
