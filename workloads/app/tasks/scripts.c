/* Programs for the interpreter. Their answers are facts of mathematics. */
#include "tasks.h"

#include "../script/script.h"
#include <stdlib.h>

struct script {
    uint64_t answer;
    const char *source;
};

/* Seven queens can stand on a board of 7 by 7 in 40 ways. */
static const struct script queens = {
    40, "func place(row, n, columns, rising, falling) {\n"
        "    if (row == n) { return 1; }\n"
        "    var ways = 0;\n"
        "    for (c = 0, n) {\n"
        "        if (columns[c] + rising[row + c] + falling[row - c + n] == 0) {\n"
        "            columns[c] = 1; rising[row + c] = 1; falling[row - c + n] = 1;\n"
        "            ways = ways + place(row + 1, n, columns, rising, falling);\n"
        "            columns[c] = 0; rising[row + c] = 0; falling[row - c + n] = 0;\n"
        "        }\n"
        "    }\n"
        "    return ways;\n"
        "}\n"
        "func main() { return place(0, 7, array(7), array(14), array(14)); }\n"};

/* There are 669 primes below 5000. */
static const struct script sieve = {
    669,
    "func main() {\n"
    "    var composite = array(5000);\n"
    "    var primes = 0;\n"
    "    for (n = 2, 5000) {\n"
    "        if (composite[n] == 0) {\n"
    "            primes = primes + 1;\n"
    "            var multiple = n * n;\n"
    "            while (multiple < 5000) { composite[multiple] = 1; multiple = multiple + n; }\n"
    "        }\n"
    "    }\n"
    "    return primes;\n"
    "}\n"};

/* Six cards have 720 orders, and the longest game of topswops among them takes 10 reversals. */
static const struct script pancakes = {
    72010, "func swap(a, i, j) { var held = a[i]; a[i] = a[j]; a[j] = held; }\n"
           "func play(order, pile) {\n"
           "    for (i = 0, 6) { pile[i] = order[i]; }\n"
           "    var reversals = 0;\n"
           "    while (pile[0] != 0) {\n"
           "        var last = pile[0];\n"
           "        for (i = 0, (last + 1) / 2) { swap(pile, i, last - i); }\n"
           "        reversals = reversals + 1;\n"
           "    }\n"
           "    return reversals;\n"
           "}\n"
           "func permute(order, from, pile, tally) {\n"
           "    if (from == 5) {\n"
           "        var reversals = play(order, pile);\n"
           "        tally[0] = tally[0] + 1;\n"
           "        if (reversals > tally[1]) { tally[1] = reversals; }\n"
           "        return 0;\n"
           "    }\n"
           "    for (i = from, 6) {\n"
           "        swap(order, from, i);\n"
           "        permute(order, from + 1, pile, tally);\n"
           "        swap(order, from, i);\n"
           "    }\n"
           "}\n"
           "func main() {\n"
           "    var order = array(6);\n"
           "    var tally = array(2);\n"
           "    for (i = 0, 6) { order[i] = i; }\n"
           "    permute(order, 0, array(6), tally);\n"
           "    return tally[0] * 100 + tally[1];\n"
           "}\n"};

/* The two integrals are pi and ln 2, and their sum is 3.834739834... */
static const struct script integral = {
    3834739834, "func arc(x) { return 4 / (1 + x * x); }\n"
                "func reciprocal(x) { return 1 / (1 + x); }\n"
                "func simpson(f, steps) {\n"
                "    var width = 1.0 / steps;\n"
                "    var sum = f(0.0) + f(1.0);\n"
                "    for (i = 1, steps) { sum = sum + (2 + 2 * (i % 2)) * f(i * width); }\n"
                "    return sum * width / 3;\n"
                "}\n"
                "func main() {\n"
                "    return floor((simpson(arc, 1500) + simpson(reciprocal, 1500)) * 1000000000);\n"
                "}\n"};

/* A(3, n) is 2^(n + 3) - 3. */
static const struct script ackermann = {125, "func ackermann(m, n) {\n"
                                             "    if (m == 0) { return n + 1; }\n"
                                             "    if (n == 0) { return ackermann(m - 1, 1); }\n"
                                             "    return ackermann(m - 1, ackermann(m, n - 1));\n"
                                             "}\n"
                                             "func main() { return ackermann(3, 4); }\n"};

/* The Collatz sequence from 27 reaches 1 in 111 steps. */
static const struct script collatz = {
    111, "func next(n) { if (n % 2 == 0) { return n / 2; } else { return 3 * n + 1; } }\n"
         "func main() {\n"
         "    var steps = 0;\n"
         "    var n = 27;\n"
         "    while (n >= 2) { n = next(n); steps = steps + 1; }\n"
         "    return steps;\n"
         "}\n"};

struct state {
    struct script_program program;
    struct script_machine *machine;
};

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    (void)random;
    const struct script *script = job->task->argument;
    struct state *state = job->state;
    job->expected = script->answer * job->size;
    state->machine = script_machine_create();
    return script_compile(&state->program, script->source, error);
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    struct state *state = job->state;
    int64_t result;
    if (script_run(state->machine, &state->program, &result, error) != 0)
        return -1;
    *answer += (uint64_t)result;
    return 0;
}

/* A page's short scripts spend their time in the compiler. */
static int compile_and_run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    const struct script *script = job->task->argument;
    struct state *state = job->state;
    for (uint64_t round = 0; round < job->size; round++) {
        script_program_free(&state->program);
        if (script_compile(&state->program, script->source, error) != 0 ||
            run(job, answer, error) != 0)
            return -1;
    }
    return 0;
}

static void destroy(struct app_job *job)
{
    struct state *state = job->state;
    script_program_free(&state->program);
    free(state->machine);
}

/* clang-format off */
#define SCRIPT_TASK(name) {#name, sizeof(struct state), create, run, destroy, &(name), 1}
/* clang-format on */

const struct app_task app_queens = SCRIPT_TASK(queens);
const struct app_task app_sieve = SCRIPT_TASK(sieve);
const struct app_task app_pancakes = SCRIPT_TASK(pancakes);
const struct app_task app_integral = SCRIPT_TASK(integral);
const struct app_task app_ackermann = SCRIPT_TASK(ackermann);
const struct app_task app_startup = {
    "startup", sizeof(struct state), create, compile_and_run, destroy, &collatz, 16};
