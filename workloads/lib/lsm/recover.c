/* From a directory to a working store. Nothing is removed until a new manifest is durable, so a
 * failure or a crash in here loses nothing, and a damaged store is left as it was found. */
#include "batch.h"
#include "ownership.h"
#include "store.h"

struct numbers {
    uint64_t *items;
    size_t count;
};

struct recovery {
    struct kt_lsm *store;
    struct kt_strings names;
    struct lsm_levels *levels;        /* the manifest's, unless there is none or it is ignored */
    struct lsm_checkpoint checkpoint; /* likewise */
    struct numbers logs, unlisted_tables; /* the store's own, ascending */
    bool first_log_is_empty;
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
    if (lsm_file_lock(&store->marker, files, LSM_MARKER, error))
        return -1;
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

static void add_number(struct numbers *numbers, uint64_t number)
{
    *KT_APPEND(numbers->items, numbers->count) = number;
}

/* Returns the highest, or 0. */
static uint64_t sort_numbers(struct numbers *numbers)
{
    if (!numbers->count)
        return 0;
    qsort(numbers->items, numbers->count, sizeof *numbers->items, ascending);
    return numbers->items[numbers->count - 1];
}

static int classify(struct recovery *recovery, const char *name, const struct numbers *listed,
                    struct kt_error *error)
{
    const struct lsm_files *files = recovery->store->options.files;
    uint64_t log = lsm_file_number(name, LSM_LOG), table = lsm_file_number(name, LSM_TABLE);
    int own = 0;
    if (log)
        own = lsm_owns_log(files, log, error);
    else if (table && !bsearch(&table, listed->items, listed->count, sizeof table, ascending))
        own = lsm_owns_table(files, table, error);
    if (own > 0)
        add_number(log ? &recovery->logs : &recovery->unlisted_tables, log + table);
    return own < 0 ? -1 : 0;
}

/* New files are numbered on from the store's own, whatever numbers other files have. */
static int survey(struct recovery *recovery, struct kt_error *error)
{
    struct numbers listed = {0}, highest = {0};
    add_number(&listed, 0); /* bsearch takes no NULL */
    for (unsigned depth = 0; recovery->levels && depth < KT_LSM_LEVELS; depth++) {
        struct lsm_run run = recovery->levels->level[depth].run;
        for (size_t i = 0; i < run.count; i++)
            add_number(&listed, run.tables[i]->number);
    }
    add_number(&highest, sort_numbers(&listed));
    add_number(&highest, recovery->checkpoint.log_number);
    int result = 0;
    for (size_t i = 0; result == 0 && i < recovery->names.count; i++)
        result = classify(recovery, recovery->names.items[i], &listed, error);
    add_number(&highest, sort_numbers(&recovery->logs));
    add_number(&highest, sort_numbers(&recovery->unlisted_tables));
    atomic_store(&recovery->store->next_file_number, sort_numbers(&highest) + 1);
    free(listed.items);
    free(highest.items);
    return result;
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
    if (lsm_file_load(store->options.files, name.text, &recovery->contents, error))
        return -1;
    struct lsm_log_reader reader = {.contents = lsm_contents(&recovery->contents),
                                    .number = number};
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

/* The manifest is about to be replaced, even where nothing is read from it. */
static int load_manifest(struct recovery *recovery, struct kt_error *error)
{
    const struct kt_lsm_options *options = &recovery->store->options;
    if (!kt_strings_contain(&recovery->names, LSM_MANIFEST))
        return 0;
    if (!options->start_empty) {
        recovery->levels = lsm_manifest_load(options, &recovery->checkpoint, error);
        return recovery->levels ? 0 : -1;
    }
    int own = lsm_owns_log(options->files, 0, error);
    if (own == 0)
        return lsm_damaged(error,
                           LSM_MANIFEST " is damaged, or ktoll did not write it; move it away");
    return own < 0 ? -1 : 0;
}

static int load_state(struct recovery *recovery, struct kt_error *error)
{
    struct kt_lsm *store = recovery->store;
    if (load_manifest(recovery, error) || survey(recovery, error))
        return -1;
    if (store->options.start_empty)
        return 0;
    /* A crash while a store is being created leaves no manifest, but no data either. */
    if (!recovery->levels)
        return recovery->logs.count || recovery->unlisted_tables.count
                   ? lsm_damaged(error, "the store is damaged: " LSM_MANIFEST " is missing")
                   : 0;
    struct kt_short_text first_log = lsm_file_name(recovery->checkpoint.log_number, LSM_LOG);
    if (!kt_strings_contain(&recovery->names, first_log.text))
        return lsm_damaged(error, "the store is damaged: %s is missing", first_log.text);
    store->sequence = recovery->checkpoint.sequence;
    if (replay_log(recovery, recovery->checkpoint.log_number, error))
        return -1;
    /* An empty log cannot show whose it is, but the manifest names this one. */
    recovery->first_log_is_empty = !recovery->contents.size;
    for (size_t i = 0; i < recovery->logs.count; i++)
        if (recovery->logs.items[i] > recovery->checkpoint.log_number &&
            replay_log(recovery, recovery->logs.items[i], error))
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

static void discard_all(const struct kt_lsm *store, const struct numbers *numbers,
                        const char *suffix)
{
    for (size_t i = 0; i < numbers->count; i++)
        lsm_file_discard(store->options.files, numbers->items[i], suffix);
}

int lsm_recover(struct kt_lsm *store, struct kt_error *error)
{
    struct recovery recovery = {.store = store};
    int result = take_directory(&recovery, error) || load_state(&recovery, error)
                     ? -1
                     : begin_afresh(&recovery, error);
    if (result == 0) {
        discard_all(store, &recovery.unlisted_tables, LSM_TABLE);
        discard_all(store, &recovery.logs, LSM_LOG);
        if (recovery.first_log_is_empty)
            lsm_file_discard(store->options.files, recovery.checkpoint.log_number, LSM_LOG);
    }
    /* Once there is a view, the manifest may name the new tables even if its commit failed. */
    for (size_t i = 0; !store->view && i < recovery.replayed.added_count; i++)
        lsm_file_discard(store->options.files, recovery.replayed.added[i].table->number, LSM_TABLE);
    kt_strings_free(&recovery.names);
    free(recovery.logs.items);
    free(recovery.unlisted_tables.items);
    lsm_levels_release(recovery.levels);
    lsm_edit_free(&recovery.replayed);
    free(recovery.contents.data);
    return result;
}
