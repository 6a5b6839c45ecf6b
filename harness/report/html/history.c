/* A history as one page: its steps, and a plot of each series. */
#include "harness/report/history.h"

#include "document.h"
#include "harness/report/wording.h"
#include "markup.h"

#include <ktoll/version.h>
#include <math.h>

/* A plot stretches to its box, while its strokes keep their width. A dot is a line of no length. */
static const char style[] =
    "<style>\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(19rem,100%),1fr));\n"
    "gap:1.2em "
    "2em}.plots.large{grid-template-columns:repeat(auto-fit,minmax(min(28rem,100%),1fr))}\n"
    ".series{margin:0;display:grid;grid-template-columns:3.4em 1fr;column-gap:.5em;\n"
    "break-inside:avoid}.series figcaption{grid-column:1/3;margin-bottom:.3em}\n"
    ".series:target figcaption{color:var(--faster)}.series b{color:var(--mark)}\n"
    ".series svg{width:100%;height:5.5em;border:solid var(--rule);border-width:1px 0}\n"
    ".large svg{height:9em}.series path{fill:none;stroke:var(--mark,var(--ink));stroke-width:2;\n"
    "stroke-linecap:round;vector-effect:non-scaling-stroke}\n"
    ".series .runs{stroke:var(--soft);stroke-width:4;opacity:.65}.dense .runs{stroke-width:2}\n"
    ".series .lone{stroke:var(--warning);stroke-width:5}\n"
    ".ends{display:flex;justify-content:space-between;gap:1em;grid-column:2;font-size:.75em;\n"
    "color:var(--soft)}.ends.scale{flex-direction:column;grid-column:1;text-align:right;\n"
    "white-space:nowrap}.steps{max-width:44rem}.steps .faster,.steps .slower{color:var(--mark)}\n"
    "</style>\n";

/* Plots are 1000 by 100, and span all runs of the history. */
struct frame {
    double low, high, last_run;
};

static struct frame frame_of(const struct history *history, const struct history_series *series)
{
    struct frame frame = {.low = INFINITY,
                          .high = -INFINITY,
                          .last_run = fmax((double)history->set->run_count - 1, 1)};

    /* The newest run counts even if it stands alone: it may be the start of a step. */
    for (size_t i = 0; i < series->count; i++)
        if (!series->steps.set_aside[i] || i + STATS_MIN_STRETCH > series->count) {
            frame.low = fmin(frame.low, series->values[i]);
            frame.high = fmax(frame.high, series->values[i]);
        }

    double padding = fmax(0.08 * (frame.high - frame.low), 0.002);

    frame.low -= padding;
    frame.high += padding;
    return frame;
}

static double x_of(struct frame frame, size_t run)
{
    return 1000 * (double)run / frame.last_run;
}

static double y_of(struct frame frame, double value)
{
    return 100 * fmin(fmax((frame.high - value) / (frame.high - frame.low), 0), 1);
}

/* A test's score; the mean against its first level. */
static struct kt_short_text figure_of(const struct history_series *series, double value)
{
    if (!series->metric)
        return wording_change(exp(value - series->steps.stretches[0].level));
    return kt_number(exp(series->metric->better == KT_LOWER ? -value : value));
}

static const char *direction(double log_speedup)
{
    return log_speedup < 0 ? "slower" : "faster";
}

static void draw(struct kt_text *html, const struct history_series *series, struct frame frame)
{
    for (int lone = 0; lone < 2; lone++) {
        html_printf(html, "<path class=\"%s\" d=\"", lone ? "lone" : "runs");
        for (size_t i = 0; i < series->count; i++)
            if (series->steps.set_aside[i] == lone)
                html_printf(html, "M%.0f %.0fh0", x_of(frame, series->runs[i]),
                            y_of(frame, series->values[i]));
        kt_text_add(html, "\"/>");
    }
    for (size_t s = 0; s < series->steps.stretch_count; s++) {
        const struct stats_stretch *stretch = &series->steps.stretches[s];
        double left = x_of(frame, series->runs[stretch->first]);
        size_t end = stretch->end < series->count ? stretch->end : series->count - 1;

        html_printf(html, "<path class=\"%s\" d=\"M%.0f %.1fV%.1fH%.0f\"/>",
                    s ? direction(stretch->step.value) : "level", left,
                    y_of(frame, stretch[s ? -1 : 0].level), y_of(frame, stretch->level),
                    x_of(frame, series->runs[end]));
    }
}

