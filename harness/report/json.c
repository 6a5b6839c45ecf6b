/* The comparison as JSON. harness/docs/output.md lists the keys, which are a public interface. */
#include "harness/report/json.h"

#include "harness/report/explanation.h"
#include "harness/report/report.h"
#include "harness/report/sentences.h"
#include "harness/report/wording.h"

#include <ktoll/version.h>
#include <math.h>

void json_put_sentence(struct kt_json *object, const char *key, char *sentence)
{
    kt_json_put_string(object, key, sentence);
    free(sentence);
}

void json_put_ratio(struct kt_json *object, struct comparison_ratio ratio)
{
    kt_json_put_number(object, "speedup", ratio.speedup);
    kt_json_put_number(object, "low", ratio.low);
    kt_json_put_number(object, "high", ratio.high);
}

struct kt_json *json_put_difference(struct kt_json *array, const char *key,
                                    const char *baseline_value, const char *value)
{
    struct kt_json *object = kt_json_put_object(array, NULL);
    kt_json_put_string(object, "key", key);
    kt_json_put_string(object, "baseline_value", baseline_value);
    kt_json_put_string(object, "value", value);
    return object;
}

static void put_effect(struct kt_json *object, const struct comparison_effect *effect)
{
    static const char *const choices[] = {"robust", "stretched", "total"};
    json_put_ratio(object, effect->ratio);
    kt_json_put_string(object, "verdict", stats_verdict_name(effect->verdict));
    kt_json_put_number(object, "p_value", effect->p_value);
    kt_json_put_number(object, "corrected_p_value", effect->corrected_p_value);
    kt_json_put_string(object, "estimate", choices[effect->choice]);
    json_put_ratio(kt_json_put_object(object, "robust"), effect->robust);
    json_put_ratio(kt_json_put_object(object, "total"), effect->total);
    kt_json_put_string(object, "replicate", wording_replicate(effect->design.replicate, 1));
    kt_json_put_number(object, "baseline_count", (double)effect->design.counts[BASELINE_SIDE]);
    kt_json_put_number(object, "count", (double)effect->design.counts[OTHER_SIDE]);
    kt_json_put_boolean(object, "widened", effect->design.widened);
    kt_json_put_boolean(object, "paired", effect->design.paired);
    kt_json_put_boolean(object, "moderated", effect->design.moderated);
    kt_json_put_boolean(object, "fails_gate", effect->gate == COMPARISON_FAILED);
    if (!effect->needed.count) {
        kt_json_put_null(object, "needed");
        return;
    }
    struct kt_json *needed = kt_json_put_object(object, "needed");
    kt_json_put_number(needed, "count", effect->needed.count);
    kt_json_put_string(needed, "replicate", wording_replicate(effect->needed.replicate, 1));
    kt_json_put_number(needed, "change", effect->needed.change);
}

static void put_usage(struct kt_json *object, const char *key, const struct side_test *test)
{
    struct kt_json *usage = kt_json_put_object(object, key);
    for (enum result_usage kind = 0; kind < RESULT_USAGE_COUNT; kind++) {
        double value = side_usage(test, kind);
        if (!isnan(value))
            kt_json_put_number(usage, result_usage_name(kind), value);
    }
    if (!usage->count)
        kt_json_put_null(object, key);
}

static void put_test(struct kt_json *object, const struct comparison_test *row)
{
    kt_json_put_string(object, "id", row->test->id);
    kt_json_put_string(object, "family", row->test->family);
    kt_json_put_string(object, "metric", row->metric->name);
    kt_json_put_string(object, "unit", row->metric->unit);
    kt_json_put_string(object, "better", kt_better_name(row->metric->better));
    kt_json_put_number(object, "baseline_value", row->baseline_value);
    kt_json_put_number(object, "value", row->value);
    kt_json_put_number(object, "added_ns", row->added_ns);
    if (row->test->sweep.test) {
        struct kt_json *sweep = kt_json_put_object(object, "sweep");
        kt_json_put_string(sweep, "test", row->test->sweep.test);
        kt_json_put_string(sweep, "option", row->test->sweep.option);
        kt_json_put_number(sweep, "value", row->test->sweep.value);
    }
    put_effect(object, &row->effect);
    kt_json_put_boolean(object, "in_mean", row->in_mean);
    kt_json_put_number(object, "set_aside", (double)row->set_aside);
    put_usage(object, "baseline_usage", row->runs[BASELINE_SIDE]);
    put_usage(object, "usage", row->runs[OTHER_SIDE]);
}

