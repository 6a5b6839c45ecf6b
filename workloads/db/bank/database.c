#include "database.h"

#include "workloads/db/directory.h"
#include <fcntl.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <unistd.h>

enum { LOG = BANK_FILES };

static int open_files(struct bank *bank, const char *directory, int flags, struct kt_error *error)
{
    for (unsigned i = 0; i <= LOG; i++) {
        const char *name = i == LOG ? "log" : bank_file_names[i];
        char *path = kt_format("%s/%s", directory, name);
        int descriptor = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
        int result = descriptor < 0 ? kt_fail_errno(error, "open %s", path) : 0;
        free(path);
        if (result < 0)
            return -1;
        bank->files[bank->open_count++] = (struct bank_file){descriptor, name, i == BANK_HISTORY};
    }
    return 0;
}

static int need_space(const char *directory, const struct bank_shape *shape, struct kt_error *error)
{
    uint64_t rows = 0;
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        rows += bank_row_count(shape, table);
    uint64_t heap_bytes = (rows / BANK_ROWS_PER_PAGE + BANK_FILES) * BANK_PAGE_BYTES;
    uint64_t largest_bytes = heap_bytes > shape->log_bytes ? heap_bytes : shape->log_bytes;
    /* The indexes take an eighth at most; a second log's worth is left for the history. */
    return kt_need_space(directory, heap_bytes + heap_bytes / 8 + 2 * shape->log_bytes,
                         largest_bytes, error);
}

static int fill_files(struct bank *bank, const char *directory, const struct bank_shape *shape,
                      struct kt_error *error)
{
    if (open_files(bank, directory, O_CREAT | O_EXCL, error) < 0 ||
        bank_tables_load(bank->files, shape, error) < 0 ||
        bank_log_format(bank->files[LOG].descriptor, shape->log_bytes, error) < 0)
        return -1;
    /* Only a hint: with all the files on their way, the syncs share the waiting. */
    for (unsigned i = 0; i <= LOG; i++)
        sync_file_range(bank->files[i].descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    for (unsigned i = 0; i <= LOG; i++)
        if (fdatasync(bank->files[i].descriptor) < 0)
            return kt_fail_errno(error, "sync %s", bank->files[i].name);
    return db_sync_directory(directory, error);
}

int bank_create(const char *directory, const struct bank_shape *shape, struct kt_error *error)
{
    struct bank bank = {0};
    if (need_space(directory, shape, error) < 0)
        return -1;
    int result = fill_files(&bank, directory, shape, error);
    bank_close(&bank);
    return result;
}

static int apply(void *pool, const struct bank_record *record, struct kt_error *error)
{
    for (enum bank_table table = 0; table < BANK_TABLES; table++) {
        const struct bank_change *change = &record->changes[table];
        if (change->id &&
            bank_write_balance(pool, table, change->id, change->place, change->balance, error) < 0)
            return -1;
    }
    return bank_write_entry(pool, record->sequence, &record->entry, error);
}

int bank_open(struct bank *bank, const char *directory, const struct bank_shape *shape,
              struct kt_error *error)
{
    bank->shape = *shape;
    if (open_files(bank, directory, 0, error) < 0)
        return -1;
    bank->pool = bank_pool_create(bank->files, BANK_FILES, shape->pool_bytes, error);
    bank->locks = bank->pool ? bank_locks_create(shape->clients, error) : NULL;
    if (bank->locks)
        bank->log = bank_log_open(bank->files[LOG].descriptor, shape, apply, bank->pool, error);
    return bank->log ? 0 : -1;
}

void bank_close(struct bank *bank)
{
    bank_log_free(bank->log);
    bank_locks_free(bank->locks);
    bank_pool_free(bank->pool);
    for (unsigned i = 0; i < bank->open_count; i++)
        close(bank->files[i].descriptor);
    *bank = (struct bank){0};
}

int bank_checkpoint(struct bank *bank, struct kt_error *error)
{
    uint64_t sequence = bank_log_await_checkpoint(bank->log);
    if (bank_pool_flush(bank->pool, error) < 0)
        return -1;
    return bank_log_checkpoint(bank->log, sequence, error);
}

int bank_select(struct bank_transaction *transaction, enum bank_table table, uint32_t id,
                int64_t *balance, struct kt_error *error)
{
    struct bank_pool *pool = transaction->bank->pool;
    const struct bank_change *own = &transaction->record.changes[table];
    uint32_t place;
    if (bank_find_row(pool, table, id, &place, error) < 0 ||
        bank_read_balance(pool, table, id, place, balance, error) < 0)
        return -1;
    if (own->id == id)
        *balance = own->balance;
    return 0;
}

int bank_update(struct bank_transaction *transaction, enum bank_table table, uint32_t id,
                int32_t amount, int64_t *balance, struct kt_error *error)
{
    struct bank *bank = transaction->bank;
    struct bank_change *changes = transaction->record.changes;
    for (enum bank_table later = table; later < BANK_TABLES; later++)
        if (changes[later].id)
            return kt_fail(error, "a transaction cannot update %s after %s", bank_file_names[table],
                           bank_file_names[later]);
    uint32_t place;
    if (bank_find_row(bank->pool, table, id, &place, error) < 0)
        return -1;
    bank_lock_row(bank->locks, transaction->client, table, id);
    if (bank_read_balance(bank->pool, table, id, place, balance, error) < 0)
        return -1;
    *balance += amount;
    changes[table] = (struct bank_change){id, place, *balance};
    return 0;
}

int bank_commit(struct bank_transaction *transaction, struct kt_error *error)
{
    struct bank *bank = transaction->bank;
    if (bank_log_commit(bank->log, transaction->client, &transaction->record, error) < 0 ||
        apply(bank->pool, &transaction->record, error) < 0)
        return -1;
    bank_log_applied(bank->log, transaction->client);
    bank_unlock_rows(bank->locks, transaction->client);
    transaction->record = (struct bank_record){0};
    return 0;
}
