/* What a command file prints. Runs keep PostMark's layouts, which people's scripts parse. */
#ifndef POSTMARK_REPORT_H
#define POSTMARK_REPORT_H

#include "script.h"
#include "spool.h"

void pm_report_verbose(struct kt_text *text, const struct pm_tally tallies[PM_PHASE_COUNT]);
/* One line of 13 numbers. */
void pm_report_terse(struct kt_text *text, const struct pm_tally tallies[PM_PHASE_COUNT]);
/* As the commands that would restore them. */
void pm_report_settings(struct kt_text *text, const struct pm_action *action);

#endif
