/* Spheres, boxes and upright capsules fly about a cube and bounce off its walls. Each frame finds
 * those that touch: a grid of linked lists proposes pairs, and a test chosen by both shapes
 * decides. The expected contacts come from positions in closed form and one general test of every
 * pair. */
#include "tasks.h"

#include <stdlib.h>
#include <string.h>

enum {
    AXES = 3,
    UP = 2,
    FRAMES = 4,
    CELL_SIDE = 64,
    MAX_REACH = CELL_SIDE / 2 - 1,
    MAX_SPEED = 40
};
enum { NONE = -1 };

enum shape { SPHERE, BOX, CAPSULE, SHAPE_COUNT };

/* Every shape is a box, perhaps flat or a point, grown by a radius. */
struct body {
    enum shape shape;
    int position[AXES], velocity[AXES], half[AXES], radius;
    int next_in_cell;
};

struct state {
    int count, cells_per_side, limit; /* positions run from 0 to the limit */
    struct body *start, *bodies;
    int *cells; /* with an empty layer all round, so that every body has 27 to look in */
    size_t cell_count;
};

static int squared(int value)
{
    return value * value;
}

static int distance(const struct body *a, const struct body *b, int axis)
{
    return abs(a->position[axis] - b->position[axis]);
}

static int beyond(int length, int reach)
{
    return length > reach ? length - reach : 0;
}

static bool spheres(const struct body *a, const struct body *b)
{
    return squared(distance(a, b, 0)) + squared(distance(a, b, 1)) + squared(distance(a, b, UP)) <=
           squared(a->radius + b->radius);
}

static bool boxes(const struct body *a, const struct body *b)
{
    for (int axis = 0; axis < AXES; axis++)
        if (distance(a, b, axis) > a->half[axis] + b->half[axis])
            return false;
    return true;
}

/* A sphere is a capsule of no height. */
static bool capsules(const struct body *a, const struct body *b)
{
    int rise = beyond(distance(a, b, UP), a->half[UP] + b->half[UP]);
    return squared(distance(a, b, 0)) + squared(distance(a, b, 1)) + squared(rise) <=
           squared(a->radius + b->radius);
}

static bool box_and_round(const struct body *box, const struct body *round)
{
    return squared(beyond(distance(box, round, 0), box->half[0])) +
               squared(beyond(distance(box, round, 1), box->half[1])) +
               squared(beyond(distance(box, round, UP), box->half[UP] + round->half[UP])) <=
           squared(round->radius);
}

static bool round_and_box(const struct body *round, const struct body *box)
{
    return box_and_round(box, round);
}

static bool (*const tests[SHAPE_COUNT][SHAPE_COUNT])(const struct body *, const struct body *) = {
    [SPHERE] = {spheres, round_and_box, capsules},
    [BOX] = {box_and_round, boxes, box_and_round},
    [CAPSULE] = {capsules, round_and_box, capsules},
};

/* Contacts are added up, so the order in which they are found does not matter. */
static uint64_t contact(int frame, int first, int second)
{
    return kt_mix((uint64_t)frame << 48 | (uint64_t)first << 24 | (uint64_t)second);
}

static bool touch_in_general(const struct body *a, const struct body *b)
{
    int64_t sum = 0;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t gap = llabs(a->position[axis] - b->position[axis]) - a->half[axis] - b->half[axis];
        if (gap > CELL_SIDE)
            return false;
        sum += gap > 0 ? gap * gap : 0;
    }
    return sum <= squared(a->radius + b->radius);
}

/* Bouncing between two walls folds a straight flight into a triangle wave. */
static uint64_t expected_contacts(struct state *state, int frame)
{
    uint64_t contacts = 0;
    for (int index = 0; index < state->count; index++) {
        struct body *body = &state->bodies[index];
        *body = state->start[index];
        for (int axis = 0; axis < AXES; axis++) {
            int flown = abs(body->position[axis] + frame * body->velocity[axis]);
            body->position[axis] = state->limit - abs(flown % (2 * state->limit) - state->limit);
        }
        for (int other = 0; other < index; other++)
            if (touch_in_general(body, &state->bodies[other]))
                contacts += contact(frame, other, index);
    }
    return contacts;
}

