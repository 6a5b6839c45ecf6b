/* Checking and copying the members of ktoll's JSON documents. */
#ifndef HARNESS_RESULTS_FIELDS_H
#define HARNESS_RESULTS_FIELDS_H

#include "loader.h"

/* A table of these ends with {0}. A member that is null counts as absent. */
struct field_rule {
    const char *key;
    enum kt_json_type type;
    bool required;
};

/* Refuses anything but an object whose members follow the rules. Other members are allowed. */
int fields_check(struct loader *loader, const struct kt_json *object,
                 const struct field_rule *rules);
/* Refuses a document without "format", or with a newer one. */
int fields_check_format(struct loader *loader, const struct kt_json *document);

/* NULL if the member is absent or null. */
const struct kt_json *fields_get(const struct kt_json *object, const char *key);
/* "" if it is absent. */
KT_ALLOCATES char *fields_copy(const struct kt_json *object, const char *key);
/* Each of these leaves its result as it is if the member is absent. */
int fields_count(struct loader *loader, const struct kt_json *object, const char *key,
                 unsigned *count);
int fields_strings(struct loader *loader, const struct kt_json *object, const char *key,
                   struct kt_strings *strings);
/* The position of the word among "a|b|c", or -1. */
int fields_find_choice(const char *word, const char *choices);
/* The position of the member's value among them. */
int fields_choice(struct loader *loader, const struct kt_json *object, const char *key,
                  const char *choices, unsigned *position);

#endif
