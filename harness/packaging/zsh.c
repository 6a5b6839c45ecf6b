/* Completion for zsh. */
#include "harness/packaging/manuals.h"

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

/* Frees the completion. */
static void write_action(FILE *stream, const char *message, struct completion completion)
{
    static const char *const actions[] = {" ", "_files", "_files -/", "_command_names -e"};
    KT_SCOPED_MEMORY char *words = kt_strings_join(&completion.words, " ");
    fputc(':', stream);
    write_escaped(stream, message, "\\:");
    fputc(':', stream);
    if (*words) {
        /* A word such as env: wants more, and no space. */
        fputs(strchr(words, ':') ? "compadd -S \"\" -- " : "compadd -- ", stream);
        write_escaped(stream, words, "\\:");
    } else {
        fputs(actions[completion.kind], stream);
    }
    kt_strings_free(&completion.words);
}

static void write_option(FILE *stream, const struct kt_json *option, const char *dashes,
                         const char *name, const char *joiner)
{
    const char *value = kt_json_string(option, "value_name", NULL);
    fprintf(stream, " \\\n        '*%s%s%s[", dashes, name, value ? joiner : "");
    write_escaped(stream, kt_json_string(option, "help", ""), "\\:[]");
    fputc(']', stream);
    if (value)
        write_action(stream, value, completion_for_value(option));
    fputc('\'', stream);
}

static void write_spec(FILE *stream, const struct manual *manual, const struct kt_json *spec)
{
    const char *name = kt_json_string(spec, "name", "");
    const char *operands = kt_json_string(spec, "operands", NULL);
    int words = strchr(name, ' ') ? 2 : 1;
    fprintf(stream,
            "'%s '*)\n    shift %d words\n    ((CURRENT -= %d))\n"
            "    _arguments -S '--help[explain the options]'",
            name, words, words);
    KT_JSON_EACH (option, kt_json_get(spec, "options")) {
        write_option(stream, option, "--", kt_json_string(option, "name", ""), "=");
        if (kt_json_string(option, "letter", NULL))
            write_option(stream, option, "-", kt_json_string(option, "letter", ""), "+");
    }
    if (operands) {
        fputs(" \\\n        '*", stream);
        write_action(stream, operands, completion_for_operands(manual, spec));
        fputc('\'', stream);
    }
    fputs("\n    ;;\n", stream);
}

/* Completes the next word of the names that start with what is typed. */
static void write_names(FILE *stream, const struct kt_json *specs)
{
    fputs("*)\n    local entry name\n    local -a entries\n    for entry in", stream);
    KT_JSON_EACH (spec, specs) {
        fprintf(stream, " \\\n        '%s:", kt_json_string(spec, "name", ""));
        write_escaped(stream, kt_json_string(spec, "summary", ""), "\\");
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
    fprintf(stream,
            "#compdef %s\n# Made from its option tables.\n"
            "local typed=\"${(j: :)words[2,CURRENT-1]} \"\ncase $typed in\n",
            manual->program);
    KT_JSON_EACH (spec, manual->specs)
        write_spec(stream, manual, spec);
    write_names(stream, manual->specs);
    fputs("esac\n", stream);
}
