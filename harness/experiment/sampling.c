/* For --explain, a round is repeated by fresh processes while their machines sample them. So no
 * process that gives a score ever meets the sampler. */
#include "parts.h"

/* An emulator takes far longer over each interrupt. */
#define PERIOD_NS 200e3
#define EMULATED_PERIOD_NS 500e3
/* A slice may gain or lose a hit by where it starts in the period, and steady turns keep that from
 * averaging out. */
enum { FEWEST_PERIODS_OF_A_SLICE = 20 };
/* More would add little but to the size of the result. */
enum { MOST_SAMPLED_ROUNDS = 100 };
/* An experiment that sizes itself may end after a few short rounds, with too few hits. */
enum { LENGTHENED_ROUNDS = 10 };
#define LENGTHENED_SIDE_NS (100 * KT_MILLISECOND)

static struct kt_json *request_to(const char *verb)
{
    struct kt_json *request = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_string(request, "do", verb);
    return request;
}

/* NULL if the machine is lost. The side gets the turn, and with it the blame for that. */
static struct kt_json *ask(struct round *round, size_t side, const struct kt_json *request,
                           struct kt_error *error)
{
    struct machine *machine = round->experiment->sides[side].machine;
    round->turn = side;
    return machine->calls->sample(machine, request, error);
}

static int tell(struct round *round, size_t side, const char *verb, struct kt_error *error)
{
    KT_SCOPED_JSON struct kt_json *request = request_to(verb);
    KT_SCOPED_JSON struct kt_json *answer = ask(round, side, request, error);
    return answer ? 0 : -1;
}

int sampling_pass_turn(struct round *round, size_t side, struct kt_error *error)
{
    if (round->turn < round->experiment->side_count && tell(round, round->turn, "pause", error) < 0)
        return -1;
    return tell(round, side, "resume", error);
}

static double usual_period_ns(const struct experiment *experiment)
{
    return experiment->runs->emulated ? EMULATED_PERIOD_NS : PERIOD_NS;
}

/* Returns 1 if all sides can sample. */
static int open_all(struct round *round, double seconds, struct kt_error *error)
{
    struct experiment *experiment = round->experiment;
    /* It varies, so that it cannot keep in step with anything periodic. */
    double period_ns =
        usual_period_ns(experiment) * (0.9 + 0.2 * kt_random_real(&experiment->random));
    bool open = true;
    for (size_t side = 0; open && side < experiment->side_count; side++) {
        KT_SCOPED_JSON struct kt_json *request = request_to("open");
        kt_json_put_number(request, "period_ns", period_ns);
        kt_json_put_number(request, "seconds", seconds);
        KT_SCOPED_JSON struct kt_json *answer = ask(round, side, request, error);
        if (!answer)
            return -1;
        open = kt_json_boolean(answer, "open", false);
        if (kt_json_get(answer, "limit"))
            kt_warn(&experiment->runs[side].warnings, "sampling-limited", NAN, "%s",
                    kt_json_string(answer, "limit", ""));
    }
    return open;
}

static int collect(struct round *round, size_t side, const struct trial *repetition,
                   struct kt_error *error)
{
    KT_SCOPED_JSON struct kt_json *request = request_to("close");
    if (repetition->windows)
        kt_json_put(request, "windows", kt_json_copy(repetition->windows));
    struct kt_json *answer = ask(round, side, request, error);
    if (!answer)
        return -1;
    if (!answer->count) {
        kt_json_free(answer);
        kt_warn(&round->experiment->runs[side].warnings, "sampling-lost", NAN,
                "The kernel dropped samples, so --explain leaves out some rounds of %s.",
                round->test->id);
        return 0;
    }
    kt_json_put_number(answer, "ops", kt_json_number(repetition->result, "ops", NAN));
    kt_json_put_number(answer, "seconds", kt_json_number(repetition->result, "seconds", NAN));
    round->trials[side].sampled = answer;
    return 0;
}

static struct result_functions *functions_of(const struct round *round, size_t side)
{
    return result_test_functions(&round->experiment->runs[side].tests[round->test->index]);
}

/* Asks whether the side's kernel has the functions that others have just hit for the first time. */
static int find_absent(struct round *round, size_t side, struct kt_error *error)
{
    struct result_functions *own = functions_of(round, side);
    KT_SCOPED_JSON struct kt_json *request = request_to("lacks");
    struct kt_json *names = kt_json_put_array(request, "names");
    for (size_t other = 0; other < round->experiment->side_count; other++)
        KT_JSON_EACH (hits, kt_json_get(round->trials[other].sampled, "functions"))
            if (other != side && !result_names_have(&functions_of(round, other)->hit, hits->key) &&
                !result_names_have(&own->hit, hits->key))
                kt_json_put_string(names, NULL, hits->key);
    KT_SCOPED_JSON struct kt_json *answer = ask(round, side, request, error);
    if (!answer)
        return -1;
    KT_JSON_EACH (name, kt_json_get(answer, "names"))
        result_names_add(&own->absent, kt_json_string(name, NULL, ""));
    return 0;
}

static int repeat(struct round *round, struct kt_error *error)
{
    size_t count = round->experiment->side_count;
    struct round repetition = *round;
    uint64_t least_ns = (uint64_t)usual_period_ns(round->experiment) * FEWEST_PERIODS_OF_A_SLICE;
    repetition.sampled = true;
    if (round->slice_ns < least_ns)
        repetition.slice_ns = least_ns;
    if (round->experiment->design->precision > 0 && round->number <= LENGTHENED_ROUNDS &&
        round->side_ns < LENGTHENED_SIDE_NS)
        repetition.side_ns = LENGTHENED_SIDE_NS;
    int result = round_run(&repetition, error);
    round->turn = repetition.turn;
    for (size_t side = 0; result == 0 && side < count; side++)
        result = collect(round, side, &repetition.trials[side], error);
    for (size_t side = 0; result == 0 && side < count; side++)
        result = find_absent(round, side, error);
    round_free(&repetition);
    return result;
}

/* In guests, each boot has its part of the sampled rounds. */
static bool is_to_be_repeated(const struct round *round)
{
    const struct experiment *experiment = round->experiment;
    const struct experiment_test *test = round->test;
    if (!experiment->in_guests)
        return round->number <= MOST_SAMPLED_ROUNDS;
    unsigned earlier_in_boot = test->rounds + test->rounds_of_a_boot - test->planned_rounds;
    return earlier_in_boot * experiment->design->boots < MOST_SAMPLED_ROUNDS;
}

int sampling_repeat_round(struct round *round, double wall_seconds, struct kt_error *error)
{
    const struct experiment *experiment = round->experiment;
    struct kt_error ignored;
    uint64_t start_ns = kt_now_ns();
    if (!experiment->design->explain || !is_to_be_repeated(round))
        return 0;
    for (size_t side = 0; side < experiment->side_count; side++)
        functions_of(round, side);
    int open = open_all(round, wall_seconds / (double)experiment->side_count, error);
    if (open > 0 && repeat(round, error) == 0) {
        round->test->sampling_seconds += (double)(kt_now_ns() - start_ns) / 1e9;
        return 0;
    }
    size_t failed_side = round->turn;
    for (size_t side = 0; side < experiment->side_count; side++)
        if (!experiment->sides[side].machine->lost)
            tell(round, side, "close", &ignored);
    round->turn = failed_side;
    return open ? -1 : 0;
}
