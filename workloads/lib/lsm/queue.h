/* The writers' queue. One writer at a time leads: it logs for those behind it, tells each the
 * outcome, and passes the lead on. The others wait on a futex of their own. */
#ifndef LSM_QUEUE_H
#define LSM_QUEUE_H

#include "memtable.h"

enum lsm_turn {
    LSM_TURN_WAITING,
    LSM_TURN_SLEEPING,
    LSM_TURN_LEAD,
    LSM_TURN_INSERT, /* logged; now insert it yourself */
    LSM_TURN_DONE,
    LSM_TURN_FAILED,
};

/* From joining until it is told its turn, a writer belongs to the leader. */
struct lsm_writer {
    atomic_uint turn;
    struct lsm_writer *next;
    struct lsm_buffer record;
    size_t change_count; /* 0 for a writer that only wants the lead */
    size_t charge_bytes, user_bytes;
    bool sync;
    unsigned waits_without_yielding; /* its own, even while it is queued */
    /* From the leader. */
    uint64_t sequence;
    struct lsm_memtable *memtable;
};

/* Start from {0}. */
struct lsm_queue {
    /* NULL while nobody leads; else a stack of arrivals, which ends with `leading`. */
    _Atomic(struct lsm_writer *) newest;
    struct lsm_writer leading;
};

/* Returns LSM_TURN_LEAD or a later turn. A leader's `next` lists those behind it, oldest first. */
enum lsm_turn lsm_queue_join(struct lsm_queue *queue, struct lsm_writer *writer,
                             const struct kt_lsm_options *options);
/* For the leader: takes those who have joined since it last looked, oldest first, or NULL. */
struct lsm_writer *lsm_queue_take_arrivals(struct lsm_queue *queue);
/* For the leader: passes the lead to the first of those it has not served (a list, or NULL). */
void lsm_queue_pass(struct lsm_queue *queue, struct lsm_writer *unserved);
/* The writer may be gone as soon as this is called. */
void lsm_queue_tell(struct lsm_writer *writer, enum lsm_turn turn);

#endif
