/* Where a result goes. A file is replaced atomically at each save; a stream is written once. */
#ifndef HARNESS_CLI_OUTPUT_H
#define HARNESS_CLI_OUTPUT_H

#include <ktoll/json.h>

/* Start from {0}, which stores nothing. */
struct output {
    char *path;
    bool is_new; /* ktoll has just created it */
    bool is_stream;
    bool is_standard_output;
};

/* Makes sure, before anything is measured, that the result can be saved. A new file is taken by
 * saving the document; an existing one is refused (KT_USAGE) unless `replace`, and then stays as it
 * is until the first save. "-" is standard output. */
int output_open(struct output *output, const char *path, bool replace,
                const struct kt_json *document, struct kt_error *error);
/* Takes a new file, ktoll-STEM.json, in the first of the directories that allows it. */
int output_invent(struct output *output, const char *stem, const struct kt_strings *directories,
                  const struct kt_json *document, struct kt_error *error);
/* A failure here is made good, or reported, by output_finish. */
void output_save(const struct output *output, const struct kt_json *document);
/* If it cannot be saved, the document goes to standard output, so that nothing is lost. */
int output_finish(const struct output *output, const struct kt_json *document,
                  struct kt_error *error);
/* After a failure that left nothing worth keeping: removes a file that it created. */
void output_abandon(const struct output *output);
void output_free(struct output *output);

#endif
