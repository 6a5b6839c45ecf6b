/* sqlite-speedtest FILE SIZE CACHE_BYTES SEED: db.speedtest's 32 phases in SQL, over the same rows
 * and queries. Prints "PHASE SECONDS" lines, and the digest of the answers that db.speedtest notes.
 * Links with: -lsqlite3 */
#include "workloads/db/speed/data.c" /* NOLINT(bugprone-suspicious-include): no family is linked */

#include <ktoll/clock.h>
#include <ktoll/error.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* What the statement is run with, and so how often. */
enum input { ONCE, PLAIN_ROWS, ORDERED_ROWS, FEW_RANGES, RANGES, PATTERNS, NAMES, PICKS, KEYS };
/* Its answer: none, the rows changed, a row of (count, sum), or rows of one weight each. */
enum output { NOTHING, CHANGES, TOTALS, WEIGHTS, RANKED_WEIGHTS };

struct phase {
    unsigned number;
    const char *name, *before; /* SQL that is run first */
    enum input input;
    enum output output;
    const char *statement, *second;
};

#define WEIGHT "a + 3 * b + 7 * length(c)"
#define TOTAL "SELECT count(*), sum(" WEIGHT ") "
#define KEYED "(a INTEGER PRIMARY KEY, b INTEGER, c TEXT);"
#define COPY "(a, b, c) SELECT a, b, c FROM t1"

static const struct phase phases[] = {
    {100, "insert-plain", "CREATE TABLE t1(a INTEGER, b INTEGER, c TEXT)", PLAIN_ROWS, CHANGES,
     "INSERT INTO t1 VALUES(?1, ?2, ?3)"},
    {110, "insert-ordered", "CREATE TABLE t2" KEYED, ORDERED_ROWS, CHANGES,
     "INSERT INTO t2 VALUES(?1, ?2, ?3)"},
    {120, "insert-unordered", "CREATE TABLE t3" KEYED, PLAIN_ROWS, CHANGES,
     "INSERT INTO t3 VALUES(?1, ?2, ?3)"},
    {130, "scan", "", FEW_RANGES, TOTALS, TOTAL "FROM t1 WHERE b BETWEEN ?1 AND ?2"},
    {140, "scan", "", PATTERNS, TOTALS, TOTAL "FROM t1 WHERE c LIKE ?3"},
    {142, "scan", "", PATTERNS, RANKED_WEIGHTS,
     "SELECT " WEIGHT " FROM t1 WHERE c LIKE ?3 ORDER BY a"},
    {145, "scan", "", PATTERNS, RANKED_WEIGHTS,
     "SELECT " WEIGHT " FROM t1 WHERE c LIKE ?3 ORDER BY a LIMIT 10"},
    {150, "index",
     "CREATE INDEX t1b ON t1(b); CREATE INDEX t1c ON t1(c); CREATE INDEX t2b ON t2(b);"
     "CREATE INDEX t2c ON t2(c); CREATE INDEX t3bc ON t3(b, c)"},
    {160, "range", "", RANGES, TOTALS, TOTAL "FROM t1 WHERE b BETWEEN ?1 AND ?2"},
    {161, "range", "", RANGES, TOTALS, TOTAL "FROM t2 WHERE a BETWEEN ?1 AND ?2"},
    {170, "range", "", NAMES, TOTALS, TOTAL "FROM t1 WHERE c BETWEEN ?3 AND ?3 || '~'"},
    {180, "refill", "CREATE TABLE t4" KEYED "CREATE INDEX t4b ON t4(b); CREATE INDEX t4c ON t4(c)",
     ONCE, CHANGES, "INSERT INTO t4" COPY},
    {190, "refill", "DELETE FROM t2", ONCE, CHANGES, "INSERT INTO t2" COPY},
    {200, "vacuum", "COMMIT; VACUUM; BEGIN"},
    {210, "scan", "ALTER TABLE t2 ADD COLUMN d DEFAULT 123", ONCE, TOTALS,
     "SELECT count(*), sum(d) FROM t2"},
    {230, "update", "", RANGES, CHANGES, "UPDATE t2 SET d = b * 2 WHERE b BETWEEN ?1 AND ?2"},
    {240, "update", "", PICKS, CHANGES, "UPDATE t2 SET d = b * 3 WHERE a = ?1"},
    {250, "update", "", ONCE, CHANGES, "UPDATE t2 SET d = b * 4"},
    {260, "scan", "", ONCE, TOTALS, "SELECT count(*), sum(d) FROM t2"},
    {270, "delete", "", RANGES, CHANGES, "DELETE FROM t2 WHERE b BETWEEN ?1 AND ?2"},
    {280, "delete", "", PICKS, CHANGES, "DELETE FROM t3 WHERE a = ?1"},
    {290, "refill", "", ONCE, CHANGES, "REPLACE INTO t2" COPY, "REPLACE INTO t3" COPY},
    {300, "refill", "DELETE FROM t2", ONCE, CHANGES, "INSERT INTO t2" COPY " WHERE (a + b) % 2 = 0",
     "INSERT INTO t2" COPY " WHERE (a + b) % 2 = 1"},
    {310, "join", "", RANGES, WEIGHTS,
     "SELECT t1.a + 3 * t1.b + 7 * length(t1.c) FROM t1, t2, t3, t4 "
     "WHERE t4.a BETWEEN ?1 AND ?2 AND t3.a = t4.b AND t2.a = t3.b AND t1.c = t2.c"},
    {320, "join", "", ONCE, TOTALS,
     "SELECT count(*), sum((SELECT a FROM t2 WHERE t2.b = t1.b + 5)) FROM t1 "
     "WHERE rowid <= (SELECT max(rowid) / 2 FROM t1)"},
    {400, "replace-integer", "CREATE TABLE t5(a INTEGER PRIMARY KEY, c TEXT)", KEYS, CHANGES,
     "REPLACE INTO t5 VALUES(?1, ?3)"},
    {410, "lookup-integer", "", KEYS, WEIGHTS, "SELECT a + 7 * length(c) FROM t5 WHERE a = ?1"},
    {500, "replace-text", "CREATE TABLE t6(c TEXT PRIMARY KEY, b INTEGER) WITHOUT ROWID", KEYS,
     CHANGES, "REPLACE INTO t6 VALUES(?3, ?2)"},
    {510, "lookup-text", "", KEYS, WEIGHTS, "SELECT 3 * b + 7 * length(c) FROM t6 WHERE c = ?3"},
    {520, "scan", "", ONCE, TOTALS, "SELECT count(*), 0 FROM (SELECT DISTINCT c FROM t5)",
     "SELECT count(*), 0 FROM (SELECT DISTINCT b FROM t6)"},
    {980, "check", "", ONCE, TOTALS,
     "SELECT count(*), 0 FROM pragma_integrity_check WHERE integrity_check <> 'ok'"},
    {990, "check", "ANALYZE", ONCE, TOTALS,
     "SELECT sum(CAST(stat AS INTEGER)), 0 FROM sqlite_stat1 WHERE idx <> tbl"},
};

