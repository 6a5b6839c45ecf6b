/* Completion for zsh. */
#include "harness/packaging/manuals.h"

#include <stdlib.h>
#include <string.h>

/* Inside single quotes, with a backslash before what _arguments would take for syntax. */
static void write_escaped(FILE *stream, const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stream);
        else
            fprintf(stream, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

/* Frees the offer. */
static void write_action(FILE *stream, const char *message, struct offer offer)
{
    static const char *const actions[] = {" ", "_files", "_files -/", "_command_names -e"};
    fputc(':', stream);
    write_escaped(stream, message, "\\:");
    fputc(':', stream);
    if (offer.words && *offer.words) {
        /* A word such as env: wants more, and no space. */
        fputs(strchr(offer.words, ':') ? "compadd -S \"\" -- " : "compadd -- ", stream);
        write_escaped(stream, offer.words, "\\:");
    } else {
        fputs(actions[offer.kind], stream);
    }
    free(offer.words);
}

static void write_option(FILE *stream, const struct kt_json *option, const char *dashes,
                         const char *name, const char *joiner)
{
    const char *value = kt_json_string(option, "value_name", NULL);
    fprintf(stream, " \\\n        '*%s%s%s[", dashes, name, value ? joiner : "");
    write_escaped(stream, kt_json_string(option, "help", ""), "\\:[]");
    fputc(']', stream);
    if (value)
        write_action(stream, value, offer_for_value(option));
    fputc('\'', stream);
}

static void write_topic(FILE *stream, const struct manual *manual, const struct kt_json *topic)
{
    const char *name = kt_json_string(topic, "name", "");
    const char *operands = kt_json_string(topic, "operands", NULL);
    int words = strchr(name, ' ') ? 2 : 1;
    fprintf(stream,
            "'%s '*)\n    shift %d words\n    ((CURRENT -= %d))\n"
            "    _arguments -S '--help[explain the options]'",
            name, words, words);
    KT_JSON_EACH (option, kt_json_get(topic, "options")) {
        write_option(stream, option, "--", kt_json_string(option, "name", ""), "=");
        if (kt_json_string(option, "letter", NULL))
            write_option(stream, option, "-", kt_json_string(option, "letter", ""), "+");
    }
    if (operands) {
        fputs(" \\\n        '*", stream);
        write_action(stream, operands, offer_for_operands(manual, topic));
        fputc('\'', stream);
    }
    fputs("\n    ;;\n", stream);
}

/* Offers the next word of the names that start with what is typed. */
static void write_names(FILE *stream, const struct kt_json *topics)
{
    fputs("*)\n    local entry name\n    local -a entries\n    for entry in", stream);
    KT_JSON_EACH (topic, topics) {
        fprintf(stream, " \\\n        '%s:", kt_json_string(topic, "name", ""));
        write_escaped(stream, kt_json_string(topic, "summary", ""), "\\");
        fputc('\'', stream);
    }
    fputs(" \\\n        '--help:list what it can do' '--version:print the version'; do\n"
          "        [[ $entry == \"${typed# }\"* ]] || continue\n"
          "        entry=${entry#\"${typed# }\"} name=${entry%%:*}\n"
          "        [[ $name != *' '* ]] || entry=${name%% *}\n"
          "        entries+=(\"$entry\")\n"
          "    done\n"
          "    entries=(\"${(@u)entries}\")\n"
          "    _describe command entries\n"
          "    ;;\n",
          stream);
}

void manual_write_zsh(FILE *stream, const struct manual *manual)
{
    struct kt_json *topics = manual_topics(manual);
    fprintf(stream,
            "#compdef %s\n# Made from its option tables.\n"
            "local typed=\"${(j: :)words[2,CURRENT-1]} \"\ncase $typed in\n",
            manual->program);
    KT_JSON_EACH (topic, topics)
        write_topic(stream, manual, topic);
    write_names(stream, topics);
    fputs("esac\n", stream);
    kt_json_free(topics);
}
