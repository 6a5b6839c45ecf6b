#include "manifest.h"

enum { LOG_NUMBER = 4, SEQUENCE = 12, TABLES = 20, TABLE_BYTES = 9, RECORDS_PER_FILE = 256 };

static int encode(struct lsm_buffer *record, const struct lsm_levels *levels,
                  struct lsm_checkpoint checkpoint, struct kt_error *error)
{
    uint8_t start[LSM_RECORD_HEADER_BYTES + TABLES] = {0};
    uint8_t *payload = start + LSM_RECORD_HEADER_BYTES;
    lsm_store32(payload, LSM_FORMAT);
    lsm_store64(payload + LOG_NUMBER, checkpoint.log_number);
    lsm_store64(payload + SEQUENCE, checkpoint.sequence);
    if (lsm_append(record, (struct kt_bytes){start, sizeof start}, error))
        return -1;
    for (unsigned depth = 0; depth < KT_LSM_LEVELS; depth++) {
        struct lsm_run run = levels->level[depth].run;
        for (size_t i = 0; i < run.count; i++) {
            uint8_t table[TABLE_BYTES] = {(uint8_t)depth};
            lsm_store64(table + 1, run.tables[i]->number);
            if (lsm_append(record, (struct kt_bytes){table, sizeof table}, error))
                return -1;
        }
    }
    return 0;
}

static int append(struct lsm_manifest *manifest, struct lsm_buffer *record, struct kt_error *error)
{
    struct lsm_log *log = &manifest->log;
    if (lsm_log_append(log, manifest->record_count, record->data, record->size, error) ||
        lsm_file_sync(&log->file, error))
        return -1;
    log->durable = ++manifest->record_count;
    return lsm_log_seal(log, manifest->record_count, error);
}

static int replace(struct lsm_manifest *manifest, const struct lsm_files *files,
                   struct lsm_buffer *record, struct kt_error *error)
{
    struct lsm_file *file = &manifest->log.file;
    lsm_file_close(file);
    *manifest = (struct lsm_manifest){0};
    _Atomic uint64_t first_number = 1;
    uint64_t number = lsm_file_create(file, files, &first_number, LSM_NEW_MANIFEST, error);
    if (!number)
        return -1;
    int result = append(manifest, record, error);
    if (result == 0 && files->rename(files->context, file->name.text, LSM_MANIFEST))
        result = kt_fail_errno(error, "rename %s", file->name.text);
    if (result) {
        lsm_file_discard(files, number, LSM_NEW_MANIFEST);
        return -1;
    }
    file->name = (struct kt_short_text){LSM_MANIFEST};
    return lsm_sync_directory(files, error);
}

int lsm_manifest_commit(struct lsm_manifest *manifest, const struct lsm_files *files,
                        const struct lsm_levels *levels, struct lsm_checkpoint checkpoint,
                        struct kt_error *error)
{
    struct lsm_buffer record = {0};
    int result = -1;
    if (encode(&record, levels, checkpoint, error) == 0 && lsm_sync_directory(files, error) == 0)
        result = manifest->record_count % RECORDS_PER_FILE
                     ? append(manifest, &record, error)
                     : replace(manifest, files, &record, error);
    free(record.data);
    return result;
}

static int find_state(struct kt_bytes contents, struct kt_bytes *state, struct kt_error *error)
{
    struct lsm_log_reader reader = {.contents = contents};
    struct kt_bytes payload;
    uint64_t count = 0;
    while (lsm_log_next(&reader, count, &payload))
        if (payload.size) {
            *state = payload;
            count++;
        }
    if (!count || lsm_log_vouches(&reader, count))
        return lsm_damaged(error, LSM_MANIFEST " is damaged at byte %zu", reader.offset);
    if (state->size >= 4 && lsm_load32(state->data) != LSM_FORMAT)
        return kt_fail(error, "the store has format %u, and this program reads format %d",
                       lsm_load32(state->data), LSM_FORMAT);
    if (state->size < TABLES || (state->size - TABLES) % TABLE_BYTES)
        return lsm_damaged(error, LSM_MANIFEST " is damaged: its state has a wrong size");
    if (lsm_load64(lsm_at(*state, SEQUENCE)) > INT64_MAX)
        return lsm_damaged(error, LSM_MANIFEST " is damaged: its sequence is impossible");
    return 0;
}

static int open_tables(const struct kt_lsm_options *options, struct kt_bytes state,
                       struct lsm_edit *edit, struct kt_error *error)
{
    for (size_t offset = TABLES; offset < state.size; offset += TABLE_BYTES) {
        unsigned level = *lsm_at(state, offset);
        uint64_t number = lsm_load64(lsm_at(state, offset + 1));
        if (level >= KT_LSM_LEVELS || !number || number > UINT32_MAX)
            return lsm_damaged(error, LSM_MANIFEST " is damaged: it lists an impossible table");
        struct lsm_table *table = lsm_table_open(options, number, error);
        if (!table && error->code == ENOENT)
            return lsm_damaged(error, "the store is damaged: %s is missing",
                               lsm_file_name(number, LSM_TABLE).text);
        if (!table)
            return -1;
        lsm_edit_add(edit, table, level);
    }
    return 0;
}

struct lsm_levels *lsm_manifest_load(const struct kt_lsm_options *options,
                                     struct lsm_checkpoint *checkpoint, struct kt_error *error)
{
    struct lsm_buffer contents = {0};
    struct lsm_edit edit = {0};
    struct lsm_levels *levels = NULL;
    struct kt_bytes state = {0};
    if (lsm_file_load(options->files, LSM_MANIFEST, &contents, error) == 0 &&
        find_state(lsm_contents(&contents), &state, error) == 0 &&
        open_tables(options, state, &edit, error) == 0) {
        checkpoint->log_number = lsm_load64(lsm_at(state, LOG_NUMBER));
        checkpoint->sequence = lsm_load64(lsm_at(state, SEQUENCE));
        levels = lsm_levels_apply(NULL, &edit, error);
    }
    lsm_edit_free(&edit);
    free(contents.data);
    return levels;
}
