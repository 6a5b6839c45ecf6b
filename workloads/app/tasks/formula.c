#include "formula.h"

void formula_derive(struct heap *heap)
{
    struct heap_object **slot = &heap->stack[heap->depth - 1];
    ((const struct formula_class *)(*slot)->class)->derive(heap, slot);
    *slot = heap_pop(heap);
}

static uint64_t part(const struct heap_object *formula, size_t index, uint64_t x)
{
    return formula_evaluate(formula->references[index], x);
}

static void push_part(struct heap *heap, struct heap_object *const *slot, size_t index)
{
    heap_push(heap, (*slot)->references[index]);
}

static void push_derivative(struct heap *heap, struct heap_object *const *slot, size_t index)
{
    push_part(heap, slot, index);
    formula_derive(heap);
}

static uint64_t evaluate_constant(const struct heap_object *formula, uint64_t x)
{
    (void)x;
    return formula->value;
}

static uint64_t evaluate_variable(const struct heap_object *formula, uint64_t x)
{
    (void)formula;
    return x;
}

static uint64_t evaluate_negation(const struct heap_object *formula, uint64_t x)
{
    return -part(formula, 0, x);
}

static uint64_t evaluate_square(const struct heap_object *formula, uint64_t x)
{
    uint64_t base = part(formula, 0, x);
    return base * base;
}

static uint64_t evaluate_sum(const struct heap_object *formula, uint64_t x)
{
    return part(formula, 0, x) + part(formula, 1, x);
}

static uint64_t evaluate_difference(const struct heap_object *formula, uint64_t x)
{
    return part(formula, 0, x) - part(formula, 1, x);
}

static uint64_t evaluate_product(const struct heap_object *formula, uint64_t x)
{
    return part(formula, 0, x) * part(formula, 1, x);
}

static void derive_leaf(struct heap *heap, struct heap_object *const *slot)
{
    heap_make(heap, &formula_constant.layout, (*slot)->class == &formula_variable.layout);
}

/* The same operation on the derivatives of the parts. */
static void derive_linear(struct heap *heap, struct heap_object *const *slot)
{
    const struct heap_class *class = (*slot)->class;
    for (size_t index = 0; index < class->reference_count; index++)
        push_derivative(heap, slot, index);
    heap_make(heap, class, 0);
}

static void derive_square(struct heap *heap, struct heap_object *const *slot)
{
    heap_make(heap, &formula_constant.layout, 2);
    push_part(heap, slot, 0);
    heap_make(heap, &formula_product.layout, 0);
    push_derivative(heap, slot, 0);
    heap_make(heap, &formula_product.layout, 0);
}

static void derive_product(struct heap *heap, struct heap_object *const *slot)
{
    for (size_t index = 0; index < 2; index++) {
        push_derivative(heap, slot, index);
        push_part(heap, slot, 1 - index);
        heap_make(heap, &formula_product.layout, 0);
    }
    heap_make(heap, &formula_sum.layout, 0);
}

const struct formula_class formula_constant = {{0}, evaluate_constant, derive_leaf};
const struct formula_class formula_variable = {{0}, evaluate_variable, derive_leaf};
const struct formula_class formula_negation = {{1}, evaluate_negation, derive_linear};
const struct formula_class formula_square = {{1}, evaluate_square, derive_square};
const struct formula_class formula_sum = {{2}, evaluate_sum, derive_linear};
const struct formula_class formula_difference = {{2}, evaluate_difference, derive_linear};
const struct formula_class formula_product = {{2}, evaluate_product, derive_product};
