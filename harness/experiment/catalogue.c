#include "catalogue.h"

#include "harness/machine/elf_file.h"
#include "harness/process/child.h"
#include <fcntl.h>
#include <fnmatch.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <ktoll/options.h>
#include <ktoll/version.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "ktoll-"
#define ANSWER_NS (60 * KT_SECOND)

bool catalogue_matches(const char *pattern, const char *id)
{
    /* A point of a sweep also goes by its test's id. */
    size_t length = strlen(pattern);
    KT_SCOPED_MEMORY char *plain = kt_copy_bytes(id, strcspn(id, "["));
    return fnmatch(pattern, plain, 0) == 0 ||
           (kt_starts_with(id, pattern) && (id[length] == '.' || !id[length]));
}

const struct kt_json *catalogue_option(const struct catalogue_test *test, const char *name)
{
    /* These belong to the conversation between the harness and a workload. */
    if (!strcmp(name, "json") || !strcmp(name, "slices") || !strcmp(name, "describe"))
        return NULL;
    KT_JSON_EACH (option, kt_json_get(test->spec, "options"))
        if (kt_option_names_match(kt_json_string(option, "name", ""), name))
            return option;
    return NULL;
}

bool catalogue_can_vary(const struct catalogue_test *test, const char *option)
{
    return catalogue_option(test, option) &&
           !(strcmp(option, "threads") == 0 && kt_json_boolean(test->spec, "one_worker", false));
}

/* Nothing is run to find this out. A renamed copy would list its tests a second time. */
static bool is_workload(const char *name, const char *path)
{
    char start[16384];
    int file = kt_starts_with(name, PREFIX) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    ssize_t length = file < 0 ? -1 : kt_pread_all(file, start, sizeof start, 0);
    KT_SCOPED_MEMORY char *family = length > 0 ? elf_family(start, (size_t)length) : NULL;
    kt_close(&file);
    return family && strcmp(family, name + strlen(PREFIX)) == 0;
}

static int add_program(struct catalogue *catalogue, const char *path, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings arguments = {0};
    KT_SCOPED(child_output_free) struct child_output printed = {0};
    struct kt_json *answer = NULL;
    kt_strings_add(&arguments, path);
    kt_strings_add(&arguments, "--describe");
    if (child_run(&(struct child_request){.arguments = &arguments}, ANSWER_NS, &printed, error) ==
        0)
        answer = kt_json_parse(printed.output.data, printed.output.length, error);
    if (!answer)
        return kt_fail_within(error, "%s did not list its tests", path);
    kt_json_put(catalogue->programs, NULL, answer);
    if (kt_json_number(answer, "format", 0) != KT_FORMAT)
        return kt_fail(error, "%s did not list its tests: it belongs to another version of ktoll",
                       path);
    kt_json_put_string(answer, "path", path);
    return 0;
}

int catalogue_load_command_family(struct catalogue *catalogue, struct kt_error *error)
{
    if (!catalogue->command_program)
        return kt_fail(error,
                       "the program " PREFIX CATALOGUE_COMMAND_FAMILY " is missing beside ktoll");
    if (!catalogue->command_family && add_program(catalogue, catalogue->command_program, error) < 0)
        return -1;
    catalogue->command_family = catalogue->programs->last;
    return 0;
}

static int find_programs(struct catalogue *catalogue, const char *chosen, bool asks,
                         struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    KT_SCOPED_MEMORY char *place = chosen ? kt_copy(chosen) : kt_beside_program("", error);
    char directory[PATH_MAX];
    if (!place || kt_list_directory(place, &names, error) < 0)
        return -1;
    if (!realpath(place, directory))
        return kt_fail_errno(error, "find %s", place);
    for (size_t i = 0; i < names.count; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", directory, names.items[i]);
        bool found = is_workload(names.items[i], path);
        if (found && strcmp(names.items[i], PREFIX CATALOGUE_COMMAND_FAMILY) == 0)
            catalogue->command_program = kt_copy(path);
        else if (found && asks && add_program(catalogue, path, error) < 0)
            return -1;
    }
    if (asks && !catalogue->programs->count)
        return kt_fail(error, "there is no workload program (ktoll-FAMILY) in %s", place);
    return 0;
}

static int check_pattern(const struct catalogue *catalogue, const char *pattern,
                         struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings spellings = {0};
    const char *meant = pattern;
    for (size_t i = 0; i < catalogue->count; i++) {
        const struct catalogue_test *test = &catalogue->tests[i];
        if (catalogue_matches(pattern, test->id))
            return 0;
        meant = strcmp(pattern, test->name) == 0 ? test->id : meant;
        kt_strings_add(&spellings, test->id);
        kt_strings_printf(&spellings, "%.*s.*", (int)strcspn(test->id, "."), test->id);
    }
    return kt_usage(error, "no test matches '%s' (`ktoll list` shows them all)%s", pattern,
                    kt_did_you_mean("", meant, &spellings).text);
}

static bool is_chosen(const struct kt_strings *patterns, const char *id)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (catalogue_matches(patterns->items[i], id))
            return true;
    return patterns->count == 0;
}

int catalogue_load(struct catalogue *catalogue, const char *directory,
                   const struct kt_strings *patterns, struct kt_error *error)
{
    *catalogue = (struct catalogue){.programs = kt_json_new(KT_JSON_ARRAY)};
    if (find_programs(catalogue, directory, patterns, error) < 0)
        return -1;
    if (!patterns)
        return 0;
    KT_JSON_EACH (program, catalogue->programs)
        KT_JSON_EACH (spec, kt_json_get(program, "tests"))
            *KT_APPEND(catalogue->tests, catalogue->count) =
                (struct catalogue_test){.id = kt_json_string(spec, "id", ""),
                                        .name = kt_json_string(spec, "name", ""),
                                        .program = kt_json_string(program, "path", ""),
                                        .spec = spec,
                                        .build = kt_json_get(program, "build")};
    if (!catalogue->count)
        return kt_fail(error, "the workload programs have no tests");
    for (size_t i = 0; i < patterns->count; i++)
        if (check_pattern(catalogue, patterns->items[i], error) < 0)
            return -1;
    size_t kept = 0;
    for (size_t i = 0; i < catalogue->count; i++)
        if (is_chosen(patterns, catalogue->tests[i].id))
            catalogue->tests[kept++] = catalogue->tests[i];
    catalogue->count = kept;
    return 0;
}

void catalogue_free(struct catalogue *catalogue)
{
    for (size_t i = 0; i < catalogue->count; i++)
        kt_strings_free(&catalogue->tests[i].options);
    free(catalogue->command_program);
    free(catalogue->tests);
    kt_json_free(catalogue->programs);
}
