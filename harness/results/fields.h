/* The members of ktoll's JSON documents. One table lists those of a record, in the order in which
 * they are written, and serves to check, read, write and release it. */
#ifndef HARNESS_RESULTS_FIELDS_H
#define HARNESS_RESULTS_FIELDS_H

#include "loader.h"

enum field_kind {
    FIELD_UNSTORED, /* never read, and written as a null that holds its place for the caller */
    FIELD_STRING,   /* "" if absent */
    FIELD_STRINGS,
    FIELD_NUMBER, /* NaN if absent */
    FIELD_COUNT,  /* or an enum, with choices; this and a boolean stay as they are if absent */
    FIELD_BOOLEAN,
    FIELD_JSON, /* points into the document */
};

/* A table of these ends with {0}. A member that is null counts as absent. */
struct field {
    const char *key;
    enum field_kind kind;
    size_t offset;
    enum kt_json_type type; /* to insist on; without one, a member of the wrong type is absent */
    const char *choices;    /* "lower|higher|neither" */
    unsigned least, most;   /* of a count, which must then be there */
    bool required;
    bool nullable; /* a string that is NULL if absent */
    bool sparse;   /* not written if it is empty, zero, false, unknown or unstored */
};

/* Where a field is stored. The member's type gives the kind. */
#define FIELD(owner, member)                                                                       \
    .offset = offsetof(owner, member),                                                             \
    .kind = _Generic(((owner *)0)->member, char *: FIELD_STRING, struct kt_strings: FIELD_STRINGS, \
                     double: FIELD_NUMBER, unsigned: FIELD_COUNT, bool: FIELD_BOOLEAN,             \
                     const struct kt_json *: FIELD_JSON)

extern const struct field result_run_fields[], result_test_fields[], result_metric_fields[],
    result_round_fields[];

/* Refuses anything but an object whose members are as the fields say. Others are allowed. */
int fields_check(struct loader *loader, const struct kt_json *object, const struct field *fields);
/* Refuses a document without "format", or with a newer one. */
int fields_check_format(struct loader *loader, const struct kt_json *document);
/* Takes whatever fits, checked or not, into a record that owns no strings yet. */
void fields_read(const struct kt_json *object, const struct field *fields, void *record);
void fields_write(struct kt_json *object, const struct field *fields, const void *record);
/* Gives the record all of its strings, and JSON values that the set owns. */
void fields_complete(struct loader *loader, const struct field *fields, void *record);
void fields_free(const struct field *fields, void *record);

/* NULL if the member is absent or null. */
const struct kt_json *fields_get(const struct kt_json *object, const char *key);
/* "" if it is absent. */
KT_ALLOCATES char *fields_copy(const struct kt_json *object, const char *key);
/* Checks and adds a list that is no field of a record, if it is there. */
int fields_strings(struct loader *loader, const struct kt_json *object, const char *key,
                   struct kt_strings *strings);
/* The position of the word among "a|b|c", or -1. */
int fields_find_choice(const char *word, const char *choices);

#endif
