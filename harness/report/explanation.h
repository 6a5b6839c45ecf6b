/* The explanations of `ab --explain`, as every format tells them. */
#ifndef HARNESS_REPORT_EXPLANATION_H
#define HARNESS_REPORT_EXPLANATION_H

#include "harness/compare/explanation.h"

/* A line of the table. Those before the last add up to it. */
struct explanation_line {
    struct explanation_row row; /* always named */
    double difference_ns;
    char *note;
    bool is_total;
};

struct explanation_table {
    struct explanation_line *lines;
    size_t line_count;
    char *more;              /* that a line's name points to */
    struct kt_strings below; /* sentences */
};

struct explanation_table explanation_table(const struct comparison_side *side,
                                           const struct comparison_test *test);
void explanation_table_free(struct explanation_table *table);
/* Says why none of the side's explanations is shown; "" if one is, or it has none. */
const char *explanation_absence(const struct comparison_side *side);

/* "281 ns", "1.2 ms"; and "+250 ns to +312 ns". Both are "" for NaN. */
struct kt_short_text explanation_time(double ns);
struct kt_short_text explanation_interval(struct stats_interval interval);

/* Adds "explain" to a test's object, if it has an explanation. */
void explanation_put_json(struct kt_json *object, const struct comparison_side *side,
                          const struct comparison_test *test);

/* known_functions.c */

/* The mitigation that a kernel function belongs to, or NULL. */
const char *function_mitigation(const char *name);
/* Whether it turns interrupts back on, and so takes the timer's hits for the time before. */
bool function_enables_interrupts(const char *name);

#endif
