#include "report.h"

#include <ktoll/clock.h>
#include <stdlib.h>

static struct pm_tally sum_of(const struct pm_tally tallies[PM_PHASE_COUNT])
{
    struct pm_tally sum = tallies[PM_TRANSACTIONS];
    sum.elapsed_ns += tallies[PM_CREATION].elapsed_ns + tallies[PM_DELETION].elapsed_ns;
    sum.created += tallies[PM_CREATION].created;
    sum.written_bytes += tallies[PM_CREATION].written_bytes;
    sum.deleted += tallies[PM_DELETION].deleted;
    return sum;
}

static double seconds_of(const struct pm_tally *tally)
{
    return (double)tally->elapsed_ns / KT_SECOND;
}

static void add_count(struct kt_text *text, const char *lead, uint64_t count, const char *noun,
                      const struct pm_tally *phase)
{
    kt_text_printf(text, "\t%s%ju %s (%.0f per second)\n", lead, (uintmax_t)count, noun,
                   pm_rate(count, phase->elapsed_ns));
}

static struct kt_short_text scaled(double bytes)
{
    static const char *const units[] = {"bytes", "kilobytes", "megabytes"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < KT_LENGTH(units); unit++)
        bytes /= 1024;
    struct kt_short_text amount;
    snprintf(amount.text, sizeof amount.text, "%.2f %s", bytes, units[unit]);
    return amount;
}

static void add_data(struct kt_text *text, uint64_t bytes, const char *verb, uint64_t elapsed_ns)
{
    kt_text_printf(text, "\t%s %s (%s per second)\n", scaled((double)bytes).text, verb,
                   scaled(pm_rate(bytes, elapsed_ns)).text);
}

void pm_report_verbose(struct kt_text *text, const struct pm_tally tallies[PM_PHASE_COUNT])
{
    const struct pm_tally all = sum_of(tallies), *mixed = &tallies[PM_TRANSACTIONS];
    const struct pm_tally *first = &tallies[PM_CREATION], *last = &tallies[PM_DELETION];
    kt_text_printf(text, "Time:\n\t%.3f seconds total\n", seconds_of(&all));
    kt_text_printf(text, "\t%.3f seconds of transactions (%.0f per second)\n\nFiles:\n",
                   seconds_of(mixed), pm_rate(mixed->transactions, mixed->elapsed_ns));
    add_count(text, "", all.created, "created", &all);
    add_count(text, "\tCreation alone: ", first->created, "files", first);
    add_count(text, "\tMixed with transactions: ", mixed->created, "files", mixed);
    add_count(text, "", mixed->read, "read", mixed);
    add_count(text, "", mixed->appended, "appended", mixed);
    add_count(text, "", all.deleted, "deleted", &all);
    add_count(text, "\tDeletion alone: ", last->deleted, "files", last);
    add_count(text, "\tMixed with transactions: ", mixed->deleted, "files", mixed);
    kt_text_add(text, "\nData:\n");
    add_data(text, all.read_bytes, "read", all.elapsed_ns);
    add_data(text, all.written_bytes, "written", all.elapsed_ns);
}

void pm_report_terse(struct kt_text *text, const struct pm_tally tallies[PM_PHASE_COUNT])
{
    const struct pm_tally all = sum_of(tallies), *mixed = &tallies[PM_TRANSACTIONS];
    const struct pm_tally *first = &tallies[PM_CREATION], *last = &tallies[PM_DELETION];
    const struct {
        uint64_t count;
        const struct pm_tally *phase;
    } rates[] = {{mixed->transactions, mixed}, {all.created, &all},      {first->created, first},
                 {mixed->created, mixed},      {mixed->read, mixed},     {mixed->appended, mixed},
                 {all.deleted, &all},          {last->deleted, last},    {mixed->deleted, mixed},
                 {all.read_bytes, &all},       {all.written_bytes, &all}};
    kt_text_printf(text, "%.3f %.3f", seconds_of(&all), seconds_of(mixed));
    for (size_t index = 0; index < KT_LENGTH(rates); index++)
        kt_text_printf(text, " %.2f", pm_rate(rates[index].count, rates[index].phase->elapsed_ns));
    kt_text_add(text, "\n");
}

void pm_report_settings(struct kt_text *text, const struct pm_action *action)
{
    const struct pm_settings *settings = &action->settings;
    kt_text_printf(text, "set number %ju\nset transactions %ju\nset size %ju %ju\n",
                   (uintmax_t)settings->files, (uintmax_t)settings->transactions,
                   (uintmax_t)settings->min_size_bytes, (uintmax_t)settings->max_size_bytes);
    for (size_t index = 0; index < settings->location_count; index++) {
        char *path = kt_printable(settings->locations[index].path);
        kt_text_printf(text, "set location \"+%s\" %ju\n", path,
                       (uintmax_t)settings->locations[index].weight);
        free(path);
    }
    kt_text_printf(text, "set subdirectories %ju\nset read %ju\nset write %ju\n",
                   (uintmax_t)settings->subdirectories, (uintmax_t)settings->read_block_bytes,
                   (uintmax_t)settings->write_block_bytes);
    kt_text_printf(text, "set bias read %d\nset bias create %d\nset buffering %s\n",
                   settings->read_bias, settings->create_bias,
                   settings->buffering ? "true" : "false");
    kt_text_printf(text, "set seed %ju\nset report %s\n", (uintmax_t)settings->seed,
                   action->terse ? "terse" : "verbose");
}
