/* The archive itself. pack.c chooses what goes into it. */
#include "initramfs.h"

#include "agent.h"
#include <ktoll/file.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CONSOLE_MAJOR = 5, CONSOLE_MINOR = 1 };

static void align(struct kt_text *archive)
{
    kt_text_add_bytes(archive, "\0\0\0", -archive->length % 4);
}

/* The "newc" format. The only device in it is the console. */
static void add_entry(struct kt_text *archive, const char *path, unsigned mode,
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

void initramfs_add(struct initramfs *files, const char *path, unsigned mode, const char *contents,
                   size_t size_bytes)
{
    if (kt_strings_contain(&files->paths, path))
        return;
    KT_SCOPED_MEMORY char *parent = kt_copy_bytes(path, (size_t)(strrchr(path, '/') - path));
    if (*parent)
        initramfs_add(files, parent, S_IFDIR | 0755, "", 0);
    kt_strings_add(&files->paths, path);
    add_entry(&files->archive, path, mode, contents, size_bytes);
}

int initramfs_begin(struct initramfs *files, struct kt_error *error)
{
    static const char *const directories[] = {"/proc", "/sys", "/tmp", "/var/tmp", AGENT_SCRATCH};
    for (size_t i = 0; i < KT_LENGTH(directories); i++)
        initramfs_add(files, directories[i], S_IFDIR | 01777, "", 0);
    initramfs_add(files, "/dev/console", S_IFCHR | 0600, "", 0);
    KT_SCOPED_MEMORY char *program = kt_own_program(error);
    if (!program || initramfs_add_path(files, program, NULL, error) < 0)
        return -1;
    initramfs_add(files, "/init", S_IFLNK | 0777, program, strlen(program));
    return 0;
}

int initramfs_write(const struct initramfs *files, const struct initramfs *more,
                    struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text ending = {0};
    add_entry(&ending, "TRAILER!!!", 0, "", 0);
    int file = memfd_create("initramfs", MFD_CLOEXEC);
    if (file < 0 || kt_write_all(file, files->archive.data, files->archive.length) < 0 ||
        kt_write_all(file, more->archive.data, more->archive.length) < 0 ||
        kt_write_all(file, ending.data, ending.length) < 0) {
        kt_error_set(error, KT_FAILED, errno, "write a guest's initramfs");
        kt_close(&file);
    }
    return file;
}

void initramfs_free(struct initramfs *files)
{
    kt_text_free(&files->archive);
    kt_strings_free(&files->paths);
}