static void put_mean(struct kt_json *parent, const char *key, const struct comparison_mean *mean)
{
    if (!mean->test_count) {
        kt_json_put_null(parent, key);
        return;
    }
    struct kt_json *object = kt_json_put_object(parent, key);
    if (mean->family)
        kt_json_put_string(object, "family", mean->family);
    put_effect(object, &mean->effect);
    kt_json_put_number(object, "votes", (double)mean->test_count);
}

static void put_checks(struct kt_json *object, const struct comparison_side *side)
{
    struct kt_json *list = kt_json_put_array(object, "left_out");
    for (size_t i = 0; i < side->left_out.count; i++) {
        struct kt_json *item = kt_json_put_object(list, NULL);
        kt_json_put_string(item, "id", side->left_out.items[i].test);
        json_put_sentence(item, "reason", sentence_warning(&side->left_out.items[i]));
    }
    kt_json_put_number(object, "left_out_unnamed", (double)side->left_out_unnamed);
    list = kt_json_put_array(object, "differences");
    for (size_t i = 0; i < side->differences.count; i++) {
        const struct system_difference *difference = &side->differences.items[i];
        struct kt_json *item =
            json_put_difference(list, difference->key, difference->before, difference->after);
        kt_json_put_boolean(item, "confounder", difference->meaning->confounder);
        kt_json_put_boolean(item, "folded", difference->meaning->folded);
    }
    kt_json_put_number(object, "hosts", (double)side->host_count);
    kt_json_put_boolean(object, "emulated", side->emulated);
    kt_json_put_boolean(object, "exploratory", side->exploratory);
}

static void put_side(struct kt_json *object, const struct comparison *comparison,
                     const struct comparison_side *side)
{
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    kt_json_put_string(object, "label", side->label);
    json_put_sentence(object, "summary", sentence_result(comparison, side));
    json_put_sentence(object, "method", sentence_method(comparison, side));
    sentences_of_warnings(&warnings, &side->warnings);
    kt_warnings_texts(&side->run_warnings, &warnings);
    sentences_of_marks(&warnings, side->emulated, side->exploratory);
    kt_json_put_strings(object, "warnings", &warnings);
    put_mean(object, "geomean", &side->geomean);
    put_mean(object, "common", &side->common);
    struct kt_json *list = kt_json_put_array(object, "families");
    for (size_t i = 0; i < side->family_count; i++)
        put_mean(list, NULL, &side->families[i]);
    list = kt_json_put_array(object, "tests");
    for (size_t i = 0; i < side->test_count; i++) {
        put_test(kt_json_put_object(list, NULL), &side->tests[i]);
        explanation_put_json(list->last, side, &side->tests[i]);
    }
    put_checks(object, side);
}

static void put_lines(struct kt_json *array, const struct comparison *comparison,
                      const struct grid_lines *lines, const char *key)
{
    for (size_t l = 0; l < lines->names.count; l++) {
        struct kt_json *line = kt_json_put_object(array, NULL);
        kt_json_put_string(line, key, lines->names.items[l]);
        kt_json_put_string(line, "baseline", lines->lines[l].baseline->label);
        struct kt_json *sides = kt_json_put_array(line, "comparisons");
        for (size_t i = 0; i < lines->lines[l].side_count; i++) {
            const struct comparison_side *side = &lines->lines[l].sides[i];
            struct kt_json *object = kt_json_put_object(sides, NULL);
            kt_json_put_string(object, "setting",
                               wording_setting(comparison->grid, side->runs[OTHER_SIDE]));
            put_side(object, comparison, side);
        }
    }
}

static void put_share(struct kt_json *object, struct comparison_share share)
{
    kt_json_put_number(object, "share", share.share);
    kt_json_put_number(object, "low", share.low);
    kt_json_put_number(object, "high", share.high);
}

static void put_split(struct kt_json *object, const struct comparison_attribution *attribution,
                      const struct comparison_split *split)
{
    if (split->id) {
        kt_json_put_string(object, "id", split->id);
        kt_json_put_string(object, "metric", split->metric);
    }
    json_put_ratio(kt_json_put_object(object, "total"), split->total);
    if (!split->shares) {
        kt_json_put_null(object, "shares");
        kt_json_put_null(object, "remainder");
        return;
    }
    struct kt_json *shares = kt_json_put_array(object, "shares");
    for (size_t i = 0; i < attribution->mitigation_count; i++) {
        struct kt_json *share = kt_json_put_object(shares, NULL);
        kt_json_put_string(share, "label", attribution->mitigations[i]->label);
        kt_json_put_string(share, "title", attribution->mitigations[i]->title);
        put_share(share, split->shares[i]);
    }
    put_share(kt_json_put_object(object, "remainder"),
              split->shares[attribution->mitigation_count]);
}

