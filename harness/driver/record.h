/* Builds the document of one run, or of one side of an experiment. results/README.md describes it.
 * No host or user name goes into it, and with --anonymous no path. */
#ifndef HARNESS_DRIVER_RECORD_H
#define HARNESS_DRIVER_RECORD_H

#include "session.h"
#include "trial.h"

/* Its tests are in the order of the session's catalogue. */
struct record {
    const struct session *session;
    struct kt_json *document; /* the caller frees it */
    struct kt_json **tests;
    struct kt_strings standing_warnings;
    struct kt_strings private_paths;
};

/* `jobs` has one for each test, and all start as not run. */
void record_start(struct record *record, const struct session *session, const struct job *jobs,
                  const char *label);
/* Leaves the document. */
void record_free(struct record *record);

/* Sets a member, or with a NULL key appends an item, from text that a user typed. */
void record_put_text(const struct record *record, struct kt_json *parent, const char *key,
                     const char *text);
void record_warn(struct record *record, const char *format, ...) KT_PRINTF(2);

/* Adds a finished trial, and returns its headline metric's value. */
double record_round(struct record *record, size_t index, unsigned number,
                    const struct trial *trial);
/* Takes the test out of the run. Rounds that it finished stay in the document. */
void record_no_score(struct record *record, size_t test, const char *status, const char *reason);
/* Whether it has not been taken out. */
bool record_goes_on(const struct record *record, size_t test);
size_t record_count(const struct record *record, const char *status);
bool record_is_emulated(const struct record *record);
/* Brings the conditions and the warnings up to date, before a save. */
void record_update(struct record *record, bool complete);

#endif
