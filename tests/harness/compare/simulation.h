/* A model of a noisy machine, which fills results with times whose true ratio is known. */
#ifndef TESTS_HARNESS_COMPARE_SIMULATION_H
#define TESTS_HARNESS_COMPARE_SIMULATION_H

#include "fixture.h"

#include <ktoll/random.h>

struct design {
    const char *name;
    unsigned baseline_runs, runs, rounds;
    unsigned slices;      /* that a round records */
    unsigned guest_boots; /* pairs of them, which share the rounds out */
    bool took_turns, own_boots, in_blocks, own_hosts;
};

/* Deviations are of the logarithm of time. */
struct noise {
    double slice, process; /* each test's own, from slice to slice and from process to process */
    double round;          /* shared by all tests of a round, and by the two sides of a pair */
    double run;            /* drift from run to run, or from boot to boot */
    double own_drift;      /* the share of that variance which is each test's own */
    double block;          /* shared by the boots of a block */
    double unevenness;     /* a test's own noise is from 1 / this to this times the above */
    double outlier_chance; /* that a process, of either side, is 20% to 100% slower throughout */
    double stall_chance;   /* that a slice of side B stalls */
    double stall_length;   /* in slices */
};

/* Loads the fixture with runs of A and B, of tests called sim.0, sim.1 and so on. */
void simulation_prepare(const struct design *design, size_t test_count);
/* Draws every time afresh. Apart from stalls, B's test i takes slowdowns[i] times as long. */
void simulation_draw(struct kt_random *random, const struct noise *noise, const double *slowdowns);
double simulation_normal(struct kt_random *random);

#endif
