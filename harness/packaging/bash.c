/* Completion for bash. It needs nothing from the bash-completion package. */
#include "harness/packaging/manuals.h"

#include <string.h>

/* Bash makes three words of --name=value, and of env:NAME. */
static const char opening[] =
    "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
    "    local typed=\"${COMP_WORDS[*]:1:COMP_CWORD - 1} \" options='' completion=()\n"
    "    case $current in\n"
    "    =) current='' ;;\n"
    "    *) [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]} ;;\n"
    "    esac\n"
    "    [[ $current == : || $previous == : ]] && completion=(-f) current=${current#:} typed=:\n"
    "    case $typed in\n";

static const char closing[] =
    "    esac\n"
    "    [[ $current != -* ]] || completion=(-W \"$options --help\")\n"
    "    COMPREPLY=()\n"
    "    ((${#completion[@]})) || return 0\n"
    "    mapfile -t COMPREPLY < <(compgen \"${completion[@]}\" -- \"$current\")\n"
    "    [[ ${completion[0]} != -[fd] ]] || compopt -o filenames 2>/dev/null\n"
    "    [[ ${COMPREPLY[0]-} != *: ]] || compopt -o nospace 2>/dev/null\n"
    "    return 0\n"
    "}\n";

/* Frees the completion. */
static void write_completion(FILE *stream, struct completion completion)
{
    static const char *const actions[] = {"-W ", "-f", "-d", "-c"};
    KT_SCOPED_MEMORY char *words = kt_strings_join(&completion.words, " ");
    KT_SCOPED(kt_text_free) struct kt_text action = {0};
    kt_text_add(&action, actions[completion.kind]);
    if (completion.kind == COMPLETE_WORDS)
        kt_text_add_shell_word(&action, words);
    fprintf(stream, "completion=(%s) ;;\n", action.data);
    kt_strings_free(&completion.words);
}

static void write_spec(FILE *stream, const struct manual *manual, const struct kt_json *spec)
{
    const struct kt_json *options = kt_json_get(spec, "options");
    fprintf(stream, "    '%s '*)\n        options='", kt_json_string(spec, "name", ""));
    KT_JSON_EACH (option, options)
        fprintf(stream, " --%s", kt_json_string(option, "name", ""));
    fputs("'\n        case $previous in\n", stream);
    KT_JSON_EACH (option, options) {
        const char *letter = kt_json_string(option, "letter", "");
        if (!kt_json_string(option, "value_name", NULL))
            continue;
        fprintf(stream, "        --%s%s%s) ", kt_json_string(option, "name", ""),
                *letter ? " | -" : "", letter);
        write_completion(stream, completion_for_value(option));
    }
    fputs("        *) ", stream);
    write_completion(stream, completion_for_operands(manual, spec));
    fputs("        esac\n        ;;\n", stream);
}

/* The next word of the names that start with the prefix. */
static struct completion next_words(const struct kt_json *specs, const char *prefix)
{
    struct completion completion = {.kind = COMPLETE_WORDS};
    KT_JSON_EACH (spec, specs) {
        const char *name = kt_json_string(spec, "name", "");
        if (!kt_starts_with(name, prefix))
            continue;
        name += strlen(prefix);
        KT_SCOPED_MEMORY char *word = kt_copy_bytes(name, strcspn(name, " "));
        kt_strings_add_once(&completion.words, word);
    }
    return completion;
}

static void write_groups(FILE *stream, const struct kt_json *specs)
{
    KT_SCOPED_MEMORY char *group = kt_copy("");
    KT_JSON_EACH (spec, specs) {
        const char *name = kt_json_string(spec, "name", ""), *space = strchr(name, ' ');
        if (!space || (*group && kt_starts_with(name, group)))
            continue;
        free(group);
        group = kt_copy_bytes(name, (size_t)(space + 1 - name));
        fprintf(stream, "    '%s') ", group);
        write_completion(stream, next_words(specs, group));
    }
}

void manual_write_bash(FILE *stream, const struct manual *manual)
{
    KT_SCOPED_MEMORY char *function = kt_format("_%s", manual->program);
    for (char *dash = function; (dash = strchr(dash, '-'));)
        *dash = '_';
    fprintf(stream, "# Completion of %s for bash, made from its option tables.\n%s() {\n%s",
            manual->program, function, opening);
    fputs("    ' ') options=--version ", stream);
    write_completion(stream, next_words(manual->specs, ""));
    write_groups(stream, manual->specs);
    KT_JSON_EACH (spec, manual->specs)
        write_spec(stream, manual, spec);
    fprintf(stream, "%scomplete -F %s %s\n", closing, function, manual->program);
}
