/* What the JSON of a comparison, a history and a bisection have in common. */
#ifndef HARNESS_REPORT_JSON_H
#define HARNESS_REPORT_JSON_H

#include "harness/compare/comparison.h"

/* Frees the sentence. */
void json_put_sentence(struct kt_json *object, const char *key, char *sentence);
void json_put_ratio(struct kt_json *object, struct comparison_ratio ratio);
/* Appends an object to the array, and returns it. */
struct kt_json *json_put_difference(struct kt_json *array, const char *key,
                                    const char *baseline_value, const char *value);

#endif
