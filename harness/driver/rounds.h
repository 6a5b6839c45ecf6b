/* The schedule of `ktoll run`: round by round over all tests, in a new order each time and with a
 * fresh process for each, so that drift spreads evenly. */
#ifndef HARNESS_DRIVER_ROUNDS_H
#define HARNESS_DRIVER_ROUNDS_H

#include "destination.h"
#include "record.h"

/* Saves after each round. A test that fails or is skipped takes no part in later rounds. Returns
 * early on an interruption. */
void rounds_run(struct session *session, const struct job *jobs, unsigned round_count,
                struct record *record, const struct destination *destination);

#endif
