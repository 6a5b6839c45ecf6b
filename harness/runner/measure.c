#include "measure.h"

#include "control.h"
#include "harness/base/task_state.h"
#include "resources.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

double runner_metric_value(const struct kt_run *run, const struct kt_metric *metric,
                           const struct runner_window *work, const struct kt_histogram *latency)
{
    static const double fractions[] = {[KT_LATENCY_P50] = 0.5,
                                       [KT_LATENCY_P99] = 0.99,
                                       [KT_LATENCY_P999] = 0.999,
                                       [KT_LATENCY_MAX] = 1};
    double ops = (double)work->ops, elapsed_ns = (double)work->elapsed_ns, value;
    switch (metric->source) {
    case KT_TIME_PER_OP:
        value = run->fixed_rate ? (double)work->latency_sum_ns / (double)work->latency_count
                                : elapsed_ns * run->worker_count / ops;
        break;
    case KT_ELAPSED:
        value = elapsed_ns;
        break;
    case KT_OWN_SCORE:
        value = metric->better == KT_HIGHER ? ops / work->cost : work->cost / ops;
        break;
    case KT_OPS_RATE:
        value = ops * 1e9 / elapsed_ns;
        break;
    case KT_OPS_RATE_PER_WORKER:
        value = ops * 1e9 / elapsed_ns / run->worker_count;
        break;
    case KT_BYTES_RATE:
        value = (double)work->bytes * 1e9 / elapsed_ns;
        break;
    case KT_LATENCY_MEAN:
        value = kt_histogram_mean(latency);
        break;
    case KT_REPORTED:
        return NAN;
    default:
        value = kt_histogram_quantile(latency, fractions[metric->source]);
    }
    return kt_unit_from_base(metric->unit, value);
}

void kt_report(struct kt_run *run, const char *metric, double value)
{
    const struct kt_metric *metrics = run->test->metrics;
    for (size_t i = 0; metrics[i].name; i++) {
        if (metrics[i].source == KT_REPORTED && strcmp(metrics[i].name, metric) == 0) {
            runner_pool_of(run)->outcome->values[i] = kt_unit_from_base(metrics[i].unit, value);
            return;
        }
    }
    struct kt_error error;
    kt_error_set(&error, KT_FAILED, 0, "the test reports '%s', which it does not declare", metric);
    runner_fail(&error);
}

void kt_note(struct kt_run *run, const char *name, const char *format, ...)
{
    struct kt_outcome *outcome = runner_pool_of(run)->outcome;
    size_t i = 0;
    while (i < outcome->note_count && strcmp(outcome->notes[i].name, name) != 0)
        i++;
    if (i == KT_MAX_NOTES)
        return;
    outcome->note_count += i == outcome->note_count;
    snprintf(outcome->notes[i].name, sizeof outcome->notes[i].name, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->notes[i].text, sizeof outcome->notes[i].text, format, arguments);
    va_end(arguments);
}

static int call_hook(int (*hook)(struct kt_run *), struct kt_run *run)
{
    if (hook && hook(run) < 0)
        return runner_fail(run->error);
    return kt_stopping() ? -1 : 0;
}

static int warm_up(struct runner_pool *pool, uint64_t duration_ns)
{
    struct kt_run *run = &pool->run;
    struct runner_window window;
    if (duration_ns && runner_pool_run_window(pool, duration_ns, &window) < 0)
        return -1;
    run->warmup_ops = run->ops;
    run->ops = run->bytes = run->elapsed_ns = 0;
    pool->cost = 0;
    for (unsigned i = 0; i < run->worker_count; i++)
        if (run->workers[i].latency)
            memset(run->workers[i].latency, 0, sizeof(struct kt_histogram));
    return call_hook(run->test->reset, run);
}

static void record_task_state(struct kt_outcome *outcome, double huge_faults_before)
{
    struct kt_text text = {0};
    struct kt_json *state = kt_task_state();
    /* Pages that the test has already freed show only in the machine's counter. */
    bool huge = runner_holds_huge_pages() || runner_huge_faults() > huge_faults_before;
    kt_json_put_boolean(state, "huge_pages", huge && !kt_json_boolean(state, "no_thp", false));
    kt_json_write(&text, state, KT_JSON_ONE_LINE);
    if (text.length >= sizeof outcome->task_state) {
        kt_json_remove(state, "cpus");
        kt_text_free(&text);
        kt_json_write(&text, state, KT_JSON_ONE_LINE);
    }
    snprintf(outcome->task_state, sizeof outcome->task_state, "%s", text.data);
    kt_text_free(&text);
    kt_json_free(state);
}