static void put_attribution(struct kt_json *object,
                            const struct comparison_attribution *attribution)
{
    put_split(kt_json_put_object(object, "overall"), attribution, &attribution->overall);
    struct kt_json *tests = kt_json_put_array(object, "tests");
    for (size_t i = 0; i < attribution->test_count; i++)
        put_split(kt_json_put_object(tests, NULL), attribution, &attribution->tests[i]);
}

static void put_scores(struct kt_json *object, const struct side_test *test)
{
    kt_json_put_string(object, "id", test->id);
    kt_json_put_string(object, "status", result_status_name(test->model->status));
    struct kt_json *metrics = kt_json_put_array(object, "metrics");
    for (size_t m = 0; test->model->status == RESULT_OK && m < test->model->metric_count; m++) {
        struct side_score score = side_score(test, &test->model->metrics[m]);
        struct kt_json *item = kt_json_put_object(metrics, NULL);
        kt_json_put_string(item, "name", test->model->metrics[m].name);
        kt_json_put_string(item, "unit", test->model->metrics[m].unit);
        kt_json_put_number(item, "count", (double)score.summary.count);
        kt_json_put_number(item, "median", score.summary.median);
        kt_json_put_number(item, "spread", score.summary.spread);
        free(score.samples);
    }
    put_usage(object, "usage", test);
}

static void put_gate(struct kt_json *object, const struct comparison *comparison)
{
    const struct comparison_test *least_certain = comparison->gate.least_certain;
    KT_SCOPED(kt_strings_free) struct kt_strings causes = {0};
    kt_json_put_number(object, "exit_code", comparison->gate.status);
    json_put_sentence(object, "summary", sentence_gate(comparison, &causes));
    kt_json_put_strings(object, "causes", &causes);
    kt_json_put_number(object, "unseen_loss",
                       least_certain ? 1 - least_certain->effect.ratio.low : NAN);
}

void report_json(FILE *stream, const struct comparison *comparison)
{
    KT_SCOPED_JSON struct kt_json *root = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(root, "format", KT_FORMAT);
    kt_json_put_string(root, "title", comparison->settings->title);
    json_put_sentence(root, "summary", sentence_headline(comparison));
    kt_json_put_string(root, "baseline", comparison->baseline);
    kt_json_put_string(root, "weights",
                       comparison->settings->weights == COMPARISON_BY_METRIC ? "metric" : "test");
    kt_json_put_number(root, "margin", comparison->settings->margin);
    kt_json_put_number(root, "fail_slower", comparison->gate.limit);
    kt_json_put_boolean(root, "fails_gate", comparison->gate.status == COMPARISON_FAILED);
    if (isnan(comparison->gate.limit))
        kt_json_put_null(root, "gate");
    else
        put_gate(kt_json_put_object(root, "gate"), comparison);
    kt_json_put_boolean(root, "emulated", comparison->emulated);
    kt_json_put_boolean(root, "exploratory", comparison->exploratory);
    KT_SCOPED(kt_strings_free) struct kt_strings warnings = {0};
    kt_strings_add_all(&warnings, &comparison->set->warnings);
    sentences_of_warnings(&warnings, &comparison->warnings);
    kt_json_put_strings(root, "warnings", &warnings);
    kt_json_put_strings(root, "sources", &comparison->set->credits);
    struct kt_json *sides = kt_json_put_array(root, "comparisons");
    for (size_t i = 0; i < comparison->side_count; i++)
        put_side(kt_json_put_object(sides, NULL), comparison, &comparison->sides[i]);
    if (comparison->grid) {
        put_lines(kt_json_put_array(root, "machines"), comparison, &comparison->grid->machines,
                  "machine");
        put_lines(kt_json_put_array(root, "settings"), comparison, &comparison->grid->settings,
                  "setting");
    }
    if (comparison->attribution)
        put_attribution(kt_json_put_object(root, "attribution"), comparison->attribution);
    else
        kt_json_put_null(root, "attribution");
    struct kt_json *scores = kt_json_put_array(root, "scores");
    for (size_t s = 0; s < comparison->set->labels.count; s++) {
        struct kt_json *side = kt_json_put_object(scores, NULL);
        kt_json_put_string(side, "label", comparison->runs[s].label);
        struct kt_json *tests = kt_json_put_array(side, "tests");
        for (size_t t = 0; t < comparison->runs[s].test_count; t++)
            put_scores(kt_json_put_object(tests, NULL), &comparison->runs[s].tests[t]);
    }
    kt_json_print(stream, root, KT_JSON_INDENTED);
}
