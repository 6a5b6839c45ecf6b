/* An ordered key-value store: a log-structured merge tree (workloads/kv/README.md).
 *
 * Keys and values are byte strings, and keys sort as memcmp does. A write has reached the kernel
 * before it returns, and a synced one has been through fdatasync, with every write before it. After
 * an I/O error in the log or the background, every write fails with that error until the store is
 * reopened. Damage is an error with the code EBADMSG, never data.
 *
 * Any number of threads may share a store, each through a session of its own. */
#ifndef WORKLOADS_LIB_LSM_LSM_H
#define WORKLOADS_LIB_LSM_LSM_H

#include <ktoll/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KT_LSM_MAX_KEY_BYTES = 4096,
    KT_LSM_MAX_VALUE_BYTES = 16 << 20,
    KT_LSM_MAX_WRITE_BYTES = 64 << 20, /* of one batch */
    KT_LSM_LEVELS = 7,
};

/* Borrowed bytes. */
struct kt_bytes {
    const void *data;
    size_t size;
};

/* None is stored: each opening may choose others. */
struct kt_lsm_options {
    uint64_t write_buffer_bytes; /* of one memtable, 1 KiB to 1 GiB; two may exist at once */
    uint64_t table_bytes;        /* where compaction cuts its output, 1 KiB to 1 GiB */
    uint64_t level1_bytes;       /* each deeper level holds ten times more */
    uint64_t block_bytes;        /* before compression, 128 B to 32 KiB */
    uint64_t cache_bytes;        /* 0 for no block cache */
    uint64_t bloom_bits;         /* per key, up to 64; 0 for no filter */
    uint64_t spin_ns;            /* a queued writer spins this long, */
    uint64_t yield_ns;           /* then yields the CPU for this long, then sleeps */
    bool compress;               /* LZ4 */
    bool map_tables;             /* read tables through mmap, not pread */
    bool concurrent_inserts;     /* writers fill the memtable themselves, beside the next group */
    bool deep_flushes; /* a flushed table that overlaps nothing goes straight to level 1 or 2 */
    bool skip_log;     /* a crash loses the memtables, and no write may ask for a sync */
    bool must_exist;   /* refuse to create a store */
    bool start_empty;  /* discard what the store holds */
    bool disposable;   /* will not be reopened, so closing need not sync the log */
    const struct lsm_files *files; /* the file seam, for tests; NULL for the real directory */
};

/* LevelDB's shape: 4 MiB memtable, 2 MiB mapped and compressed tables, 8 MiB cache. */
struct kt_lsm_options kt_lsm_leveldb_options(void);
/* RocksDB's: 64 MiB memtable and tables, pread, no compression, concurrent inserts. */
struct kt_lsm_options kt_lsm_rocksdb_options(void);

/* Opens or creates a store, recovers it, and starts two background threads, which inherit the
 * caller's CPU mask. Refuses a directory that holds files but no store, and a store that is open
 * elsewhere. Never removes or changes a file that no store wrote. Returns NULL on failure. Do not
 * use a store across fork. */
struct kt_lsm *kt_lsm_open(const char *directory, const struct kt_lsm_options *options,
                           struct kt_error *error);
/* Close every cursor first. Frees the store (NULL is allowed) and its remaining sessions even when
 * it fails. Compaction that is still owed is left for the next opening. */
int kt_lsm_close(struct kt_lsm *store, struct kt_error *error);

/* One thread at a time may use a session. An idle one holds nothing back. Never NULL. */
struct kt_lsm_session *kt_lsm_session_open(struct kt_lsm *store);
void kt_lsm_session_close(struct kt_lsm_session *session);

struct kt_lsm_change {
    struct kt_bytes key, value;
    bool remove;
};

/* Applies the changes in order, all or none, for readers and across a crash. */
int kt_lsm_write(struct kt_lsm_session *session, const struct kt_lsm_change *changes, size_t count,
                 bool sync, struct kt_error *error);
int kt_lsm_put(struct kt_lsm_session *session, struct kt_bytes key, struct kt_bytes value,
               bool sync, struct kt_error *error);
int kt_lsm_delete(struct kt_lsm_session *session, struct kt_bytes key, bool sync,
                  struct kt_error *error);

/* Returns 1 with the value, 0 if the key is absent, or -1. The value is unaligned, and lasts until
 * the session's next get. Takes no lock that all readers share. */
int kt_lsm_get(struct kt_lsm_session *session, struct kt_bytes key, struct kt_bytes *value,
               struct kt_error *error);

/* Walks forward through the store as it was at this call, whose memory and disk space it holds
 * until closed. Belongs to the session's thread. Never NULL; seek before the first next. */
struct kt_lsm_cursor *kt_lsm_cursor_open(struct kt_lsm_session *session);
void kt_lsm_cursor_close(struct kt_lsm_cursor *cursor);

/* Lasts until the cursor moves. */
struct kt_lsm_entry {
    struct kt_bytes key, value;
};

/* Both return 1 with the entry, 0 at the end, or -1. Seek finds the first key that is not below
 * the given one; {0} is below all. */
int kt_lsm_seek(struct kt_lsm_cursor *cursor, struct kt_bytes key, struct kt_lsm_entry *entry,
                struct kt_error *error);
int kt_lsm_next(struct kt_lsm_cursor *cursor, struct kt_lsm_entry *entry, struct kt_error *error);

/* Waits until no flush or compaction is owed. */
int kt_lsm_settle(struct kt_lsm *store, struct kt_error *error);
/* Pause returns once the background threads are idle, in the middle of a job if need be. Until they
 * resume, a write that needs them waits, and so does settling. */
void kt_lsm_pause_background(struct kt_lsm *store);
void kt_lsm_resume_background(struct kt_lsm *store);
/* Moves the memtable into a table, then settles. */
int kt_lsm_flush(struct kt_lsm_session *session, struct kt_error *error);
/* Flushes, then merges all tables into one level. */
int kt_lsm_compact(struct kt_lsm_session *session, struct kt_error *error);

struct kt_lsm_statistics {
    /* Since the store was opened. */
    uint64_t user_bytes; /* keys and values written */
    uint64_t log_bytes, log_writes, log_syncs;
    uint64_t table_bytes_written; /* by flushes and compactions */
    uint64_t flushes, compactions, moves;
    uint64_t stall_ns;          /* for which writing waited for the background */
    uint64_t dropped_log_bytes; /* torn, never synced, and discarded by recovery */
    /* Now. */
    uint64_t owed_bytes; /* a full memtable, and what the levels hold beyond their limits */
    uint64_t level_tables[KT_LSM_LEVELS], level_bytes[KT_LSM_LEVELS];
};

struct kt_lsm_statistics kt_lsm_statistics(struct kt_lsm *store);

#endif
