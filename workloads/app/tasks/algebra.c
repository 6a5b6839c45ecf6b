/* A run makes new formulas, differentiates each twice and evaluates the result. Each formula also
 * replaces an old one in a splay tree, so the collector always has live objects to move, and the
 * old one is evaluated a last time. The expected values come from carrying numbers, not objects,
 * through the rules of differentiation. */
#include "tasks.h"

#include "formula.h"

enum { FORMULAS = 48, DEPTH = 4, HEAP_BYTES = 512 << 10 };
enum { LEFT, RIGHT, KEPT_FORMULA, TREE_SLOT = 0 };

static const struct heap_class tree_node = {3};

/* A function and its first two derivatives, at one point. */
struct jet {
    uint64_t value, slope, curve;
};

struct state {
    struct heap heap;
    struct kt_random keys;
    uint64_t x, kept_count;
};

/* The shapes are the same in every run, and so is the work. */
static struct kt_random shape_of(uint64_t number)
{
    return kt_random_seeded(0, number % FORMULAS);
}

static const struct formula_class *draw_class(struct kt_random *shape, int depth)
{
    static const struct formula_class *const inner[] = {
        &formula_sum,     &formula_difference, &formula_product, &formula_sum,
        &formula_product, &formula_negation,   &formula_square};
    if (depth == 0)
        return kt_random_below(shape, 2) ? &formula_variable : &formula_constant;
    return inner[kt_random_below(shape, KT_LENGTH(inner))];
}

static void push_formula(struct heap *heap, struct kt_random *shape, int depth)
{
    const struct formula_class *class = draw_class(shape, depth);
    for (size_t index = 0; index < class->layout.reference_count; index++)
        push_formula(heap, shape, depth - 1);
    heap_make(heap, &class->layout, class == &formula_constant ? kt_random_next(shape) : 0);
}

static struct jet jet_of(struct kt_random *shape, int depth, uint64_t x)
{
    const struct formula_class *class = draw_class(shape, depth);
    if (depth == 0)
        return class == &formula_variable ? (struct jet){x, 1, 0}
                                          : (struct jet){kt_random_next(shape), 0, 0};
    struct jet f = jet_of(shape, depth - 1, x);
    if (class == &formula_negation)
        return (struct jet){-f.value, -f.slope, -f.curve};
    struct jet g = class == &formula_square ? f : jet_of(shape, depth - 1, x);
    if (class == &formula_sum)
        return (struct jet){f.value + g.value, f.slope + g.slope, f.curve + g.curve};
    if (class == &formula_difference)
        return (struct jet){f.value - g.value, f.slope - g.slope, f.curve - g.curve};
    return (struct jet){f.value * g.value, f.slope * g.value + f.value * g.slope,
                        f.curve * g.value + 2 * f.slope * g.slope + f.value * g.curve};
}

/* Top-down: makes the node with the key, which must be there, the root. */
static struct heap_object *splay(struct heap_object *node, uint64_t key)
{
    struct heap_object *sides[2] = {NULL, NULL}, **ends[2] = {&sides[LEFT], &sides[RIGHT]};
    while (node->value != key) {
        int way = key > node->value;
        struct heap_object *child = node->references[way];
        if (child->value != key && (key > child->value) == way) {
            node->references[way] = child->references[!way];
            child->references[!way] = node;
            node = child;
        }
        *ends[!way] = node;
        ends[!way] = &node->references[way];
        node = node->references[way];
    }
    for (int way = LEFT; way <= RIGHT; way++) {
        *ends[way] = node->references[way];
        node->references[way] = sides[way];
    }
    return node;
}

/* A balanced tree of the keys from `low` up to `high`. Key n holds a formula of shape n. */
static void push_tree(struct heap *heap, uint64_t low, uint64_t high)
{
    if (low == high) {
        heap_push(heap, NULL);
        return;
    }
    uint64_t key = low + (high - low) / 2;
    struct kt_random shape = shape_of(key);
    push_tree(heap, low, key);
    push_tree(heap, key + 1, high);
    push_formula(heap, &shape, DEPTH);
    heap_make(heap, &tree_node, key);
}

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    (void)error;
    struct state *state = job->state;
    state->x = kt_random_next(random) | 1;
    state->keys = kt_random_seeded(kt_random_next(random), 0);
    state->kept_count = job->size;
    heap_create(&state->heap, HEAP_BYTES);
    push_tree(&state->heap, 0, state->kept_count * FORMULAS);
    for (uint64_t number = 0; number < FORMULAS; number++) {
        struct kt_random shape = shape_of(number);
        struct jet jet = jet_of(&shape, DEPTH, state->x);
        job->expected = app_fold(app_fold(job->expected, jet.value), jet.curve);
    }
    return 0;
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    (void)error;
    struct state *state = job->state;
    struct heap *heap = &state->heap;
    for (uint64_t number = 0; number < FORMULAS; number++) {
        struct kt_random shape = shape_of(number);
        push_formula(heap, &shape, DEPTH);

        uint64_t key = kt_random_below(&state->keys, state->kept_count) * FORMULAS + number;
        struct heap_object *root = heap->stack[TREE_SLOT] = splay(heap->stack[TREE_SLOT], key);
        *answer = app_fold(*answer, formula_evaluate(root->references[KEPT_FORMULA], state->x));
        root->references[KEPT_FORMULA] = heap->stack[heap->depth - 1];

        formula_derive(heap);
        formula_derive(heap);
        *answer = app_fold(*answer, formula_evaluate(heap_pop(heap), state->x));
    }
    return 0;
}

static void destroy(struct app_job *job)
{
    heap_destroy(&((struct state *)job->state)->heap);
}

/* The size is the number of live copies of each formula. */
const struct app_task app_algebra = {"algebra", sizeof(struct state), create, run, destroy,
                                     .size = 8};
