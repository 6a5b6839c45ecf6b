/* The write path: group commit, and the change to a new memtable and log. */
#include "batch.h"
#include "store.h"

#include <ktoll/clock.h>
#include <sched.h>

/* The leader and the writers after it, up to but not including `end`. */
struct group {
    struct lsm_writer *leader, *end;
    size_t writer_count, change_count, charge_bytes, user_bytes, record_bytes;
    bool sync;
};

/* Only the leader adds, so this needs no locked instruction. */
static void count(_Atomic uint64_t *counter, uint64_t amount)
{
    uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
}

static struct kt_bytes batch_of(const struct lsm_writer *writer)
{
    return (struct kt_bytes){writer->record.data + LSM_RECORD_HEADER_BYTES,
                             writer->record.size - LSM_RECORD_HEADER_BYTES};
}

int lsm_start_log(struct kt_lsm *store, struct kt_error *error)
{
    struct lsm_file file;
    uint64_t number =
        lsm_file_create(&file, store->options.files, &store->next_file_number, LSM_LOG, error);
    if (!number)
        return -1;
    lsm_file_close(&store->log.file);
    store->unsynced_log_number = store->log.durable < store->sequence ? store->log.number : 0;
    store->log_name_synced = false;
    store->log.file = file;
    store->log.number = number;
    return 0;
}

/* A log that is gone has been flushed, which is as good as a sync. */
static int sync_previous_log(struct kt_lsm *store, struct kt_error *error)
{
    struct lsm_file file;
    struct kt_error cause;
    if (lsm_file_open(&file, store->options.files,
                      lsm_file_name(store->unsynced_log_number, LSM_LOG).text, &cause)) {
        if (cause.code == ENOENT)
            return 0;
        *error = cause;
        return -1;
    }
    int result = lsm_file_sync(&file, error);
    lsm_file_close(&file);
    return result;
}

int lsm_sync_logs(struct kt_lsm *store, struct kt_error *error)
{
    if ((store->unsynced_log_number && sync_previous_log(store, error)) ||
        lsm_file_sync(&store->log.file, error) ||
        (!store->log_name_synced && lsm_sync_directory(store->options.files, error)))
        return -1;
    store->unsynced_log_number = 0;
    store->log_name_synced = true;
    store->log.durable = store->sequence;
    count(&store->log_syncs, 1);
    return 0;
}

static void wait_for_inserts(const struct lsm_memtable *memtable)
{
    while (atomic_load(&memtable->inserting))
        sched_yield();
}

static bool must_stall(const struct kt_lsm *store)
{
    return !atomic_load(&store->failed) &&
           (store->view->frozen ||
            store->view->levels->level[0].run.count >= LSM_LEVEL0_STALL_TABLES);
}

static int wait_for_background(struct kt_lsm *store, struct kt_error *error)
{
    pthread_mutex_lock(&store->lock);
    if (must_stall(store)) {
        uint64_t start_ns = kt_now_ns();
        while (must_stall(store))
            pthread_cond_wait(&store->changed, &store->lock);
        store->statistics.stall_ns += kt_now_ns() - start_ns;
    }
    pthread_mutex_unlock(&store->lock);
    return lsm_check_failure(store, error);
}

/* Freezes the memtable for the flusher, and starts one with room for at least this much. */
static int switch_memtable(struct kt_lsm *store, size_t charge_bytes, struct kt_error *error)
{
    if (wait_for_background(store, error))
        return -1;
    size_t usual_bytes = store->options.write_buffer_bytes;
    struct lsm_memtable *fresh =
        lsm_memtable_new(charge_bytes > usual_bytes ? charge_bytes : usual_bytes, error);
    if (!fresh || lsm_start_log(store, error)) {
        lsm_memtable_release(fresh);
        return -1;
    }
    wait_for_inserts(store->memtable);
    pthread_mutex_lock(&store->lock);
    store->after_frozen = (struct lsm_checkpoint){store->log.number, store->sequence};
    struct lsm_view *old = lsm_view_replace(store, fresh, store->memtable, store->view->levels);
    pthread_mutex_unlock(&store->lock);
    lsm_view_release(old);
    lsm_memtable_release(store->memtable);
    store->memtable = fresh;
    return 0;
}

static struct group form_group(struct lsm_writer *leader)
{
    struct group group = {.leader = leader, .record_bytes = LSM_RECORD_HEADER_BYTES};
    struct lsm_writer *writer = leader;
    do {
        group.writer_count++;
        group.change_count += writer->change_count;
        group.charge_bytes += writer->charge_bytes;
        group.user_bytes += writer->user_bytes;
        group.record_bytes += batch_of(writer).size;
        group.sync |= writer->sync;
        writer = writer->next;
    } while (writer && writer->change_count &&
             group.record_bytes + batch_of(writer).size <= LSM_GROUP_BYTES);
    group.end = writer;
    return group;
}

static int append_record(struct kt_lsm *store, const struct group *group, struct kt_error *error)
{
    uint8_t *record = group->leader->record.data;
    if (group->writer_count > 1) {
        record = store->group;
        uint8_t *to = record + LSM_RECORD_HEADER_BYTES;
        for (const struct lsm_writer *each = group->leader; each != group->end; each = each->next)
            to = lsm_copy(to, batch_of(each));
    }
    if (lsm_log_append(&store->log, store->sequence, record, group->record_bytes, error))
        return -1;
    count(&store->log_bytes, group->record_bytes);
    count(&store->log_writes, 1);
    return 0;
}

