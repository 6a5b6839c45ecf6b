/* Seeded random numbers (SplitMix64): the same sequence on every machine. Not for secrets. */
#ifndef KTOLL_RANDOM_H
#define KTOLL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct kt_random {
    uint64_t state;
};

/* A bijection that spreads every input bit over the output: also a good integer hash. */
static inline uint64_t kt_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* One seed gives a different sequence for each stream. */
static inline struct kt_random kt_random_seeded(uint64_t seed, uint64_t stream)
{
    return (struct kt_random){kt_mix(kt_mix(seed + 1) + stream)};
}

static inline uint64_t kt_random_next(struct kt_random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    return kt_mix(random->state);
}

/* Uniform in [0, limit), to within limit / 2^64. */
static inline uint64_t kt_random_below(struct kt_random *random, uint64_t limit)
{
#ifdef __SIZEOF_INT128__
    return (uint64_t)(__extension__((unsigned __int128)kt_random_next(random) * limit) >> 64);
#else
    return limit ? kt_random_next(random) % limit : 0;
#endif
}

/* Uniform in [0, 1). */
static inline double kt_random_real(struct kt_random *random)
{
    return (double)(kt_random_next(random) >> 11) * 0x1p-53;
}

void kt_random_fill(struct kt_random *random, void *buffer, size_t size_bytes);
void kt_random_shuffle(struct kt_random *random, void *items, size_t count, size_t size_bytes);

/* A value that differs between calls and between processes, for seeds and unique names. */
uint64_t kt_random_fresh(void);

#endif
