/* One operation is --work steps of a linear congruential generator. Each step needs the one
 * before it, and none touches memory or enters the kernel, so the time is the CPU's clock alone. */
#include <ktoll/workload.h>

#define MULTIPLIER UINT64_C(6364136223846793005)
#define INCREMENT UINT64_C(1442695040888963407)

struct state {
    uint64_t work;
};

struct chain {
    uint64_t first, value;
};

static int prepare(struct kt_worker *worker)
{
    struct chain *chain = worker->local;
    chain->first = chain->value = kt_random_next(&worker->random);
    return 0;
}

/* A batch is one flat loop, so an operation has no cost but its steps. */
static int run(struct kt_worker *worker, uint64_t count)
{
    const struct state *state = worker->state;
    struct chain *chain = worker->local;
    uint64_t value = chain->value;
    for (uint64_t steps = count * state->work; steps > 0; steps--) {
        value = value * MULTIPLIER + INCREMENT;
        __asm__ volatile("" : "+r"(value)); /* or the compiler may merge steps */
    }
    chain->value = value;
    worker->ops += count;
    return 0;
}

/* A jump of 2^k steps flips bit k of the value and keeps the bits below it. So a chain's length can
 * be read from its two ends, one bit at a time, without walking it. */
static uint64_t steps_between(uint64_t from, uint64_t to)
{
    uint64_t multiplier = MULTIPLIER, increment = INCREMENT, steps = 0;
    for (uint64_t bit = 1; bit != 0; bit <<= 1) {
        if ((from ^ to) & bit) {
            from = from * multiplier + increment;
            steps |= bit;
        }
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
    return steps;
}

static int verify(struct kt_run *run)
{
    const struct state *state = run->state;
    uint64_t steps = 0, expected = (run->ops + run->warmup_ops) * state->work;
    for (unsigned index = 0; index < run->worker_count; index++) {
        const struct chain *chain = run->workers[index].local;
        steps += steps_between(chain->first, chain->value);
    }
    if (steps != expected)
        return kt_fail(run->error, "the chain advanced %ju steps, not %ju", (uintmax_t)steps,
                       (uintmax_t)expected);
    return 0;
}

static const struct kt_option options[] = {
    {"work", KT_COUNT(struct state, work), .preset = "1000", .min = 1, .max = 1e8,
     .help = "steps in one operation; the time is proportional to it"},
    {0},
};

KT_TEST(control_test) = {
    .name = "control",
    .summary = "arithmetic that no kernel change should move",
    .operation = "a dependent chain of --work multiply-and-add steps",
    .stands_for = "No published benchmark. It never enters the kernel, so it shows the machine's "
                  "drift, and changing --work gives an effect of known size.",
    .revision = 1,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .state_size = sizeof(struct state),
    .worker_size = sizeof(struct chain),
    .full = "time=5s",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_NS_PER_OP, KT_LOWER}, {0}},
    .prepare = prepare,
    .run = run,
    .verify = verify,
};
