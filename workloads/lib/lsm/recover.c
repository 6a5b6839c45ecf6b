/* From a directory to a working store. Nothing is removed until a new manifest is durable, so a
 * failure or a crash in here loses nothing, and a damaged store is left as it was found. */
#include "batch.h"
#include "store.h"

struct recovery {
    struct kt_lsm *store;
    struct kt_strings names;
    uint64_t *logs; /* their numbers, ascending */
    size_t log_count;
    bool has_tables;
    struct lsm_levels *levels;
    struct lsm_edit replayed;
    struct lsm_buffer contents;
    struct kt_short_text torn_log; /* empty until replay meets a record that it cannot use */
    size_t torn_offset;
};

static int list(struct recovery *recovery, struct kt_error *error)
{
    const struct lsm_files *files = recovery->store->options.files;
    kt_strings_free(&recovery->names);
    recovery->names = (struct kt_strings){0};
    if (files->list(files->context, &recovery->names))
        return kt_fail_errno(error, "list the directory");
    return 0;
}

static int take_directory(struct recovery *recovery, struct kt_error *error)
{
    struct kt_lsm *store = recovery->store;
    const struct lsm_files *files = store->options.files;
    if (list(recovery, error))
        return -1;
    bool marked = kt_strings_contain(&recovery->names, LSM_MARKER);
    if (!marked && recovery->names.count)
        return kt_fail(error, "the directory holds files, and ktoll did not create it; choose a "
                              "new or empty one");
    if (!marked && store->options.must_exist)
        return kt_fail(error, "there is no store in the directory");
    if (lsm_file_create(&store->marker, files, LSM_MARKER, error))
        return -1;
    if (files->lock(files->context, store->marker.handle))
        return errno == EWOULDBLOCK ? kt_fail(error, "the store is in use by another process")
                                    : kt_fail_errno(error, "lock " LSM_MARKER);
    /* The last owner may have changed things before it let go. */
    if (list(recovery, error))
        return -1;
    return kt_strings_contain(&recovery->names, LSM_MANIFEST) ? 0
                                                              : lsm_sync_directory(files, error);
}

static int ascending(const void *left, const void *right)
{
    uint64_t left_number = *(const uint64_t *)left, right_number = *(const uint64_t *)right;
    return (left_number > right_number) - (left_number < right_number);
}

static void survey(struct recovery *recovery)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < recovery->names.count; i++) {
        uint64_t log = lsm_file_number(recovery->names.items[i], LSM_LOG);
        uint64_t table = lsm_file_number(recovery->names.items[i], LSM_TABLE);
        if (log)
            *KT_APPEND(recovery->logs, recovery->log_count) = log;
        recovery->has_tables |= table != 0;
        if (log + table > highest)
            highest = log + table;
    }
    if (recovery->log_count)
        qsort(recovery->logs, recovery->log_count, sizeof *recovery->logs, ascending);
    atomic_store(&recovery->store->next_file_number, highest + 1);
}

static int load_log(struct recovery *recovery, uint64_t number, struct kt_error *error)
{
    return lsm_file_load(recovery->store->options.files, lsm_file_name(number, LSM_LOG).text,
                         &recovery->contents, error);
}

/* A crash while a store is being created leaves no manifest, but no data either. */
static int check_unused(struct recovery *recovery, struct kt_error *error)
{
    bool used = recovery->has_tables;
    for (size_t i = 0; i < recovery->log_count && !used; i++) {
        if (load_log(recovery, recovery->logs[i], error))
            return -1;
        used = recovery->contents.size;
    }
    return used ? lsm_damaged(error, "the store is damaged: " LSM_MANIFEST " is missing") : 0;
}

/* Turns what has been replayed into a table, and starts a memtable with at least this much room. */
static int renew_memtable(struct recovery *recovery, size_t charge_bytes, struct kt_error *error)
{
    struct kt_lsm *store = recovery->store;
    if (store->memtable && lsm_write_memtable(store, store->memtable, &recovery->replayed, error))
        return -1;
    size_t usual_bytes = store->options.write_buffer_bytes;
    lsm_memtable_release(store->memtable);
    store->memtable =
        lsm_memtable_new(charge_bytes > usual_bytes ? charge_bytes : usual_bytes, error);
    return store->memtable ? 0 : -1;
}

static int replay_batch(struct recovery *recovery, struct kt_bytes batch, const char *name,
                        struct kt_error *error)
{
    struct kt_lsm *store = recovery->store;
    struct kt_bytes rest = batch;
    struct kt_lsm_change change;
    size_t count = 0, charge_bytes = 0;
    for (; lsm_batch_next(&rest, &change); count++)
        charge_bytes += lsm_memtable_charge(&change);
    if (rest.size || batch.size > KT_LSM_MAX_WRITE_BYTES)
        return lsm_damaged(error, "%s is damaged: a record is malformed", name);
    if (!count)
        return 0;
    if ((!store->memtable ||
         store->memtable->charged_bytes + charge_bytes > store->memtable->capacity_bytes) &&
        renew_memtable(recovery, charge_bytes, error))
        return -1;
    store->memtable->charged_bytes += charge_bytes;
    lsm_memtable_insert(store->memtable, batch, store->sequence);
    store->sequence += count;
    return 0;
}

