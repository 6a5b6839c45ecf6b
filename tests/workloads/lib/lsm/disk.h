/* A directory in memory behind the engine's file seam. It knows what has been synced, so it can
 * lose the rest as a power cut would, and it can fail calls or run out of space. */
#ifndef TESTS_LSM_DISK_H
#define TESTS_LSM_DISK_H

#include "workloads/lib/lsm/files.h"

#include <pthread.h>

struct disk_file {
    struct lsm_buffer contents;
    size_t synced_bytes;
    struct disk_file *older;
};

struct disk_names {
    struct disk_name {
        struct kt_short_text name;
        struct disk_file *file;
    } * items;
    size_t count;
};

/* Touch its fields only while no store has it open, or through disk_plan_failure. */
struct disk {
    struct lsm_files files;
    pthread_mutex_t lock;
    struct disk_names names, synced_names;
    struct disk_renaming *unsynced;
    size_t unsynced_count;
    struct disk_file *newest, **handles;
    size_t handle_count;

    size_t capacity_bytes; /* 0 for no limit */
    uint64_t sync_delay_ns;
    uint64_t calls, failing_call, failures;
    bool stays_down;
    long in_use; /* handles and mappings */
};

struct disk *disk_new(void);
/* With all of it synced. */
struct disk *disk_copy(const struct disk *original);
void disk_free(struct disk *disk);

/* The nth call from now fails with EIO, and if it stays down, all after it. 0 for none. */
void disk_plan_failure(struct disk *disk, uint64_t nth, bool stays_down);
/* Each unsynced change to a name is kept or lost. A file's unsynced part is kept, cut short, lost,
 * zeroed in places or garbled. */
void disk_cut_power(struct disk *disk, struct kt_random *random);

/* NULL if there is no such file. */
struct lsm_buffer *disk_contents(const struct disk *disk, const char *name);
/* The last name with this ending, which must exist. */
struct kt_short_text disk_last_name(const struct disk *disk, const char *suffix);
/* Creates or replaces a file, synced. */
void disk_put(struct disk *disk, const char *name, struct kt_bytes contents);

/* Sizes so small that a few hundred writes reach the third level. */
struct kt_lsm_options disk_options(const struct disk *disk, bool rocksdb);

#endif
