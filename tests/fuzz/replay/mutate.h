/* Seeded damage to an input. */
#ifndef TESTS_FUZZ_REPLAY_MUTATE_H
#define TESTS_FUZZ_REPLAY_MUTATE_H

#include <ktoll/random.h>
#include <ktoll/text.h>

enum { INPUT_MAX_BYTES = 1 << 20 };

struct input {
    size_t size;
    char bytes[INPUT_MAX_BYTES];
};

/* Makes one small change, which may splice in a piece of the donor. */
void mutate(struct input *input, const struct kt_text *donor, struct kt_random *random);

#endif
