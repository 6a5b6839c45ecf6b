/* A streaming reader for XML that holds data in elements. It checks that tags nest, and skips
 * attributes, comments and processing instructions. It expands character references and the five
 * predefined entities, and refuses all others: nothing that a document defines is ever expanded or
 * fetched. */
#ifndef HARNESS_RESULTS_IMPORT_XML_H
#define HARNESS_RESULTS_IMPORT_XML_H

#include <ktoll/error.h>
#include <stddef.h>

/* Valid during the call only. */
struct xml_element {
    const char *path; /* "PhoronixTestSuite/Result/Title" */
    char *text;       /* trimmed; what follows its last child, if it has children */
    size_t line;      /* of its start tag */
};

struct xml_visitor {
    const char *root; /* the name that the root element must have */
    /* Called as each element ends. Returns 0, or -1 with the error filled. */
    int (*visit)(void *context, const struct xml_element *element);
    void *context;
};

/* Takes decoded text. An error names the line. */
int xml_read(const char *text, const struct xml_visitor *visitor, struct kt_error *error);

#endif
