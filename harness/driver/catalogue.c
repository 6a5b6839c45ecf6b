#include "catalogue.h"

#include "child.h"
#include "harness/base/program.h"
#include <fnmatch.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <ktoll/version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "ktoll-"
#define ANSWER_NS (60 * KT_SECOND)

bool catalogue_matches(const char *pattern, const char *id)
{
    return fnmatch(pattern, id, 0) == 0 ||
           (kt_starts_with(id, pattern) && id[strlen(pattern)] == '.');
}

/* A family's name has no dot, which leaves out results and archives that are kept here. */
static bool is_workload(const char *name, const char *path)
{
    struct stat status;
    return kt_starts_with(name, PREFIX) && !strpbrk(name, ".~") && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static struct kt_json *ask(const char *path, struct kt_error *error)
{
    struct kt_strings arguments = {0};
    struct kt_json *answer = NULL;
    struct child child;
    char *line = NULL;
    kt_strings_add(&arguments, path);
    kt_strings_add(&arguments, "--describe");
    if (child_start(&child, &arguments, NULL, error) == 0) {
        enum child_event event;
        for (struct watchdog watchdog = watchdog_start(ANSWER_NS);
             (event = child_read(&child, &watchdog, &line)) == CHILD_LINE; free(line))
            if (!answer)
                answer = kt_json_parse(line, strlen(line), error);
        if (kt_json_number(answer, "format", 0) != KT_FORMAT) {
            kt_json_free(answer);
            answer = NULL;
            kt_error_set(error, KT_FAILED, 0, "%s did not list its tests: it %s. %s", path,
                         event == CHILD_ENDED ? kt_ending_of(child.wait_status).text : "hangs",
                         child_last_message(&child));
        }
    }
    child_free(&child);
    kt_strings_free(&arguments);
    return answer;
}

static int ask_all(struct kt_json *programs, struct kt_error *error)
{
    struct kt_strings names = {0};
    char *directory = kt_beside_program("", error);
    int result = directory ? kt_list_directory(directory, &names, error) : -1;
    for (size_t i = 0; result == 0 && i < names.count; i++) {
        char *path = kt_format("%s%s", directory, names.items[i]);
        if (is_workload(names.items[i], path)) {
            struct kt_json *answer = ask(path, error);
            result = answer ? 0 : -1;
            /* A renamed copy of a program would list its tests a second time. */
            if (!strcmp(kt_json_string(answer, "family", ""), names.items[i] + strlen(PREFIX)))
                kt_json_put_string(kt_json_put(programs, NULL, answer), "path", path);
            else
                kt_json_free(answer);
        }
        free(path);
    }
    if (result == 0 && !programs->count)
        result = kt_fail(error, "there is no workload program (ktoll-FAMILY) beside ktoll in %s",
                         directory);
    kt_strings_free(&names);
    free(directory);
    return result;
}

static int check_pattern(const struct catalogue *catalogue, const char *pattern,
                         struct kt_error *error)
{
    struct kt_strings spellings = {0};
    const char *by_name = NULL;
    bool matched = false;
    for (size_t i = 0; i < catalogue->count; i++) {
        const struct catalogue_test *test = &catalogue->tests[i];
        matched = matched || catalogue_matches(pattern, test->id);
        by_name = strcmp(pattern, test->name) == 0 ? test->id : by_name;
        kt_strings_add(&spellings, test->id);
        kt_strings_printf(&spellings, "%.*s.*", (int)strcspn(test->id, "."), test->id);
    }
    if (!matched)
        kt_error_set(error, KT_USAGE, 0,
                     "no test matches '%s'; did you mean '%s'? `ktoll list` shows them all",
                     pattern, by_name ? by_name : kt_nearest(pattern, &spellings));
    kt_strings_free(&spellings);
    return matched ? 0 : -1;
}

static bool is_chosen(const struct kt_strings *patterns, const char *id)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (catalogue_matches(patterns->items[i], id))
            return true;
    return patterns->count == 0;
}

int catalogue_load(struct catalogue *catalogue, const struct kt_strings *patterns,
                   struct kt_error *error)
{
    *catalogue = (struct catalogue){.programs = kt_json_new(KT_JSON_ARRAY)};
    if (ask_all(catalogue->programs, error) < 0)
        return -1;
    KT_JSON_EACH (program, catalogue->programs)
        KT_JSON_EACH (topic, kt_json_get(program, "tests"))
            *KT_APPEND(catalogue->tests, catalogue->count) = (struct catalogue_test){
                kt_json_string(topic, "id", ""), kt_json_string(topic, "name", ""),
                kt_json_string(program, "path", ""), topic, kt_json_get(program, "build")};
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
    free(catalogue->tests);
    kt_json_free(catalogue->programs);
    *catalogue = (struct catalogue){0};
}
