#include "harness/compare/pool.h"

#include "harness/stats/robust.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int order(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

static int by_place(const void *left, const void *right)
{
    const struct pool_run *a = left, *b = right;
    if (a->host != b->host)
        return order(a->host, b->host);
    if (a->boot != b->boot)
        return order(a->boot, b->boot);
    if (a->run->experiment != b->run->experiment)
        return order(a->run->experiment, b->run->experiment);
    return order(a->index, b->index);
}

static int by_position(const void *left, const void *right)
{
    return order(((const struct pool_test *)left)->position,
                 ((const struct pool_test *)right)->position);
}

static size_t number(struct name_index *index, const char *id)
{
    return *id ? name_index_add(index, id, index->count + 1) : 0;
}

/* `slots` maps a position to one more than its place in the side, and is all zero between calls. */
static void gather_tests(struct pool_side *side, const struct result_set *set, size_t *slots)
{
    for (size_t r = 0; r < side->run_count; r++) {
        const struct result_run *run = side->runs[r].run;
        for (size_t t = 0; t < run->test_count; t++) {
            size_t position = name_index_find(&set->test_id_index, run->tests[t].id);
            if (!slots[position]) {
                *KT_APPEND(side->tests, side->test_count) =
                    (struct pool_test){.id = run->tests[t].id, .position = position};
                slots[position] = side->test_count;
            }
            struct pool_test *test = &side->tests[slots[position] - 1];
            *KT_APPEND(test->entries, test->entry_count) =
                (struct pool_entry){.source = &side->runs[r], .test = &run->tests[t]};
        }
    }
    for (size_t t = 0; t < side->test_count; t++)
        slots[side->tests[t].position] = 0;
    if (side->test_count)
        qsort(side->tests, side->test_count, sizeof(*side->tests), by_position);
}

void pool_build(struct pool *pool, const struct result_set *set)
{
    struct name_index hosts = {0}, boots = {0};
    pool->side_count = set->labels.count;
    pool->sides = kt_allocate(pool->side_count + 1, sizeof(*pool->sides));
    for (size_t r = 0; r < set->run_count; r++) {
        const struct result_run *run = &set->runs[r];
        struct pool_side *side = &pool->sides[name_index_find(&set->label_index, run->label)];
        *KT_APPEND(side->runs, side->run_count) =
            (struct pool_run){run, r, number(&hosts, run->host_id), number(&boots, run->boot_id)};
    }
    pool->host_limit = hosts.count + 1;
    name_index_free(&hosts);
    name_index_free(&boots);

    size_t *slots = kt_allocate(set->test_ids.count + 1, sizeof(*slots));
    for (size_t s = 0; s < pool->side_count; s++) {
        struct pool_side *side = &pool->sides[s];
        side->label = set->labels.items[s];
        side->index = s;
        if (side->run_count)
            qsort(side->runs, side->run_count, sizeof(*side->runs), by_place);
        gather_tests(side, set, slots);
    }
    free(slots);
}

void pool_free(struct pool *pool)
{
    for (size_t s = 0; s < pool->side_count; s++) {
        struct pool_side *side = &pool->sides[s];
        for (size_t t = 0; t < side->test_count; t++) {
            for (size_t e = 0; e < side->tests[t].entry_count; e++)
                free(side->tests[t].entries[e].log_means);
            free(side->tests[t].entries);
        }
        free(side->tests);
        free(side->runs);
    }
    free(pool->sides);
    *pool = (struct pool){0};
}

const struct pool_side *pool_find_side(const struct pool *pool, const char *label)
{
    for (size_t s = 0; s < pool->side_count; s++)
        if (strcmp(pool->sides[s].label, label) == 0)
            return &pool->sides[s];
    return NULL;
}

const struct pool_test *pool_find_test(const struct pool_side *side, size_t position)
{
    struct pool_test key = {.position = position};
    if (side->test_count == 0)
        return NULL;
    return bsearch(&key, side->tests, side->test_count, sizeof(key), by_position);
}

static struct stats_estimate log_mean(const struct result_metric *metric)
{
    double *logs = kt_allocate(metric->sample_count + 1, sizeof(*logs));
    size_t count = 0;
    bool positive = true;
    for (size_t i = 0; i < metric->sample_count && positive; i++) {
        positive = !(metric->samples[i] <= 0);
        if (metric->samples[i] > 0)
            logs[count++] = log(metric->samples[i]);
    }
    struct stats_estimate mean = stats_mean(logs, positive ? count : 0);
    free(logs);
    return mean;
}

struct stats_estimate pool_log_mean(struct pool_entry *entry, const struct result_metric *metric)
{
    const struct result_test *test = entry->test;
    if (!entry->log_means) {
        entry->log_means = kt_allocate(test->metric_count, sizeof(*entry->log_means));
        for (size_t m = 0; m < test->metric_count; m++)
            entry->log_means[m] = log_mean(&test->metrics[m]);
    }
    return entry->log_means[metric - test->metrics];
}

double pool_median_usage(const struct pool_entry *entry, enum result_usage usage)
{
    const struct result_test *test = entry->test;
    double *values = NULL;
    size_t count = 0;
    for (size_t r = 0; r < test->round_count; r++)
        if (isfinite(test->rounds[r].usage[usage]))
            *KT_APPEND(values, count) = test->rounds[r].usage[usage];
    double median = stats_median(values, count);
    free(values);
    return median;
}
