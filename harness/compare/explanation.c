/* Rows must add up, and may be zero, so the reducer's units hold plain differences here, and none
 * is set aside. */
#include "harness/compare/explanation.h"

#include "harness/compare/units.h"
#include <math.h>
#include <stdlib.h>

/* Of the kernel's hits. A function below it could hardly pass its test. */
static const double least_share = 0.0005;
/* So many hits do not all fall on one side by chance. */
enum { ONE_SIDED_HITS = 30 };

struct process {
    int side;
    const struct result_functions *functions;
    const struct result_round *round;
    struct unit pair;
    double hits, weight; /* what the next row is made of: hits, each so much per operation */
};

struct pairs {
    struct process *processes; /* of each pair the baseline's, then the other side's */
    size_t count;              /* of processes */
    bool sampled, in_guests;
};

static void add_pairs(struct pairs *pairs, const struct side_entry *baseline,
                      const struct side_entry *other)
{
    const struct result_test *tests[BOTH_SIDES] = {baseline->test, other->test};
    for (size_t a = 0, b = 0; a < baseline->test->round_count && b < other->test->round_count;) {
        const struct result_round *left = &baseline->test->rounds[a],
                                  *right = &other->test->rounds[b];
        bool paired =
            left->number == right->number && (!pairs->sampled || (left->sampled && right->sampled));
        for (int side = 0; paired && side < BOTH_SIDES; side++)
            *KT_APPEND(pairs->processes, pairs->count) =
                (struct process){.side = side,
                                 .functions = tests[side]->functions,
                                 .round = side == BASELINE_SIDE ? left : right,
                                 .pair = units_pair_at(baseline->source, left->boot, left->number)};
        pairs->in_guests |= left->boot;
        a += left->number <= right->number;
        b += right->number <= left->number;
    }
}

static bool is_explained(const struct side_entry *entry)
{
    return entry->test->functions && entry->test->status == RESULT_OK &&
           entry->source->run->experiment;
}

static struct pairs pairs_of(const struct comparison_test *row, bool sampled)
{
    struct pairs pairs = {.sampled = sampled};
    const struct side_test *left = row->runs[BASELINE_SIDE], *right = row->runs[OTHER_SIDE];
    for (size_t a = 0; a < left->entry_count; a++)
        for (size_t b = 0; is_explained(&left->entries[a]) && b < right->entry_count; b++)
            if (is_explained(&right->entries[b]) && left->entries[a].source->run->experiment ==
                                                        right->entries[b].source->run->experiment)
                add_pairs(&pairs, &left->entries[a], &right->entries[b]);
    return pairs;
}

/* The mean over the replicates of the sides' values, each times its factor. */
static struct stats_estimate mean_of(const struct pairs *pairs, double baseline_factor,
                                     double other_factor)
{
    struct units units = {.items = kt_allocate(pairs->count, sizeof *units.items)};
    for (size_t i = 0; i < pairs->count; i += BOTH_SIDES) {
        const struct process *baseline = &pairs->processes[i], *other = baseline + 1;
        struct unit *unit = &units.items[units.count++];
        *unit = baseline->pair;
        unit->value[ESTIMATE_TOTAL] = baseline_factor * baseline->hits * baseline->weight +
                                      other_factor * other->hits * other->weight;
    }
    units_average_pairs(&units, pairs->in_guests);
    struct stats_series series = units_series(&units, ESTIMATE_TOTAL, 0);
    free(series.terms);
    free(units.items);
    return series.estimate;
}

/* Few replicates may agree by luck, but the error is never less than that of counting hits. */
static struct stats_estimate difference_of(const struct pairs *pairs)
{
    struct stats_estimate difference = mean_of(pairs, -1, 1);
    double counting = 0;
    for (size_t i = 0; i < pairs->count; i++)
        counting += pairs->processes[i].hits *
                    pow(pairs->processes[i].weight * BOTH_SIDES / (double)pairs->count, 2);
    if (pairs->sampled && counting > difference.variance)
        difference.variance = counting;
    return difference;
}

