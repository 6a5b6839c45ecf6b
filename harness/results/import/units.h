/* Brings the values of a test to one unit, where its rows switch between ms and s, say. */
#ifndef HARNESS_RESULTS_IMPORT_UNITS_H
#define HARNESS_RESULTS_IMPORT_UNITS_H

#include "collect.h"

/* Start from {0}. */
struct units {
    struct unit_use *uses;
    struct name_index index;
};

/* Changes the place's unit, and the value with it, to the one that this quantity of the test had
 * first: in the set's first run, or else in this file. The unit lasts until units_free. */
int units_convert(struct units *units, struct import *import, struct import_place *place,
                  double *value);
void units_free(struct units *units);

#endif
