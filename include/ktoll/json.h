/* JSON documents: one tree for building, reading and writing. */
#ifndef KTOLL_JSON_H
#define KTOLL_JSON_H

#include <ktoll/text.h>

#define KT_JSON_MAX_DEPTH 64
#define KT_JSON_MAX_BYTES ((size_t)256 << 20)
#define KT_JSON_MAX_VALUES ((size_t)32 << 20)

enum kt_json_type {
    KT_JSON_NULL,
    KT_JSON_BOOLEAN,
    KT_JSON_NUMBER,
    KT_JSON_STRING,
    KT_JSON_ARRAY,
    KT_JSON_OBJECT
};

/* A value owns its key, its string and its children. */
struct kt_json {
    enum kt_json_type type;
    uint32_t count; /* of children */
    char *key;      /* set on the members of an object */
    union {
        bool boolean;
        double number;
        char *string;
        struct kt_json *last;
    };
    struct kt_json *first, *next;
};

/* Reading. Every reader takes NULL and values of the wrong type, so that calls can nest. A NULL
 * key means the value itself. Look-up is linear in the object's size. */
struct kt_json *kt_json_get(const struct kt_json *object, const char *key);
const char *kt_json_string(const struct kt_json *object, const char *key, const char *fallback);
double kt_json_number(const struct kt_json *object, const char *key, double fallback);
bool kt_json_boolean(const struct kt_json *object, const char *key, bool fallback);
struct kt_json *kt_json_first(const struct kt_json *container);
/* Members may stand in any order. */
bool kt_json_equal(const struct kt_json *left, const struct kt_json *right);

#define KT_JSON_EACH(child, container)                                                             \
    for (struct kt_json * (child) = kt_json_first(container); (child); (child) = (child)->next)

/* Building. With a key, each sets that member of an object, replacing an earlier one; with NULL it
 * appends to an array. Each returns the new value. A NULL string and a number that is not finite
 * become null. */
KT_ALLOCATES struct kt_json *kt_json_new(enum kt_json_type type);
KT_ALLOCATES struct kt_json *kt_json_copy(const struct kt_json *value);
/* Takes ownership of the value. */
struct kt_json *kt_json_put(struct kt_json *parent, const char *key, struct kt_json *value);
struct kt_json *kt_json_put_null(struct kt_json *parent, const char *key);
struct kt_json *kt_json_put_boolean(struct kt_json *parent, const char *key, bool boolean);
struct kt_json *kt_json_put_number(struct kt_json *parent, const char *key, double number);
struct kt_json *kt_json_put_string(struct kt_json *parent, const char *key, const char *string);
struct kt_json *kt_json_put_strings(struct kt_json *parent, const char *key,
                                    const struct kt_strings *strings);
struct kt_json *kt_json_put_array(struct kt_json *parent, const char *key);
struct kt_json *kt_json_put_object(struct kt_json *parent, const char *key);
/* Adds a child, with the key that it has, without looking for an earlier one. */
void kt_json_append(struct kt_json *parent, struct kt_json *value);
void kt_json_remove(struct kt_json *object, const char *key);
void kt_json_free(struct kt_json *value);
#define KT_SCOPED_JSON KT_SCOPED(kt_json_free_at)
static inline void kt_json_free_at(struct kt_json **variable)
{
    kt_json_free(*variable);
}

/* Strict RFC 8259, after an optional byte-order mark. An error names the line. */
struct kt_json *kt_json_parse(const char *text, size_t length, struct kt_error *error);
/* The same for a document that is only read, which is several times as quick over many files. Its
 * values belong to the pool, which starts from {0}: never change or free one. */
struct kt_json_pool {
    char **blocks;
    size_t block_count, free_bytes;
};
struct kt_json *kt_json_parse_pooled(struct kt_json_pool *pool, const char *text, size_t length,
                                     struct kt_error *error);
void kt_json_pool_free(struct kt_json_pool *pool);
struct kt_json *kt_json_load(const char *path, struct kt_error *error);

enum kt_json_layout { KT_JSON_ONE_LINE, KT_JSON_INDENTED };

/* Numbers read back exactly. Control characters are escaped, and invalid UTF-8 becomes U+FFFD. */
void kt_json_write(struct kt_text *text, const struct kt_json *value, enum kt_json_layout layout);
/* The same and a newline. */
void kt_json_print(FILE *stream, const struct kt_json *value, enum kt_json_layout layout);
/* Through kt_save_file. */
int kt_json_save(const char *path, const struct kt_json *value, bool replace,
                 struct kt_error *error);

#endif
