/* JSON as a script engine holds it: a tree of small objects on the heap. */
#ifndef APP_TASKS_DOCUMENT_H
#define APP_TASKS_DOCUMENT_H

#include "../buffer.h"

enum document_kind {
    DOCUMENT_NULL,
    DOCUMENT_FALSE,
    DOCUMENT_TRUE,
    DOCUMENT_NUMBER,
    DOCUMENT_STRING,
    DOCUMENT_ARRAY,
    DOCUMENT_OBJECT
};

struct document {
    enum document_kind kind;
    char *key; /* of an object's member */
    char *string;
    double number;
    struct document *first, *next;
};

/* NULL for bad syntax, a \u escape of NUL or of a surrogate, or nesting deeper than 32. */
struct document *document_parse(const char *text);
void document_write(struct app_buffer *text, const struct document *value);
/* A member that is absent is null. */
const struct document *document_member(const struct document *object, const char *key);
void document_free(struct document *value);

#endif
