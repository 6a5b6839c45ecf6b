/* The speed test's answers, worked out with plain arrays and none of the engine's code. */
#ifndef DB_SPEED_MODEL_H
#define DB_SPEED_MODEL_H

#include "data.h"
#include <ktoll/error.h>

/* Returns NULL if there is no memory for it. The data must outlive it. */
struct speed_model *speed_model_create(const struct speed_data *data, struct kt_error *error);
void speed_model_free(struct speed_model *model);

/* Ask for every phase, in order. */
struct speed_answer speed_model_answer(struct speed_model *model, unsigned phase);

/* What a row adds to its table's fingerprint. Columns that the table lacks are 0 or "". */
uint64_t speed_fingerprint(uint32_t a, uint32_t b, const char *c, uint32_t d);
/* After the last phase: that of t1, t2 and so on, counted from 0. */
uint64_t speed_model_fingerprint(const struct speed_model *model, unsigned table);

#endif
