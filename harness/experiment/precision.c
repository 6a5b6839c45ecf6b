/* Gives time to the tests that need it. After a pilot, and again after each stage, it looks at how
 * wide the intervals are, and never at where they lie. A replicate is a round, or a boot of guests.
 */
#include "parts.h"

#include "harness/stats/distribution.h"

enum {
    /* Stopping as soon as an interval happens to look narrow would make it too narrow. So a test
     * does not stop for that reason with fewer than these. */
    FEWEST_ROUNDS = 16,
    FEWEST_BOOTS = 10,
    /* A stage at most multiplies a test's replicates by this, since its variance was a guess. */
    LARGEST_GROWTH = 3,
    /* What trimming and Student's t take: an interval narrows as if there were this many fewer. */
    LOST_REPLICATES = 4,
    MOST_ROUNDS = 2000,
    MOST_BOOTS = 300,
    NAMED_TESTS = 64,
};
#define STAGE_SHARE 0.6

struct demand {
    double done, needed; /* replicates */
    double seconds;      /* of one */
    double weight;
};

static double critical(double replicates)
{
    return stats_t_critical(0.025, fmax(1, replicates - 1));
}

static double replicates_done(const struct experiment *experiment, const struct result_test *test)
{
    double boots = 0;
    for (size_t i = 0; i < test->round_count; i++)
        boots += !i || test->rounds[i].boot != test->rounds[i - 1].boot;
    return experiment->in_guests ? boots : (double)test->round_count;
}

static struct demand demand_of(const struct experiment *experiment, size_t index, double half_width)
{
    const struct experiment_test *test = &experiment->tests[index];
    double done = replicates_done(experiment, &experiment->runs->tests[index]);
    double target = experiment->design->precision;
    struct demand demand = {.done = done, .needed = done};
    if (test->ended || done < 2 || isnan(half_width))
        return demand;
    double deviation = half_width / critical(done) * sqrt(done);
    demand.seconds = fmax((test->wall_seconds + test->sampling_seconds) / done, 1e-6);
    /* Where time is short, a noisy test gets more of it, but not so much that a few dear ones,
     * whose intervals would stay wide anyway, take it all. */
    demand.weight = cbrt(deviation) / demand.seconds + 1e-9;
    if (half_width > target) {
        /* A margin, so that another stage is seldom needed. */
        double needed = pow(2 * deviation / target, 2);
        demand.needed = fmax(1.2 * pow(critical(needed) * deviation / target, 2), 1.25 * done);
    }
    demand.needed = fmin(fmax(demand.needed, experiment->in_guests ? FEWEST_BOOTS : FEWEST_ROUNDS),
                         fmax(done, experiment->in_guests ? MOST_BOOTS : MOST_ROUNDS));
    return demand;
}

static double granted(const struct demand *demand, double scale)
{
    return fmax(demand->done, fmin(demand->needed, LOST_REPLICATES + scale * demand->weight));
}

static double seconds_to_come(const struct demand *demands, size_t count, double scale,
                              double boot_seconds)
{
    double seconds = 0, most = 0;
    for (const struct demand *demand = demands; demand < demands + count; demand++) {
        seconds += (granted(demand, scale) - demand->done) * demand->seconds;
        most = fmax(most, granted(demand, scale) - demand->done);
    }
    return seconds + most * boot_seconds;
}

