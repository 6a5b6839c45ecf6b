/* Named files on top of the seam. */
#include "files.h"

#include <inttypes.h>

struct kt_short_text lsm_file_name(uint64_t number, const char *suffix)
{
    struct kt_short_text name;
    snprintf(name.text, sizeof name.text, "%06" PRIu64 "%s", number, suffix);
    return name;
}

uint64_t lsm_file_number(const char *name, const char *suffix)
{
    uint64_t number = strtoull(name, NULL, 10);
    bool exact = number <= UINT32_MAX && strcmp(name, lsm_file_name(number, suffix).text) == 0;
    return exact ? number : 0;
}

static int adopt(struct lsm_file *file, const struct lsm_files *files, const char *name, int handle,
                 uint64_t size_bytes)
{
    *file = (struct lsm_file){.files = files, .handle = handle, .size_bytes = size_bytes};
    snprintf(file->name.text, sizeof file->name.text, "%s", name);
    return 0;
}

uint64_t lsm_file_create(struct lsm_file *file, const struct lsm_files *files,
                         _Atomic uint64_t *next_number, const char *suffix, struct kt_error *error)
{
    for (;;) {
        uint64_t number = atomic_fetch_add(next_number, 1);
        struct kt_short_text name = lsm_file_name(number, suffix);
        int handle = files->create(files->context, name.text);
        if (handle >= 0) {
            adopt(file, files, name.text, handle, 0);
            return number;
        }
        if (errno != EEXIST) {
            kt_error_set(error, KT_FAILED, errno, "create %s", name.text);
            return 0;
        }
    }
}

int lsm_file_lock(struct lsm_file *file, const struct lsm_files *files, const char *name,
                  struct kt_error *error)
{
    int handle = files->lock(files->context, name);
    if (handle < 0)
        return errno == EWOULDBLOCK ? kt_fail(error, "the store is in use by another process")
                                    : kt_fail_errno(error, "lock %s", name);
    return adopt(file, files, name, handle, 0);
}

int lsm_file_open(struct lsm_file *file, const struct lsm_files *files, const char *name,
                  struct kt_error *error)
{
    uint64_t size_bytes;
    int handle = files->open(files->context, name, &size_bytes);
    if (handle < 0)
        return kt_fail_errno(error, "open %s", name);
    return adopt(file, files, name, handle, size_bytes);
}

void lsm_file_close(struct lsm_file *file)
{
    if (file->files)
        file->files->close(file->files->context, file->handle);
    file->files = NULL;
}

int lsm_file_append(struct lsm_file *file, struct kt_bytes bytes, struct kt_error *error)
{
    if (file->files->append(file->files->context, file->handle, bytes))
        return kt_fail_errno(error, "write %s", file->name.text);
    file->size_bytes += bytes.size;
    return 0;
}

int lsm_file_sync(const struct lsm_file *file, struct kt_error *error)
{
    if (file->files->sync(file->files->context, file->handle))
        return kt_fail_errno(error, "sync %s", file->name.text);
    return 0;
}

int lsm_file_read(const struct lsm_file *file, void *data, size_t size_bytes, uint64_t offset,
                  struct kt_error *error)
{
    ssize_t got = file->files->read(file->files->context, file->handle, data, size_bytes, offset);
    if (got < 0)
        return kt_fail_errno(error, "read %s", file->name.text);
    if ((size_t)got < size_bytes)
        return lsm_damaged(error, "%s is damaged: it ends early", file->name.text);
    return 0;
}

int lsm_file_load(const struct lsm_files *files, const char *name, struct lsm_buffer *contents,
                  struct kt_error *error)
{
    struct lsm_file file;
    if (lsm_file_open(&file, files, name, error))
        return -1;
    int result = -1;
    if (file.size_bytes > LSM_MAX_LOG_BYTES)
        result = lsm_damaged(error, "%s is damaged: it is larger than 2 GiB", name);
    else if (lsm_reserve(contents, file.size_bytes, error) == 0)
        result = lsm_file_read(&file, contents->data, file.size_bytes, 0, error);
    contents->size = result ? 0 : file.size_bytes;
    lsm_file_close(&file);
    return result;
}

int lsm_sync_directory(const struct lsm_files *files, struct kt_error *error)
{
    if (files->sync_directory(files->context))
        return kt_fail_errno(error, "sync the store's directory");
    return 0;
}

void lsm_file_discard(const struct lsm_files *files, uint64_t number, const char *suffix)
{
    (void)files->remove(files->context, lsm_file_name(number, suffix).text);
}
