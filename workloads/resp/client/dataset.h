/* Keys, values and request templates. Keys and values follow from numbers, so a reply can be
 * checked without keeping what was sent. Read-only once made. */
#ifndef RESP_DATASET_H
#define RESP_DATASET_H

#include "link.h"

#include <ktoll/random.h>

enum { RESP_KEY_DIGITS = 12, RESP_VALUE_VARIANTS = 4096 };

/* What set-up stores is in lower case and what the test writes is in upper case, so that a lost
 * write shows even in a value of one byte. */
enum resp_origin { RESP_LOADED, RESP_WRITTEN };

struct resp_dataset {
    char prefix[32];
    size_t value_bytes;
    char *letters[2];
};

/* A request up to its value, with zeros for the key's digits. */
struct resp_template {
    char head[96];
    size_t head_bytes, key_end;
    bool has_value;
};

int resp_dataset_create(struct resp_dataset *data, const char *prefix, size_t value_bytes,
                        uint64_t seed, struct kt_error *error);
void resp_dataset_free(struct resp_dataset *data);

static inline struct resp_bytes resp_value(const struct resp_dataset *data, enum resp_origin origin,
                                           uint64_t number)
{
    return (struct resp_bytes){data->letters[origin] + kt_mix(number) % RESP_VALUE_VARIANTS,
                               data->value_bytes};
}

void resp_link_key(struct resp_link *link, const struct resp_dataset *data, uint64_t key);
/* How many keys or values to put in one untimed request. */
uint64_t resp_bulk_count(const struct resp_dataset *data, uint64_t remaining);

struct resp_template resp_template_make(const struct resp_dataset *data, const char *command,
                                        bool has_value);
/* Appends a request, with the written value of that number if it takes one. -1 without memory. */
int resp_template_put(struct kt_buffer *buffer, const struct resp_template *template,
                      const struct resp_dataset *data, uint64_t key, uint64_t value_number);

#endif