static double scale_that_fits(const struct demand *demands, size_t count, double boot_seconds,
                              double seconds)
{
    double low = 1e-9, high = 1e12;
    for (int step = 0; step < 60; step++) {
        double middle = sqrt(low * high);
        if (seconds_to_come(demands, count, middle, boot_seconds) <= seconds)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void warn_of_misses(struct experiment *experiment, const double *half_widths)
{
    double target = experiment->design->precision;
    KT_SCOPED(kt_strings_free) struct kt_strings missed = {0};
    size_t count = 0;
    for (size_t i = 0; i < experiment->test_count; i++)
        if (!experiment->tests[i].ended && half_widths[i] > target && count++ < NAMED_TESTS)
            kt_strings_printf(&missed, "%s (%.1f%%)", experiment->tests[i].id,
                              100 * half_widths[i]);
    KT_SCOPED_MEMORY char *list = kt_strings_join(&missed, ", ");
    if (count)
        kt_warn(&experiment->runs->warnings, "precision-missed", (double)count,
                "--time-limit ended the experiment with %zu %s short of %g%%: %s%s.", count,
                count == 1 ? "test" : "tests", 100 * target, list,
                count > NAMED_TESTS ? " and more" : "");
}

static void tell_outlook(const struct experiment *experiment, const struct demand *demands,
                         double scale, double seconds)
{
    size_t short_count = 0;
    for (size_t i = 0; i < experiment->test_count; i++)
        short_count += granted(&demands[i], scale) < demands[i].needed;
    KT_SCOPED_MEMORY char *rest =
        kt_format(", and leave about %zu of the tests short of it", short_count);
    KT_SCOPED_MEMORY char *text = kt_format("By the pilot, %g%% will take about %s more%s.",
                                            100 * experiment->design->precision,
                                            kt_duration(seconds).text, short_count ? rest : "");
    schedule_tell(experiment, text);
}

/* Returns whether it planned anything. */
static bool plan_stage(struct experiment *experiment, const struct demand *demands, double scale)
{
    unsigned most = 0;
    for (size_t i = 0; i < experiment->test_count; i++) {
        struct experiment_test *test = &experiment->tests[i];
        double wanted = fmin(granted(&demands[i], scale), LARGEST_GROWTH * demands[i].done);
        /* An even number, so that each side goes first as often as the other. */
        unsigned more = (unsigned)lround((wanted - demands[i].done) / 2 + 0.1) * 2;
        if (experiment->in_guests)
            test->last_boot = experiment->boot + more;
        else
            test->planned_rounds = test->rounds + more;
        most = more > most ? more : most;
    }
    experiment->planned_boots += experiment->in_guests ? most : 0;
    return most > 0;
}

bool precision_plan_more(struct experiment *experiment)
{
    const struct experiment_design *design = experiment->design;
    size_t count = experiment->test_count;
    if (design->precision == 0)
        return false;
    KT_SCOPED_MEMORY double *half_widths = kt_allocate(count, sizeof *half_widths);
    KT_SCOPED_MEMORY struct demand *demands = kt_allocate(count, sizeof *demands);
    KT_SCOPED_JSON struct kt_json *document = experiment_document(experiment);
    design->find_half_widths(design->context, document, half_widths);
    double test_seconds = 0;
    for (size_t i = 0; i < count; i++) {
        demands[i] = demand_of(experiment, i, half_widths[i]);
        test_seconds += experiment->tests[i].wall_seconds + experiment->tests[i].sampling_seconds;
    }
    double limit = design->time_limit_ns ? (double)design->time_limit_ns / 1e9
                                         : SIZING_SECONDS_OF_A_TEST * (double)count *
                                               (double)experiment->side_count / 2;
    double spent =
        experiment->earlier_seconds + (double)(kt_now_ns() - experiment->beginning.time_ns) / 1e9;
    double left = limit - spent;
    double boot_seconds = experiment->in_guests ? (spent - test_seconds) / experiment->boot : 0;
    double scale = scale_that_fits(demands, count, boot_seconds, left);
    /* Costs are guesses too, so a long stage leaves time for the tests that it could not serve. */
    double of_stage = left > limit / 10 && !experiment->in_guests
                          ? scale_that_fits(demands, count, boot_seconds, STAGE_SHARE * left)
                          : scale;
    /* What is left of the time may not be worth another look. */
    bool goes_on = left > limit / 50 && (plan_stage(experiment, demands, of_stage) ||
                                         plan_stage(experiment, demands, scale));
    if (design->time_limit_ns && goes_on && !experiment->stages++)
        tell_outlook(experiment, demands, scale,
                     seconds_to_come(demands, count, scale, boot_seconds));
    if (design->time_limit_ns && !goes_on)
        warn_of_misses(experiment, half_widths);
    return goes_on;
}
