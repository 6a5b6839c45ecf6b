/* Carries out the actions of a command file. */
#ifndef POSTMARK_ACTION_H
#define POSTMARK_ACTION_H

#include "script.h"

/* A run works in scratch space of its own inside each location. A directory, unless NULL, replaces
 * the locations; with neither, the current directory serves, as it does for PostMark. */
int pm_perform(const struct pm_action *action, const char *directory, struct kt_error *error);

#endif