static int log_group(struct kt_lsm *store, const struct group *group, struct kt_error *error)
{
    if (lsm_check_failure(store, error))
        return -1;
    if (store->memtable->charged_bytes + group->charge_bytes > store->memtable->capacity_bytes &&
        switch_memtable(store, group->charge_bytes, error))
        return lsm_fail(store, error);
    if (!store->options.skip_log && append_record(store, group, error))
        return lsm_fail(store, error);
    for (struct lsm_writer *each = group->leader; each != group->end; each = each->next) {
        each->memtable = store->memtable;
        each->sequence = store->sequence;
        store->sequence += each->change_count;
    }
    store->memtable->charged_bytes += group->charge_bytes;
    count(&store->user_bytes, group->user_bytes);
    return group->sync && lsm_sync_logs(store, error) ? lsm_fail(store, error) : 0;
}

/* A single change appears at once by itself, so its writer can insert it while the next group is
 * being logged. A batch must be whole before readers may see its sequences. */
static enum lsm_turn publish_group(struct kt_lsm *store, const struct group *group)
{
    struct lsm_memtable *memtable = store->memtable;
    bool delegate = store->options.concurrent_inserts && group->change_count == group->writer_count;
    if (delegate)
        atomic_fetch_add(&memtable->inserting, (unsigned)group->writer_count);
    else
        for (const struct lsm_writer *each = group->leader; each != group->end; each = each->next)
            lsm_memtable_insert(memtable, batch_of(each), each->sequence);
    atomic_store_explicit(&memtable->visible, store->sequence, memory_order_release);
    return delegate ? LSM_TURN_INSERT : LSM_TURN_DONE;
}

/* Logs a group, and tells all but its first writer how that went. */
static enum lsm_turn serve(struct kt_lsm *store, const struct group *group, struct kt_error *error)
{
    enum lsm_turn outcome =
        log_group(store, group, error) ? LSM_TURN_FAILED : publish_group(store, group);
    for (struct lsm_writer *each = group->leader->next, *next; each != group->end; each = next) {
        next = each->next;
        lsm_queue_tell(each, outcome);
    }
    return outcome;
}

/* Passing the lead to a sleeper leaves the log idle until it wakes, which takes longer than an
 * unsynced write. So a leader logs one more group, for those who came meanwhile, and returns who is
 * left. */
static struct lsm_writer *serve_late_arrivals(struct kt_lsm *store)
{
    struct lsm_writer *first = lsm_queue_take_arrivals(&store->queue);
    if (!first || !first->change_count)
        return first;
    struct group group = form_group(first);
    if (group.sync)
        return first;
    struct kt_error theirs; /* they get it from the store */
    lsm_queue_tell(first, serve(store, &group, &theirs));
    return group.end;
}

static enum lsm_turn lead(struct kt_lsm *store, struct lsm_writer *leader, struct kt_error *error)
{
    struct group group = form_group(leader);
    enum lsm_turn outcome = serve(store, &group, error);
    /* With an insert of its own to do, a leader must not wait for the memtable to be complete. */
    bool stay = outcome == LSM_TURN_DONE && !group.end && !group.sync;
    lsm_queue_pass(&store->queue, stay ? serve_late_arrivals(store) : group.end);
    return outcome;
}

int kt_lsm_write(struct kt_lsm_session *session, const struct kt_lsm_change *changes, size_t count,
                 bool sync, struct kt_error *error)
{
    struct kt_lsm *store = session->store;
    struct lsm_writer *writer = &session->writer;
    if (!count)
        return 0;
    if (sync && store->options.skip_log)
        return kt_fail(error, "a write cannot be synced without the log");
    if (lsm_batch_encode(&writer->record, changes, count, error))
        return -1;
    writer->change_count = count;
    writer->sync = sync;
    writer->charge_bytes = writer->user_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        writer->charge_bytes += lsm_memtable_charge(&changes[i]);
        writer->user_bytes += changes[i].key.size + (changes[i].remove ? 0 : changes[i].value.size);
    }

    enum lsm_turn turn = lsm_queue_join(&store->queue, writer, &store->options);
    if (turn == LSM_TURN_LEAD)
        turn = lead(store, writer, error);
    if (turn == LSM_TURN_INSERT) {
        lsm_memtable_insert(writer->memtable, batch_of(writer), writer->sequence);
        atomic_fetch_sub(&writer->memtable->inserting, 1);
    }
    return turn == LSM_TURN_FAILED ? lsm_check_failure(store, error) : 0;
}

int kt_lsm_put(struct kt_lsm_session *session, struct kt_bytes key, struct kt_bytes value,
               bool sync, struct kt_error *error)
{
    return kt_lsm_write(session, &(struct kt_lsm_change){key, value}, 1, sync, error);
}

int kt_lsm_delete(struct kt_lsm_session *session, struct kt_bytes key, bool sync,
                  struct kt_error *error)
{
    return kt_lsm_write(session, &(struct kt_lsm_change){key, .remove = true}, 1, sync, error);
}

void lsm_pause_writes(struct kt_lsm_session *session)
{
    session->writer.change_count = 0;
    lsm_queue_join(&session->store->queue, &session->writer, &session->store->options);
    wait_for_inserts(session->store->memtable);
}

void lsm_resume_writes(struct kt_lsm_session *session)
{
    lsm_queue_pass(&session->store->queue, session->writer.next);
}

int kt_lsm_flush(struct kt_lsm_session *session, struct kt_error *error)
{
    struct kt_lsm *store = session->store;
    lsm_pause_writes(session);
    if (store->memtable->charged_bytes && switch_memtable(store, 0, error))
        lsm_fail(store, error);
    lsm_resume_writes(session);
    return kt_lsm_settle(store, error);
}
