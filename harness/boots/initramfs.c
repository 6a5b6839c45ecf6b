#include "initramfs.h"
#include "guest.h"
#include "harness/machine/elf_file.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PROGRAM_BYTES ((size_t)256 << 20)

enum { CONSOLE_MAJOR = 5, CONSOLE_MINOR = 1 };

static void align(struct kt_text *archive)
{
    kt_text_add_bytes(archive, "\0\0\0", -archive->length % 4);
}

/* The "newc" format. The only device in it is the console. */
void boots_archive_add(struct kt_text *archive, const char *path, unsigned mode,
                       const char *contents, size_t size_bytes)
{
    enum { MODE = 1, LINKS = 4, SIZE = 6, MAJOR = 9, MINOR = 10, NAME_SIZE = 11, FIELDS = 13 };
    path += *path == '/';
    const size_t fields[FIELDS] = {
        [MODE] = mode,
        [LINKS] = 1,
        [SIZE] = size_bytes,
        [MAJOR] = S_ISCHR(mode) ? CONSOLE_MAJOR : 0,
        [MINOR] = S_ISCHR(mode) ? CONSOLE_MINOR : 0,
        [NAME_SIZE] = strlen(path) + 1,
    };
    kt_text_add(archive, "070701");
    for (size_t i = 0; i < FIELDS; i++)
        kt_text_printf(archive, "%08zx", fields[i]);
    kt_text_add_bytes(archive, path, fields[NAME_SIZE]);
    align(archive);
    kt_text_add_bytes(archive, contents, size_bytes);
    align(archive);
}

/* Paths are relative to the parent of the bin directory, here and in the guest. */
static int add_program(struct kt_text *archive, const char *bin, const char *path,
                       struct kt_error *error)
{
    char *source = kt_starts_with(path, "bin/") ? kt_format("%s/%s", bin, path + strlen("bin/"))
                                                : kt_format("%s/../%s", bin, path);
    char *target = kt_format(BOOTS_GUEST_HOME "/%s", path);
    struct kt_text program = {0};
    char *loader = NULL;
    int result = kt_read_file(source, MAX_PROGRAM_BYTES, &program, error);
    if (result == 0 && (loader = elf_interpreter(program.data, program.length)))
        result = kt_fail(error, "%s is linked dynamically", source);
    if (result == 0)
        boots_archive_add(archive, target, S_IFREG | 0755, program.data, program.length);
    kt_text_free(&program);
    free(loader);
    free(target);
    free(source);
    return result;
}

static int add_programs(struct kt_text *archive, const char *bin, const struct kt_strings *tests,
                        struct kt_error *error)
{
    struct kt_strings paths = {0}, helpers = {0};
    kt_strings_add(&paths, "bin/ktoll");
    for (size_t i = 0; i < tests->count; i++) {
        char *path =
            kt_format("bin/ktoll-%.*s", (int)strcspn(tests->items[i], "./"), tests->items[i]);
        if (!kt_strings_contain(&paths, path))
            kt_strings_add(&paths, path);
        free(path);
    }
    char *libexec = kt_format("%s/../libexec/ktoll", bin);
    struct kt_error ignored;
    kt_list_directory(libexec, &helpers, &ignored);
    for (size_t i = 0; i < helpers.count; i++)
        kt_strings_printf(&paths, "libexec/ktoll/%s", helpers.items[i]);

    int result = 0;
    for (size_t i = 0; i < paths.count && result == 0; i++)
        result = add_program(archive, bin, paths.items[i], error);
    free(libexec);
    kt_strings_free(&helpers);
    kt_strings_free(&paths);
    return result;
}

/* The first place that has a static ktoll: beside this one, or in the same build tree. */
static char *find_programs(struct kt_error *error)
{
    static const char *const places[] = {".", "../static/bin", "../../static/bin"};
    for (size_t i = 0; i < KT_LENGTH(places); i++) {
        char *bin = kt_beside_program(places[i], error);
        if (!bin)
            continue;
        struct kt_text trial = {0};
        int result = add_program(&trial, bin, "bin/ktoll", error);
        kt_text_free(&trial);
        if (result == 0)
            return bin;
        free(bin);
    }
    kt_error_set(error, KT_FAILED, 0, "this ktoll is linked dynamically");
    return NULL;
}

int boots_archive_programs(struct kt_text *archive, const char *programs,
                           const struct kt_strings *tests, struct kt_error *error)
{
    static const char *const directories[] = {
        "/dev",
        "/proc",
        "/sys",
        "/tmp",
        BOOTS_GUEST_SCRATCH,
        BOOTS_GUEST_MODULES,
        BOOTS_GUEST_HOME,
        (BOOTS_GUEST_HOME "/bin"),
        (BOOTS_GUEST_HOME "/libexec"),
        (BOOTS_GUEST_HOME "/libexec/ktoll"),
    };
    for (size_t i = 0; i < KT_LENGTH(directories); i++)
        boots_archive_add(archive, directories[i], S_IFDIR | 0755, "", 0);
    boots_archive_add(archive, "/dev/console", S_IFCHR | 0600, "", 0);
    boots_archive_add(archive, "/init", S_IFLNK | 0777, BOOTS_GUEST_PROGRAM,
                      strlen(BOOTS_GUEST_PROGRAM));

    char *bin = programs ? kt_copy(programs) : find_programs(error);
    int result = bin ? add_programs(archive, bin, tests, error) : -1;
    free(bin);
    if (result == 0)
        return 0;
    struct kt_error cause = *error;
    return kt_fail(error,
                   "guests need static programs, but %s. Build them with `make STATIC=1 "
                   "BUILD=build/static`, or give --programs the bin directory of a tarball",
                   cause.message);
}

int boots_archive_write(const struct kt_text *archive, const struct kt_json *job, const char *path,
                        struct kt_error *error)
{
    struct kt_text contents = {0}, ending = {0};
    kt_json_write(&contents, job, KT_JSON_ONE_LINE);
    boots_archive_add(&ending, BOOTS_GUEST_JOB, S_IFREG | 0644, contents.data, contents.length);
    boots_archive_add(&ending, "TRAILER!!!", 0, "", 0);

    int result = 0, file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0 || kt_write_all(file, archive->data, archive->length) < 0 ||
        kt_write_all(file, ending.data, ending.length) < 0)
        result = kt_fail_errno(error, "write %s", path);
    kt_close(&file);
    kt_text_free(&ending);
    kt_text_free(&contents);
    return result;
}
