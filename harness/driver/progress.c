#include "progress.h"

#include <ktoll/clock.h>
#include <ktoll/terminal.h>
#include <stdlib.h>
#include <string.h>

static void clear_line(void)
{
    if (kt_terminal_is_live(stderr))
        fputs("\r\033[K", stderr);
}

void progress_start(struct progress *progress, size_t test_count, const char *step_name)
{
    *progress =
        (struct progress){kt_allocate(test_count, sizeof *progress->tests), test_count, step_name};
}

struct totals {
    unsigned done, planned;
    double seconds_left;
};

/* A test that has not run yet is taken to be like the average step so far. */
static struct totals add_up(const struct progress *progress)
{
    struct totals totals = {0};
    double seconds = 0, unknown_steps = 0;
    for (size_t i = 0; i < progress->test_count; i++) {
        const struct progress_test *test = &progress->tests[i];
        unsigned left = test->planned > test->done ? test->planned - test->done : 0;
        totals.done += test->done;
        totals.planned += test->done + left;
        seconds += test->seconds;
        if (test->done)
            totals.seconds_left += left * test->seconds / test->done;
        else
            unknown_steps += left;
    }
    if (totals.done)
        totals.seconds_left += unknown_steps * seconds / totals.done;
    return totals;
}

void progress_begin_step(struct progress *progress, size_t test, const char *id)
{
    progress->step_start_ns = kt_now_ns();
    if (!kt_terminal_is_live(stderr))
        return;
    struct totals totals = add_up(progress);
    struct kt_text line = {0};
    kt_text_printf(&line, "[%u/%u] ", totals.done + 1, totals.planned);
    if (totals.done)
        kt_text_printf(&line, "about %s left, ", kt_duration(totals.seconds_left).text);
    kt_text_printf(&line, "%s %u of %s", progress->step_name, progress->tests[test].done + 1, id);
    /* A line that wrapped could not be redrawn. */
    size_t width = kt_terminal_width(stderr);
    fprintf(stderr, "\r\033[K%.*s", (int)(width ? width - 1 : line.length), line.data);
    kt_text_free(&line);
}

void progress_end_step(struct progress *progress, size_t test, const char *id, const char *outcome,
                       bool notable)
{
    progress->tests[test].done++;
    progress->tests[test].seconds += (double)(kt_now_ns() - progress->step_start_ns) / 1e9;
    if (kt_terminal_is_live(stderr) && !notable)
        return;
    struct totals totals = add_up(progress);
    clear_line();
    kt_print_wrapped(stderr, "", "[%u/%u] %s %u of %s: %s", totals.done, totals.planned,
                     progress->step_name, progress->tests[test].done, id, outcome);
}

void progress_pass_on(const char *messages)
{
    struct kt_strings lines = {0};
    kt_strings_split(&lines, messages, "\r\n");
    clear_line();
    for (size_t i = 0; i < lines.count; i++) {
        char *line = kt_printable(lines.items[i]);
        fprintf(stderr, "%s\n", line);
        free(line);
    }
    kt_strings_free(&lines);
}

void progress_finish(struct progress *progress)
{
    clear_line();
    free(progress->tests);
    *progress = (struct progress){0};
}
