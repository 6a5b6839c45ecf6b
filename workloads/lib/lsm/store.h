/* The inside of a store. Three things guard it, taken in this order: the lead of the writers' queue
 * or commit_lock, then lock. No I/O happens under `lock`. */
#ifndef LSM_STORE_H
#define LSM_STORE_H

#include "manifest.h"
#include "merge.h"
#include "queue.h"

#include <pthread.h>

enum {
    LSM_LEVEL0_COMPACT_TABLES = 4,
    LSM_LEVEL0_STALL_TABLES = 12,
    LSM_GROUP_BYTES = 1 << 20,
};

/* All that a read needs, as of one moment. Never changed, only replaced. */
struct lsm_view {
    struct lsm_memtable *active;
    struct lsm_memtable *frozen; /* full and being flushed, or NULL */
    struct lsm_levels *levels;
    atomic_uint references;
};

struct kt_lsm_session {
    struct kt_lsm *store;
    _Atomic(struct lsm_view *) view; /* kept between reads; see view.c */
    struct lsm_reader reader;
    struct kt_lsm_session *next, **link; /* under the store's lock */
    void *allocation;                    /* in which it is aligned */
    _Alignas(KT_CACHE_LINE) struct lsm_writer writer;
};

struct kt_lsm {
    /* Fixed while it is open. options.files is always set. */
    struct kt_lsm_options options;
    struct lsm_files directory;
    struct lsm_file marker;
    struct lsm_cache cache;
    pthread_t threads[2];
    unsigned thread_count;
    atomic_bool failed, closing, paused;

    _Alignas(KT_CACHE_LINE) struct lsm_queue queue;

    /* The leading writer's. */
    _Alignas(KT_CACHE_LINE) struct lsm_log log;
    struct lsm_memtable *memtable; /* the view's active one */
    uint64_t sequence;             /* of the next change */
    uint64_t unsynced_log_number;  /* of the previous log, if it has unsynced records */
    bool log_name_synced;
    uint8_t *group; /* LSM_GROUP_BYTES, for the record of several writers */
    _Atomic uint64_t user_bytes, log_bytes, log_writes, log_syncs; /* anybody may read these */

    _Alignas(KT_CACHE_LINE) pthread_mutex_t commit_lock;
    struct lsm_manifest manifest;
    struct lsm_checkpoint checkpoint;

    /* The compactor's: the key after which each level is compacted next. */
    struct lsm_buffer compacted_to[KT_LSM_LEVELS];

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct lsm_view *view;
    struct lsm_checkpoint after_frozen; /* the checkpoint once the frozen memtable is flushed */
    struct kt_lsm_session *sessions;
    uint64_t sessions_opened;
    unsigned busy_threads, paused_threads; /* with a job; of those, waiting to resume it */
    bool compact_all;
    bool flushing_deep; /* no compaction may start from levels that lack the table */
    struct kt_lsm_statistics statistics;
    struct kt_error failure; /* set once, before `failed` */

    _Atomic uint64_t next_file_number, table_bytes_written;
};

/* view.c */
/* Under the lock. Returns the old view, to be released outside it. */
struct lsm_view *lsm_view_replace(struct kt_lsm *store, struct lsm_memtable *active,
                                  struct lsm_memtable *frozen, struct lsm_levels *levels);
/* Takes NULL. */
void lsm_view_release(struct lsm_view *view);
/* The current view, until it is given back. Takes the lock only if the view has changed. */
struct lsm_view *lsm_view_borrow(struct kt_lsm_session *session);
void lsm_view_give_back(struct kt_lsm_session *session, struct lsm_view *view);

/* recover.c: takes the directory, and gives the store its first view, log and manifest. */
int lsm_recover(struct kt_lsm *store, struct kt_error *error);

/* write.c, for the leading writer. */
int lsm_start_log(struct kt_lsm *store, struct kt_error *error);
int lsm_sync_logs(struct kt_lsm *store, struct kt_error *error);
/* Takes the lead, and waits until every logged change is in the memtable. */
void lsm_pause_writes(struct kt_lsm_session *session);
void lsm_resume_writes(struct kt_lsm_session *session);

/* background.c */
int lsm_start_background(struct kt_lsm *store, struct kt_error *error);
void lsm_stop_background(struct kt_lsm *store);
/* For a background thread, between two steps of a job. */
void lsm_wait_while_paused(struct kt_lsm *store);
/* Stops all writing for good. Returns -1. */
int lsm_fail(struct kt_lsm *store, const struct kt_error *error);
/* Returns -1 with the error if that has happened. Needs no lock. */
int lsm_check_failure(const struct kt_lsm *store, struct kt_error *error);

/* compaction.c */
/* Adds a level-0 table to the edit, unless the memtable is empty. */
int lsm_write_memtable(struct kt_lsm *store, const struct lsm_memtable *memtable,
                       struct lsm_edit *edit, struct kt_error *error);
/* The deepest level for a flushed table, while no compaction runs. */
unsigned lsm_flush_level(const struct lsm_levels *levels, const struct lsm_table *table);
uint64_t lsm_owed_bytes(const struct kt_lsm_options *options, const struct lsm_levels *levels);
/* Does the most urgent compaction, or merges everything, and describes the result. Sets `moved` if
 * it only gave tables a deeper level. */
int lsm_compact(struct kt_lsm *store, const struct lsm_levels *levels, bool everything,
                struct lsm_edit *edit, bool *moved, struct kt_error *error);

#endif
