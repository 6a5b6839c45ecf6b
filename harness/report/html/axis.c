#include "chart.h"

#include <math.h>

enum { MAX_TICKS = 7 };

struct range {
    double low, high;
};

struct ticks {
    double ratios[MAX_TICKS];
    size_t count;
    bool as_factors;
};

static double bounded_log(double ratio)
{
    return fmax(-500, fmin(500, log(ratio)));
}

struct html_axis html_axis_new(struct html_page *page, double margin)
{
    return (struct html_axis){.number = page->axis_count++, .margin = margin};
}

void html_axis_include(struct html_axis *axis, double ratio)
{
    axis->low = fmin(axis->low, bounded_log(ratio));
    axis->high = fmax(axis->high, bounded_log(ratio));
}

void html_axis_widen(struct html_axis *axis, struct comparison_ratio ratio)
{
    html_axis_include(axis, ratio.speedup);
    if (isnan(ratio.low) || isnan(ratio.high))
        return;
    axis->outer_low = fmin(axis->outer_low, bounded_log(ratio.low));
    axis->outer_high = fmax(axis->outer_high, bounded_log(ratio.high));
}

/* One very wide interval is cut off, lest it squeeze all else into a line. */
static struct range visible_range(const struct html_axis *axis)
{
    double least = fmax(axis->margin, 0.005);
    double low = fmin(axis->low, log1p(-least)), high = fmax(axis->high, log1p(least));
    double reach = fmax(0.5 * (high - low), 0.15);

    low = fmin(low, fmax(axis->outer_low, low - reach));
    high = fmax(high, fmin(axis->outer_high, high + reach));
    return (struct range){.low = low - 0.04 * (high - low), .high = high + 0.04 * (high - low)};
}

double html_axis_place(const struct html_axis *axis, double ratio)
{
    struct range range = visible_range(axis);

    return 100 * fmax(0, fmin(1, (bounded_log(ratio) - range.low) / (range.high - range.low)));
}

/* The first of 1, 2, 5, 10, ... times a power of ten that is at least this. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Round percentages on a short axis, and powers of a factor on a long one. */
static struct ticks choose_ticks(const struct html_axis *axis)
{
    struct range range = visible_range(axis);
    double least = (range.high - range.low) / MAX_TICKS;
    struct ticks ticks = {.as_factors = range.high - range.low > log(3)};
    double step = !ticks.as_factors ? round_step(least * exp(range.high))
                  : least <= log(2) ? log(2)
                  : least <= log(4) ? log(4)
                                    : log(10) * ceil(least / log(10));

    for (int i = -MAX_TICKS; i <= MAX_TICKS && ticks.count < MAX_TICKS; i++) {
        double ratio = ticks.as_factors ? exp(i * step) : 1 + i * step;
        double place = ratio > 0 ? html_axis_place(axis, ratio) : 0;

        if (place > 3 && place < 97)
            ticks.ratios[ticks.count++] = ratio;
    }
    return ticks;
}

static void write_grid(struct kt_text *marks, const struct html_axis *axis,
                       const struct ticks *ticks)
{
    double left = html_axis_place(axis, 1 - axis->margin);

    html_printf(marks,
                "<defs><g id=\"grid-%zu\"><rect class=\"band\" x=\"%.2f%%\" width=\"%.2f%%\" "
                "height=\"100%%\"/>",
                axis->number, left, html_axis_place(axis, 1 + axis->margin) - left);
    for (size_t i = 0; i < ticks->count; i++)
        html_rule(marks, ticks->ratios[i] == 1 ? "zero" : "rule",
                  html_axis_place(axis, ticks->ratios[i]));
    kt_text_add(marks, "</g></defs>");
}

static void write_tick(struct kt_text *marks, const struct ticks *ticks, double ratio)
{
    if (ticks->as_factors)
        html_printf(marks, "%g×</text>", ratio);
    else
        html_printf(marks, "%s%g%%</text>", ratio > 1 ? "+" : "", 100 * (ratio - 1));
}

void html_axis_scale(struct kt_text *marks, const struct html_axis *axis)
{
    struct ticks ticks = choose_ticks(axis);

    write_grid(marks, axis, &ticks);
    for (size_t i = 0; i < ticks.count; i++) {
        html_printf(marks, "<text x=\"%.2f%%\" y=\"75%%\">",
                    html_axis_place(axis, ticks.ratios[i]));
        write_tick(marks, &ticks, ticks.ratios[i]);
    }
}

void html_axis_upright(struct kt_text *marks, const struct html_axis *axis)
{
    struct ticks ticks = choose_ticks(axis);

    for (size_t i = 0; i < ticks.count; i++) {
        double y = 100 - html_axis_place(axis, ticks.ratios[i]);

        html_printf(marks,
                    "<rect class=\"%s\" y=\"%.2f%%\" width=\"100%%\" height=\"1\"/><text "
                    "class=\"end\" x=\"-6\" y=\"%.2f%%\" dy=\"4\">",
                    ticks.ratios[i] == 1 ? "zero" : "rule", y, y);
        write_tick(marks, &ticks, ticks.ratios[i]);
    }
}

void html_axis_grid(struct kt_text *marks, const struct html_axis *axis)
{
    html_printf(marks, "<use href=\"#grid-%zu\"/>", axis->number);
}
