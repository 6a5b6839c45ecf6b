/* The variables of glibc's loader and allocator, which it ignores in silence when misspelt. */
#include "parts.h"

#include "harness/machine/elf_file.h"
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_PROGRAM_BYTES ((size_t)256 << 20)
#define VARIABLES                                                                                  \
    "GLIBC_TUNABLES LD_PRELOAD LD_LIBRARY_PATH LD_BIND_NOW LD_BIND_NOT LD_AUDIT MALLOC_ARENA_MAX " \
    "MALLOC_ARENA_TEST MALLOC_CHECK_ MALLOC_PERTURB_ MALLOC_MMAP_MAX_ MALLOC_MMAP_THRESHOLD_ "     \
    "MALLOC_TOP_PAD_ MALLOC_TRIM_THRESHOLD_"

/* Their names are strings in the dynamic loader, or in a static program. */
static int find_tunables(const char *program, struct kt_strings *names, struct kt_error *error)
{
    struct kt_text file = {0};
    int result = kt_read_file(program, MAX_PROGRAM_BYTES, &file, error);
    char *loader = result == 0 ? elf_interpreter(file.data, file.length) : NULL;
    if (loader) {
        kt_text_free(&file);
        result = kt_read_file(loader, MAX_PROGRAM_BYTES, &file, error);
    }
    for (const char *at = file.data, *end = at + file.length;
         result == 0 && (at = memmem(at, (size_t)(end - at), "glibc.", strlen("glibc."))); at++)
        kt_strings_add(names, at);
    free(loader);
    kt_text_free(&file);
    return result;
}

static int check_tunables(const char *value, const char *program, struct kt_error *error)
{
    struct kt_strings known = {0}, settings = {0};
    int result = find_tunables(program, &known, error);
    kt_strings_split(&settings, value, ":");
    for (size_t i = 0; result == 0 && i < settings.count; i++) {
        char *setting = settings.items[i], *name = strsep(&setting, "=");
        if (!kt_strings_contain(&known, name))
            result = kt_usage(error, "env:GLIBC_TUNABLES: this glibc has no tunable '%s'%s", name,
                              kt_did_you_mean("", name, &known).text);
        else if (!setting || !*setting)
            result = kt_usage(error, "env:GLIBC_TUNABLES: write %s=VALUE", name);
    }
    kt_strings_free(&settings);
    kt_strings_free(&known);
    return result;
}

static int check_directories(const char *value, struct kt_error *error)
{
    struct kt_strings paths = {0};
    int result = 0;
    kt_strings_split(&paths, value, ":;");
    for (size_t i = 0; result == 0 && i < paths.count; i++)
        if (!strchr(paths.items[i], '$') && access(paths.items[i], X_OK) < 0)
            result =
                kt_usage(error, "env:LD_LIBRARY_PATH: %s: %s", paths.items[i], strerror(errno));
    kt_strings_free(&paths);
    return result;
}

int environment_check(const char *assignment, const char *program, struct kt_error *error)
{
    struct kt_strings known = {0};
    char *name = kt_copy_bytes(assignment, strcspn(assignment, "="));
    const char *value = assignment + strlen(name) + 1;
    int result = 0;
    kt_strings_split(&known, VARIABLES, " ");
    struct kt_suggestion suggestion = kt_did_you_mean("", name, &known);
    /* A short name may be part of a known one by chance. */
    if (!kt_strings_contain(&known, name) && *suggestion.text && strlen(name) >= strlen("LD_AUDIT"))
        result = kt_usage(error, "env:%s is no variable of glibc's%s", name, suggestion.text);
    else if (strcmp(name, "GLIBC_TUNABLES") == 0)
        result = check_tunables(value, program, error);
    else if (strcmp(name, "LD_LIBRARY_PATH") == 0)
        result = check_directories(value, error);
    kt_strings_free(&known);
    free(name);
    return result;
}
