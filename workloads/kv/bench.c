/* Runs a plan under the workload contract. */
#include "bench.h"

#include <stdlib.h>

enum { HOT_KEYS_ONE_IN = 100 };

int kv_setup(struct kt_run *run, const struct kv_plan *plan)
{
    struct kv_state *state = run->state;
    const struct kv_settings *settings = &state->settings;
    if (plan->writes)
        run->fixed_ops = settings->write_count ? settings->write_count : settings->key_count;
    return kv_store_make_own(run, plan) ? -1 : kv_begin(run, plan, &state->own_store);
}

int kv_begin(struct kt_run *run, const struct kv_plan *plan, struct kv_store *store)
{
    struct kv_state *state = run->state;
    state->plan = *plan;
    state->store = store;
    state->choice_count =
        plan->choice == KV_ASCENDING ? store->data.key_count : state->settings.key_count;
    if (plan->choice == KV_HOT)
        state->choice_count = (state->choice_count + HOT_KEYS_ONE_IN - 1) / HOT_KEYS_ONE_IN;
    if (plan->operate == kv_step)
        state->live_keys = kv_data_live_keys(&store->data);
    if (plan->writes || plan->beside_writer)
        kv_data_next_version(&store->data);
    state->before = kt_lsm_statistics(store->engine);
    return plan->beside_writer ? kv_extra_writer_start(run) : 0;
}

int kv_prepare(struct kt_worker *worker)
{
    const struct kv_state *state = worker->state;
    struct kv_worker *local = worker->local;
    local->session = kt_lsm_session_open(state->store->engine);
    size_t batch_size = state->settings.batch_size;
    if (batch_size > 1) {
        local->changes = kt_allocate(batch_size, sizeof *local->changes);
        local->keys =
            kt_allocate(batch_size * state->store->data.key_bytes + KV_USUAL_KEY_BYTES, 1);
    }
    return 0;
}

/* As in db_bench, every worker ascends through the same keys. */
static uint64_t choose_key(struct kt_worker *worker, const struct kv_state *state)
{
    struct kv_worker *local = worker->local;
    if (state->plan.choice != KV_ASCENDING)
        return kt_random_below(&worker->random, state->choice_count);
    if (local->next_number == state->choice_count)
        local->next_number = 0;
    return local->next_number++;
}

/* A batch has one latency, and the last one is always completed. */
int kv_run(struct kt_worker *worker, uint64_t count)
{
    struct kv_state *state = worker->state;
    const struct kv_worker *local = worker->local;
    if (state->plan.beside_writer)
        kv_extra_writer_wake(&state->extra_writer);
    if (worker->index == 0 && worker->run->sliced)
        kt_lsm_resume_background(state->store->engine);
    uint64_t last_ns = state->settings.latency ? kt_now_ns() : 0;
    for (uint64_t done = 0; local->change_count || (done < count && !kt_stopping()); done++) {
        int result = state->plan.operate(worker, choose_key(worker, state));
        if (result)
            return result < 0 ? -1 : 0;
        worker->ops++;
        if (state->settings.latency && !local->change_count) {
            uint64_t now_ns = kt_now_ns();
            kt_histogram_add(worker->latency, now_ns - last_ns);
            last_ns = now_ns;
        }
    }
    return 0;
}

int kv_settle(struct kt_run *run)
{
    struct kv_state *state = run->state;
    if (!state->plan.writes && !state->plan.beside_writer)
        return 0;
    atomic_store(&state->extra_writer.wanted, false);
    state->owed_bytes = kt_lsm_statistics(state->store->engine).owed_bytes;
    /* Or it would work in the other side's turn. Waiting for it would lose its overlap with writes.
     */
    if (state->plan.writes ? run->step < run->step_count : run->sliced) {
        uint64_t start_ns = kt_now_ns();
        kt_lsm_pause_background(state->store->engine);
        /* Readers never wait for the background. */
        if (!state->plan.writes)
            kt_untimed(run->workers, start_ns, kt_now_ns());
        return 0;
    }
    bool wait = state->plan.writes && state->settings.settle && !kt_stopping();
    return wait ? kt_lsm_settle(state->store->engine, run->error) : 0;
}

int kv_reset(struct kt_run *run)
{
    struct kv_state *state = run->state;
    for (unsigned i = 0; i < run->worker_count; i++)
        ((struct kv_worker *)run->workers[i].local)->tally = (struct kv_tally){0};
    atomic_store(&state->extra_writer.writes, 0);
    state->before = kt_lsm_statistics(state->store->engine);
    return 0;
}

static void report_writing(struct kt_run *run, uint64_t write_count)
{
    const struct kv_state *state = run->state;
    struct kt_lsm_statistics before = state->before, now = kt_lsm_statistics(state->store->engine);
    uint64_t stored_bytes =
        now.log_bytes - before.log_bytes + now.table_bytes_written - before.table_bytes_written;
    kt_report(run, "write-amplification",
              (double)stored_bytes / (double)(now.user_bytes - before.user_bytes));
    kt_report(run, "stall", (double)(now.stall_ns - before.stall_ns));
    kt_report(run, "compaction-owed", (double)state->owed_bytes);
    kt_report(run, "log-writes",
              (double)(now.log_writes - before.log_writes) / (double)write_count);
    kt_report(run, "log-syncs", (double)(now.log_syncs - before.log_syncs) / (double)write_count);
}

struct kv_tally kv_total(const struct kt_run *run)
{
    struct kv_tally total = {0};
    for (unsigned i = 0; i < run->worker_count; i++) {
        const struct kv_tally *own = &((const struct kv_worker *)run->workers[i].local)->tally;
        total.reads += own->reads;
        total.found += own->found;
        total.writes += own->writes;
    }
    return total;
}

/* The extra writer may be waiting for background threads that a slice left paused. */
static int stop_writing(struct kv_state *state, struct kt_error *error)
{
    if (state->extra_writer.helper)
        kt_lsm_resume_background(state->store->engine);
    return kv_extra_writer_stop(&state->extra_writer, error);
}

int kv_verify(struct kt_run *run)
{
    struct kv_state *state = run->state;
    if (stop_writing(state, run->error))
        return -1;
    struct kv_tally total = kv_total(run);
    uint64_t write_count = total.writes + atomic_load(&state->extra_writer.writes);
    if (!state->plan.writes)
        kt_report(run, "hit-rate", (double)total.found / (double)total.reads);
    if (state->plan.beside_writer)
        kt_report(run, "writer-rate", (double)write_count * 1e9 / (double)run->elapsed_ns);
    if (!write_count)
        return 0;
    report_writing(run, write_count);
    return kv_data_audit(&state->store->data, state->store->session, run->error);
}

void kv_teardown(struct kt_run *run)
{
    struct kv_state *state = run->state;
    struct kt_error ignored;
    stop_writing(state, &ignored);
    for (unsigned i = 0; i < run->worker_count; i++) {
        struct kv_worker *local = run->workers[i].local;
        kt_lsm_cursor_close(local->cursor);
        kt_lsm_session_close(local->session);
        free(local->changes);
        free(local->keys);
    }
    kv_store_close(&state->own_store, &ignored);
    kv_data_free(&state->own_store.data);
}
