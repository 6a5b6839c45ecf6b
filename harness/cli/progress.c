#include "progress.h"

#include "harness/base/terminal.h"
#include <stdlib.h>

void progress_clear(void)
{
    if (kt_terminal_is_live(stderr))
        fputs("\r\033[K", stderr);
}

/* "[12/320] about 2 min left". A test that has not run yet is taken to be like the average. */
static void add_totals(struct kt_text *line, const struct experiment *experiment, unsigned begun)
{
    unsigned done = 0, left = 0, unknown = 0;
    double seconds = 0, seconds_left = 0;
    for (size_t i = 0; i < experiment->test_count; i++) {
        const struct experiment_test *test = &experiment->tests[i];
        unsigned later_boots =
            test->last_boot > experiment->boot ? test->last_boot - experiment->boot : 0;
        unsigned to_come = test->ended ? 0
                                       : test->planned_rounds - test->rounds +
                                             later_boots * test->rounds_of_a_boot;
        done += test->rounds;
        left += to_come;
        double spent = test->wall_seconds + test->sampling_seconds;
        seconds += spent;
        unknown += test->rounds ? 0 : to_come;
        seconds_left += test->rounds ? to_come * spent / test->rounds : 0;
    }
    kt_text_printf(line, "[%u/%u]", done + begun, done + left);
    if (done && left)
        kt_text_printf(line, " about %s left,",
                       kt_duration(seconds_left + unknown * seconds / done).text);
    if (experiment->in_guests)
        kt_text_printf(line, " boot %u of %u,", experiment->boot, experiment->planned_boots);
}

static const char *round_name(const struct experiment *experiment)
{
    return experiment->side_count == 2 ? "pair" : "round";
}

void progress_show_round(const struct experiment *experiment, size_t test)
{
    if (!kt_terminal_is_live(stderr))
        return;
    struct kt_text line = {0};
    add_totals(&line, experiment, 1);
    kt_text_printf(&line, " %s %u of %s", round_name(experiment),
                   experiment->tests[test].rounds + 1, experiment->tests[test].id);
    /* A line that wrapped could not be redrawn. */
    size_t width = kt_terminal_width(stderr);
    fprintf(stderr, "\r\033[K%.*s", (int)(width ? width - 1 : line.length), line.data);
    kt_text_free(&line);
}

void progress_show_pass(const struct experiment *experiment)
{
    if (kt_terminal_is_live(stderr))
        return;
    struct kt_text line = {0};
    add_totals(&line, experiment, 0);
    if (!experiment->in_guests)
        kt_text_printf(&line, " %s %u", round_name(experiment), experiment->finished_passes);
    fprintf(stderr, "%s done\n", line.data);
    kt_text_free(&line);
}

void progress_show_message(const char *text)
{
    struct kt_strings lines = {0};
    kt_strings_split(&lines, text, "\r\n");
    progress_clear();
    for (size_t i = 0; i < lines.count; i++) {
        char *line = kt_printable(lines.items[i]);
        fprintf(stderr, "%s\n", line);
        free(line);
    }
    kt_strings_free(&lines);
}
