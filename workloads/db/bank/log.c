#include "log.h"

#include "shared.h"
#include "workloads/lib/checksum.h"
#include <ktoll/file.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 8192,
    RECORD_BYTES = sizeof(struct bank_record),
    BLOCK_RECORDS = BLOCK_BYTES / RECORD_BYTES
};
_Static_assert(512 % RECORD_BYTES == 0, "no record may straddle two sectors");
#define NO_SEQUENCE UINT64_MAX

struct header {
    uint64_t checkpoint, checksum;
};

struct committer {
    _Alignas(KT_CACHE_LINE) struct bank_record record;
    struct committer *next;
    sem_t wake;
    bool leads; /* woken to write the queue, and not because its record is durable */
    _Atomic uint64_t unapplied;
};

struct bank_log {
    int descriptor;
    size_t clients;
    uint64_t capacity;         /* in records */
    struct bank_record *group; /* the leader's buffer, behind the committers */
    sem_t checkpoint_wanted;

    pthread_mutex_t mutex; /* for the rest */
    pthread_cond_t room;
    struct committer *queue, **queue_end;
    bool has_leader, checkpointing;
    uint64_t checkpoint;
    struct bank_log_counts counts;
    struct committer committers[];
};

static size_t size_for(size_t clients)
{
    return sizeof(struct bank_log) + clients * (sizeof(struct committer) + RECORD_BYTES);
}

static uint32_t checksum_of(const struct bank_record *record)
{
    return kt_crc32c(0, record, offsetof(struct bank_record, checksum));
}

static uint64_t offset_of(const struct bank_log *log, uint64_t sequence)
{
    return BLOCK_BYTES + sequence % log->capacity * RECORD_BYTES;
}

static int write_header(int descriptor, uint64_t checkpoint, struct kt_error *error)
{
    struct header header = {checkpoint, kt_crc32c(0, &checkpoint, sizeof checkpoint)};
    if (kt_pwrite_all(descriptor, &header, sizeof header, 0) < 0)
        return kt_fail_errno(error, "write the log's header");
    return 0;
}

/* Written zeros, unlike a hole, let a commit's sync skip the file system's own journal. */
int bank_log_format(int descriptor, uint64_t size_bytes, struct kt_error *error)
{
    static const char zeros[BLOCK_BYTES];
    for (uint64_t block = 0; block < size_bytes / BLOCK_BYTES; block++)
        if (kt_pwrite_all(descriptor, zeros, BLOCK_BYTES, block * BLOCK_BYTES) < 0)
            return kt_fail_errno(error, "write the log");
    return write_header(descriptor, 0, error);
}

static int replay(struct bank_log *log, bank_redo *redo, void *context, struct kt_error *error)
{
    struct header header = {0};
    if (kt_pread_all(log->descriptor, &header, sizeof header, 0) < 0)
        return kt_fail_errno(error, "read the log");
    if (header.checksum != kt_crc32c(0, &header.checkpoint, sizeof header.checkpoint))
        return kt_fail(error, "the log's header is damaged");
    log->checkpoint = header.checkpoint;
    struct bank_record block[BLOCK_RECORDS] = {0};
    for (uint64_t sequence = header.checkpoint;; sequence++) {
        uint64_t position = sequence % BLOCK_RECORDS;
        if ((position == 0 || sequence == header.checkpoint) &&
            kt_pread_all(log->descriptor, block, sizeof block,
                         offset_of(log, sequence - position)) < 0)
            return kt_fail_errno(error, "read the log");
        const struct bank_record *record = &block[position];
        log->counts.commits = sequence;
        if (record->sequence != sequence || record->checksum != checksum_of(record))
            return 0;
        if (redo(context, record, error) < 0)
            return -1;
    }
}

struct bank_log *bank_log_open(int descriptor, const struct bank_shape *shape, bank_redo *redo,
                               void *context, struct kt_error *error)
{
    struct bank_log *log = kt_shared_map(size_for(shape->clients), error);
    if (!log)
        return NULL;
    log->descriptor = descriptor;
    log->clients = shape->clients;
    log->capacity = (shape->log_bytes / BLOCK_BYTES - 1) * BLOCK_RECORDS;
    log->group = (struct bank_record *)(log->committers + log->clients);
    log->queue_end = &log->queue;
    sem_init(&log->checkpoint_wanted, 1, 0);
    bank_share_mutex(&log->mutex);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_cond_init(&log->room, &attributes);
    pthread_condattr_destroy(&attributes);
    for (size_t i = 0; i < log->clients; i++) {
        sem_init(&log->committers[i].wake, 1, 0);
        log->committers[i].unapplied = NO_SEQUENCE;
    }
    if (replay(log, redo, context, error) == 0)
        return log;
    bank_log_free(log);
    return NULL;
}

