/* Watches an experiment. Its progress goes to standard error: one redrawn line with the time left
 * on a terminal, else a plain line after each pass over the tests. Nothing is printed while a test
 * runs. */
#include "measure.h"

#include "harness/base/terminal.h"
#include <ktoll/file.h>
#include <string.h>

enum { SHOWN_CONSOLE_LINES = 12 };

struct watcher {
    struct experiment *experiment;
    const struct output *output;
    uint64_t next_save_ns;
};

static void clear_line(void)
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

static void round_begins(void *context, size_t test)
{
    const struct experiment *experiment = ((struct watcher *)context)->experiment;
    if (!kt_terminal_is_live(stderr))
        return;
    KT_SCOPED(kt_text_free) struct kt_text line = {0};
    add_totals(&line, experiment, 1);
    kt_text_printf(&line, " %s %u of %s", round_name(experiment),
                   experiment->tests[test].rounds + 1, experiment->tests[test].id);
    /* A line that wrapped could not be redrawn. */
    size_t width = kt_terminal_width(stderr);
    fprintf(stderr, "\r\033[K%.*s", (int)(width ? width - 1 : line.length), line.data);
}

static void show_pass(const struct experiment *experiment)
{
    if (kt_terminal_is_live(stderr))
        return;
    KT_SCOPED(kt_text_free) struct kt_text line = {0};
    add_totals(&line, experiment, 0);
    if (!experiment->in_guests)
        kt_text_printf(&line, " %s %u", round_name(experiment), experiment->finished_passes);
    fprintf(stderr, "%s done\n", line.data);
}

/* The passes of ab are short and many, so it reports and saves only every few seconds. */
static void pass_ended(void *context, bool is_last)
{
    struct watcher *watcher = context;
    if (!is_last && watcher->experiment->side_count > 1 && kt_now_ns() < watcher->next_save_ns)
        return;
    show_pass(watcher->experiment);
    if (watcher->output && !is_last) {
        KT_SCOPED_JSON struct kt_json *document = experiment_document(watcher->experiment);
        output_save(watcher->output, document);
    }
    watcher->next_save_ns = kt_now_ns() + 5 * KT_SECOND;
}

/* Stays on a terminal too. It may have several lines, of any program's. */
static void message(void *context, const char *text)
{
    (void)context;
    KT_SCOPED(kt_strings_free) struct kt_strings lines = {0};
    kt_strings_split(&lines, text, "\r\n");
    clear_line();
    for (size_t i = 0; i < lines.count; i++) {
        KT_SCOPED_MEMORY char *line = kt_printable(lines.items[i]);
        fprintf(stderr, "%s\n", line);
    }
}

static void guest_ended(void *context, size_t side, const char *console,
                        const struct kt_error *failure)
{
    const struct experiment *experiment = ((struct watcher *)context)->experiment;
    if (!failure || !experiment->sides[side].machine->lost)
        return;
    KT_SCOPED(kt_strings_free) struct kt_strings lines = {0};
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    struct kt_error error;
    KT_SCOPED_MEMORY char *path =
        kt_format("%s/ktoll-console-%s-%u.log", experiment->guests.directory,
                  experiment->runs[side].id, experiment->boot);
    kt_text_printf(&text, "Boot %u of %s: %s\n", experiment->boot, experiment->runs[side].label,
                   failure->message);
    kt_strings_split(&lines, console, "\r\n");
    for (size_t i = lines.count > SHOWN_CONSOLE_LINES ? lines.count - SHOWN_CONSOLE_LINES : 0;
         i < lines.count; i++)
        kt_text_printf(&text, "  | %s\n", lines.items[i]);
    bool saved = kt_save_file(path, console, strlen(console), false, &error) == 0;
    kt_text_printf(&text, "Its console %s %s",
                   saved ? "is in" : "is lost:", saved ? path : error.message);
    message(context, text.data);
}

int measure_run(struct experiment *experiment, const struct output *output, struct kt_error *error)
{
    struct watcher watcher = {.experiment = experiment, .output = output};
    experiment->observer = (struct experiment_observer){.round_begins = round_begins,
                                                        .pass_ended = pass_ended,
                                                        .message = message,
                                                        .guest_ended = guest_ended,
                                                        .context = &watcher};
    int result = experiment_run(experiment, error);
    experiment->observer = (struct experiment_observer){0};
    clear_line();
    if (result < 0 && output && !experiment->finished_boots)
        output_abandon(output);
    return result;
}
