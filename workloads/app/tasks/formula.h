/* Formulas in x as trees of objects, with arithmetic modulo 2^64. */
#ifndef APP_FORMULA_H
#define APP_FORMULA_H

#include "heap.h"

struct formula_class {
    struct heap_class layout;
    uint64_t (*evaluate)(const struct heap_object *formula, uint64_t x);
    /* Pushes the derivative of the formula in that slot of the stack. */
    void (*derive)(struct heap *heap, struct heap_object *const *slot);
};

/* A constant's value is its object's. */
extern const struct formula_class formula_constant, formula_variable, formula_negation,
    formula_square, formula_sum, formula_difference, formula_product;

static inline uint64_t formula_evaluate(const struct heap_object *formula, uint64_t x)
{
    return ((const struct formula_class *)formula->class)->evaluate(formula, x);
}

/* Replaces the formula on top of the stack by its derivative. */
void formula_derive(struct heap *heap);

#endif