static void write_series(struct kt_text *html, const struct history *history, size_t index)
{
    const struct history_series *series = &history->series[index];
    const struct result_run *first = history->set->runs,
                            *last = first + history->set->run_count - 1;
    struct frame frame = frame_of(history, series);
    KT_SCOPED_MEMORY char *name = history_series_name(history, series->id, series->track);

    html_printf(html, "<figure class=\"series\" id=\"series-%zu\"><figcaption title=\"%s\">%s ",
                index, series->work, name);
    html_printf(html, "<small>%s</small>", series->metric ? series->metric->unit : "speed");
    if (series->test && series->test->revision > 1)
        html_printf(html, " <small>revision %zu</small>", (size_t)series->test->revision);
    for (size_t s = 1; s < series->steps.stretch_count; s++) {
        double step = series->steps.stretches[s].step.value;

        html_printf(html, " <b class=\"%s\">%s</b>", direction(step),
                    wording_change(exp(step)).text);
    }
    html_printf(html,
                "</figcaption><div class=\"ends scale\"><span>%s</span><span>%s</span></div>"
                "<svg role=\"img\" aria-label=\"%s over time\" viewBox=\"0 0 1000 100\" "
                "preserveAspectRatio=\"none\"%s>",
                figure_of(series, frame.high).text, figure_of(series, frame.low).text, name,
                series->count > 150 ? " class=dense" : "");
    draw(html, series, frame);
    html_printf(html, "</svg><div class=\"ends\"><span>%s</span><span>%s</span></div></figure>\n",
                *first->started ? wording_short("%.10s", first->started).text : first->label,
                *last->started ? wording_short("%.10s", last->started).text : last->label);
}

/* The means, then the tests that stepped; or else the other tests. */
static void write_plots(struct kt_text *html, const struct history *history, bool large,
                        const char *heading)
{
    size_t count = 0;

    for (int of_tests = 0; of_tests < 2; of_tests++)
        for (size_t s = 0; s < history->series_count; s++) {
            const struct history_series *series = &history->series[s];

            if ((series->test != NULL) != of_tests ||
                (!series->test || series->steps.stretch_count > 1) != large)
                continue;
            if (!count++)
                html_printf(html,
                            "<h2>%s <small>up is faster</small></h2>\n<div class=\"plots%s\">\n",
                            heading, large ? " large" : "");
            write_series(html, history, s);
        }
    if (count)
        kt_text_add(html, "</div>\n");
}

static void write_event(struct kt_text *html, const struct history *history,
                        const struct history_event *event)
{
    KT_SCOPED_MEMORY char *run = history_run_name(&history->set->runs[event->run]);
    KT_SCOPED(kt_strings_free) struct kt_strings differences = {0};

    html_printf(html,
                "<h3>At %s</h3>\n<table class=\"data numbers steps\"><thead><tr><th>Test</th>"
                "<th>Speed</th><th>95%% interval</th></tr></thead><tbody>\n",
                run);
    for (size_t i = 0; i < event->step_count; i++) {
        const struct history_step *step = &event->steps[i];
        KT_SCOPED_MEMORY char *name = history_series_name(history, step->series->id, event->track);

        html_printf(html,
                    "<tr><th><a href=\"#series-%zu\">%s</a></th><td class=\"%s\">%s</td>"
                    "<td>%s</td></tr>\n",
                    (size_t)(step->series - history->series), name,
                    direction(step->stretch->step.value), wording_change(step->ratio.speedup).text,
                    wording_interval(step->ratio).text);
    }
    kt_text_add(html, "</tbody></table>\n");
    html_sentence(html, "plain", history_event_range(history, event));
    history_list_differences(event, &differences);
    html_list(html, "plain", &differences);
}

void report_history_html(FILE *stream, const struct history *history, const char *title)
{
    KT_SCOPED(kt_strings_free) struct kt_strings causes = {0};
    struct kt_text *html = &(struct kt_text){0};

    html_head(html, title ? title : "History");
    kt_text_add(html, style);
    html_printf(html, "<main>\n<h1>%s</h1>\n", title ? title : "History");
    html_sentence(html, "lead", history_summary(history));
    if (!isnan(history->gate.limit)) {
        html_sentence(html, "gate", history_gate_sentence(history, &causes));
        html_list(html, "plain", &causes);
    }
    html_list(html, "warnings", &history->warnings);
    for (size_t e = 0; e < history->event_count; e++)
        write_event(html, history, &history->events[e]);
    write_plots(html, history, true,
                history->step_count ? "The mean, and what stepped" : "The mean");
    write_plots(html, history, false, "Tests without a step");
    kt_text_add(html, "</main>\n<footer>\n<p>A dot is a run, a line the level between steps, and "
                      "an amber dot a run that is set aside.</p>\n");
    html_sentence(html, "method", history_method(history));
    kt_text_add(html, "<p>Written by ktoll " KT_VERSION ".</p>\n</footer>\n</body>\n</html>\n");
    fputs(html->data, stream);
    kt_text_free(html);
}
