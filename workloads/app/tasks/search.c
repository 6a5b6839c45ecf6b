/* The cheapest way across rough ground, by A* with a binary heap. The expected cost comes from
 * relaxing every cell until nothing changes, which needs neither a heap nor an estimate. */
#include "tasks.h"

#include <string.h>

enum { SIDE = 64, CELLS = SIDE * SIDE, DIRECTIONS = 4, DEAREST_CELL = 9, GOAL = CELLS - 1 };

#define UNREACHED UINT32_MAX

struct entry {
    uint32_t estimate, cell;
};

struct state {
    uint8_t ground[CELLS];
    uint32_t costs[CELLS];
    struct entry heap[CELLS * DIRECTIONS]; /* a cell is queued at most once by each neighbour */
    size_t heap_count;
};

/* The cell itself, at an edge. */
static uint32_t neighbour(uint32_t cell, int direction)
{
    switch (direction) {
    case 0:
        return cell % SIDE + 1 < SIDE ? cell + 1 : cell;
    case 1:
        return cell % SIDE > 0 ? cell - 1 : cell;
    case 2:
        return cell + SIDE < CELLS ? cell + SIDE : cell;
    default:
        return cell >= SIDE ? cell - SIDE : cell;
    }
}

static void forget_costs(struct state *state)
{
    memset(state->costs, 0xff, sizeof state->costs);
    state->costs[0] = 0;
}

static bool improve(struct state *state, uint32_t from, uint32_t to)
{
    uint32_t cost = state->costs[from] + state->ground[to];
    if (cost >= state->costs[to])
        return false;
    state->costs[to] = cost;
    return true;
}

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    (void)random, (void)error; /* other ground would be another amount of work */
    struct state *state = job->state;
    for (size_t cell = 0; cell < CELLS; cell++)
        state->ground[cell] = (uint8_t)(1 + kt_mix(cell + 1) % DEAREST_CELL);
    forget_costs(state);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t cell = 0; cell < CELLS; cell++)
            for (int way = 0; way < DIRECTIONS && state->costs[cell] != UNREACHED; way++)
                changed |= improve(state, cell, neighbour(cell, way));
    }
    job->expected = state->costs[GOAL];
    return 0;
}

static void push(struct state *state, struct entry entry)
{
    size_t place = state->heap_count++;
    for (; place > 0 && state->heap[(place - 1) / 2].estimate > entry.estimate;
         place = (place - 1) / 2)
        state->heap[place] = state->heap[(place - 1) / 2];
    state->heap[place] = entry;
}

static struct entry pop(struct state *state)
{
    struct entry *heap = state->heap, first = heap[0], last = heap[--state->heap_count];
    size_t place = 0;
    for (size_t child = 1; child < state->heap_count; place = child, child = 2 * child + 1) {
        child += child + 1 < state->heap_count && heap[child + 1].estimate < heap[child].estimate;
        if (heap[child].estimate >= last.estimate)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

static uint32_t estimate_through(const struct state *state, uint32_t cell)
{
    return state->costs[cell] + 2 * (SIDE - 1) - cell % SIDE - cell / SIDE;
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    struct state *state = job->state;
    forget_costs(state);
    state->heap_count = 0;
    push(state, (struct entry){estimate_through(state, 0), 0});
    while (state->heap_count > 0) {
        struct entry best = pop(state);
        if (best.cell == GOAL) {
            *answer = state->costs[GOAL];
            return 0;
        }
        if (best.estimate > estimate_through(state, best.cell))
            continue;
        for (int way = 0; way < DIRECTIONS; way++) {
            uint32_t next = neighbour(best.cell, way);
            if (improve(state, best.cell, next))
                push(state, (struct entry){estimate_through(state, next), next});
        }
    }
    return kt_fail(error, "the goal was never reached");
}

const struct app_task app_search = {"search", sizeof(struct state), create, run};
