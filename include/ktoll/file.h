/* Files and descriptors. Every transfer here carries on after EINTR and short counts. */
#ifndef KTOLL_FILE_H
#define KTOLL_FILE_H

#include <ktoll/text.h>
#include <sys/types.h>

/* These four set errno and return -1. A read returns less than asked only at the end. */
int kt_write_all(int descriptor, const void *data, size_t size_bytes);
int kt_pwrite_all(int descriptor, const void *data, size_t size_bytes, uint64_t offset);
ssize_t kt_read_all(int descriptor, void *data, size_t size_bytes);
ssize_t kt_pread_all(int descriptor, void *data, size_t size_bytes, uint64_t offset);

/* Closes it if it is not negative, and sets it to -1. */
void kt_close(int *descriptor);

/* Appends a whole file ("-" is standard input) to the text, refusing one above the limit. On
 * success contents->data is not NULL. */
int kt_read_file(const char *path, size_t limit_bytes, struct kt_text *contents,
                 struct kt_error *error);
/* A small file of /proc or /sys, trimmed, for the caller to free; NULL if it cannot be read. */
char *kt_read_setting(const char *format, ...) KT_PRINTF(1);

/* Writes a file atomically and durably. Without `replace`, an existing one is an error (EEXIST). */
int kt_save_file(const char *path, const void *data, size_t size_bytes, bool replace,
                 struct kt_error *error);

/* Adds the sorted names in a directory, without . and .. */
int kt_list_directory(const char *path, struct kt_strings *names, struct kt_error *error);
int kt_make_directories(const char *path, struct kt_error *error);
/* Never follows a link or enters another file system. Only for what ktoll created. */
int kt_remove_tree(const char *path, struct kt_error *error);
/* Skips, with both sizes, unless the file system and the file size limit have room. */
int kt_need_space(const char *directory, uint64_t total_bytes, uint64_t largest_file_bytes,
                  struct kt_error *error);
/* Raises the soft limit on open files as far as needed; skips if the hard limit is too low. */
int kt_need_descriptors(uint64_t count, struct kt_error *error);
/* Skips, with the remedy, above three quarters of the machine's memory or of the cgroup's limit.
 * Memory is overcommitted, so allocating would succeed and the kernel would then kill something. */
int kt_need_memory(double size_bytes, const char *remedy, struct kt_error *error);

/* The real path of the running program, and one relative to its directory. The caller frees them.
 */
char *kt_own_program(struct kt_error *error);
char *kt_beside_program(const char *relative_path, struct kt_error *error);

#endif
