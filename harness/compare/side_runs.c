#include "harness/compare/side_runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int order(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static int by_place(const void *left, const void *right)
{
    const struct side_run *a = left, *b = right;
    if (a->host != b->host)
        return order(a->host, b->host);
    if (a->block != b->block)
        return order(a->block, b->block);
    if (a->run->experiment != b->run->experiment)
        return order(a->run->experiment, b->run->experiment);
    return order(a->index, b->index);
}

static int by_position(const void *left, const void *right)
{
    return order(((const struct side_test *)left)->position,
                 ((const struct side_test *)right)->position);
}

static size_t number(struct name_index *index, const char *id)
{
    return *id ? name_index_add(index, id, index->count + 1) : 0;
}

static uint64_t block_of(const struct result_run *run, size_t boot)
{
    if (run->plan_block)
        return (uint64_t)2 << 32 | run->plan_block;
    return run->experiment ? (uint64_t)1 << 32 | run->experiment : boot;
}

/* `slots` maps a position to one more than its place in the side, and is all zero between calls. */
static void gather_tests(struct side_runs *side, const struct result_set *set, const bool *chosen,
                         size_t *slots)
{
    for (size_t r = 0; r < side->run_count; r++) {
        const struct result_run *run = side->runs[r].run;
        for (size_t t = 0; t < run->test_count; t++) {
            const struct result_test *own = &run->tests[t];
            size_t position = name_index_find(&set->test_id_index, own->id);
            if (!chosen[position])
                continue;
            if (!slots[position]) {
                *KT_APPEND(side->tests, side->test_count) =
                    (struct side_test){.id = own->id, .position = position, .model = own};
                slots[position] = side->test_count;
            }
            struct side_test *test = &side->tests[slots[position] - 1];
            *KT_APPEND(test->entries, test->entry_count) =
                (struct side_entry){.source = &side->runs[r], .test = own};
            if (test->model->status != RESULT_OK && own->status == RESULT_OK)
                test->model = own;
        }
    }
    for (size_t t = 0; t < side->test_count; t++)
        slots[side->tests[t].position] = 0;
    if (side->test_count)
        qsort(side->tests, side->test_count, sizeof(*side->tests), by_position);
}

struct side_runs *side_runs_gather(const struct result_set *set, const size_t *owners, size_t count,
                                   const bool *chosen)
{
    struct side_runs *sides = kt_allocate(count, sizeof(*sides));
    struct name_index hosts = {0}, boots = {0};
    for (size_t r = 0; r < set->run_count; r++) {
        const struct result_run *run = &set->runs[r];
        size_t boot = number(&boots, run->boot_id);
        *KT_APPEND(sides[owners[r]].runs, sides[owners[r]].run_count) =
            (struct side_run){.run = run,
                              .index = r,
                              .host = number(&hosts, run->host_id),
                              .boot = boot,
                              .block = block_of(run, boot)};
    }
    name_index_free(&hosts);
    name_index_free(&boots);

    KT_SCOPED_MEMORY size_t *slots = kt_allocate(set->test_ids.count, sizeof(*slots));
    for (size_t s = 0; s < count; s++) {
        sides[s].number = s;
        if (sides[s].run_count)
            qsort(sides[s].runs, sides[s].run_count, sizeof(*sides[s].runs), by_place);
        gather_tests(&sides[s], set, chosen, slots);
    }
    return sides;
}

void side_runs_free(struct side_runs *sides, size_t count)
{
    for (size_t s = 0; s < count; s++) {
        for (size_t t = 0; t < sides[s].test_count; t++) {
            for (size_t e = 0; e < sides[s].tests[t].entry_count; e++) {
                free(sides[s].tests[t].entries[e].total_rate.samples);
                free(sides[s].tests[t].entries[e].log_means);
            }
            free(sides[s].tests[t].entries);
        }
        free(sides[s].tests);
        free(sides[s].runs);
    }
    free(sides);
}

const struct side_test *side_find_test(const struct side_runs *side, size_t position)
{
    struct side_test key = {.position = position};
    if (side->test_count == 0)
        return NULL;
    return bsearch(&key, side->tests, side->test_count, sizeof(key), by_position);
}

