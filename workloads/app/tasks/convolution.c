/* Blurs a square RGBA image with a 5 by 5 kernel, and takes the histogram of the result. Each tap
 * reads its pixel through a function pointer and adds into memory, as compiled WebAssembly does.
 * The kernel is separable, so the expected image comes from one pass across and one down. */
#include "tasks.h"

#include "workloads/lib/checksum.h"
#include <stdlib.h>
#include <string.h>

enum { RADIUS = 2, TAPS = 2 * RADIUS + 1, CHANNELS = 4, LEVELS = 256, WEIGHT_SUM = 256 };

static const uint32_t binomial[TAPS] = {1, 4, 6, 4, 1};

struct state;
typedef const uint8_t *sampler(const struct state *state, int x, int y);

struct state {
    int side;
    uint8_t *source, *target;
    sampler *samplers[2]; /* for pixels near an edge, and for the rest */
    uint32_t kernel[TAPS][TAPS], sums[CHANNELS], histogram[LEVELS];
};

static size_t offset_of(const struct state *state, int x, int y)
{
    return ((size_t)y * (size_t)state->side + (size_t)x) * CHANNELS;
}

static int clamp(int place, int side)
{
    return place < 0 ? 0 : place < side ? place : side - 1;
}

static const uint8_t *sample_inside(const struct state *state, int x, int y)
{
    return state->source + offset_of(state, x, y);
}

static const uint8_t *sample_clamped(const struct state *state, int x, int y)
{
    return sample_inside(state, clamp(x, state->side), clamp(y, state->side));
}

static uint64_t digest(const struct state *state)
{
    uint32_t image = kt_crc32c(0, state->target, offset_of(state, 0, state->side));
    return (uint64_t)image << 32 | kt_crc32c(0, state->histogram, sizeof state->histogram);
}

static void blur_separably(struct state *state, uint16_t *across)
{
    int side = state->side;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            for (int tap = 0; tap < TAPS; tap++)
                for (size_t channel = 0; channel < CHANNELS; channel++) {
                    size_t from = offset_of(state, clamp(x + tap - RADIUS, side), y) + channel;
                    across[offset_of(state, x, y) + channel] +=
                        (uint16_t)(binomial[tap] * state->source[from]);
                }
    size_t row_bytes = offset_of(state, 0, 1);
    for (size_t place = 0; place < offset_of(state, 0, side); place++) {
        uint32_t sum = WEIGHT_SUM / 2;
        for (int tap = 0; tap < TAPS; tap++) {
            int y = clamp((int)(place / row_bytes) + tap - RADIUS, side);
            sum += binomial[tap] * across[offset_of(state, 0, y) + place % row_bytes];
        }
        state->target[place] = (uint8_t)(sum / WEIGHT_SUM);
        state->histogram[sum / WEIGHT_SUM]++;
    }
}

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    struct state *state = job->state;
    *state = (struct state){.side = (int)job->size, .samplers = {sample_clamped, sample_inside}};
    size_t size_bytes = offset_of(state, 0, state->side);
    state->source = malloc(size_bytes);
    state->target = malloc(size_bytes);
    uint16_t *across = calloc(size_bytes, sizeof *across);
    if (!state->source || !state->target || !across) {
        free(across);
        return kt_fail_code(error, ENOMEM, "allocate images of %zu bytes", size_bytes);
    }
    kt_random_fill(random, state->source, size_bytes);
    for (size_t tap = 0; tap < (size_t)TAPS * TAPS; tap++)
        state->kernel[tap / TAPS][tap % TAPS] = binomial[tap / TAPS] * binomial[tap % TAPS];
    blur_separably(state, across);
    free(across);
    job->expected = digest(state);
    return 0;
}

static void filter_pixel(struct state *state, int x, int y)
{
    int last = state->side - 1 - RADIUS;
    sampler *sample = state->samplers[x >= RADIUS && y >= RADIUS && x <= last && y <= last];
    memset(state->sums, 0, sizeof state->sums);
    for (int row = 0; row < TAPS; row++) {
        for (int column = 0; column < TAPS; column++) {
            const uint8_t *pixel = sample(state, x + column - RADIUS, y + row - RADIUS);
            for (size_t channel = 0; channel < CHANNELS; channel++)
                state->sums[channel] += state->kernel[row][column] * pixel[channel];
        }
    }
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        uint32_t level = (state->sums[channel] + WEIGHT_SUM / 2) / WEIGHT_SUM;
        state->target[offset_of(state, x, y) + channel] = (uint8_t)level;
        state->histogram[level]++;
    }
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    (void)error;
    struct state *state = job->state;
    memset(state->target, 0, offset_of(state, 0, state->side));
    memset(state->histogram, 0, sizeof state->histogram);
    for (int y = 0; y < state->side; y++)
        for (int x = 0; x < state->side; x++)
            filter_pixel(state, x, y);
    *answer = digest(state);
    return 0;
}

static void destroy(struct app_job *job)
{
    struct state *state = job->state;
    free(state->source);
    free(state->target);
}

/* The size is the image's side, in pixels. */
const struct app_task app_convolution = {"convolution", sizeof(struct state), create, run, destroy,
                                         .size = 56};
