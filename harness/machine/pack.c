/* Choosing the host's files for a guest: programs, what they load, and what a command names. */
#include "initramfs.h"

#include "elf_file.h"
#include "machine.h"
#include <fnmatch.h>
#include <ktoll/file.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The guest has its own. */
#define KERNEL_PATHS "/@(proc|sys|dev)?(/*)"
#define WORD_ENDS " \t\n;&|<>()`=:,'\""
enum { MAX_DEPTH = 32, MAX_PATHS = 20000 };

static int add_path(struct initramfs *files, const char *path, const struct changes *changes,
                    unsigned depth, struct kt_error *error);

/* The loader lists them without running the program. */
static int add_libraries(struct initramfs *files, const char *loader, const char *program,
                         const struct changes *changes, struct kt_error *error)
{
    struct changes variables = {.environment = changes->environment};
    struct child_tool lister = {.program = loader,
                                .options = "--list",
                                .operand = program,
                                .prepare = machine_apply_changes,
                                .context = &variables};
    KT_SCOPED(kt_text_free) struct kt_text listed = {0};
    KT_SCOPED(kt_strings_free) struct kt_strings paths = {0};
    if (child_run_tool(lister, &listed, error) < 0)
        return kt_fail_within(error, "list the libraries of %s", program);
    kt_strings_add(&paths, loader);
    kt_strings_add(&paths, "/etc/ld.so.cache");
    for (char *rest = listed.data, *line; (line = strsep(&rest, "\n"));) {
        const char *arrow = strstr(line, " => ");
        const char *start = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        const char *end = strstr(start, " (0x"), *libc = strstr(start, "/libc.so");
        if (end && strchr(start, '/'))
            kt_strings_printf(&paths, "%.*s", (int)(end - start), start);
        /* glibc opens this one itself, to end a thread. */
        if (libc)
            kt_strings_printf(&paths, "%.*s/libgcc_s.so.1", (int)(libc - start), start);
    }
    for (size_t i = 0; i < paths.count; i++)
        if (access(paths.items[i], R_OK) == 0 &&
            add_path(files, paths.items[i], changes, MAX_DEPTH, error) < 0)
            return -1;
    return 0;
}

/* A side's variables may make a program that is there already load other libraries. */
static int add_file(struct initramfs *files, const char *path, unsigned mode,
                    const struct changes *changes, bool follow, struct kt_error *error)
{
    bool is_new = !kt_strings_contain(&files->paths, path);
    if (!is_new && !(follow && changes->environment.count))
        return 0;
    KT_SCOPED(kt_text_free) struct kt_text file = {0};
    if (kt_read_file(path, files->limit_bytes, &file, error) < 0)
        return -1;
    initramfs_add(files, path, mode, file.data, file.length);
    if (follow && is_new && kt_starts_with(file.data, "#!")) {
        file.data[strcspn(file.data, "\n")] = '\0';
        return initramfs_add_command(files, file.data + 2, changes, error);
    }
    KT_SCOPED_MEMORY char *loader = follow ? elf_interpreter(file.data, file.length) : NULL;
    return loader ? add_libraries(files, loader, path, changes, error) : 0;
}

static int add_directory(struct initramfs *files, const char *path, const struct changes *changes,
                         unsigned depth, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    if (depth >= MAX_DEPTH)
        return kt_usage(error, "%s is more than %d directories deep", path, MAX_DEPTH);
    if (kt_list_directory(path, &names, error) < 0)
        return -1;
    initramfs_add(files, path, S_IFDIR | 0755, "", 0);
    for (size_t i = 0; i < names.count; i++) {
        KT_SCOPED_MEMORY char *entry = kt_format("%s/%s", path, names.items[i]);
        char target[PATH_MAX];
        ssize_t length = readlink(entry, target, sizeof target);
        if (length > 0)
            initramfs_add(files, entry, S_IFLNK | 0777, target, (size_t)length);
        else if (add_path(files, entry, changes, depth + 1, error) < 0)
            return -1;
    }
    return 0;
}

/* At MAX_DEPTH, what a file would load is not followed. */
static int add_path(struct initramfs *files, const char *path, const struct changes *changes,
                    unsigned depth, struct kt_error *error)
{
    struct stat status;
    char real[PATH_MAX], here[PATH_MAX];
    if (!realpath(path, real) || stat(real, &status) < 0)
        return kt_usage(error, "%s: %s", path, strerror(errno));
    if (fnmatch(KERNEL_PATHS, real, FNM_EXTMATCH) == 0)
        return kt_usage(error, "%s cannot go into a guest, which has its own /proc, /sys and /dev",
                        path);
    KT_SCOPED_MEMORY char *named =
        *path == '/' || !getcwd(here, sizeof here) ? kt_copy(path) : kt_format("%s/%s", here, path);
    /* Another name for it, unless that is such as ./file, where a link would replace the file. */
    bool is_alias =
        strcmp(named, real) != 0 && fnmatch("/!(*/@(|.|..)?(/*))", named, FNM_EXTMATCH) == 0;
    bool follow = depth < MAX_DEPTH && status.st_mode & 0111;
    if (S_ISDIR(status.st_mode) &&
        add_directory(files, is_alias ? named : real, changes, depth, error) < 0)
        return -1;
    if (S_ISREG(status.st_mode) &&
        add_file(files, real, status.st_mode, changes, follow, error) < 0)
        return -1;
    if (is_alias)
        initramfs_add(files, named, S_IFLNK | 0777, real, strlen(real));
    if (files->archive.length > files->limit_bytes || files->paths.count > MAX_PATHS)
        return kt_usage(error,
                        "the guest's files pass the limit of %d, or a quarter of --memory, at %s",
                        MAX_PATHS, path);
    return 0;
}

int initramfs_add_path(struct initramfs *files, const char *path, const struct changes *changes,
                       struct kt_error *error)
{
    return add_path(files, path, changes ? changes : &(struct changes){0}, 0, error);
}

static bool is_own_file(const char *path, int use)
{
    struct stat status;
    char real[PATH_MAX];
    return realpath(path, real) && fnmatch(KERNEL_PATHS, real, FNM_EXTMATCH) != 0 &&
           stat(real, &status) == 0 && S_ISREG(status.st_mode) && access(real, use) == 0;
}

int initramfs_add_command(struct initramfs *files, const char *command,
                          const struct changes *changes, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings words = {0}, places = {0};
    const char *search = changes_variable(changes, "PATH");
    kt_strings_add(&words, "/bin/sh");
    kt_strings_split(&words, command, WORD_ENDS);
    /* A quoted name may hold spaces. */
    kt_strings_split(&words, command, "'\"");
    kt_strings_split(&places, search ? search : "/bin:/usr/bin", ":");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (is_own_file(word, R_OK) && initramfs_add_path(files, word, changes, error) < 0)
            return -1;
        bool found = strchr(word, '/');
        for (size_t k = 0; !found && k < places.count; k++) {
            KT_SCOPED_MEMORY char *path = kt_format("%s/%s", places.items[k], word);
            found = is_own_file(path, R_OK | X_OK);
            if (found && initramfs_add_path(files, path, changes, error) < 0)
                return -1;
        }
    }
    return 0;
}
