#include "ownership.h"

#include "block.h"
#include "log.h"

/* Above the head of any block. */
enum { TABLE_START_BYTES = 64 << 10 };

/* Reads up to the limit. What cannot be a store's file reads as empty. */
static int read_start(const struct lsm_files *files, const char *name, uint64_t limit_bytes,
                      uint64_t largest_bytes, struct lsm_buffer *start, struct kt_error *error)
{
    struct lsm_file file;
    struct kt_error cause;
    if (lsm_file_open(&file, files, name, &cause)) {
        if (cause.code == ENXIO || cause.code == ENOENT)
            return 0;
        *error = cause;
        return -1;
    }
    start->size = file.size_bytes > largest_bytes ? 0 : lsm_min(file.size_bytes, limit_bytes);
    int result = lsm_reserve(start, start->size, error)
                     ? -1
                     : lsm_file_read(&file, start->data, start->size, 0, error);
    lsm_file_close(&file);
    return result;
}

int lsm_owns_log(const struct lsm_files *files, uint64_t number, struct kt_error *error)
{
    struct kt_short_text name =
        number ? lsm_file_name(number, LSM_LOG) : (struct kt_short_text){LSM_MANIFEST};
    struct lsm_buffer contents = {0};
    int result = read_start(files, name.text, SIZE_MAX, LSM_MAX_LOG_BYTES, &contents, error);
    if (result == 0)
        result = lsm_log_has_record(lsm_contents(&contents), number);
    free(contents.data);
    return result;
}

int lsm_owns_table(const struct lsm_files *files, uint64_t number, struct kt_error *error)
{
    struct lsm_buffer start = {0};
    struct lsm_block first;
    int result = read_start(files, lsm_file_name(number, LSM_TABLE).text, TABLE_START_BYTES,
                            UINT32_MAX, &start, error);
    if (result == 0)
        result = lsm_block_parse_head(&first, lsm_contents(&start)) &&
                 lsm_block_keys_intact(&first, number, 0);
    free(start.data);
    return result;
}
