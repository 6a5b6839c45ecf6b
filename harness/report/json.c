/* The comparison as JSON. results/README.md lists the keys, which are a public interface. */
#include "harness/compare/wording.h"
#include "harness/report/report.h"

#include <ktoll/version.h>
#include <math.h>

static void put_ratio(struct kt_json *object, struct comparison_ratio ratio)
{
    kt_json_put_number(object, "speedup", ratio.speedup);
    kt_json_put_number(object, "low", ratio.low);
    kt_json_put_number(object, "high", ratio.high);
}

static void put_effect(struct kt_json *object, const struct comparison_effect *effect)
{
    put_ratio(object, effect->ratio);
    kt_json_put_string(object, "verdict", stats_verdict_name(effect->verdict));
    kt_json_put_number(object, "p_value", effect->p_value);
    kt_json_put_number(object, "corrected_p_value", effect->corrected_p_value);
    kt_json_put_string(object, "estimate", wording_lead(effect->lead));
    put_ratio(kt_json_put_object(object, "robust"), effect->robust);
    put_ratio(kt_json_put_object(object, "total"), effect->total);
    kt_json_put_string(object, "replicate", wording_replicate(effect->replicate, 1));
    kt_json_put_number(object, "baseline_count", (double)effect->baseline_count);
    kt_json_put_number(object, "count", (double)effect->count);
    kt_json_put_boolean(object, "widened", effect->widened);
    kt_json_put_boolean(object, "fails_gate", effect->fails_gate);
    if (!effect->needed.count) {
        kt_json_put_null(object, "needed");
        return;
    }
    struct kt_json *needed = kt_json_put_object(object, "needed");
    kt_json_put_number(needed, "count", effect->needed.count);
    kt_json_put_string(needed, "replicate", wording_replicate(effect->needed.replicate, 1));
    kt_json_put_number(needed, "change", effect->needed.change);
}

static void put_usage(struct kt_json *object, const char *key, const double *values)
{
    struct kt_json *usage = kt_json_put_null(object, key);
    for (enum result_usage kind = 0; kind < RESULT_USAGE_COUNT; kind++) {
        if (isnan(values[kind]))
            continue;
        if (usage->type == KT_JSON_NULL)
            usage = kt_json_put_object(object, key);
        kt_json_put_number(usage, result_usage_name(kind), values[kind]);
    }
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
    put_effect(object, &row->effect);
    kt_json_put_boolean(object, "in_mean", row->votes);
    kt_json_put_number(object, "set_aside", (double)row->set_aside);
    put_usage(object, "baseline_usage", row->baseline_usage);
    put_usage(object, "usage", row->usage);
}

static void put_mean(struct kt_json *object, const struct comparison_mean *mean)
{
    if (mean->family)
        kt_json_put_string(object, "family", mean->family);
    put_effect(object, &mean->effect);
    kt_json_put_number(object, "votes", (double)mean->votes);
}

static void put_checks(struct kt_json *object, const struct comparison_label *label)
{
    struct kt_json *list = kt_json_put_array(object, "left_out");
    for (size_t i = 0; i < label->left_out_count; i++) {
        struct kt_json *item = kt_json_put_object(list, NULL);
        kt_json_put_string(item, "id", label->left_out[i].id);
        kt_json_put_string(item, "reason", label->left_out[i].reason);
    }
    kt_json_put_number(object, "left_out_unnamed", (double)label->left_out_unnamed);
    list = kt_json_put_array(object, "differences");
    for (size_t i = 0; i < label->difference_count; i++) {
        const struct comparison_difference *difference = &label->differences[i];
        struct kt_json *item = kt_json_put_object(list, NULL);
        kt_json_put_string(item, "key", difference->key);
        kt_json_put_string(item, "baseline_value", difference->baseline_value);
        kt_json_put_string(item, "value", difference->value);
        kt_json_put_boolean(item, "confounder", difference->confounder);
    }
    kt_json_put_number(object, "hosts", (double)label->host_count);
    kt_json_put_boolean(object, "emulated", label->emulated);
    kt_json_put_boolean(object, "exploratory", label->exploratory);
}

static void put_label(struct kt_json *object, const struct comparison_label *label)
{
    kt_json_put_string(object, "label", label->label);
    kt_json_put_string(object, "summary", label->sentence);
    kt_json_put_string(object, "method", label->method);
    struct kt_json *warnings = kt_json_put_strings(object, "warnings", &label->warnings);
    for (size_t i = 0; i < label->noise.count; i++)
        kt_json_put_string(warnings, NULL, label->noise.items[i]);
    if (label->emulated)
        kt_json_put_string(warnings, NULL, WORDING_EMULATED);
    if (label->exploratory)
        kt_json_put_string(warnings, NULL, WORDING_EXPLORATORY);
    if (label->geomean.votes)
        put_mean(kt_json_put_object(object, "geomean"), &label->geomean);
    else
        kt_json_put_null(object, "geomean");
    struct kt_json *list = kt_json_put_array(object, "families");
    for (size_t i = 0; i < label->family_count; i++)
        put_mean(kt_json_put_object(list, NULL), &label->families[i]);
    list = kt_json_put_array(object, "tests");
    for (size_t i = 0; i < label->test_count; i++)
        put_test(kt_json_put_object(list, NULL), &label->tests[i]);
    put_checks(object, label);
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
    put_ratio(kt_json_put_object(object, "total"), split->total);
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
    put_share(kt_json_put_object(object, "remainder"), split->remainder);
}

static void put_attribution(struct kt_json *object,
                            const struct comparison_attribution *attribution)
{
    put_split(kt_json_put_object(object, "overall"), attribution, &attribution->overall);
    struct kt_json *tests = kt_json_put_array(object, "tests");
    for (size_t i = 0; i < attribution->test_count; i++)
        put_split(kt_json_put_object(tests, NULL), attribution, &attribution->tests[i]);
}

void report_json(FILE *stream, const struct comparison *comparison)
{
    struct kt_json *root = kt_json_new(KT_JSON_OBJECT);
    kt_json_put_number(root, "format", KT_FORMAT);
    kt_json_put_string(root, "baseline", comparison->baseline);
    kt_json_put_string(root, "weights",
                       comparison->weights == COMPARISON_BY_METRIC ? "metric" : "test");
    kt_json_put_number(root, "margin", comparison->margin);
    kt_json_put_number(root, "fail_slower", comparison->fail_slower);
    kt_json_put_boolean(root, "fails_gate", comparison->fails_gate);
    kt_json_put_boolean(root, "emulated", comparison->emulated);
    kt_json_put_boolean(root, "exploratory", comparison->exploratory);
    kt_json_put_strings(root, "warnings", &comparison->warnings);
    kt_json_put_strings(root, "sources", &comparison->set->credits);
    struct kt_json *labels = kt_json_put_array(root, "comparisons");
    for (size_t i = 0; i < comparison->label_count; i++)
        put_label(kt_json_put_object(labels, NULL), &comparison->labels[i]);
    if (comparison->attribution)
        put_attribution(kt_json_put_object(root, "attribution"), comparison->attribution);
    else
        kt_json_put_null(root, "attribution");
    kt_json_print(stream, root, KT_JSON_INDENTED);
    kt_json_free(root);
}