struct arguments {
    uint32_t first, second;
    size_t text_length;
    char text[SPEED_NAME_BYTES + 2];
};

static void require(sqlite3 *db, bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "sqlite-speedtest: %s\n", sqlite3_errmsg(db));
    exit(1);
}

static void execute(sqlite3 *db, const char *sql)
{
    require(db, sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
}

static uint32_t repetitions(const struct speed_data *data, enum input input)
{
    const uint32_t counts[] = {[ONCE] = 1,
                               [PLAIN_ROWS] = data->rows,
                               [ORDERED_ROWS] = data->rows,
                               [FEW_RANGES] = SPEED_RANGE_SCANS,
                               [RANGES] = data->queries,
                               [PATTERNS] = SPEED_PATTERN_SCANS,
                               [NAMES] = data->queries,
                               [PICKS] = data->rows,
                               [KEYS] = data->keys};
    return counts[input];
}

static void choose(const struct speed_data *data, const struct phase *phase, uint32_t query,
                   struct arguments *chosen)
{
    enum input input = phase->input;
    if (input == PLAIN_ROWS || input == ORDERED_ROWS) {
        uint32_t permuted = speed_permute(data, query + 1);
        chosen->first = input == PLAIN_ROWS ? permuted : query + 1;
        chosen->second = input == PLAIN_ROWS ? query + 1 : permuted;
        chosen->text_length = speed_spell(permuted, chosen->text);
    } else if (input == FEW_RANGES || input == RANGES) {
        struct speed_range range = speed_range_of(data, phase->number, query);
        chosen->first = range.low;
        chosen->second = range.high;
    } else if (input == PATTERNS) {
        size_t length = speed_spell(speed_pattern_of(data, phase->number, query), chosen->text + 1);
        chosen->text[0] = chosen->text[length + 1] = '%';
        chosen->text_length = length + 2;
    } else if (input == NAMES) {
        chosen->text_length = speed_spell(speed_pick(data, phase->number, query), chosen->text);
    } else if (input == PICKS) {
        chosen->first = speed_pick(data, phase->number, query);
    } else if (input == KEYS) {
        chosen->first = speed_key_of(data, query);
        chosen->second = query % data->rows;
        if (phase->number != 410)
            chosen->text_length =
                speed_spell(phase->number == 400 ? chosen->second : chosen->first, chosen->text);
    }
}

static void collect(sqlite3 *db, sqlite3_stmt *statement, enum output output,
                    struct speed_answer *answer)
{
    int status;
    for (uint64_t rank = 1; (status = sqlite3_step(statement)) == SQLITE_ROW; rank++) {
        uint64_t first = (uint64_t)sqlite3_column_int64(statement, 0);
        answer->rows += output == TOTALS ? first : 1;
        answer->sum += output == TOTALS    ? (uint64_t)sqlite3_column_int64(statement, 1)
                       : output == WEIGHTS ? first
                                           : first * rank;
    }
    require(db, status == SQLITE_DONE);
    if (output == CHANGES)
        answer->rows += (uint64_t)sqlite3_changes(db);
    sqlite3_reset(statement);
}

static void repeat(sqlite3 *db, const struct speed_data *data, const struct phase *phase,
                   const char *sql, struct speed_answer *answer)
{
    sqlite3_stmt *statement;
    struct arguments chosen = {0};
    require(db, sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
    bool first = strstr(sql, "?1"), second = strstr(sql, "?2"), text = strstr(sql, "?3");
    for (uint32_t query = 0, count = repetitions(data, phase->input); query < count; query++) {
        choose(data, phase, query, &chosen);
        if (first)
            sqlite3_bind_int64(statement, 1, chosen.first);
        if (second)
            sqlite3_bind_int64(statement, 2, chosen.second);
        if (text)
            sqlite3_bind_text(statement, 3, chosen.text, (int)chosen.text_length, SQLITE_STATIC);
        collect(db, statement, phase->output, answer);
    }
    sqlite3_finalize(statement);
}

/* As fast as SQLite goes with a journal file: no mutexes, file locks, syncs or zeroing of pages. */
static sqlite3 *open_database(const char *path, uint64_t cache_bytes)
{
    sqlite3 *db;
    char settings[256];
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    int status = sqlite3_open(path, &db);
    require(db, status == SQLITE_OK);
    snprintf(settings, sizeof settings,
             "PRAGMA page_size = 4096; PRAGMA cache_size = %ju; PRAGMA synchronous = OFF;"
             "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF",
             (uintmax_t)cache_bytes / 4096);
    execute(db, settings);
    return db;
}

int main(int count, char **words)
{
    uint64_t size = count == 5 ? strtoull(words[2], NULL, 10) : 0;
    if (size < 1 || size > SPEED_MAX_SIZE) {
        fputs("usage: sqlite-speedtest FILE SIZE CACHE_BYTES SEED\n", stderr);
        return KT_USAGE;
    }
    struct speed_data data = speed_data_of(size, strtoull(words[4], NULL, 10));
    sqlite3 *db = open_database(words[1], strtoull(words[3], NULL, 10));
    uint64_t digest = 0, total_ns = 0;
    for (const struct phase *phase = phases; phase < phases + KT_LENGTH(phases); phase++) {
        struct speed_answer answer = {0};
        uint64_t began_ns = kt_now_ns();
        execute(db, "BEGIN");
        execute(db, phase->before);
        if (phase->statement)
            repeat(db, &data, phase, phase->statement, &answer);
        if (phase->second)
            repeat(db, &data, phase, phase->second, &answer);
        execute(db, "COMMIT");
        uint64_t took_ns = kt_now_ns() - began_ns;
        printf("%s %.9f\n", phase->name, (double)took_ns / 1e9);
        total_ns += took_ns;
        digest = speed_digest(digest, answer);
    }
    printf("total %.9f\nanswers %016jx\n", (double)total_ns / 1e9, (uintmax_t)digest);
    require(db, sqlite3_close(db) == SQLITE_OK);
    return 0;
}
