/* Results made up for tests, which go through the real loader and the real comparison. */
#ifndef TESTS_HARNESS_COMPARE_FIXTURE_H
#define TESTS_HARNESS_COMPARE_FIXTURE_H

#include "harness/compare/comparison.h"
#include "tests/support/test.h"

#include <math.h>

#define VALUES(...) (const double[]){__VA_ARGS__}, KT_LENGTH(((const double[]){__VA_ARGS__}))
#define assert_near(value, expected, tolerance) ck_assert_double_eq_tol(value, expected, tolerance)

/* Sets a member from JSON in which ' stands for ". */
struct kt_json *fixture_set(struct kt_json *object, const char *key, const char *format, ...)
    KT_PRINTF(3);
/* A run without tests. Hosts and boots are numbered from 1. */
struct kt_json *fixture_run(const char *label, unsigned host, unsigned boot);
/* Adds a test whose rounds took these times. */
struct kt_json *fixture_test(struct kt_json *run, const char *id, const double *times,
                             size_t count);
/* The same with five rounds within 0.2% of that time. */
struct kt_json *fixture_steady(struct kt_json *run, const char *id, double time);

/* Makes the run a boot of that block of a plan. Boots that name one experiment took turns. */
void fixture_in_block(struct kt_json *run, unsigned block, const char *experiment);

/* Each adds to the one set that this file keeps, and frees the documents. */
void fixture_load(struct kt_json *document);
void fixture_load_ab(struct kt_json *a, struct kt_json *b);
/* Of any number of sides. */
void fixture_load_sides(struct kt_json *const *sides, size_t count);
void fixture_load_text(const char *contents);
/* An attribute plan: "default", "off", and the mitigations "pti" and "ibrs". */
void fixture_load_plan(unsigned boots);
struct result_set *fixture_results(void);

/* Compares under settings such as "weights=metric". The result lasts until the next call. */
const struct comparison *fixture_compare(const char *text);
/* The same, for settings that must be refused; returns the message. */
const char *fixture_refusal(const char *text);

const struct comparison_test *fixture_row(const struct comparison_side *side, const char *id);
/* Each string lasts until the next of these calls. */
const char *fixture_sentences(const struct comparison_warnings *warnings);
const char *fixture_result(const struct comparison_side *side);
const char *fixture_method(const struct comparison_side *side);
/* The gate's sentence and its causes. */
const char *fixture_gate(void);

#endif
