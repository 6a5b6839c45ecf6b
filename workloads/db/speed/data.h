/* The rows and queries of the speed test, as functions of its size and seed. The engine, the model
 * that checks it and the SQLite peer all draw on these. */
#ifndef DB_SPEED_DATA_H
#define DB_SPEED_DATA_H

#include <ktoll/random.h>

enum {
    SPEED_MAX_SIZE = 10000,
    SPEED_NAME_BYTES = 104,
    SPEED_RANGE_SCANS = 25,
    SPEED_PATTERN_SCANS = 10,
    SPEED_LIMIT = 10,
    SPEED_DEFAULT_D = 123,
    SPEED_SUBQUERY_OFFSET = 5,
};

struct speed_data {
    uint64_t seed;
    uint32_t rows;    /* of t1 to t4 */
    uint32_t queries; /* in a phase of indexed ranges */
    uint32_t keys;    /* replaced and looked up in t5 and t6 */
};

/* What a phase found or changed. */
struct speed_answer {
    uint64_t rows, sum;
    uint64_t aside; /* what SQL would not return, such as the values that an update overwrote */
};

struct speed_range {
    uint32_t low, high;
};

struct speed_data speed_data_of(uint64_t size, uint64_t seed);

/* Spells a number below a billion in English, and returns the length. */
size_t speed_spell(uint32_t number, char name[SPEED_NAME_BYTES]);
/* A permutation of 1 to rows. */
uint32_t speed_permute(const struct speed_data *data, uint32_t number);
/* The parameters of a phase's queries: one of 1 to rows, a range of them, a number whose name is a
 * pattern, and a key for t5 and t6. Keys repeat. */
uint32_t speed_pick(const struct speed_data *data, unsigned phase, uint32_t query);
struct speed_range speed_range_of(const struct speed_data *data, unsigned phase, uint32_t query);
uint32_t speed_pattern_of(const struct speed_data *data, unsigned phase, uint32_t query);
uint32_t speed_key_of(const struct speed_data *data, uint32_t query);

/* What a row adds to a query's sum. */
static inline uint64_t speed_weight(uint64_t a, uint64_t b, uint64_t c_length)
{
    return a + 3 * b + 7 * c_length;
}

/* Folds an answer, as SQL would return it, into those of the phases before. */
static inline uint64_t speed_digest(uint64_t digest, struct speed_answer answer)
{
    return kt_mix(kt_mix(digest + answer.rows + 1) + answer.sum);
}

#endif
