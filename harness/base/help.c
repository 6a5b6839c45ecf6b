/* --help, from a spec. */
#include "program.h"

#include "terminal.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool kt_asks_for_help(size_t count, char *const *arguments)
{
    for (size_t i = 0; i < count && strcmp(arguments[i], "--") != 0; i++)
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0)
            return true;
    return false;
}

char *kt_option_explanation(const struct kt_json *option)
{
    struct kt_text text = {0};
    const char *choices = kt_json_string(option, "choices", NULL);
    const char *preset = kt_json_string(option, "default", NULL);
    const char *range = kt_json_string(option, "range", NULL);
    const char *values = choices ? choices : range;
    kt_text_add(&text, kt_json_string(option, "help", ""));
    if (values || preset)
        kt_text_printf(&text, " (%s%s%s%s)", values ? values : "", values && preset ? "; " : "",
                       preset ? "default " : "", preset ? preset : "");
    return kt_text_take(&text);
}

static void print_options(const struct kt_json *options)
{
    struct kt_table table = {.alignment = "lll"};
    if (kt_json_first(options))
        printf("\nOptions:\n");
    KT_JSON_EACH (option, options) {
        const char *letter = kt_json_string(option, "letter", NULL);
        const char *value = kt_json_string(option, "value_name", NULL);
        KT_SCOPED_MEMORY char *explanation = kt_option_explanation(option);
        kt_table_add(&table, KT_PLAIN, "%s", "");
        kt_table_add(&table, KT_PLAIN, "%s%s%s--%s%s%s", letter ? "-" : "", letter ? letter : "",
                     letter ? ", " : "", kt_json_string(option, "name", ""), value ? " " : "",
                     value ? value : "");
        kt_table_add(&table, KT_PLAIN, "%s", explanation);
    }
    kt_table_print(&table, stdout);
}

void kt_print_examples(const char *examples)
{
    KT_SCOPED(kt_strings_free) struct kt_strings lines = {0};
    kt_strings_split(&lines, examples, "\n");
    for (size_t i = 0; i < lines.count; i++)
        printf("%s  %s\n", i ? "" : "\nExamples:\n", lines.items[i]);
}

void kt_print_help(const char *program, const struct kt_json *spec)
{
    KT_SCOPED(kt_strings_free) struct kt_strings paragraphs = {0};
    const char *operands = kt_json_string(spec, "operands", NULL);
    const char *summary = kt_json_string(spec, "summary", "-");
    const struct kt_json *options = kt_json_get(spec, "options");
    kt_print_wrapped(stdout, "Usage: ", "%s %s%s%s%s", program, kt_json_string(spec, "name", ""),
                     kt_json_first(options) ? " [OPTION...]" : "", operands ? " " : "",
                     operands ? operands : "");
    putchar('\n');
    kt_print_wrapped(stdout, "", "%c%s.", toupper((unsigned char)summary[0]), summary + 1);
    kt_strings_split(&paragraphs, kt_json_string(spec, "description", ""), "\n");
    for (size_t i = 0; i < paragraphs.count; i++) {
        putchar('\n');
        kt_print_wrapped(stdout, "", "%s", paragraphs.items[i]);
    }
    print_options(options);
    kt_print_examples(kt_json_string(spec, "examples", ""));
}

void kt_print_summaries(const char *heading, const struct kt_json *specs)
{
    struct kt_table table = {.alignment = "lll"};
    if (kt_json_first(specs))
        printf("\n%s:\n", heading);
    KT_JSON_EACH (spec, specs) {
        kt_table_add(&table, KT_PLAIN, "%s", "");
        kt_table_add(&table, KT_BOLD, "%s", kt_json_string(spec, "name", ""));
        kt_table_add(&table, KT_PLAIN, "%s", kt_json_string(spec, "summary", ""));
    }
    kt_table_print(&table, stdout);
}
