/* The profiles: how large and how long the tests run. */
#ifndef HARNESS_BASE_PROFILE_H
#define HARNESS_BASE_PROFILE_H

#include <stdbool.h>

enum kt_profile { KT_QUICK, KT_STANDARD, KT_FULL };

/* For KT_CHOICE, in the order of the enum. */
#define KT_PROFILES "quick|standard|full"

/* The name lives as long as the program. */
const char *kt_profile_name(enum kt_profile profile);
/* False where no profile has that name. */
bool kt_profile_find(const char *name, enum kt_profile *profile);

#endif