static struct explanation_row row_of(const struct pairs *pairs, const char *name)
{
    return (struct explanation_row){
        .name = name,
        .values = {mean_of(pairs, 1, 0).value, mean_of(pairs, 0, 1).value},
        .interval = stats_interval(difference_of(pairs))};
}

static double hits_of(const struct process *process, const char *name)
{
    const struct result_sampled *sampled = process->round->sampled;
    size_t position = name_index_find(&process->functions->hit.index, name);
    return position < sampled->hit_count ? sampled->hits[position] : 0;
}

/* Adds the names, and returns the share of each in the kernel's hits on both sides together. */
static double *pool_shares(const struct pairs *pairs, struct result_names *names)
{
    double *shares = NULL, total = 0;
    size_t count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const struct result_sampled *sampled = pairs->processes[i].round->sampled;
        total += sampled->kernel_hits;
        for (size_t k = 0; k < sampled->hit_count; k++) {
            if (sampled->hits[k] == 0)
                continue;
            size_t position =
                result_names_add(names, pairs->processes[i].functions->hit.list.items[k]);
            while (count <= position)
                (void)KT_APPEND(shares, count);
            shares[position] += sampled->hits[k];
        }
    }
    for (size_t i = 0; i < count; i++)
        shares[i] /= total;
    return shares;
}

static int by_growth(const void *left, const void *right)
{
    double a = explanation_difference(left), b = explanation_difference(right);
    return (a < b) - (a > b);
}

/* Takes the function's hits for the next row, and tests them at that chance of error. */
static bool has_function_changed(struct pairs *pairs, const char *name, double alpha)
{
    double hits[BOTH_SIDES] = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        struct process *process = &pairs->processes[i];
        process->hits = hits_of(process, name);
        hits[process->side] += process->hits;
    }
    bool one_sided = hits[BASELINE_SIDE] * hits[OTHER_SIDE] == 0 &&
                     hits[BASELINE_SIDE] + hits[OTHER_SIDE] >= ONE_SIDED_HITS;
    return stats_p_nonzero(difference_of(pairs)) <= (one_sided ? STATS_ALPHA : alpha);
}

/* Each function gets its share of the chance of error: Bonferroni's rule, with weights that do not
 * depend on which side has the hits. */
static void name_functions(struct explanation *explanation, struct pairs *pairs, double alpha)
{
    KT_SCOPED_MEMORY double *shares = pool_shares(pairs, &explanation->names);
    for (size_t i = 0; shares && i < explanation->names.list.count; i++) {
        const char *name = explanation->names.list.items[i];
        if (shares[i] < least_share || !has_function_changed(pairs, name, alpha * shares[i]))
            continue;
        struct explanation_row *row =
            KT_APPEND(explanation->functions, explanation->function_count);
        *row = row_of(pairs, name);
        for (const struct process *process = pairs->processes;
             process < pairs->processes + pairs->count; process++)
            row->absent[process->side] |= row->values[process->side] == 0 &&
                                          result_names_have(&process->functions->absent, name);
    }
    if (explanation->function_count)
        qsort(explanation->functions, explanation->function_count, sizeof *explanation->functions,
              by_growth);
}

static double sampled_ns(const struct process *process)
{
    const struct result_sampled *sampled = process->round->sampled;
    return (sampled->user_hits + sampled->kernel_hits) * sampled->period_ns / sampled->ops;
}

/* A slow spell stretches all rows of a pair, on both sides. As a ratio would, the weights take that
 * out, by bringing each pair to the mean speed. */
static void weigh_hits(struct pairs *pairs)
{
    double mean_ns = 0;
    for (size_t i = 0; i < pairs->count; i++)
        mean_ns += sampled_ns(&pairs->processes[i]) / (double)pairs->count;
    for (size_t i = 0; i < pairs->count; i++) {
        struct process *process = &pairs->processes[i];
        const struct result_sampled *sampled = process->round->sampled;
        double pair_ns = (sampled_ns(process) + sampled_ns(&pairs->processes[i ^ 1])) / 2;
        process->weight = pair_ns > 0 ? sampled->period_ns / sampled->ops * mean_ns / pair_ns : 0;
    }
}

