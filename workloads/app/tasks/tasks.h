/* The tasks that the suites are made of. Each file says where its expected answer comes from. */
#ifndef APP_TASKS_H
#define APP_TASKS_H

#include "../suite.h"

extern const struct app_task app_queens, app_sieve, app_pancakes, app_integral, app_ackermann,
    app_startup; /* scripts.c */
extern const struct app_task app_fft, app_search, app_json, app_sha256, app_regex;
extern const struct app_task app_algebra, app_convolution, app_collisions;

/* Folds a value into an answer, so that every value and its place in the order matter. */
static inline uint64_t app_fold(uint64_t answer, uint64_t value)
{
    return kt_mix(answer + value + 1);
}

#endif
