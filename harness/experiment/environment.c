/* The variables of glibc's loader and allocator, which it ignores in silence when misspelt. */
#include "parts.h"

#include "harness/machine/elf_file.h"
#include <ktoll/file.h>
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
    KT_SCOPED(kt_text_free) struct kt_text file = {0};
    if (kt_read_file(program, MAX_PROGRAM_BYTES, &file, error) < 0)
        return -1;
    KT_SCOPED_MEMORY char *loader = elf_interpreter(file.data, file.length);
    if (loader) {
        kt_text_free(&file);
        if (kt_read_file(loader, MAX_PROGRAM_BYTES, &file, error) < 0)
            return -1;
    }
    for (const char *at = file.data, *end = at + file.length;
         (at = memmem(at, (size_t)(end - at), "glibc.", strlen("glibc."))); at++)
        kt_strings_add(names, at);
    return 0;
}

static int check_tunables(const char *value, const char *program, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings known = {0}, settings = {0};
    if (find_tunables(program, &known, error) < 0)
        return -1;
    kt_strings_split(&settings, value, ":");
    for (size_t i = 0; i < settings.count; i++) {
        char *setting = settings.items[i], *name = strsep(&setting, "=");
        if (!kt_strings_contain(&known, name))
            return kt_usage(error, "env:GLIBC_TUNABLES: this glibc has no tunable '%s'%s", name,
                            kt_did_you_mean("", name, &known).text);
        if (!setting || !*setting)
            return kt_usage(error, "env:GLIBC_TUNABLES: write %s=VALUE", name);
    }
    return 0;
}

static int check_directories(const char *value, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings paths = {0};
    kt_strings_split(&paths, value, ":;");
    for (size_t i = 0; i < paths.count; i++)
        if (!strchr(paths.items[i], '$') && access(paths.items[i], X_OK) < 0)
            return kt_usage(error, "env:LD_LIBRARY_PATH: %s: %s", paths.items[i], strerror(errno));
    return 0;
}

int environment_check(const char *assignment, const char *program, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings known = {0};
    KT_SCOPED_MEMORY char *name = kt_copy_bytes(assignment, strcspn(assignment, "="));
    const char *value = assignment + strlen(name) + 1;
    kt_strings_split(&known, VARIABLES, " ");
    struct kt_suggestion suggestion = kt_did_you_mean("", name, &known);
    /* A short name may be part of a known one by chance. */
    if (!kt_strings_contain(&known, name) && *suggestion.text && strlen(name) >= strlen("LD_AUDIT"))
        return kt_usage(error, "env:%s is no variable of glibc's%s", name, suggestion.text);
    if (strcmp(name, "GLIBC_TUNABLES") == 0)
        return check_tunables(value, program, error);
    if (strcmp(name, "LD_LIBRARY_PATH") == 0)
        return check_directories(value, error);
    return 0;
}
