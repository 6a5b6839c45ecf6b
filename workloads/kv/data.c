#include "data.h"

#include <endian.h>
#include <inttypes.h>
#include <ktoll/random.h>
#include <stdlib.h>
#include <string.h>

/* Values are cut from a pool of about 1 MiB, made of pieces that each repeat a random start. The
 * count is prime, so that no stride through the pieces has a short cycle. */
enum { PIECE_BYTES = 100, PIECES = 10487, VERSION_STRIDE = 4099 };

#define ZEROS UINT64_C(0x3030303030303030)

int kv_data_create(struct kv_data *data, double compression_ratio, struct kt_error *error)
{
    size_t pool_bytes = (size_t)PIECES * PIECE_BYTES + data->value_bytes;
    data->pool = malloc(pool_bytes);
    data->versions = calloc(data->key_count, sizeof *data->versions);
    if (!data->pool || !data->versions)
        return kt_fail_code(error, ENOMEM, "allocate the record of %" PRIu64 " keys",
                            data->key_count);
    size_t random_bytes = (size_t)(compression_ratio * PIECE_BYTES + 0.5);
    random_bytes += !random_bytes;
    struct kt_random random = kt_random_seeded(0, 0);
    for (size_t start = 0; start < pool_bytes; start += PIECE_BYTES)
        for (size_t i = start; i < start + PIECE_BYTES && i < pool_bytes; i++)
            data->pool[i] = i - start < random_bytes
                                ? (uint8_t)(' ' + kt_random_below(&random, '~' - ' ' + 1))
                                : data->pool[i - random_bytes];
    return 0;
}

void kv_data_free(struct kv_data *data)
{
    free(data->pool);
    free(data->versions);
}

void kv_data_forget(struct kv_data *data)
{
    memset(data->versions, KV_UNTOUCHED, data->key_count);
}

void kv_data_next_version(struct kv_data *data)
{
    if (++data->version < KV_FIRST_VERSION)
        data->version = KV_FIRST_VERSION;
}

static unsigned version_of(const struct kv_data *data, uint64_t number)
{
    return atomic_load_explicit(&data->versions[number], memory_order_relaxed);
}

uint64_t kv_data_live_keys(const struct kv_data *data)
{
    uint64_t count = 0;
    for (uint64_t number = 0; number < data->key_count; number++)
        count += version_of(data, number) >= KV_FIRST_VERSION;
    return count;
}

/* Eight digits at once, the first in the lowest byte: each step splits every lane in two. */
static uint64_t to_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t high_twos = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = high_twos | (fours - 100 * high_twos) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return ZEROS | tens | (twos - 10 * tens) << 8;
}

