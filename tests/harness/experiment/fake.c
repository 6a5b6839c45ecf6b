#include "fake.h"

#include "tests/mock/mock.h"

struct fake fake = {.system = "{}", .state = "{}"};

static struct experiment experiment;
static struct experiment_design design;
static struct side sides[8];
static size_t machine_count;

struct fake_machine {
    struct machine machine;
    char letter;
    char test[64];
    bool sliced, ready, finished;
    double cost, seconds, ops, whole_seconds;
};

static double noise(double deviation)
{
    double radius = sqrt(-2 * log(1 - kt_random_real(&fake.random)));
    return exp(deviation * radius * cos(2 * M_PI * kt_random_real(&fake.random)));
}

static struct kt_json *describe(struct machine *machine, const struct host_request *request,
                                struct kt_error *error)
{
    (void)machine, (void)request;
    return kt_json_parse(fake.system, strlen(fake.system), error);
}

static int spawn(struct machine *machine, const struct kt_strings *arguments,
                 const struct changes *changes, struct kt_error *error)
{
    struct fake_machine *own = (struct fake_machine *)machine;
    (void)changes, (void)error;
    *own = (struct fake_machine){
        .machine = *machine, .letter = own->letter, .cost = 10, .whole_seconds = 0.004};
    snprintf(own->test, sizeof own->test, "mock.%s", arguments->items[1]);
    for (char **word = arguments->items; *word; word++) {
        if (kt_starts_with(*word, "--cost="))
            own->cost = strtod(*word + strlen("--cost="), NULL);
        if (kt_starts_with(*word, "--time="))
            own->whole_seconds = strtod(*word + strlen("--time="), NULL) / 1e6;
    }
    own->sliced = kt_strings_contain(arguments, "--slices");
    own->cost *= noise(fake.process_noise);
    kt_text_add_bytes(&fake.starts, &own->letter, 1);
    return 0;
}

static double work(struct fake_machine *own, double seconds)
{
    double value = own->cost * noise(fake.slice_noise);
    own->seconds += seconds;
    own->ops += seconds * 1e6 / value;
    return value;
}

static int await(struct machine *machine, int task, const char *request, struct watchdog *watchdog,
                 struct machine_event *event, struct kt_error *error)
{
    struct fake_machine *own = (struct fake_machine *)machine;
    (void)task, (void)watchdog, (void)error;
    *event = (struct machine_event){.kind = own->finished ? CHILD_ENDED : CHILD_LINE};
    if (own->finished) {
        event->text = kt_copy("");
    } else if (own->sliced && !own->ready) {
        own->ready = true;
        event->text = kt_copy("{\"event\": \"ready\"}");
    } else if (request && kt_starts_with(request, "slice ")) {
        double seconds = strtod(request + strlen("slice "), NULL) / 1e9;
        kt_text_add_bytes(&fake.slices, &own->letter, 1);
        event->text = kt_format("{\"event\": \"slice\", \"seconds\": %.17g, \"value\": %.17g}",
                                seconds, work(own, seconds));
    } else {
        if (!own->sliced)
            work(own, own->whole_seconds);
        own->finished = true;
        event->text =
            kt_format("{\"test\": \"%s\", \"status\": \"ok\", \"ops\": %.17g, \"seconds\": %.17g, "
                      "\"metrics\": [{\"name\": \"time\", \"value\": %.17g}], \"state\": %s}",
                      own->test, own->ops, own->seconds, own->seconds * 1e6 / own->ops, fake.state);
    }
    return 0;
}

static void end(struct machine *machine, int task)
{
    (void)machine, (void)task;
}

static void free_fake(struct machine *machine)
{
    free(machine);
}

static struct machine *make_machine(void)
{
    static const struct machine_calls calls = {
        .describe = describe, .spawn = spawn, .await = await, .end = end, .free = free_fake};
    struct fake_machine *own = kt_allocate(1, sizeof *own);
    own->machine.calls = &calls;
    own->letter = (char)('A' + machine_count++);
    return &own->machine;
}

struct experiment *fake_prepare(struct experiment_design chosen, const char *patterns,
                                const char *const *changes)
{
    static char labels[KT_LENGTH(sides)][2];
    struct kt_error error;
    size_t count = 0;
    if (!getenv("MOCK"))
        mock_use();
    experiment_free(&experiment);
    kt_strings_free(&design.patterns);
    kt_text_free(&fake.starts);
    kt_text_free(&fake.slices);
    machine_count = 0;
    design = chosen;
    design.programs = getenv("MOCK");
    design.make_machine = make_machine;
    kt_strings_split(&design.patterns, patterns, " ");
    for (; changes[count]; count++) {
        labels[count][0] = (char)('A' + count);
        sides[count].label = labels[count];
        kt_strings_free(&sides[count].changes);
        kt_strings_split(&sides[count].changes, changes[count], " ");
    }
    assert_ok(experiment_prepare(&experiment, &design, sides, count, &error), error);
    return &experiment;
}
