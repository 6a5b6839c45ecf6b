#include "style.h"

#include "../lexer.h"
#include <ktoll/memory.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 12, TAG_WEIGHT = 1, CLASS_WEIGHT = MAX_STEPS + 1 };

struct step;
/* Whether this step and all those to its left match. */
typedef bool matcher(const struct step *step, const struct page_node *node);

struct step {
    matcher *match;
    struct app_token name;
};

struct page_rule {
    struct step steps[MAX_STEPS];
    size_t step_count;
    int weight, values[PAGE_PROPERTY_COUNT];
    bool sets[PAGE_PROPERTY_COUNT];
};

static bool rest(const struct step *step, const struct page_node *node)
{
    return step[-1].match(step - 1, node);
}

static bool leftmost(const struct step *step, const struct page_node *node)
{
    (void)step, (void)node;
    return true;
}

static bool has_tag(const struct step *step, const struct page_node *node)
{
    return app_token_is(&step->name, node->tag) && rest(step, node);
}

static bool has_class(const struct step *step, const struct page_node *node)
{
    for (size_t index = 0; index < PAGE_MAX_CLASSES; index++)
        if (node->classes[index] && app_token_is(&step->name, node->classes[index]))
            return rest(step, node);
    return false;
}

static bool is_first(const struct step *step, const struct page_node *node)
{
    return !node->previous && rest(step, node);
}

static bool is_child(const struct step *step, const struct page_node *node)
{
    return node->parent && rest(step, node->parent);
}

static bool is_descendant(const struct step *step, const struct page_node *node)
{
    while ((node = node->parent))
        if (rest(step, node))
            return true;
    return false;
}

static void add_step(struct app_lexer *lexer, struct page_rule *rule, struct step step, int weight)
{
    if (rule->step_count == MAX_STEPS) {
        app_lexer_fail(lexer, "the selector is too long");
        return;
    }
    rule->steps[rule->step_count++] = step;
    rule->weight += weight;
}

static void parse_selector(struct app_lexer *lexer, struct page_rule *rule)
{
    add_step(lexer, rule, (struct step){leftmost}, 0);
    while (app_lexer_until(lexer, "{")) {
        if (app_lexer_accept(lexer, ">"))
            add_step(lexer, rule, (struct step){is_child}, 0);
        else if (lexer->token.after_space && rule->step_count > 1)
            add_step(lexer, rule, (struct step){is_descendant}, 0);
        if (app_lexer_accept(lexer, ":")) {
            app_lexer_expect(lexer, "first");
            add_step(lexer, rule, (struct step){is_first}, CLASS_WEIGHT);
        } else {
            bool class = app_lexer_accept(lexer, ".");
            struct step step = {class ? has_class : has_tag, app_lexer_take(lexer, APP_NAME)};
            add_step(lexer, rule, step, class ? CLASS_WEIGHT : TAG_WEIGHT);
        }
    }
}

static void parse_declaration(struct app_lexer *lexer, struct page_rule *rule)
{
    static const char *const names[PAGE_PROPERTY_COUNT] = {
        "size", "color", "strike", "hidden", "background", "margin", "indent", "padding", "height"};
    size_t property = 0;
    while (property < PAGE_PROPERTY_COUNT && !app_lexer_accept(lexer, names[property]))
        property++;
    if (property == PAGE_PROPERTY_COUNT) {
        app_lexer_fail(lexer, "there is no such property");
        return;
    }
    app_lexer_expect(lexer, ":");
    rule->values[property] = (int)app_lexer_take(lexer, APP_INTEGER).integer;
    rule->sets[property] = true;
    app_lexer_expect(lexer, ";");
}

/* Rules are kept in the order of the cascade, the weakest first. */
int page_sheet_parse(struct page_sheet *sheet, const char *source, struct kt_error *error)
{
    struct app_lexer lexer;
    app_lexer_start(&lexer, source, error);
    while (lexer.token.kind != APP_END) {
        struct page_rule rule = {0};
        parse_selector(&lexer, &rule);
        while (app_lexer_until(&lexer, "}"))
            parse_declaration(&lexer, &rule);
        struct page_rule *place = KT_APPEND(sheet->rules, sheet->rule_count);
        for (; place > sheet->rules && place[-1].weight > rule.weight; place--)
            *place = place[-1];
        *place = rule;
    }
    return lexer.failed ? -1 : 0;
}

void page_sheet_free(struct page_sheet *sheet)
{
    free(sheet->rules);
    *sheet = (struct page_sheet){0};
}

static void compute_style(const struct page_sheet *sheet, struct page_node *node)
{
    memset(node->style, 0, sizeof node->style);
    if (node->parent)
        memcpy(node->style, node->parent->style, PAGE_INHERITED_COUNT * sizeof *node->style);
    for (size_t index = 0; index < sheet->rule_count; index++) {
        const struct page_rule *rule = &sheet->rules[index];
        const struct step *rightmost = &rule->steps[rule->step_count - 1];
        if (!rightmost->match(rightmost, node))
            continue;
        for (size_t property = 0; property < PAGE_PROPERTY_COUNT; property++)
            if (rule->sets[property])
                node->style[property] = rule->values[property];
    }
}

void page_restyle(const struct page_sheet *sheet, struct page_node *root)
{
    if (root->stale)
        compute_style(sheet, root);
    for (struct page_node *child = root->first; child; child = child->next) {
        child->stale |= root->stale;
        page_restyle(sheet, child);
    }
    root->stale = false;
}