static void explain_by_hits(struct explanation *explanation, struct pairs *pairs, double alpha)
{
    weigh_hits(pairs);
    for (size_t i = 0; i < pairs->count; i++)
        pairs->processes[i].hits = pairs->processes[i].round->sampled->user_hits;
    explanation->user = row_of(pairs, NULL);
    name_functions(explanation, pairs, alpha);
    for (struct process *process = pairs->processes; process < pairs->processes + pairs->count;
         process++) {
        process->hits = process->round->sampled->kernel_hits;
        for (size_t i = 0; i < explanation->function_count; i++)
            process->hits -= hits_of(process, explanation->functions[i].name);
    }
    explanation->rest = row_of(pairs, NULL);
}

/* The scatter alone gives the error of the figures below, which are not counts of hits. */
static struct explanation_row row_of_usage(struct pairs *pairs, enum result_usage usage)
{
    for (size_t i = 0; i < pairs->count; i++) {
        pairs->processes[i].hits = pairs->processes[i].round->usage[usage];
        pairs->processes[i].weight = 1;
    }
    return row_of(pairs, NULL);
}

static struct explanation_row row_of_counter(struct pairs *pairs, enum result_counter counter)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const struct result_sampled *sampled = pairs->processes[i].round->sampled;
        pairs->processes[i].hits = sampled ? sampled->counters[counter] / sampled->ops : NAN;
        pairs->processes[i].weight = 1;
    }
    return row_of(pairs, result_counter_name(counter));
}

static struct explanation *explain(const struct comparison_test *test, double alpha)
{
    struct pairs pairs = pairs_of(test, true);
    if (!pairs.count)
        pairs = pairs_of(test, false);
    if (!pairs.count)
        return NULL;
    struct explanation *explanation = kt_allocate(1, sizeof *explanation);
    if ((explanation->sampled = pairs.sampled)) {
        explain_by_hits(explanation, &pairs, alpha);
    } else {
        explanation->user = row_of_usage(&pairs, RESULT_USER_NS);
        explanation->rest = row_of_usage(&pairs, RESULT_SYSTEM_NS);
    }
    pairs.sampled = false;
    for (enum result_counter counter = 0; counter < RESULT_COUNTERS; counter++)
        explanation->counters[counter] = row_of_counter(&pairs, counter);
    explanation->gap_ns = test->added_ns - explanation_difference(&explanation->user) -
                          explanation_difference(&explanation->rest);
    for (size_t i = 0; i < explanation->function_count; i++)
        explanation->gap_ns -= explanation_difference(&explanation->functions[i]);
    free(pairs.processes);
    return explanation;
}

static bool has_changed(const struct comparison_test *test)
{
    return test->effect.verdict == STATS_FASTER || test->effect.verdict == STATS_SLOWER;
}

/* Where nothing differs, a false verdict and a false function in any other test each have a chance
 * of 5% at most. */
void explanations_give(struct comparison_side *sides, size_t count)
{
    size_t test_count = 0;
    for (size_t i = 0; i < count; i++)
        test_count += sides[i].test_count;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < sides[i].test_count; k++) {
            struct comparison_test *test = &sides[i].tests[k];
            if (test->metric == test->test->metrics)
                test->explanation =
                    explain(test, STATS_ALPHA / (has_changed(test) ? 1 : (double)test_count));
        }
}

void explanation_free(struct explanation *explanation)
{
    if (!explanation)
        return;
    result_names_free(&explanation->names);
    free(explanation->functions);
    free(explanation);
}

double explanation_difference(const struct explanation_row *row)
{
    return row->values[OTHER_SIDE] - row->values[BASELINE_SIDE];
}

bool explanation_is_due(const struct comparison_test *test)
{
    return test->explanation && (has_changed(test) || test->explanation->function_count);
}
