#include "todo.h"

#include "../buffer.h"
#include <ktoll/memory.h>
#include <stdlib.h>

/* todo_expected.c repeats these figures. The rules stand out of cascade order, and some match
 * nothing, as on a real page. */
static const char style_sheet[] =
    "ul.list li.completed label { color: 0xd9d9d9; strike: 1; }\n"
    "li.completed > .view > .toggle { background: 0x5dc2af; }\n"
    ".list li.completed button.destroy { hidden: 0; }\n"
    "ul > li:first { margin: 0; }\n"
    "body { size: 14; color: 0x111111; background: 0xf5f5f5; padding: 10; }\n"
    "header h1 { size: 40; color: 0xb83f45; }\n"
    ".list li { size: 16; background: 0xffffff; margin: 1; padding: 4; }\n"
    "ul.list { margin: 8; }\n"
    "input { height: 30; background: 0xeeeeee; }\n"
    ".view input.toggle { height: 12; }\n"
    ".list label { color: 0x484848; indent: 40; }\n"
    "button { background: 0xcc9a9a; height: 10; }\n"
    "li .destroy { hidden: 1; indent: 340; }\n"
    "footer { color: 0x777777; margin: 6; }\n"
    "footer.empty { hidden: 1; }\n"
    "li.editing .view { hidden: 1; }\n"
    "body > label { size: 99; }\n"
    ".filters li a.selected { color: 0xce4646; }\n"
    "footer .filters > li { indent: 3; }\n"
    "section.info p a { color: 0x4d4d4d; }\n"
    "header > .view label { strike: 1; }\n";

int todo_open(struct todo_page *page, unsigned entry_count, struct kt_error *error)
{
    page->entry_count = entry_count;
    page->body = page_append(NULL, "body", NULL, NULL);
    page_append(page_append(page->body, "header", NULL, NULL), "h1", NULL, "todos");
    page->list = page_append(page_append(page->body, "section", "main", NULL), "ul", "list", NULL);
    page->footer = page_append(page->body, "footer", "empty", NULL);
    return page_sheet_parse(&page->sheet, style_sheet, error);
}

void todo_close(struct todo_page *page)
{
    if (page->body)
        page_remove(page->body);
    page_sheet_free(&page->sheet);
}

static void add_entry(struct todo_page *page, unsigned entry)
{
    static const char *const words[] = {"wash", "both", "cars", "then", "call", "home", "soon"};
    struct app_buffer title = {0};
    for (unsigned word = 0; word < (unsigned)todo_word_count(entry); word++) {
        app_buffer_add_string(&title, word ? " " : "");
        app_buffer_add_string(&title, words[(entry + word) % KT_LENGTH(words)]);
    }
    struct page_node *view =
        page_append(page_append(page->list, "li", NULL, NULL), "div", "view", NULL);
    page_append(view, "input", "toggle", NULL);
    page_append(view, "label", NULL, title.data);
    page_append(view, "button", "destroy", NULL);
    app_buffer_free(&title);
    page->open_count++;
}

static void complete_entry(struct todo_page *page, unsigned entry)
{
    struct page_node *node = page->list->first;
    for (; entry > 0; entry--)
        node = node->next;
    page_set_class(node, "completed", true);
    page->open_count--;
}

void todo_edit(struct todo_page *page, unsigned edit, struct page_scene *scene)
{
    if (edit < page->entry_count)
        add_entry(page, edit);
    else if (edit < 2 * page->entry_count)
        complete_entry(page, edit - page->entry_count);
    else
        page_remove(page->list->first);
    char *count = kt_format("%u left", page->open_count);
    page_set_text(page->footer, count);
    free(count);
    page_set_class(page->footer, "empty", !page->list->first);
    page_restyle(&page->sheet, page->body);
    page_lay_out(page->body, TODO_PAGE_WIDTH, scene);
}
