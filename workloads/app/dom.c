/* One operation is a round of edits to a to-do list. After each edit the page is restyled and laid
 * out. As in Speedometer, a step (adding all entries, completing them, or deleting them) runs
 * without a break, and only then does a compositor process get a frame and vouch for it. */
#include "page/compositor.h"
#include "page/todo.h"

#include "workloads/lib/arena.h"
#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <stdlib.h>
#include <sys/socket.h>

struct state {
    uint64_t entries;
    uint32_t *expected; /* the checksum of the scene after each edit */
    unsigned edit_count, linked_count;
};

struct tab {
    struct todo_page page;
    struct page_scene scene;
    struct page_link link;
    int far_socket;
    struct kt_helper *compositor;
};

static int composite(void *argument, struct kt_error *error)
{
    struct tab *tab = argument;
    kt_close(&tab->link.socket);
    return page_composite(tab->far_socket, error);
}

static int start_compositor(struct kt_run *run, struct state *state)
{
    unsigned index = state->linked_count;
    struct tab *tab = run->workers[index].local;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return kt_fail_errno(run->error, "socketpair");
    state->linked_count++;
    tab->link.socket = sockets[0];
    tab->far_socket = sockets[1];
    tab->compositor = kt_process_start(run, (int)index, composite, tab, run->error);
    kt_close(&tab->far_socket);
    return tab->compositor ? 0 : -1;
}

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    if (kt_need_descriptors(run->worker_count + 1, run->error) != 0)
        return -1;
    while (state->linked_count < run->worker_count)
        if (start_compositor(run, state) != 0)
            return -1;
    state->edit_count = (unsigned)state->entries * TODO_EDITS_PER_ENTRY;
    state->expected = kt_allocate(state->edit_count, sizeof *state->expected);
    struct page_scene scene = {0};
    for (unsigned edit = 0; edit < state->edit_count; edit++) {
        todo_expect((unsigned)state->entries, edit, &scene);
        state->expected[edit] = page_scene_checksum(&scene);
    }
    free(scene.items);
    return 0;
}

static int prepare(struct kt_worker *worker)
{
    const struct state *state = worker->state;
    struct tab *tab = worker->local;
    if (kt_need_arena(worker->error) != 0)
        return -1;
    return todo_open(&tab->page, (unsigned)state->entries, worker->error);
}

static int run(struct kt_worker *worker, uint64_t count)
{
    const struct state *state = worker->state;
    struct tab *tab = worker->local;
    for (uint64_t done = 0; done < count; done++) {
        for (unsigned edit = 0; edit < state->edit_count; edit++) {
            bool ends_step = (edit + 1) % state->entries == 0;
            todo_edit(&tab->page, edit, &tab->scene);
            uint32_t shown = page_scene_checksum(&tab->scene);
            if (ends_step && page_present(&tab->link, &tab->scene, &shown, worker->error) != 0)
                return -1;
            if (shown != state->expected[edit])
                return kt_fail(worker->error, "the scene after edit %u is wrong", edit + 1);
        }
        worker->ops++;
    }
    return 0;
}

static int report(struct kt_run *run)
{
    kt_report(run, "frames",
              (double)run->ops * TODO_EDITS_PER_ENTRY * KT_SECOND / (double)run->elapsed_ns);
    return 0;
}

static void teardown(struct kt_run *run)
{
    struct state *state = run->state;
    for (unsigned index = 0; index < state->linked_count; index++) {
        struct tab *tab = run->workers[index].local;
        kt_helper_end(&tab->compositor);
        page_link_close(&tab->link);
        todo_close(&tab->page);
        free(tab->scene.items);
    }
    free(state->expected);
}

static const struct kt_option options[] = {
    {"entries", KT_COUNT(struct state, entries), .preset = "50", .min = 1, .max = 2000,
     .help = "to-do entries that a round adds, completes and deletes"},
    {0},
};

KT_TEST(dom_test) = {
    .name = "dom",
    .summary = "editing, styling and laying out a to-do list",
    .operation = "add, complete and delete every entry, with a frame after each of those steps",
    .stands_for = "Selenium: Speedometer. The same round on a to-do list (100 entries in the full "
                  "profile), with tree edits, selector matching, layout and messages to a second "
                  "process, but no script framework and no pixels. It reproduces the class of "
                  "work; its score is not a browser's.",
    .revision = 2,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct tab),
    .defaults = "placement=same-cpu",
    .full = "time=10s entries=100 placement=free",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_MS_PER_OP, KT_LOWER},
                                          {"frames", KT_REPORTED, KT_OPS_PER_S, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .prepare = prepare,
    .run = run,
    .verify = report,
    .teardown = teardown,
};
