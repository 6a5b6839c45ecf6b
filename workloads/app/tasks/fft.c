/* The spectrum of a frame of sound, by an in-place radix-2 FFT. The frame is a sum of tones, so its
 * spectrum is known: their amplitudes in their bins, and nothing in any other. */
#include "tasks.h"

#include <math.h>

enum { BITS = 12, POINTS = 1 << BITS, TONES = 6, AMPLITUDE_LIMIT = 1000, FRAMES = 4 };

/* Answers are compared in steps of this fraction of the smallest amplitude. */
#define RESOLUTION 1e6

struct point {
    double real, imaginary;
};

struct state {
    double sound[POINTS];
    struct point turns[POINTS / 2], spectrum[POINTS];
    uint16_t reversed[POINTS];
};

static uint64_t weigh(size_t bin, double part)
{
    return (uint64_t)llround(part * RESOLUTION) * (kt_mix(bin) | 1);
}

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    (void)error;
    struct state *state = job->state;
    for (size_t index = 0; index < POINTS / 2; index++) {
        double angle = -2 * M_PI * (double)index / POINTS;
        state->turns[index] = (struct point){cos(angle), sin(angle)};
    }
    for (size_t index = 1; index < POINTS; index++)
        state->reversed[index] =
            (uint16_t)(state->reversed[index / 2] / 2 + index % 2 * POINTS / 2);
    for (size_t tone = 0; tone < TONES; tone++) {
        size_t bin = 1 + kt_random_below(random, POINTS / 2 - 1);
        double amplitude = (double)(1 + kt_random_below(random, AMPLITUDE_LIMIT));
        bool is_sine = tone % 2;
        for (size_t index = 0; index < POINTS; index++) {
            double angle = 2 * M_PI * (double)(bin * index % POINTS) / POINTS;
            state->sound[index] += amplitude * (is_sine ? sin(angle) : cos(angle));
        }
        job->expected += FRAMES * weigh(2 * bin + is_sine, is_sine ? -amplitude : amplitude);
    }
    return 0;
}

static void transform(struct state *state)
{
    struct point *points = state->spectrum;
    for (size_t index = 0; index < POINTS; index++)
        points[state->reversed[index]] = (struct point){state->sound[index], 0};
    for (size_t half = 1, stride = POINTS / 2; half < POINTS; half *= 2, stride /= 2) {
        for (size_t start = 0; start < POINTS; start += 2 * half) {
            for (size_t index = 0; index < half; index++) {
                struct point *even = &points[start + index], *odd = even + half;
                struct point turn = state->turns[index * stride];
                struct point turned = {odd->real * turn.real - odd->imaginary * turn.imaginary,
                                       odd->real * turn.imaginary + odd->imaginary * turn.real};
                *odd = (struct point){even->real - turned.real, even->imaginary - turned.imaginary};
                even->real += turned.real;
                even->imaginary += turned.imaginary;
            }
        }
    }
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    (void)error;
    struct state *state = job->state;
    for (int frame = 0; frame < FRAMES; frame++) {
        transform(state);
        for (size_t bin = 0; bin < POINTS / 2; bin++) {
            struct point found = state->spectrum[bin];
            if (fabs(found.real) + fabs(found.imaginary) < 1 / RESOLUTION)
                continue;
            *answer += weigh(2 * bin, found.real * 2 / POINTS) +
                       weigh(2 * bin + 1, found.imaginary * 2 / POINTS);
        }
    }
    return 0;
}

const struct app_task app_fft = {"fft", sizeof(struct state), create, run};
