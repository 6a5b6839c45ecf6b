/* The rollback journal: the old contents of each page that a transaction changes. It exists only
 * during the transaction, and removing it is the moment of commit. */
#ifndef DB_EMBEDDED_JOURNAL_H
#define DB_EMBEDDED_JOURNAL_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EMBEDDED_PAGE_BYTES = 4096 };

struct embedded_journal {
    char *directory, *path;
    bool sync;
    int file;
    uint32_t salt;
    uint64_t records, secured_records;
};

void embedded_journal_init(struct embedded_journal *journal, const char *directory,
                           const char *database_name, bool sync);
/* Leaves the file where it is. */
void embedded_journal_free(struct embedded_journal *journal);

int embedded_journal_add(struct embedded_journal *journal, uint32_t number, const void *page,
                         struct kt_error *error);
/* Call it before overwriting a page in the database. */
int embedded_journal_secure(struct embedded_journal *journal, struct kt_error *error);
int embedded_journal_discard(struct embedded_journal *journal, struct kt_error *error);
/* If a journal was left behind, puts its pages back and discards it. */
int embedded_journal_roll_back(struct embedded_journal *journal, int database,
                               struct kt_error *error);

#endif
