/* A Bloom filter whose probes for one key all fall in one cache line. */
#ifndef LSM_BLOOM_H
#define LSM_BLOOM_H

#include "bytes.h"

enum { LSM_BLOOM_LINE_BYTES = 64, LSM_BLOOM_MAX_PROBES = 16 };

/* With no lines, it admits every key. */
struct lsm_bloom {
    uint8_t *bits;
    size_t lines;
    unsigned probes;
};

static inline uint8_t *lsm_bloom_line(const struct lsm_bloom *bloom, uint64_t hash)
{
    return bloom->bits + lsm_scale((uint32_t)(hash >> 32), bloom->lines) * LSM_BLOOM_LINE_BYTES;
}

static inline unsigned lsm_bloom_next_bit(uint64_t *hash)
{
    *hash *= UINT64_C(0x9e3779b97f4a7c15);
    return (unsigned)(*hash >> 55);
}

static inline void lsm_bloom_add(const struct lsm_bloom *bloom, uint64_t hash)
{
    uint8_t *line = lsm_bloom_line(bloom, hash);
    for (unsigned probe = 0; probe < bloom->probes; probe++) {
        unsigned bit = lsm_bloom_next_bit(&hash);
        line[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
}

static inline bool lsm_bloom_admits(const struct lsm_bloom *bloom, uint64_t hash)
{
    if (!bloom->lines)
        return true;
    const uint8_t *line = lsm_bloom_line(bloom, hash);
    unsigned all_set = 1;
    for (unsigned probe = 0; probe < bloom->probes; probe++) {
        unsigned bit = lsm_bloom_next_bit(&hash);
        all_set &= (unsigned)line[bit / 8] >> bit % 8;
    }
    return all_set;
}

#endif
