/* The words for a comparison's figures, so that every format says the same. A percentage is always
 * a change in speed: the speed-up less one. */
#ifndef HARNESS_COMPARE_WORDING_H
#define HARNESS_COMPARE_WORDING_H

#include "harness/compare/comparison.h"

#define WORDING_EMULATED "Emulated CPU: these timings say nothing about hardware."
#define WORDING_EXPLORATORY                                                                        \
    "Exploratory: the experiment was extended after looking, so its intervals are too narrow. "    \
    "Confirm it with a fresh one."

/* "+3.1%", "-22.0%", and from ten times as fast "20.0x"; "-" for NaN. */
struct kt_short_text wording_change(double speedup);
/* "-4.0% to -2.2%"; "-" without an interval. */
struct kt_short_text wording_interval(struct comparison_ratio ratio);
/* "62%", and "48% to 77%"; "-" for NaN. */
struct kt_short_text wording_share(double share);
struct kt_short_text wording_share_interval(struct comparison_share share);
/* "pair" for a count of 1, else "pairs". */
const char *wording_replicate(enum comparison_replicate replicate, size_t count);
/* "24 pairs", "6 boots a side"; "" unless the effect is inconclusive. */
struct kt_short_text wording_needed(const struct comparison_effect *effect);
/* "robust", "stretched" or "total". */
const char *wording_lead(enum stats_lead lead);

#endif