static bool from_digits(uint64_t word, uint64_t *number)
{
    uint64_t ones = word ^ ZEROS;
    uint64_t twos = (ones * 10 + (ones >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = (twos * 100 + (twos >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *number = (uint32_t)(fours * 10000 + (fours >> 32));
    return !((ones | (ones + UINT64_C(0x0606060606060606))) & UINT64_C(0xf0f0f0f0f0f0f0f0));
}

/* A binary key of under 8 bytes holds the number's low bytes. */
static unsigned unused_bits(const struct kv_data *data)
{
    return data->key_bytes < 8 ? 8 * (8 - (unsigned)data->key_bytes) : 0;
}

struct kt_bytes kv_key(const struct kv_data *data, uint64_t number, uint8_t *room)
{
    uint64_t words[2] = {htobe64(number << unused_bits(data)), ZEROS};
    if (!data->binary_keys) {
        words[0] = htole64(to_digits(number / 100000000));
        words[1] = htole64(to_digits(number % 100000000));
    }
    memcpy(room, words, sizeof words);
    if (data->key_bytes > sizeof words)
        memset(room + sizeof words, '0', data->key_bytes - sizeof words);
    return (struct kt_bytes){room, data->key_bytes};
}

bool kv_key_number(const struct kv_data *data, struct kt_bytes key, uint64_t *number)
{
    uint64_t words[2] = {0, ZEROS}, high, low;
    if (key.size != data->key_bytes)
        return false;
    if (key.size < sizeof words)
        memcpy(words, key.data, key.size);
    else
        memcpy(words, key.data, sizeof words); /* a fixed size needs no call */
    for (size_t i = sizeof words; i < key.size; i++)
        if (((const char *)key.data)[i] != '0')
            return false;
    if (data->binary_keys) {
        *number = be64toh(words[0]) >> unused_bits(data);
        return words[1] == ZEROS;
    }
    if (!from_digits(le64toh(words[0]), &high) || !from_digits(le64toh(words[1]), &low))
        return false;
    *number = high * 100000000 + low;
    return true;
}

/* Neighbouring keys share no bytes, which would let a block compress too well. */
struct kt_bytes kv_value(const struct kv_data *data, uint64_t number, unsigned version)
{
    uint64_t stride = (data->value_bytes + PIECE_BYTES - 1) / PIECE_BYTES;
    uint64_t piece = (number * stride + version * VERSION_STRIDE) % PIECES;
    return (struct kt_bytes){data->pool + piece * PIECE_BYTES, data->value_bytes};
}

bool kv_agrees(const struct kv_data *data, uint64_t number, unsigned version,
               const struct kt_bytes *value)
{
    if (version < KV_FIRST_VERSION)
        return !value || (version == KV_UNTOUCHED && data->inherited);
    return value && value->size == data->value_bytes &&
           memcmp(value->data, kv_value(data, number, version).data, value->size) == 0;
}

int kv_wrong_answer(uint64_t number, unsigned version, const struct kt_bytes *value,
                    struct kt_error *error)
{
    return kt_fail(error, "key %" PRIu64 " %s", number,
                   !value                       ? "was written, but is missing"
                   : version < KV_FIRST_VERSION ? "should be absent, but has a value"
                                                : "has a wrong value");
}

int kv_walk_check(struct kv_walk *walk, const struct kv_data *data,
                  const struct kt_lsm_entry *entry, struct kt_error *error)
{
    uint64_t number;
    if (!kv_key_number(data, entry->key, &number) || number >= data->key_count)
        return data->inherited ? 0 : kt_fail(error, "the store has a key that was never written");
    if (number < walk->next_number)
        return kt_fail(error, "key %" PRIu64 " is out of order", number);
    unsigned version = version_of(data, number);
    if (!kv_agrees(data, number, version, &entry->value))
        return kv_wrong_answer(number, version, &entry->value, error);
    walk->next_number = number + 1;
    walk->live_keys += version >= KV_FIRST_VERSION;
    return 0;
}

/* Only the start of a gap, or each seek in a sparse store would scan the whole record. */
int kv_walk_check_gap(const struct kv_data *data, uint64_t from, const struct kt_lsm_entry *entry,
                      struct kt_error *error)
{
    enum { CHECKED_KEYS = 32 };
    uint64_t end = data->key_count;
    if (entry && !kv_key_number(data, entry->key, &end))
        return 0;
    for (uint64_t number = from;
         number < end && number < data->key_count && number < from + CHECKED_KEYS; number++)
        if (version_of(data, number) >= KV_FIRST_VERSION)
            return kv_wrong_answer(number, version_of(data, number), NULL, error);
    return 0;
}

int kv_walk_finish(const struct kv_walk *walk, uint64_t expected_keys, struct kt_error *error)
{
    if (walk->live_keys == expected_keys)
        return 0;
    return kt_fail(error, "the store has %" PRIu64 " of the %" PRIu64 " keys that were written",
                   walk->live_keys, expected_keys);
}

int kv_data_audit(const struct kv_data *data, struct kt_lsm_session *session,
                  struct kt_error *error)
{
    struct kv_walk walk = {0};
    struct kt_lsm_entry entry;
    struct kt_lsm_cursor *cursor = kt_lsm_cursor_open(session);
    int more = kt_lsm_seek(cursor, (struct kt_bytes){0}, &entry, error);
    while (more > 0)
        more = kv_walk_check(&walk, data, &entry, error) ? -1 : kt_lsm_next(cursor, &entry, error);
    kt_lsm_cursor_close(cursor);
    return more < 0 ? -1 : kv_walk_finish(&walk, kv_data_live_keys(data), error);
}
