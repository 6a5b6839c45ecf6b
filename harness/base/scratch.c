#include <ktoll/scratch.h>

#include <fcntl.h>
#include <inttypes.h>
#include <ktoll/file.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "ktoll-scratch-"
#define MARKER "made-by-ktoll"
#define SPACE "data"

const char *kt_scratch_default_parent(void)
{
    /* /var/tmp comes first because /tmp is often memory, not a disk. */
    static const char *const usual[] = {"/var/tmp", "/tmp"};
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < KT_LENGTH(usual); i++)
        if (access(usual[i], W_OK | X_OK) == 0)
            return usual[i];
    return ".";
}

/* The name ends in a check of its random part, so that ktoll knows its own directory even when a
 * kill came before the marker. */
static char *name_for(uint32_t number)
{
    return kt_format(PREFIX "%08" PRIx32 "%08" PRIx32, number, (uint32_t)kt_mix(number + 1ULL));
}

static bool is_our_name(const char *name)
{
    if (!kt_starts_with(name, PREFIX))
        return false;
    KT_SCOPED_MEMORY char *expected =
        name_for((uint32_t)(strtoull(name + strlen(PREFIX), NULL, 16) >> 32));
    return strcmp(name, expected) == 0;
}

/* The marker goes last, so that an interrupted removal is finished by the next sweep. */
static int remove_root(const char *root, int *lock, struct kt_error *error)
{
    char *space = kt_format("%s/" SPACE, root), *marker = kt_format("%s/" MARKER, root);
    int result = kt_remove_tree(space, error);
    if (result == 0)
        unlink(marker);
    kt_close(lock);
    if (result == 0 && rmdir(root) < 0 && errno != ENOENT)
        result = kt_fail_errno(error, "remove %s", root);
    free(space);
    free(marker);
    return result;
}

static void sweep_one(const char *root)
{
    struct stat status;
    if (lstat(root, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    struct kt_error ignored;
    KT_SCOPED_MEMORY char *marker = kt_format("%s/" MARKER, root);
    int lock = open(marker, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0)
        rmdir(root);
    else if (flock(lock, LOCK_EX | LOCK_NB) == 0)
        remove_root(root, &lock, &ignored);
    kt_close(&lock);
}

void kt_scratch_sweep(const char *parent)
{
    KT_SCOPED(kt_strings_free) struct kt_strings names = {0};
    struct kt_error ignored;
    kt_list_directory(parent, &names, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        if (is_our_name(names.items[i])) {
            KT_SCOPED_MEMORY char *root = kt_format("%s/%s", parent, names.items[i]);
            sweep_one(root);
        }
    }
}

/* Sets errno on failure: ENOENT if another process swept the directory before it was locked. */
static int claim(struct kt_scratch *scratch)
{
    struct stat status;
    KT_SCOPED_MEMORY char *marker = kt_format("%s/" MARKER, scratch->root);
    scratch->lock = open(marker, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (scratch->lock < 0)
        return -1;
    /* Where locks do not work, a sweep cannot take one either, and leaves the directory alone. */
    while (flock(scratch->lock, LOCK_EX) < 0 && errno == EINTR) {
    }
    if (fstat(scratch->lock, &status) == 0 && status.st_nlink == 0) {
        errno = ENOENT;
        return -1;
    }
    return mkdir(scratch->path, 0700);
}

int kt_scratch_create(struct kt_scratch *scratch, const char *parent, struct kt_error *error)
{
    parent = parent ? parent : kt_scratch_default_parent();
    *scratch = (struct kt_scratch){0};
    char *absolute = realpath(parent, NULL);
    if (!absolute)
        return kt_fail_errno(error, "cannot use %s for scratch space", parent);
    kt_scratch_sweep(absolute);
    int cause = ENOENT;
    for (int attempt = 0; cause == ENOENT && attempt < 16; attempt++) {
        KT_SCOPED_MEMORY char *name = name_for((uint32_t)kt_random_fresh());
        scratch->root = kt_format("%s/%s", absolute, name);
        scratch->path = kt_format("%s/" SPACE, scratch->root);
        scratch->lock = -1;
        bool made = mkdir(scratch->root, 0700) == 0;
        cause = made && claim(scratch) == 0 ? 0 : errno;
        if (cause) {
            if (made)
                remove_root(scratch->root, &scratch->lock, error);
            free(scratch->root);
            free(scratch->path);
            scratch->root = scratch->path = NULL;
        }
    }
    free(absolute);
    if (!cause)
        return 0;
    kt_error_set(error, KT_SKIPPED, cause, "cannot make scratch space in %s", parent);
    if (cause == ENOSPC || cause == EDQUOT)
        return -1;
    return kt_skip(error, "%s; choose another directory with --dir", error->message);
}

int kt_scratch_remove(struct kt_scratch *scratch, struct kt_error *error)
{
    if (!scratch->root)
        return 0;
    int result = remove_root(scratch->root, &scratch->lock, error);
    free(scratch->root);
    free(scratch->path);
    *scratch = (struct kt_scratch){0};
    return result;
}
