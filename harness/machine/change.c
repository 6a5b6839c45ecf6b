#include "change.h"

#include "harness/host/boot_flags.h"
#include "kernel_image.h"
#include "seccomp.h"
#include "speculation.h"
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static int set_kernel(struct changes *changes, const char *path, struct kt_error *error)
{
    if (changes->kernel)
        return kt_usage(error, "one side can have only one kernel:");
    changes->kernel = kernel_image_find(path, error);
    return changes->kernel ? 0 : -1;
}

static int add_boot_flags(struct changes *changes, const char *line, struct kt_error *error)
{
    if (host_flags_check(line, error) < 0)
        return kt_fail_within(error, "boot:%s", line);
    host_flags_split(line, &changes->boot_flags);
    return 0;
}

static int set_directory(struct changes *changes, const char *path, struct kt_error *error)
{
    struct stat status;
    if (changes->directory)
        return kt_usage(error, "one side can have only one dir:");
    changes->directory = realpath(path, NULL);
    if (!changes->directory)
        return kt_usage(error, "dir:%s: %s", path, strerror(errno));
    if (stat(changes->directory, &status) < 0 || !S_ISDIR(status.st_mode))
        return kt_usage(error, "dir:%s is not a directory", path);
    return 0;
}

/* The last would win in silence. */
static int add_assignment(struct kt_strings *list, const char *kind, const char *assignment,
                          struct kt_error *error)
{
    int length = (int)strcspn(assignment, "=");
    for (size_t i = 0; i < list->count; i++)
        if (strncmp(list->items[i], assignment, (size_t)length + 1) == 0 &&
            strcmp(list->items[i], assignment) != 0)
            return kt_usage(error, "one side has two values for %s:%.*s", kind, length, assignment);
    kt_strings_add(list, assignment);
    return 0;
}

static int parse_one(struct changes *changes, const char *word, struct kt_error *error)
{
    const struct {
        const char *name, *argument;
        bool *flag;
        struct kt_strings *list;
        int (*parse)(struct changes *, const char *, struct kt_error *);
    } kinds[] = {{.name = "none", .flag = &changes->none},
                 {.name = "ssbd", .flag = &changes->ssbd},
                 {.name = "stibp", .flag = &changes->stibp},
                 {.name = "seccomp", .flag = &changes->seccomp},
                 {.name = "no-thp", .flag = &changes->no_thp},
                 {.name = "env", .argument = "NAME=VALUE", .list = &changes->environment},
                 {.name = "set", .argument = "OPTION=VALUE", .list = &changes->settings},
                 {.name = "sysctl", .argument = "NAME=VALUE", .list = &changes->sysctls},
                 {.name = "wrap", .argument = "COMMAND", .list = &changes->wrappers},
                 {.name = "hook", .argument = "COMMAND", .list = &changes->hooks},
                 {.name = "dir", .argument = "PATH", .parse = set_directory},
                 {.name = "boot", .argument = "FLAGS", .parse = add_boot_flags},
                 {.name = "kernel", .argument = "IMAGE", .parse = set_kernel}};
    size_t length = strcspn(word, ":");
    KT_SCOPED_MEMORY char *name = kt_copy_bytes(word, length);
    KT_SCOPED(kt_strings_free) struct kt_strings others = {0};
    size_t i = 0;
    while (i < KT_LENGTH(kinds) && strcmp(kinds[i].name, name) != 0)
        kt_strings_add(&others, kinds[i++].name);
    if (i == KT_LENGTH(kinds))
        return kt_usage(error, "a change is %s, and not '%s'%s", CHANGE_SPELLINGS, word,
                        kt_did_you_mean("", name, &others).text);
    if (kinds[i].flag || kinds[i].list == &changes->environment)
        kt_strings_add(&changes->inherited, word);
    if (kinds[i].flag)
        *kinds[i].flag = true;
    if (!kinds[i].argument)
        return word[length] ? kt_usage(error, "the change %s takes no value", name) : 0;
    const char *argument = word + length + (word[length] == ':');
    bool assigns = strchr(kinds[i].argument, '=');
    if (!argument[strspn(argument, " ")] ||
        (assigns && (*argument == '=' || !strchr(argument, '='))))
        return kt_usage(error, "the change '%s' should read %s:%s", word, name, kinds[i].argument);
    if (kinds[i].parse)
        return kinds[i].parse(changes, argument, error);
    if (assigns)
        return add_assignment(kinds[i].list, name, argument, error);
    kt_strings_add(kinds[i].list, argument);
    return 0;
}

int changes_parse(struct changes *changes, const struct kt_strings *words, struct kt_error *error)
{
    for (size_t i = 0; i < words->count; i++)
        if (parse_one(changes, words->items[i], error) < 0)
            return -1;
    return 0;
}

void changes_free(struct changes *changes)
{
    kt_strings_free(&changes->environment);
    kt_strings_free(&changes->settings);
    kt_strings_free(&changes->wrappers);
    kt_strings_free(&changes->sysctls);
    kt_strings_free(&changes->hooks);
    kt_strings_free(&changes->boot_flags);
    kt_strings_free(&changes->inherited);
    free(changes->kernel);
    free(changes->directory);
    *changes = (struct changes){0};
}

const char *changes_variable(const struct changes *changes, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = changes->environment.count; i-- > 0;) {
        const char *entry = changes->environment.items[i];
        if (kt_starts_with(entry, name) && entry[length] == '=')
            return entry + length + 1;
    }
    return getenv(name);
}

int changes_apply(const struct changes *changes, const struct kt_speculation *speculation,
                  struct kt_error *error)
{
    if ((changes->ssbd && speculation_mitigate(SPECULATION_SSBD, speculation, error) < 0) ||
        (changes->stibp && speculation_mitigate(SPECULATION_STIBP, speculation, error) < 0))
        return -1;
    if (changes->no_thp && prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL) < 0)
        return kt_skip(error, "no-thp: this kernel cannot turn huge pages off for a process (%s)",
                       strerror(errno));
    for (size_t i = 0; i < changes->environment.count; i++)
        if (putenv(changes->environment.items[i]) != 0)
            return kt_fail_errno(error, "env:%s", changes->environment.items[i]);
    return changes->seccomp ? seccomp_install(error) : 0;
}
