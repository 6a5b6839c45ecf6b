/* TPC-B's consistency conditions, checked by reading every row. */
#include "database.h"

static int compare(const char *name, int64_t amount, bool same_rows,
                   const struct bank_totals *committed, struct kt_error *error)
{
    if (amount != committed->amount)
        return kt_fail(error, "the sum of %s changed by %jd, but the clients committed %jd", name,
                       (intmax_t)amount, (intmax_t)committed->amount);
    return same_rows ? 0 : kt_fail(error, "money is booked to the wrong rows in %s", name);
}

static int audit_table(struct bank *bank, enum bank_table table,
                       const struct bank_totals *committed, struct kt_error *error)
{
    uint64_t count = bank_row_count(&bank->shape, table), amount = 0, weighted = 0;
    for (uint64_t place = 0; place < count;) {
        const struct bank_row *rows =
            bank_pool_hold(bank->pool, table, place / BANK_ROWS_PER_PAGE, BANK_READ, error);
        if (!rows)
            return -1;
        bool intact = true;
        for (unsigned i = 0; i < BANK_ROWS_PER_PAGE && place < count && intact; i++) {
            uint32_t id = (uint32_t)++place;
            uint64_t gain = (uint64_t)rows[i].balance - (uint64_t)bank_opening_balance(table, id);
            intact = rows[i].id == id;
            amount += gain;
            weighted += bank_weigh(id, (int64_t)gain);
        }
        bank_pool_release(bank->pool, rows);
        if (!intact)
            return kt_fail(error, "row %ju of %s is damaged", (uintmax_t)place,
                           bank_file_names[table]);
    }
    return compare(bank_file_names[table], (int64_t)amount, weighted == committed->weighted[table],
                   committed, error);
}

static int audit_history(struct bank *bank, const struct bank_totals *committed,
                         struct kt_error *error)
{
    struct bank_totals found = {0};
    uint64_t last_page = bank_log_counts(bank->log).commits / BANK_ENTRIES_PER_PAGE;
    for (uint64_t page = 0; page <= last_page; page++) {
        const struct bank_entry *entries =
            bank_pool_hold(bank->pool, BANK_HISTORY, page, BANK_READ, error);
        if (!entries)
            return -1;
        for (unsigned i = 0; i < BANK_ENTRIES_PER_PAGE; i++)
            if (entries[i].ids[BANK_ACCOUNTS])
                bank_totals_add(&found, &entries[i]);
        bank_pool_release(bank->pool, entries);
    }
    if (found.entries != committed->entries)
        return kt_fail(error, "the history has %ju entries, but the clients committed %ju",
                       (uintmax_t)found.entries, (uintmax_t)committed->entries);
    bool same_rows = true;
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        same_rows &= found.weighted[table] == committed->weighted[table];
    return compare("history", found.amount, same_rows, committed, error);
}

int bank_audit(struct bank *bank, const struct bank_totals *committed, struct kt_error *error)
{
    if (audit_history(bank, committed, error) < 0)
        return -1;
    for (enum bank_table table = 0; table < BANK_TABLES; table++)
        if (audit_table(bank, table, committed, error) < 0)
            return -1;
    return 0;
}
