/* Byte strings: stored integers (little-endian), key order, hashing and growing buffers. */
#ifndef LSM_BYTES_H
#define LSM_BYTES_H

#include "workloads/lib/lsm/lsm.h"
#include <endian.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>

/* What a look-up in one place says. A removal hides whatever older places hold. */
enum lsm_answer { LSM_ERROR = -1, LSM_ABSENT, LSM_FOUND, LSM_REMOVED };

#define lsm_damaged(error, ...) kt_fail_code(error, EBADMSG, __VA_ARGS__)

#define LSM_INTEGER(bits)                                                                          \
    static inline uint##bits##_t lsm_load##bits(const void *from)                                  \
    {                                                                                              \
        uint##bits##_t value;                                                                      \
        memcpy(&value, from, sizeof value);                                                        \
        return le##bits##toh(value);                                                               \
    }                                                                                              \
    static inline void lsm_store##bits(void *to, uint64_t value)                                   \
    {                                                                                              \
        uint##bits##_t stored = htole##bits((uint##bits##_t)value);                                \
        memcpy(to, &stored, sizeof stored);                                                        \
    }
LSM_INTEGER(16)
LSM_INTEGER(32)
LSM_INTEGER(64)

static inline size_t lsm_min(size_t left, size_t right)
{
    return left < right ? left : right;
}

static inline const uint8_t *lsm_at(struct kt_bytes bytes, size_t offset)
{
    return (const uint8_t *)bytes.data + offset;
}

/* Unlike memcpy, takes an empty string's NULL. Returns the end of the copy. */
static inline uint8_t *lsm_copy(void *to, struct kt_bytes bytes)
{
    if (bytes.size)
        memcpy(to, bytes.data, bytes.size);
    return (uint8_t *)to + bytes.size;
}

/* One byte more than any stored key keeps the place of a longer one among them. */
enum { LSM_KEY_COPY_BYTES = KT_LSM_MAX_KEY_BYTES + 1 };

/* A caller's key may be the result of its last read, in memory that the next one reuses. */
static inline struct kt_bytes lsm_copy_key(uint8_t *copy, struct kt_bytes key)
{
    key.size = lsm_min(key.size, LSM_KEY_COPY_BYTES);
    lsm_copy(copy, key);
    return (struct kt_bytes){copy, key.size};
}

/* Inline, since keys are short and a call to memcmp costs more than the comparison. */
static inline size_t lsm_shared_prefix(struct kt_bytes left, struct kt_bytes right)
{
    size_t limit = lsm_min(left.size, right.size), shared = 0;
    for (; shared + 8 <= limit; shared += 8) {
        uint64_t difference = lsm_load64(lsm_at(left, shared)) ^ lsm_load64(lsm_at(right, shared));
        if (difference)
            return shared + (size_t)__builtin_ctzll(difference) / 8;
    }
    while (shared < limit && *lsm_at(left, shared) == *lsm_at(right, shared))
        shared++;
    return shared;
}

static inline int lsm_compare(struct kt_bytes left, struct kt_bytes right)
{
    size_t shared = lsm_shared_prefix(left, right);
    if (shared < left.size && shared < right.size)
        return *lsm_at(left, shared) - *lsm_at(right, shared);
    return (left.size > right.size) - (left.size < right.size);
}

/* Eight bytes of a key from an offset, padded with zeros, as a number that sorts as they do. */
static inline uint64_t lsm_key_word(struct kt_bytes key, size_t offset)
{
    if (offset >= key.size)
        return 0;
    if (key.size >= 8) {
        size_t start = lsm_min(offset, key.size - 8);
        return __builtin_bswap64(lsm_load64(lsm_at(key, start))) << (8 * (offset - start));
    }
    uint64_t word = 0;
    for (size_t i = offset; i < key.size; i++)
        word |= (uint64_t)*lsm_at(key, i) << (56 - 8 * (i - offset));
    return word;
}

/* Part of the stored format, through the Bloom filters. */
static inline uint64_t lsm_hash(struct kt_bytes key)
{
    uint64_t hash = key.size;
    for (size_t offset = 0; offset < key.size; offset += 8)
        hash = kt_mix(hash ^ lsm_key_word(key, offset));
    return hash;
}

/* Maps 32 random bits to [0, limit) without a division. */
static inline size_t lsm_scale(uint32_t bits, size_t limit)
{
    return (size_t)(((uint64_t)bits * limit) >> 32);
}

/* Start from {0}; free data. */
struct lsm_buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Keeps the contents. On success data is not NULL. */
static inline int lsm_reserve(struct lsm_buffer *buffer, size_t total_bytes, struct kt_error *error)
{
    if (buffer->data && total_bytes <= buffer->capacity)
        return 0;
    size_t capacity = total_bytes + total_bytes / 2 + 64;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return kt_fail_code(error, ENOMEM, "allocate a buffer of %zu bytes", capacity);
    buffer->data = data;
    buffer->capacity = capacity;
    return 0;
}

static inline int lsm_append(struct lsm_buffer *buffer, struct kt_bytes bytes,
                             struct kt_error *error)
{
    if (lsm_reserve(buffer, buffer->size + bytes.size, error))
        return -1;
    lsm_copy(buffer->data + buffer->size, bytes);
    buffer->size += bytes.size;
    return 0;
}

static inline struct kt_bytes lsm_contents(const struct lsm_buffer *buffer)
{
    return (struct kt_bytes){buffer->data, buffer->size};
}

#endif
