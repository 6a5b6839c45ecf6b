#include "profile.h"

#include <string.h>

static const char *const names[] = {
    [KT_QUICK] = "quick", [KT_STANDARD] = "standard", [KT_FULL] = "full"};

const char *kt_profile_name(enum kt_profile profile)
{
    return names[profile];
}

bool kt_profile_find(const char *name, enum kt_profile *profile)
{
    for (*profile = KT_QUICK; *profile <= KT_FULL; ++*profile)
        if (strcmp(name, names[*profile]) == 0)
            return true;
    return false;
}
