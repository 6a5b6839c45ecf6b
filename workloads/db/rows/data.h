/* The table's contents, which follow from a row's number, and the store that holds them. */
#ifndef DB_ROWS_DATA_H
#define DB_ROWS_DATA_H

#include "protocol.h"
#include "workloads/lib/lsm/lsm.h"

/* Decimal digits, without a terminator. */
void rows_make_key(uint64_t row, char key[ROWS_KEY_BYTES]);
/* Runs of eight capital letters. */
void rows_make_value(uint64_t row, char value[ROWS_VALUE_BYTES]);

struct kt_lsm *rows_open_store(const char *directory, uint64_t cache_bytes, struct kt_error *error);
/* Creates a store with these rows in its tables. Skips if there is no room. */
int rows_load(const char *directory, uint64_t count, struct kt_error *error);
/* Fails unless the store holds just these rows, each a counter with that value. */
int rows_check_counters(const char *directory, uint64_t count, uint64_t expected,
                        struct kt_error *error);

#endif
