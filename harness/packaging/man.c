/* A program's man page. It bears no date, so that builds are reproducible. */
#include "harness/base/program.h"
#include "harness/packaging/manuals.h"

#include <ctype.h>
#include <ktoll/version.h>
#include <string.h>

static const char closing[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nSuccess.\n"
    ".TP\n1\nA failure, or a loss beyond \\-\\-fail\\-slower.\n"
    ".TP\n2\nA mistake in the command line or in a file that it names.\n"
    ".TP\n77\nIt cannot run on this machine; the message gives the reason and the remedy.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B TMPDIR\nWhere scratch space is made, unless \\-\\-dir is given.\n"
    ".TP\n.B KTOLL_HOST\nIdentifies the machine in results, in place of its id and host name.\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".TP\n.B COLUMNS\nThe width of the terminal.\n";

static void write_text(FILE *stream, const char *text)
{
    static const char special[] = "\\-'`\"^~";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(dq", "\\(ha", "\\(ti"};
    if (*text == '.')
        fputs("\\&", stream);
    while (*text) {
        uint32_t character = '?';
        size_t size = kt_utf8_decode(text, strnlen(text, 4), &character);
        const char *found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], stream);
        else if (character > '~')
            fprintf(stream, "\\[u%04X]", character);
        else
            fputc(character < ' ' ? ' ' : (int)character, stream);
        text += size ? size : 1;
    }
}

/* Writes the markup, then each line of the text after its own copy of `between`. */
static void write_lines(FILE *stream, const char *markup, const char *between, const char *text)
{
    KT_SCOPED(kt_strings_free) struct kt_strings lines = {0};
    kt_strings_split(&lines, text, "\n");
    fputs(markup, stream);
    for (size_t i = 0; i < lines.count; i++) {
        fputs(between, stream);
        write_text(stream, lines.items[i]);
        fputc('\n', stream);
    }
}

static void write_option(FILE *stream, const struct kt_json *option)
{
    const char *letter = kt_json_string(option, "letter", NULL);
    const char *value = kt_json_string(option, "value_name", NULL);
    KT_SCOPED_MEMORY char *explanation = kt_option_explanation(option);
    fputs(".TP\n\\fB", stream);
    if (letter)
        fprintf(stream, "\\-%s\\fR, \\fB", letter);
    fputs("\\-\\-", stream);
    write_text(stream, kt_json_string(option, "name", ""));
    fputs(value ? " \\fI" : "", stream);
    write_text(stream, value ? value : "");
    write_lines(stream, "\\fR\n", "", explanation);
}

static bool is_common(const struct kt_json *option)
{
    return kt_json_boolean(option, "common", false);
}

static const struct kt_json *find_option(const struct kt_json *options, const char *name)
{
    KT_JSON_EACH (option, options)
        if (strcmp(kt_json_string(option, "name", ""), name) == 0)
            return option;
    return NULL;
}

/* The options that every test has. Where the tests' defaults differ, there is none. */
static struct kt_json *common_options(const struct kt_json *tests)
{
    struct kt_json *common = kt_json_new(KT_JSON_ARRAY);
    KT_JSON_EACH (option, kt_json_get(kt_json_first(tests), "options")) {
        if (!is_common(option))
            continue;
        struct kt_json *copy = kt_json_put(common, NULL, kt_json_copy(option));
        KT_JSON_EACH (test, tests) {
            const struct kt_json *own =
                find_option(kt_json_get(test, "options"), kt_json_string(option, "name", ""));
            if (!kt_json_equal(option, own))
                kt_json_put_null(copy, "default");
        }
    }
    return common;
}

static void write_test_facts(FILE *stream, const struct kt_json *test, const struct kt_json *common)
{
    KT_SCOPED(kt_text_free) struct kt_text facts = {0};
    const char *lead = "Metrics, the headline first: ";
    KT_JSON_EACH (metric, kt_json_get(test, "metrics")) {
        kt_text_printf(&facts, "%s%s (%s)", lead, kt_json_string(metric, "name", ""),
                       kt_json_string(metric, "unit", ""));
        lead = ", ";
    }
    lead = ".\nDefaults: ";
    KT_JSON_EACH (option, kt_json_get(test, "options")) {
        const char *name = kt_json_string(option, "name", "");
        const char *preset = kt_json_string(option, "default", NULL);
        if (!is_common(option) || !preset || kt_json_equal(option, find_option(common, name)))
            continue;
        kt_text_printf(&facts, "%s--%s %s", lead, name, preset);
        lead = ", ";
    }
    kt_text_add(&facts, ".");
    write_lines(stream, "", ".PP\n", facts.data);
}

/* `common` is NULL for a command. */
static void write_spec(FILE *stream, const char *program, const struct kt_json *spec,
                       const struct kt_json *common)
{
    const char *summary = kt_json_string(spec, "summary", "-");
    const char *examples = kt_json_string(spec, "examples", NULL);
    KT_SCOPED_MEMORY char *usage = kt_format("%s %s %s", program, kt_json_string(spec, "name", ""),
                                             kt_json_string(spec, "operands", ""));
    KT_SCOPED_MEMORY char *sentence =
        kt_format("%c%s.", toupper((unsigned char)summary[0]), summary + 1);
    write_lines(stream, ".SS ", "", kt_trim(usage));
    write_lines(stream, "", "", sentence);
    write_lines(stream, "", ".PP\n", kt_json_string(spec, "description", ""));
    if (common)
        write_test_facts(stream, spec, common);
    KT_JSON_EACH (option, kt_json_get(spec, "options"))
        if (!is_common(option))
            write_option(stream, option);
    if (examples) {
        write_lines(stream, ".PP\nExamples:\n.RS 4\n.EX\n", "", examples);
        fputs(".EE\n.RE\n", stream);
    }
}

static void write_opening(FILE *stream, const struct manual *manual, const char *family)
{
    fputs(".TH ", stream);
    for (const char *at = manual->program; *at; at++)
        fputc(toupper((unsigned char)*at), stream);
    fputs(" 1 \"\" \"ktoll " KT_VERSION "\" \"ktoll manual\"\n.nh\n.ad l\n.SH NAME\n", stream);
    write_text(stream, manual->program);
    if (family)
        fprintf(stream, " \\- the %s tests of ktoll\n", family);
    else
        fputs(" \\- measure what a kernel change costs\n", stream);
    write_lines(stream, ".SH SYNOPSIS\n.B ", "", manual->program);
    fprintf(stream, "\\fI%s\\fR [\\fIOPTION\\fR...]\n", family ? "TEST" : "COMMAND");
    write_lines(stream, ".br\n.B ", "", manual->program);
    fputs("\\fB\\-\\-help\\fR | \\fB\\-\\-version\\fR | \\fB\\-\\-describe\\fR\n", stream);
    write_lines(stream, ".SH DESCRIPTION\n", "",
                kt_json_string(manual->description, "description",
                               "Runs one test once, checks its work and prints its score. To "
                               "repeat tests and compare results, use ktoll."));
}

static void write_references(FILE *stream, const struct manual *manual, const char *family)
{
    fputs(family ? ".SH SEE ALSO\n.BR ktoll (1)\n" : ".SH SEE ALSO\n", stream);
    KT_JSON_EACH (other, family ? NULL : manual->families)
        fprintf(stream, ".BR ktoll\\-%s (1)%s\n", kt_json_string(other, "family", ""),
                other->next ? "," : "");
    fputs(".PP\nThe manual is installed in\n.IR share/doc/ktoll .\n", stream);
}

void manual_write_man(FILE *stream, const struct manual *manual)
{
    const char *family = kt_json_string(manual->description, "family", NULL);
    const struct kt_json *tests = kt_json_get(manual->description, "tests");
    const struct kt_json *commands = kt_json_get(manual->description, "commands");
    KT_SCOPED_JSON struct kt_json *common = common_options(tests);
    write_opening(stream, manual, family);
    fputs(common->count ? ".SH OPTIONS OF EVERY TEST\n" : "", stream);
    KT_JSON_EACH (option, common)
        write_option(stream, option);
    fputs(kt_json_first(tests) ? ".SH TESTS\n" : "", stream);
    KT_JSON_EACH (test, tests)
        write_spec(stream, manual->program, test, common);
    fputs(kt_json_first(commands) ? ".SH COMMANDS\n" : "", stream);
    KT_JSON_EACH (command, commands)
        write_spec(stream, manual->program, command, NULL);
    fputs(closing, stream);
    write_references(stream, manual, family);
}