/* Replay ends at the first gap, so what survives is a prefix of what was written. */
static int replay_log(struct recovery *recovery, uint64_t number, struct kt_error *error)
{
    struct kt_lsm *store = recovery->store;
    struct kt_short_text name = lsm_file_name(number, LSM_LOG);
    if (load_log(recovery, number, error))
        return -1;
    struct lsm_log_reader reader = {lsm_contents(&recovery->contents), number};
    struct kt_bytes batch;
    bool torn = recovery->torn_log.text[0];
    while (!torn && lsm_log_next(&reader, store->sequence, &batch))
        if (replay_batch(recovery, batch, name.text, error))
            return -1;
    if (reader.offset == reader.contents.size)
        return 0;
    if (!torn) {
        recovery->torn_log = name;
        recovery->torn_offset = reader.offset;
    }
    if (lsm_log_vouches(&reader, store->sequence))
        return lsm_damaged(error, "%s is damaged: synced writes are unreadable at byte %zu",
                           recovery->torn_log.text, recovery->torn_offset);
    store->statistics.dropped_log_bytes += reader.contents.size - reader.offset;
    return 0;
}

static int load_state(struct recovery *recovery, struct kt_error *error)
{
    struct kt_lsm *store = recovery->store;
    if (store->options.start_empty)
        return 0;
    if (!kt_strings_contain(&recovery->names, LSM_MANIFEST))
        return check_unused(recovery, error);
    struct lsm_checkpoint checkpoint;
    recovery->levels = lsm_manifest_load(&store->options, &checkpoint, error);
    if (!recovery->levels)
        return -1;
    struct kt_short_text first_log = lsm_file_name(checkpoint.log_number, LSM_LOG);
    if (!kt_strings_contain(&recovery->names, first_log.text))
        return lsm_damaged(error, "the store is damaged: %s is missing", first_log.text);
    store->sequence = checkpoint.sequence;
    for (size_t i = 0; i < recovery->log_count; i++)
        if (recovery->logs[i] >= checkpoint.log_number &&
            replay_log(recovery, recovery->logs[i], error))
            return -1;
    return 0;
}

static int begin_afresh(struct recovery *recovery, struct kt_error *error)
{
    struct kt_lsm *store = recovery->store;
    store->log.durable = store->sequence;
    if (renew_memtable(recovery, 0, error) || lsm_start_log(store, error))
        return -1;
    struct lsm_levels *levels = lsm_levels_apply(recovery->levels, &recovery->replayed, error);
    if (!levels)
        return -1;
    lsm_view_replace(store, store->memtable, NULL, levels);
    lsm_levels_release(levels);
    store->checkpoint = (struct lsm_checkpoint){store->log.number, store->sequence};
    store->log_name_synced = true;
    return lsm_manifest_commit(&store->manifest, store->options.files, store->view->levels,
                               store->checkpoint, error);
}

static void remove_leftovers(const struct recovery *recovery)
{
    const struct lsm_files *files = recovery->store->options.files;
    uint64_t *live = NULL;
    size_t live_count = 0;
    *KT_APPEND(live, live_count) = 0; /* stands for every name that is not a table's */
    for (unsigned depth = 0; recovery->levels && depth < KT_LSM_LEVELS; depth++) {
        struct lsm_run run = recovery->levels->level[depth].run;
        for (size_t i = 0; i < run.count; i++)
            *KT_APPEND(live, live_count) = run.tables[i]->number;
    }
    qsort(live, live_count, sizeof *live, ascending);
    for (size_t i = 0; i < recovery->names.count; i++) {
        uint64_t number = lsm_file_number(recovery->names.items[i], LSM_TABLE);
        if (!bsearch(&number, live, live_count, sizeof *live, ascending))
            lsm_file_discard(files, number, LSM_TABLE);
    }
    for (size_t i = 0; i < recovery->log_count; i++)
        lsm_file_discard(files, recovery->logs[i], LSM_LOG);
    free(live);
}

int lsm_recover(struct kt_lsm *store, struct kt_error *error)
{
    struct recovery recovery = {.store = store};
    int result = take_directory(&recovery, error);
    if (result == 0) {
        survey(&recovery);
        result = load_state(&recovery, error) ? -1 : begin_afresh(&recovery, error);
    }
    if (result == 0)
        remove_leftovers(&recovery);
    /* Once there is a view, the manifest may name the new tables even if its commit failed. */
    for (size_t i = 0; !store->view && i < recovery.replayed.added_count; i++)
        lsm_file_discard(store->options.files, recovery.replayed.added[i].table->number, LSM_TABLE);
    kt_strings_free(&recovery.names);
    free(recovery.logs);
    lsm_levels_release(recovery.levels);
    lsm_edit_free(&recovery.replayed);
    free(recovery.contents.data);
    return result;
}
