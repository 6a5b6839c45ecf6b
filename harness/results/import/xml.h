/* A reader for XML that holds data in elements. It checks that tags nest, and skips
 * attributes, comments and processing instructions. It expands character references and the five
 * predefined entities, and refuses all others: nothing that a document defines is ever expanded or
 * fetched. */
#ifndef HARNESS_RESULTS_IMPORT_XML_H
#define HARNESS_RESULTS_IMPORT_XML_H

#include "collect.h"

struct xml_element {
    const char *name;
    char *text;  /* trimmed; what follows its last child, if it has children */
    size_t line; /* of its start tag */
    struct xml_element *parent, *first, *next;
};

/* Takes decoded text, and gives its root element, which must have this name and lasts until the
 * import ends. NULL on an error, which names the line. */
struct xml_element *xml_read(struct import *import, const char *text, const char *root_name);

#endif