void bank_log_free(struct bank_log *log)
{
    if (log)
        kt_shared_unmap(log, size_for(log->clients));
}

static int write_group(struct bank_log *log, const struct committer *members,
                       struct kt_error *error)
{
    size_t count = 0;
    for (; members; members = members->next, count++) {
        log->group[count] = members->record;
        log->group[count].checksum = checksum_of(&members->record);
    }
    for (size_t done = 0; done < count;) {
        uint64_t sequence = log->group[done].sequence;
        size_t before_wrap = log->capacity - sequence % log->capacity;
        size_t part = count - done < before_wrap ? count - done : before_wrap;
        if (kt_pwrite_all(log->descriptor, log->group + done, part * RECORD_BYTES,
                          offset_of(log, sequence)) < 0)
            return kt_fail_errno(error, "write the log");
        done += part;
    }
    return fdatasync(log->descriptor) < 0 ? kt_fail_errno(error, "sync the log") : 0;
}

/* Called, with the mutex, by the first in the queue. Releases the mutex. */
static int lead(struct bank_log *log, struct kt_error *error)
{
    struct committer *members = log->queue;
    log->queue = NULL;
    log->queue_end = &log->queue;
    log->has_leader = true;
    pthread_mutex_unlock(&log->mutex);
    if (write_group(log, members, error) < 0)
        return -1;

    pthread_mutex_lock(&log->mutex);
    struct committer *successor = log->queue;
    log->has_leader = successor != NULL;
    log->counts.syncs++;
    pthread_mutex_unlock(&log->mutex);
    if (successor) {
        successor->leads = true;
        sem_post(&successor->wake);
    }
    for (struct committer *member = members->next, *next; member; member = next) {
        next = member->next;
        sem_post(&member->wake);
    }
    return 0;
}

static void await_room(struct bank_log *log)
{
    for (;;) {
        uint64_t used = log->counts.commits - log->checkpoint;
        if (used >= log->capacity / 2 && !log->checkpointing) {
            log->checkpointing = true;
            sem_post(&log->checkpoint_wanted);
        }
        if (used < log->capacity)
            return;
        pthread_cond_wait(&log->room, &log->mutex);
    }
}

int bank_log_commit(struct bank_log *log, unsigned client, struct bank_record *record,
                    struct kt_error *error)
{
    struct committer *self = &log->committers[client];
    pthread_mutex_lock(&log->mutex);
    await_room(log);
    record->sequence = log->counts.commits++;
    self->record = *record;
    self->unapplied = record->sequence;
    self->next = NULL;
    self->leads = false;
    *log->queue_end = self;
    log->queue_end = &self->next;
    if (log->has_leader) {
        pthread_mutex_unlock(&log->mutex);
        bank_sleep_on(&self->wake);
        if (!self->leads)
            return 0;
        pthread_mutex_lock(&log->mutex);
    }
    return lead(log, error);
}

void bank_log_applied(struct bank_log *log, unsigned client)
{
    log->committers[client].unapplied = NO_SEQUENCE;
}

bool bank_log_is_checkpointing(struct bank_log *log)
{
    pthread_mutex_lock(&log->mutex);
    bool checkpointing = log->checkpointing;
    pthread_mutex_unlock(&log->mutex);
    return checkpointing;
}

uint64_t bank_log_await_checkpoint(struct bank_log *log)
{
    bank_sleep_on(&log->checkpoint_wanted);
    pthread_mutex_lock(&log->mutex);
    uint64_t oldest = log->counts.commits;
    for (size_t i = 0; i < log->clients; i++) {
        uint64_t unapplied = log->committers[i].unapplied;
        oldest = unapplied < oldest ? unapplied : oldest;
    }
    pthread_mutex_unlock(&log->mutex);
    return oldest;
}

int bank_log_checkpoint(struct bank_log *log, uint64_t sequence, struct kt_error *error)
{
    if (write_header(log->descriptor, sequence, error) < 0)
        return -1;
    if (fdatasync(log->descriptor) < 0)
        return kt_fail_errno(error, "sync the log");
    pthread_mutex_lock(&log->mutex);
    log->checkpoint = sequence;
    log->checkpointing = false;
    log->counts.checkpoints++;
    pthread_mutex_unlock(&log->mutex);
    pthread_cond_broadcast(&log->room);
    return 0;
}

struct bank_log_counts bank_log_counts(struct bank_log *log)
{
    pthread_mutex_lock(&log->mutex);
    struct bank_log_counts counts = log->counts;
    pthread_mutex_unlock(&log->mutex);
    return counts;
}
