#include <ktoll/random.h>

#include <ktoll/clock.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

void kt_random_fill(struct kt_random *random, void *buffer, size_t size_bytes)
{
    unsigned char *bytes = buffer;
    for (; size_bytes >= 8; size_bytes -= 8, bytes += 8) {
        uint64_t word = kt_random_next(random);
        memcpy(bytes, &word, 8);
    }
    if (size_bytes) {
        uint64_t word = kt_random_next(random);
        memcpy(bytes, &word, size_bytes);
    }
}

void kt_random_shuffle(struct kt_random *random, void *items, size_t count, size_t size_bytes)
{
    for (size_t left = count; left > 1; left--) {
        char *last = (char *)items + (left - 1) * size_bytes;
        char *chosen = (char *)items + kt_random_below(random, left) * size_bytes;
        for (size_t i = 0; i < size_bytes; i++) {
            char held = last[i];
            last[i] = chosen[i];
            chosen[i] = held;
        }
    }
}

uint64_t kt_random_fresh(void)
{
    uint64_t value;
    /* Early in a boot the kernel has no entropy yet, and waiting for it could take minutes. */
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) == (ssize_t)sizeof value)
        return value;
    return kt_mix(kt_mix(kt_mix((uint64_t)time(NULL)) + (uint64_t)getpid()) + kt_now_ns());
}
