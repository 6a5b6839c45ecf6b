#include "journal.h"

#include "workloads/db/directory.h"
#include "workloads/lib/checksum.h"
#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* All the records of one journal have the same random salt. After a power cut, that tells them
 * from an earlier journal's blocks. */
struct record {
    uint32_t checksum, salt, number;
    char page[EMBEDDED_PAGE_BYTES];
};

static uint32_t checksum_of(const struct record *record)
{
    return kt_crc32c(0, &record->salt, sizeof *record - offsetof(struct record, salt));
}

void embedded_journal_init(struct embedded_journal *journal, const char *directory,
                           const char *database_name, bool sync)
{
    *journal =
        (struct embedded_journal){.directory = kt_copy(directory),
                                  .path = kt_format("%s/%s-journal", directory, database_name),
                                  .sync = sync,
                                  .file = -1};
}

void embedded_journal_free(struct embedded_journal *journal)
{
    kt_close(&journal->file);
    free(journal->directory);
    free(journal->path);
}

int embedded_journal_add(struct embedded_journal *journal, uint32_t number, const void *page,
                         struct kt_error *error)
{
    if (journal->file < 0) {
        journal->file = open(journal->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (journal->file < 0)
            return kt_fail_errno(error, "create %s", journal->path);
        if (getrandom(&journal->salt, sizeof journal->salt, GRND_NONBLOCK) < 0)
            journal->salt = (uint32_t)kt_now_ns();
    }
    struct record record;
    record.salt = journal->salt;
    record.number = number;
    memcpy(record.page, page, sizeof record.page);
    record.checksum = checksum_of(&record);
    if (kt_pwrite_all(journal->file, &record, sizeof record, journal->records * sizeof record) < 0)
        return kt_fail_errno(error, "write the journal");
    journal->records++;
    return 0;
}

int embedded_journal_secure(struct embedded_journal *journal, struct kt_error *error)
{
    if (!journal->sync || journal->secured_records == journal->records)
        return 0;
    if (fdatasync(journal->file) < 0)
        return kt_fail_errno(error, "sync the journal");
    if (!journal->secured_records && db_sync_directory(journal->directory, error) < 0)
        return -1;
    journal->secured_records = journal->records;
    return 0;
}

int embedded_journal_discard(struct embedded_journal *journal, struct kt_error *error)
{
    if (journal->file < 0)
        return 0;
    kt_close(&journal->file);
    journal->records = journal->secured_records = 0;
    if (unlink(journal->path) < 0)
        return kt_fail_errno(error, "remove %s", journal->path);
    return journal->sync ? db_sync_directory(journal->directory, error) : 0;
}

/* A torn record was never secured, so neither its page nor a later one has been overwritten. */
int embedded_journal_roll_back(struct embedded_journal *journal, int database,
                               struct kt_error *error)
{
    journal->file = open(journal->path, O_RDONLY | O_CLOEXEC);
    if (journal->file < 0)
        return errno == ENOENT ? 0 : kt_fail_errno(error, "open %s", journal->path);
    for (bool first = true;; first = false) {
        struct record record;
        ssize_t length = kt_read_all(journal->file, &record, sizeof record);
        if (length < 0)
            return kt_fail_errno(error, "read the journal");
        if ((size_t)length < sizeof record || record.checksum != checksum_of(&record) ||
            (!first && record.salt != journal->salt))
            break;
        journal->salt = record.salt;
        if (kt_pwrite_all(database, record.page, sizeof record.page,
                          (uint64_t)record.number * sizeof record.page) < 0)
            return kt_fail_errno(error, "restore page %u of the database", record.number);
    }
    if (journal->sync && fdatasync(database) < 0)
        return kt_fail_errno(error, "sync the database");
    return embedded_journal_discard(journal, error);
}