struct stats_estimate side_metric_log_mean(const struct result_metric *metric)
{
    KT_SCOPED_MEMORY double *logs = kt_allocate(metric->sample_count, sizeof(*logs));
    size_t count = 0;
    bool positive = true;
    for (size_t i = 0; i < metric->sample_count && positive; i++) {
        positive = !(metric->samples[i] <= 0);
        if (metric->samples[i] > 0)
            logs[count++] = log(metric->samples[i]);
    }
    return stats_mean(logs, positive ? count : 0);
}

struct stats_estimate side_log_mean(struct side_entry *entry, const struct result_metric *metric)
{
    const struct result_test *test = entry->test;
    if (metric == &entry->total_rate)
        return side_metric_log_mean(metric);
    if (!entry->log_means) {
        entry->log_means = kt_allocate(test->metric_count, sizeof(*entry->log_means));
        for (size_t m = 0; m < test->metric_count; m++)
            entry->log_means[m] = side_metric_log_mean(&test->metrics[m]);
    }
    return entry->log_means[metric - test->metrics];
}

double side_threads(const struct result_test *test)
{
    return kt_json_number(test->options, "threads", 1);
}

double side_ns_per_op(const char *unit)
{
    for (enum kt_unit known = KT_NS_PER_OP; known <= KT_MS_PER_OP; known++)
        if (strcmp(unit, kt_unit_name(known)) == 0)
            return 1 / kt_unit_from_base(known, 1);
    return NAN;
}

const struct result_metric *side_total_rate(struct side_entry *entry)
{
    static char name[] = "total rate", unit[] = "ops/s";
    const struct result_test *test = entry->test;
    const struct result_metric *headline = test->metrics;
    if (entry->total_rate.samples)
        return &entry->total_rate;
    double *rates = kt_allocate(headline->sample_count, sizeof(*rates));
    for (size_t i = 0; i < headline->sample_count; i++) {
        rates[i] = test->round_count ? test->rounds[i].ops / test->rounds[i].seconds : NAN;
        /* A time per operation is as one thread sees it. */
        if (isnan(rates[i]))
            rates[i] =
                1e9 * side_threads(test) / (headline->samples[i] * side_ns_per_op(headline->unit));
        if (!(rates[i] >= RESULT_MIN_SCORE && rates[i] <= RESULT_MAX_SCORE)) {
            free(rates);
            return NULL;
        }
    }
    entry->total_rate = (struct result_metric){.name = name,
                                               .unit = unit,
                                               .better = KT_HIGHER,
                                               .samples = rates,
                                               .sample_count = headline->sample_count};
    return &entry->total_rate;
}

static bool is_like(const struct result_test *test, const struct result_test *model)
{
    return test->status == RESULT_OK && test->revision == model->revision &&
           (!test->defining || !model->defining || kt_json_equal(test->defining, model->defining));
}

struct side_score side_score(const struct side_test *test, const struct result_metric *metric)
{
    struct side_score score = {0};
    size_t count = 0;
    for (size_t e = 0; e < test->entry_count; e++) {
        const struct result_metric *own = result_find_metric(test->entries[e].test, metric->name);
        if (!own || strcmp(own->unit, metric->unit) != 0 ||
            !is_like(test->entries[e].test, test->model)) {
            score.left_out_runs++;
            continue;
        }
        for (size_t i = 0; i < own->sample_count; i++)
            if (!isnan(own->samples[i]))
                *KT_APPEND(score.samples, count) = own->samples[i];
        score.published = own->mean_only && count == 1;
    }
    score.summary = stats_summarize(score.samples, count);
    return score;
}

double side_usage(const struct side_test *test, enum result_usage usage)
{
    double sum = 0, runs = 0;
    for (size_t e = 0; e < test->entry_count; e++) {
        const struct result_test *own = test->entries[e].test;
        if (!own->round_count || !is_like(own, test->model))
            continue;
        KT_SCOPED_MEMORY double *values = kt_allocate(own->round_count, sizeof(*values));
        for (size_t r = 0; r < own->round_count; r++)
            values[r] = own->rounds[r].usage[usage];
        double median = stats_summarize(values, own->round_count).median;
        sum += isnan(median) ? 0 : median;
        runs += isnan(median) ? 0 : 1;
    }
    return runs > 0 ? sum / runs : NAN;
}
