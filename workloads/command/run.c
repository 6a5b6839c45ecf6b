/* One operation is one whole execution of a user's command. ktoll makes a test, command.NAME, of
 * each command that it is given. */
#include "line.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>

/* Well within the moment that a stopping test gets. */
enum { LOOK_AROUND_MS = 250, LONGEST_UNIT_BYTES = 40 };

struct state {
    char *command, *prepare, *score, *unit, *better;
    bool shell;

    struct kt_metric metrics[4];
    struct kt_strings words, prepare_words;
    regex_t pattern;
    const regex_t *compiled_pattern;
    struct kt_resources used;
    double peak_bytes;
    struct program program;
};

static const struct kt_option options[] = {
    {"command", KT_TEXT(struct state, command), .preset = "true", .value_name = "COMMAND",
     .help = "what to execute"},
    {"shell", KT_FLAG(struct state, shell), .preset = "on",
     .help = "run it through /bin/sh; with --no-shell it is only split into words"},
    {"prepare", KT_TEXT(struct state, prepare), .value_name = "COMMAND",
     .help = "a shell command to run, untimed, before each execution"},
    {"score", KT_TEXT(struct state, score), .value_name = "REGEX",
     .help = "take the headline from the output: the first group of the last match"},
    {"unit", KT_TEXT(struct state, unit), .help = "the unit of --score"},
    {"better", KT_TEXT(struct state, better), .value_name = "WAY", .choices = "higher|lower",
     .help = "which way --score is better"},
    {0},
};

static int check_score(struct state *state, struct kt_error *error)
{
    if (!state->score)
        return state->unit || state->better ? kt_usage(error, "--unit and --better need --score")
                                            : 0;
    if (!state->better ||
        (strcmp(state->better, "higher") != 0 && strcmp(state->better, "lower") != 0))
        return kt_usage(error, "--score needs --better higher or --better lower");
    if (state->unit && (!*state->unit || strlen(state->unit) > LONGEST_UNIT_BYTES))
        return kt_usage(error, "--unit takes 1 to %d bytes", LONGEST_UNIT_BYTES);
    if (score_compile(&state->pattern, state->score, error) < 0)
        return -1;
    regfree(&state->pattern);
    return 0;
}

static int configure(struct kt_test *test, void *argument, struct kt_error *error)
{
    struct state *state = argument;
    struct kt_strings words = {0};
    int result = state->shell ? 0 : line_split(state->command, &words, error);
    kt_strings_free(&words);
    if (result < 0 || check_score(state, error) < 0)
        return -1;
    if (!state->command[strspn(state->command, " \t\n")])
        return kt_usage(error, "the command is empty");
    if (line_wants_scratch(state->command) || line_wants_scratch(state->prepare))
        test->flags |= KT_USES_FILES;
    if (state->score) {
        state->metrics[0] =
            (struct kt_metric){.name = "score",
                               .source = KT_OWN_SCORE,
                               .unit = KT_TIMES,
                               .better = *state->better == 'h' ? KT_HIGHER : KT_LOWER,
                               .unit_name = state->unit ? state->unit : "points"};
        memcpy(state->metrics + 1, test->metrics, 2 * sizeof *test->metrics);
        test->metrics = state->metrics;
    }
    return 0;
}

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    state->program.cpu_choice = run->seed;
    run->resources = &state->used;
    if (program_open(&state->program, NULL, run->error) < 0)
        return -1;
    if (run->test->flags & KT_USES_FILES)
        setenv(SCRATCH_VARIABLE, run->directory, 1);
    if (state->prepare)
        line_for_shell(state->prepare, &state->prepare_words);
    if (state->shell)
        line_for_shell(state->command, &state->words);
    else if (line_split(state->command, &state->words, run->error) < 0)
        return -1;
    if (state->score && score_compile(&state->pattern, state->score, run->error) < 0)
        return -1;
    state->compiled_pattern = state->score ? &state->pattern : NULL;
    return 0;
}

/* Whatever it leaves running would disturb the next execution, which may be another side's. */
static int execute(struct program *program, const struct kt_strings *words, const regex_t *pattern,
                   const char *subject, struct kt_error *error)
{
    program->score_pattern = pattern;
    program->keeps_output = pattern;
    if (program_start(program, words, error) < 0)
        return -1;
    while (!program->leader_ended && !kt_stopping())
        program_watch(program, -1, LOOK_AROUND_MS);
    if (program_end(program, 0, error) < 0 ||
        (program->wait_status != 0 && program_fail_by_ending(program, error) < 0))
        return program_explain(program, subject, error);
    return 0;
}

/* One execution, whatever the count: the runner calls again if the window has time left. */
static int run_once(struct kt_worker *worker, uint64_t count)
{
    struct state *state = worker->state;
    struct program *program = &state->program;
    uint64_t start_ns = kt_now_ns();
    double score;
    (void)count;
    if ((state->prepare &&
         execute(program, &state->prepare_words, NULL, "--prepare", worker->error) < 0) ||
        execute(program, &state->words, state->compiled_pattern, "the command", worker->error) < 0)
        return -1;
    if (state->score) {
        if (score_value(program_score(program), &score, worker->error) < 0)
            return program_explain(program, "the command", worker->error);
        worker->cost += state->metrics->better == KT_HIGHER ? 1 / score : score;
    }
    program_add_resources(&state->used, &program->used);
    if (program->peak_bytes > state->peak_bytes)
        state->peak_bytes = program->peak_bytes;
    worker->ops++;
    kt_untimed(worker, start_ns, program->start_ns);
    kt_untimed(worker, program->start_ns + program->elapsed_ns, kt_now_ns());
    return 0;
}

static int reset(struct kt_run *run)
{
    struct state *state = run->state;
    state->used = (struct kt_resources){0};
    state->peak_bytes = 0;
    return 0;
}

static int verify(struct kt_run *run)
{
    kt_report(run, "peak-memory", ((struct state *)run->state)->peak_bytes);
    return 0;
}

static void teardown(struct kt_run *run)
{
    struct state *state = run->state;
    program_close(&state->program);
    kt_strings_free(&state->words);
    kt_strings_free(&state->prepare_words);
    if (state->compiled_pattern)
        regfree(&state->pattern);
}

KT_TEST(run_test) = {
    .name = "run",
    .summary = "a command of your own",
    .operation = "one whole execution, from its start to its exit",
    .stands_for = "Itself.",
    .revision = 1,
    .flags = KT_ONE_WORKER,
    .options = options,
    .state_size = sizeof(struct state),
    .defaults = "placement=free",
    .metrics = (const struct kt_metric[]){{"time", KT_TIME_PER_OP, KT_MS_PER_OP, KT_LOWER},
                                          {"peak-memory", KT_REPORTED, KT_MIB, KT_LOWER},
                                          {0}},
    .configure = configure,
    .setup = setup,
    .run = run_once,
    .reset = reset,
    .verify = verify,
    .teardown = teardown,
};