static int draw(struct kt_random *random, int least, int most)
{
    return least + (int)kt_random_below(random, (uint64_t)most - (uint64_t)least + 1);
}

static struct body draw_body(struct kt_random *random, int limit)
{
    struct body body = {.shape = (enum shape)draw(random, 0, SHAPE_COUNT - 1)};
    if (body.shape != BOX)
        body.radius = draw(random, MAX_REACH / 4, MAX_REACH * 3 / 4);
    for (int axis = 0; axis < AXES; axis++) {
        body.position[axis] = draw(random, 0, limit);
        body.velocity[axis] = draw(random, -MAX_SPEED, MAX_SPEED);
        if (body.shape == BOX || (body.shape == CAPSULE && axis == UP))
            body.half[axis] = draw(random, 1, MAX_REACH - body.radius);
    }
    return body;
}

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    (void)random, (void)error; /* another scene would be another amount of work */
    struct state *state = job->state;
    int side = 1;
    while (2 * side * side * side < (int)job->size)
        side++;
    *state = (struct state){(int)job->size, side + 2, side * CELL_SIDE - 1};
    state->cell_count = (size_t)(side + 2) * (size_t)squared(side + 2);
    state->start = kt_allocate(job->size, sizeof *state->start);
    state->bodies = kt_allocate(job->size, sizeof *state->bodies);
    state->cells = kt_allocate(state->cell_count, sizeof *state->cells);
    struct kt_random scene = kt_random_seeded(0, 0);
    for (int index = 0; index < state->count; index++)
        state->start[index] = draw_body(&scene, state->limit);
    for (int frame = 1; frame <= FRAMES; frame++)
        job->expected += expected_contacts(state, frame);
    return 0;
}

static void fly(struct body *body, int limit)
{
    for (int axis = 0; axis < AXES; axis++) {
        int reached = body->position[axis] + body->velocity[axis];
        if (reached < 0 || reached > limit) {
            reached = reached < 0 ? -reached : 2 * limit - reached;
            body->velocity[axis] = -body->velocity[axis];
        }
        body->position[axis] = reached;
    }
}

/* Tests a body against those already in the grid, then puts it in. */
static uint64_t insert(struct state *state, int frame, int index)
{
    struct body *body = &state->bodies[index];
    int side = state->cells_per_side, home = 0;
    uint64_t contacts = 0;
    for (int axis = 0; axis < AXES; axis++)
        home = home * side + body->position[axis] / CELL_SIDE + 1;
    for (int near = 0; near < 27; near++) {
        int cell = home + ((near / 9 - 1) * side + near / 3 % 3 - 1) * side + near % 3 - 1;
        for (int other = state->cells[cell]; other != NONE;) {
            const struct body *candidate = &state->bodies[other];
            if (tests[body->shape][candidate->shape](body, candidate))
                contacts += contact(frame, other, index);
            other = candidate->next_in_cell;
        }
    }
    body->next_in_cell = state->cells[home];
    state->cells[home] = index;
    return contacts;
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    (void)error;
    struct state *state = job->state;
    memcpy(state->bodies, state->start, job->size * sizeof *state->bodies);
    for (int frame = 1; frame <= FRAMES; frame++) {
        memset(state->cells, NONE, state->cell_count * sizeof *state->cells);
        for (int index = 0; index < state->count; index++) {
            fly(&state->bodies[index], state->limit);
            *answer += insert(state, frame, index);
        }
    }
    return 0;
}

static void destroy(struct app_job *job)
{
    struct state *state = job->state;
    free(state->start);
    free(state->bodies);
    free(state->cells);
}

/* The size is the number of bodies. */
const struct app_task app_collisions = {"collisions", sizeof(struct state), create, run,
                                        destroy,      .size = 250};
