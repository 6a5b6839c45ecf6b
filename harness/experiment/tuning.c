/* When the sides' sysctl: changes are made. On this machine they hold for a turn, and nothing stays
 * set between rounds. A guest has a kernel to itself, and keeps them. */
#include "parts.h"

static bool is_needed(const struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->side_count; i++)
        if (experiment->sides[i].changes.sysctls.count)
            return true;
    return false;
}

static int tune(struct experiment_side *side, struct kt_error *error)
{
    kt_strings_free(&side->tuned);
    return side->machine->calls->tune(side->machine, &side->changes.sysctls, &side->tuned, error);
}

int tuning_restore(const struct experiment *experiment, struct kt_error *error)
{
    struct kt_strings none = {0};
    struct machine *machine = experiment->sides->machine;
    return is_needed(experiment) && !experiment->in_guests
               ? machine->calls->tune(machine, &none, &none, error)
               : 0;
}

int tuning_try_sides(struct experiment *experiment, struct kt_error *error)
{
    for (size_t i = 0; is_needed(experiment) && i < experiment->side_count; i++) {
        experiment->failed_side = i;
        if (tune(&experiment->sides[i], error) < 0)
            return -1;
    }
    return tuning_restore(experiment, error);
}

int tuning_take_turn(const struct round *round, struct kt_error *error)
{
    struct experiment *experiment = round->experiment;
    bool is_kept = experiment->in_guests && round->trials[round->turn].job;
    return is_needed(experiment) && !is_kept ? tune(&experiment->sides[round->turn], error) : 0;
}