static int score(struct runner_pool *pool)
{
    struct kt_run *run = &pool->run;
    struct kt_outcome *outcome = pool->outcome;
    const struct kt_metric *metrics = run->test->metrics;
    outcome->ops = run->ops;
    outcome->warmup_ops = run->warmup_ops;
    outcome->bytes = run->bytes;
    outcome->elapsed_ns = run->elapsed_ns;
    for (unsigned i = 0; i < run->worker_count; i++)
        if (run->workers[i].latency)
            kt_histogram_merge(&outcome->latency, run->workers[i].latency);
    struct runner_window total = {.ops = run->ops,
                                  .bytes = run->bytes,
                                  .elapsed_ns = run->elapsed_ns,
                                  .cost = pool->cost,
                                  .latency_count = outcome->latency.count,
                                  .latency_sum_ns = outcome->latency.sum};
    for (size_t i = 0; metrics[i].name; i++)
        if (metrics[i].source != KT_REPORTED)
            outcome->values[i] = runner_metric_value(run, &metrics[i], &total, &outcome->latency);
    if (run->ops && isfinite(outcome->values[0]) && outcome->values[0] > 0)
        return 0;
    kt_error_set(run->error, KT_FAILED, 0, "no operation was completed, so there is no score");
    return runner_fail(run->error);
}

static void print_windows(const struct runner_pool *pool)
{
    fputs("{\"event\": \"windows\", \"edges\": [", stdout);
    for (size_t i = 0; i < pool->edge_count; i++)
        printf("%s%" PRIu64, i ? ", " : "", pool->edges_ns[i]);
    puts("]}");
}

static int run_timed(struct runner_pool *pool, const struct runner_settings *settings)
{
    struct kt_run *run = &pool->run;
    struct runner_window window;
    double huge_faults = runner_huge_faults();
    if (call_hook(run->test->setup, run) < 0 || runner_pool_start(pool) < 0 ||
        (!(run->test->flags & KT_FIXED_WORK) && warm_up(pool, settings->warmup_ns) < 0))
        return -1;
    pool->keeps_edges = settings->windows;
    struct kt_reading before = runner_read_resources(RUNNER_BEFORE);
    if ((settings->slices ? runner_serve_slices(pool)
                          : runner_pool_run_window(pool, settings->time_ns, &window)) < 0)
        return -1;
    struct kt_reading after = runner_read_resources(RUNNER_AFTER);
    pool->outcome->resources =
        run->resources ? *run->resources : kt_resources_between(&before, &after);
    record_task_state(pool->outcome, huge_faults);
    if (settings->windows)
        print_windows(pool);
    return call_hook(run->test->verify, run) < 0 ? -1 : score(pool);
}

static int check_descriptor(const struct kt_test *test, struct kt_error *error)
{
    size_t count = 0;
    while (test->metrics && test->metrics[count].name)
        count++;
    if (!test->run || !count || count > KT_MAX_METRICS)
        return kt_fail(error, "a test needs a run function and 1 to %d metrics", KT_MAX_METRICS);
    if (test->metrics[0].source > KT_BYTES_RATE || test->metrics[0].better == KT_NEITHER)
        return kt_fail(error, "a headline metric must come from work and time, with a direction");
    return 0;
}

int runner_measure(const struct runner_settings *settings, const char *directory,
                   struct kt_outcome *outcome, struct kt_error *error)
{
    const struct kt_test *test = settings->test;
    if (check_descriptor(test, error) < 0)
        return -1;
    struct runner_pool pool = {
        .run = {.test = test,
                .state = settings->state,
                .worker_count = (unsigned)settings->threads,
                .cpu_count = settings->options.cpu_count,
                .placement = (enum kt_placement)settings->placement,
                .seed = settings->seed,
                .step_count = settings->slices && test->steps ? test->steps : 1,
                .sliced = settings->slices,
                .time_ns = settings->time_ns,
                .directory = directory,
                .error = error},
        .outcome = outcome};
    memset(outcome, 0, sizeof *outcome);
    for (size_t i = 0; i < KT_MAX_METRICS; i++)
        outcome->values[i] = NAN;
    runner_control->verified = false;

    int result = runner_pool_create(&pool);
    if (result == 0) {
        result = run_timed(&pool, settings);
        runner_control->verified = true;
        if (result < 0)
            runner_blame_crashed_helper();
        runner_pool_join(&pool);
        if (test->teardown)
            test->teardown(&pool.run);
    }
    runner_pool_free(&pool);
    return result < 0 || kt_stopping() ? runner_cause(error) : 0;
}

int kt_measure(const struct kt_test *test, const struct kt_strings *arguments,
               const char *directory, struct kt_outcome *outcome, struct kt_error *error)
{
    struct runner_settings settings;
    int result = runner_settings_parse(&settings, test, arguments, error);
    if (result == 0)
        result = runner_measure(&settings, directory, outcome, error);
    runner_settings_free(&settings);
    return result;
}
