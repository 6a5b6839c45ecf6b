/* Completion for bash. It needs nothing from the bash-completion package. */
#include "harness/packaging/manuals.h"

#include <stdlib.h>
#include <string.h>

/* Bash makes three words of --name=value, and of env:NAME. */
static const char opening[] =
    "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
    "    local typed=\"${COMP_WORDS[*]:1:COMP_CWORD - 1} \" options='' offer=()\n"
    "    case $current in\n"
    "    =) current='' ;;\n"
    "    *) [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]} ;;\n"
    "    esac\n"
    "    [[ $current == : || $previous == : ]] && offer=(-f) current=${current#:} typed=:\n"
    "    case $typed in\n";

static const char closing[] =
    "    esac\n"
    "    [[ $current != -* ]] || offer=(-W \"$options --help\")\n"
    "    COMPREPLY=()\n"
    "    ((${#offer[@]})) || return 0\n"
    "    mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$current\")\n"
    "    [[ ${offer[0]} != -[fd] ]] || compopt -o filenames 2>/dev/null\n"
    "    [[ ${COMPREPLY[0]-} != *: ]] || compopt -o nospace 2>/dev/null\n"
    "    return 0\n"
    "}\n";

static void write_word(FILE *stream, const char *word)
{
    struct kt_text text = {0};
    kt_text_add_shell_word(&text, word);
    fputs(text.data, stream);
    kt_text_free(&text);
}

/* Frees the offer. */
static void write_offer(FILE *stream, struct offer offer)
{
    static const char *const actions[] = {"-W ", "-f", "-d", "-c"};
    fprintf(stream, "offer=(%s", actions[offer.kind]);
    if (offer.words)
        write_word(stream, offer.words);
    fputs(") ;;\n", stream);
    free(offer.words);
}

static void write_topic(FILE *stream, const struct manual *manual, const struct kt_json *topic)
{
    const struct kt_json *options = kt_json_get(topic, "options");
    fprintf(stream, "    '%s '*)\n        options='", kt_json_string(topic, "name", ""));
    KT_JSON_EACH (option, options)
        fprintf(stream, " --%s", kt_json_string(option, "name", ""));
    fputs("'\n        case $previous in\n", stream);
    KT_JSON_EACH (option, options) {
        const char *letter = kt_json_string(option, "letter", "");
        if (!kt_json_string(option, "value_name", NULL))
            continue;
        fprintf(stream, "        --%s%s%s) ", kt_json_string(option, "name", ""),
                *letter ? " | -" : "", letter);
        write_offer(stream, offer_for_value(option));
    }
    fputs("        *) ", stream);
    write_offer(stream, offer_for_operands(manual, topic));
    fputs("        esac\n        ;;\n", stream);
}

/* The next word of the names that start with the prefix. */
static struct offer next_words(const struct kt_json *topics, const char *prefix)
{
    struct kt_strings words = {0};
    KT_JSON_EACH (topic, topics) {
        const char *name = kt_json_string(topic, "name", "");
        if (!kt_starts_with(name, prefix))
            continue;
        name += strlen(prefix);
        char *word = kt_copy_bytes(name, strcspn(name, " "));
        if (!kt_strings_contain(&words, word))
            kt_strings_add(&words, word);
        free(word);
    }
    struct offer offer = {OFFER_WORDS, kt_strings_join(&words, " ")};
    kt_strings_free(&words);
    return offer;
}

static void write_groups(FILE *stream, const struct kt_json *topics)
{
    char *group = kt_copy("");
    KT_JSON_EACH (topic, topics) {
        const char *name = kt_json_string(topic, "name", ""), *space = strchr(name, ' ');
        if (!space || (*group && kt_starts_with(name, group)))
            continue;
        free(group);
        group = kt_copy_bytes(name, (size_t)(space + 1 - name));
        fprintf(stream, "    '%s') ", group);
        write_offer(stream, next_words(topics, group));
    }
    free(group);
}

void manual_write_bash(FILE *stream, const struct manual *manual)
{
    struct kt_json *topics = manual_topics(manual);
    char *function = kt_format("_%s", manual->program);
    for (char *dash = function; (dash = strchr(dash, '-'));)
        *dash = '_';
    fprintf(stream, "# Completion of %s for bash, made from its option tables.\n%s() {\n%s",
            manual->program, function, opening);
    fputs("    ' ') options=--version ", stream);
    write_offer(stream, next_words(topics, ""));
    write_groups(stream, topics);
    KT_JSON_EACH (topic, topics)
        write_topic(stream, manual, topic);
    fprintf(stream, "%scomplete -F %s %s\n", closing, function, manual->program);
    free(function);
    kt_json_free(topics);
}
