#include "queue.h"

#include <ktoll/clock.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool waiting(const struct lsm_writer *writer)
{
    return atomic_load(&writer->turn) == LSM_TURN_WAITING;
}

/* Behind a slow sync, yielding only burns the CPU, so after one vain try the next few only spin. */
static void wait_awake(struct lsm_writer *writer, const struct kt_lsm_options *options)
{
    enum { WAITS_WITHOUT_YIELDING = 3 };
    bool yields = !writer->waits_without_yielding;
    uint64_t start_ns = kt_now_ns(), limit_ns = options->spin_ns + (yields ? options->yield_ns : 0);
    writer->waits_without_yielding -= !yields;
    for (uint64_t waited_ns = 0; waited_ns < limit_ns; waited_ns = kt_now_ns() - start_ns) {
        if (waited_ns >= options->spin_ns)
            sched_yield();
        for (unsigned i = 0; i < 4; i++) {
            if (!waiting(writer))
                return;
            relax();
        }
    }
    if (yields)
        writer->waits_without_yielding = WAITS_WITHOUT_YIELDING;
}

static enum lsm_turn wait_for_turn(struct lsm_writer *writer, const struct kt_lsm_options *options)
{
    if (options->spin_ns || options->yield_ns)
        wait_awake(writer, options);
    unsigned turn = LSM_TURN_WAITING;
    if (atomic_compare_exchange_strong(&writer->turn, &turn, LSM_TURN_SLEEPING))
        while ((turn = atomic_load(&writer->turn)) == LSM_TURN_SLEEPING)
            syscall(SYS_futex, &writer->turn, FUTEX_WAIT_PRIVATE, LSM_TURN_SLEEPING, NULL, NULL, 0);
    return (enum lsm_turn)turn;
}

void lsm_queue_tell(struct lsm_writer *writer, enum lsm_turn turn)
{
    /* Waking an address that has been freed since is harmless: every futex user checks again. */
    if (atomic_exchange(&writer->turn, turn) == LSM_TURN_SLEEPING)
        syscall(SYS_futex, &writer->turn, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

struct lsm_writer *lsm_queue_take_arrivals(struct lsm_queue *queue)
{
    if (atomic_load(&queue->newest) == &queue->leading)
        return NULL;
    struct lsm_writer *list = NULL, *writer = atomic_exchange(&queue->newest, &queue->leading);
    while (writer != &queue->leading) {
        struct lsm_writer *older = writer->next;
        writer->next = list;
        list = writer;
        writer = older;
    }
    return list;
}

enum lsm_turn lsm_queue_join(struct lsm_queue *queue, struct lsm_writer *writer,
                             const struct kt_lsm_options *options)
{
    atomic_store_explicit(&writer->turn, LSM_TURN_WAITING, memory_order_relaxed);
    struct lsm_writer *newest = atomic_load(&queue->newest);
    do
        writer->next = newest;
    while (
        !atomic_compare_exchange_weak(&queue->newest, &newest, newest ? writer : &queue->leading));
    if (!newest)
        return LSM_TURN_LEAD;

    enum lsm_turn turn = wait_for_turn(writer, options);
    if (turn == LSM_TURN_LEAD) {
        struct lsm_writer *last = writer;
        while (last->next)
            last = last->next;
        last->next = lsm_queue_take_arrivals(queue);
    }
    return turn;
}

void lsm_queue_pass(struct lsm_queue *queue, struct lsm_writer *unserved)
{
    struct lsm_writer *alone = &queue->leading;
    if (!unserved && atomic_compare_exchange_strong(&queue->newest, &alone, NULL))
        return;
    lsm_queue_tell(unserved ? unserved : lsm_queue_take_arrivals(queue), LSM_TURN_LEAD);
}
