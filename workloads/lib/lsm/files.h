/* The file seam: every file access of a store goes through one of these, so that tests can fail
 * calls and lose unsynced data. */
#ifndef LSM_FILES_H
#define LSM_FILES_H

#include "bytes.h"

#include <ktoll/text.h>
#include <stdatomic.h>
#include <sys/types.h>

#define LSM_MARKER "KTOLL-LSM" /* empty; marks the directory as a store, and is its lock */
#define LSM_MANIFEST "MANIFEST"
#define LSM_NEW_MANIFEST ".manifest"
#define LSM_LOG ".log"
#define LSM_TABLE ".table"

/* One directory. Calls come from many threads, and fail with -1 (or NULL) and errno. */
struct lsm_files {
    void *context;
    /* These three return a handle. Create fails with EEXIST if the name is taken, and open with
     * ENXIO for anything but a regular file. Lock creates the file if it is missing, never changes
     * it, and holds until it is closed; EWOULDBLOCK if it is taken. */
    int (*create)(void *context, const char *name);
    int (*open)(void *context, const char *name, uint64_t *size_bytes);
    int (*lock)(void *context, const char *name);
    void (*close)(void *context, int handle);
    int (*append)(void *context, int handle, struct kt_bytes bytes);
    int (*sync)(void *context, int handle);
    ssize_t (*read)(void *context, int handle, void *data, size_t size_bytes, uint64_t offset);
    /* A mapping outlives its handle, and both outlive the file's name. */
    void *(*map)(void *context, int handle, size_t size_bytes);
    void (*unmap)(void *context, void *mapping, size_t size_bytes);
    int (*rename)(void *context, const char *from, const char *to);
    int (*remove)(void *context, const char *name);
    int (*list)(void *context, struct kt_strings *names);
    int (*sync_directory)(void *context);
};

/* The real thing. With `create`, makes the directory (not its parents) if it is missing. */
int lsm_directory_open(struct lsm_files *files, const char *path, bool create,
                       struct kt_error *error);
void lsm_directory_close(struct lsm_files *files);

/* The name of a log or table, and back: 0 for any other name. */
struct kt_short_text lsm_file_name(uint64_t number, const char *suffix);
uint64_t lsm_file_number(const char *name, const char *suffix);

/* Above any log that the largest write buffer can produce. */
#define LSM_MAX_LOG_BYTES (UINT64_C(2) << 30)

/* A file with its name, for messages. It is closed while `files` is NULL. */
struct lsm_file {
    const struct lsm_files *files;
    int handle;
    uint64_t size_bytes;
    struct kt_short_text name;
};

/* Creates a file under the first of the next numbers that is free. Returns that number, or 0. */
uint64_t lsm_file_create(struct lsm_file *file, const struct lsm_files *files,
                         _Atomic uint64_t *next_number, const char *suffix, struct kt_error *error);
int lsm_file_lock(struct lsm_file *file, const struct lsm_files *files, const char *name,
                  struct kt_error *error);
int lsm_file_open(struct lsm_file *file, const struct lsm_files *files, const char *name,
                  struct kt_error *error);
void lsm_file_close(struct lsm_file *file);
int lsm_file_append(struct lsm_file *file, struct kt_bytes bytes, struct kt_error *error);
int lsm_file_sync(const struct lsm_file *file, struct kt_error *error);
/* A short read is damage. */
int lsm_file_read(const struct lsm_file *file, void *data, size_t size_bytes, uint64_t offset,
                  struct kt_error *error);
/* Replaces the buffer's contents with a whole log or manifest. */
int lsm_file_load(const struct lsm_files *files, const char *name, struct lsm_buffer *contents,
                  struct kt_error *error);
int lsm_sync_directory(const struct lsm_files *files, struct kt_error *error);
/* For files that nothing needs: if it fails, the next opening tries again. */
void lsm_file_discard(const struct lsm_files *files, uint64_t number, const char *suffix);

#endif
