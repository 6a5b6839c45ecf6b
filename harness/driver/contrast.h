/* Whether the two sides of an experiment really differ for a test. */
#ifndef HARNESS_DRIVER_CONTRAST_H
#define HARNESS_DRIVER_CONTRAST_H

#include "job.h"

enum { SIDE_A, SIDE_B, SIDES };

/* Start from {0}. */
struct contrast {
    size_t effective_count;    /* of the differences that the user asked for */
    struct kt_strings idle;    /* why each of the others has no effect */
    struct kt_strings remarks; /* sentences about what else is or is not different */
};

/* `system` is the system record. `states` are what a finished process of each side reported; until
 * there are some it is NULL, and what only they can refute counts as effective. */
void contrast_judge(struct contrast *contrast, const struct job *jobs[SIDES],
                    const struct kt_json *system, const struct kt_json *states[SIDES]);
void contrast_free(struct contrast *contrast);

/* Adds the names of the defining options that differ. */
void contrast_varied_options(const struct job *jobs[SIDES], struct kt_strings *names);

#endif
