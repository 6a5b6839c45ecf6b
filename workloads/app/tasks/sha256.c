/* SHA-256 in plain integer code, as a script would compute it. The expected answer is the start of
 * what `seq 3000 | sha256sum` prints. */
#include "tasks.h"

#include <math.h>
#include <string.h>

enum { LAST_NUMBER = 3000, BLOCK_BYTES = 64, ROUNDS = 64, WORDS = 8, REPEATS = 4 };

#define DIGEST_START UINT64_C(0x2e57c67a8bbe706a)

struct state {
    uint32_t initial[WORDS], constants[ROUNDS];
    struct kt_text message;
};

static uint32_t fraction_bits(double root)
{
    return (uint32_t)((root - floor(root)) * 0x1p32);
}

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    (void)random, (void)error;
    struct state *state = job->state;
    /* The standard's constants are the fractions of the roots of the first primes. */
    for (unsigned number = 2, found = 0; found < ROUNDS; number++) {
        unsigned divisor = 2;
        while (number % divisor != 0)
            divisor++;
        if (divisor < number)
            continue;
        if (found < WORDS)
            state->initial[found] = fraction_bits(sqrt(number));
        state->constants[found++] = fraction_bits(cbrt(number));
    }
    for (unsigned number = 1; number <= LAST_NUMBER; number++)
        kt_text_printf(&state->message, "%u\n", number);
    job->expected = REPEATS * DIGEST_START;
    return 0;
}

static uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void schedule(uint32_t words[ROUNDS], const unsigned char *block)
{
    for (size_t index = 0; index < 16; index++, block += 4)
        words[index] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 |
                       (uint32_t)block[2] << 8 | block[3];
    for (size_t index = 16; index < ROUNDS; index++) {
        uint32_t early = words[index - 15], late = words[index - 2];
        words[index] = words[index - 16] + (rotate(early, 7) ^ rotate(early, 18) ^ early >> 3) +
                       words[index - 7] + (rotate(late, 17) ^ rotate(late, 19) ^ late >> 10);
    }
}

/* The standard's eight variables are a window that slides down an array, one place each round. */
static void compress(const struct state *state, uint32_t hash[WORDS], const unsigned char *block)
{
    uint32_t words[ROUNDS], trail[ROUNDS + WORDS], *window = trail + ROUNDS;
    schedule(words, block);
    memcpy(window, hash, WORDS * sizeof *hash);
    for (size_t round = 0; round < ROUNDS; round++) {
        uint32_t a = window[0], e = window[4];
        uint32_t choice = (e & window[5]) ^ (~e & window[6]);
        uint32_t majority = (a & window[1]) ^ (a & window[2]) ^ (window[1] & window[2]);
        uint32_t sum = window[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice +
                       state->constants[round] + words[round];
        window[3] += sum;
        *--window = sum + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
    }
    for (size_t index = 0; index < WORDS; index++)
        hash[index] += window[index];
}

static uint64_t digest_start(const struct state *state)
{
    const unsigned char *bytes = (const unsigned char *)state->message.data;
    size_t length = state->message.length, rest = length % BLOCK_BYTES;
    uint32_t hash[WORDS];
    memcpy(hash, state->initial, sizeof hash);
    for (size_t offset = 0; offset < length - rest; offset += BLOCK_BYTES)
        compress(state, hash, bytes + offset);

    unsigned char tail[2 * BLOCK_BYTES] = {0};
    size_t tail_bytes = rest + sizeof(uint64_t) < BLOCK_BYTES ? BLOCK_BYTES : sizeof tail;
    memcpy(tail, bytes + length - rest, rest);
    tail[rest] = 0x80;
    for (size_t index = 0; index < sizeof(uint64_t); index++)
        tail[tail_bytes - 1 - index] = (unsigned char)((uint64_t)length * 8 >> (8 * index));
    for (size_t offset = 0; offset < tail_bytes; offset += BLOCK_BYTES)
        compress(state, hash, tail + offset);
    return (uint64_t)hash[0] << 32 | hash[1];
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    (void)error;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        *answer += digest_start(job->state);
        __asm__ volatile("" ::: "memory"); /* or the compiler may hash only once */
    }
    return 0;
}

static void destroy(struct app_job *job)
{
    kt_text_free(&((struct state *)job->state)->message);
}

const struct app_task app_sha256 = {"sha256", sizeof(struct state), create, run, destroy};
