/* PostMark's command language. Parsing does nothing but turn commands into a list of actions, so a
 * mistake on the last line of a file is found before the first run starts. */
#ifndef POSTMARK_SCRIPT_H
#define POSTMARK_SCRIPT_H

#include "settings.h"

#include <ktoll/text.h>

/* The limits on bytes and actions cover a file together with all that it loads. */
enum { PM_MAX_SCRIPT_BYTES = 1 << 20, PM_MAX_ACTIONS = 10000, PM_MAX_LOAD_DEPTH = 8 };

enum pm_verb { PM_RUN, PM_SHOW, PM_HELP };

struct pm_action {
    enum pm_verb verb;
    struct pm_settings settings; /* as they stood at that line */
    bool terse;
    const char *output; /* a file to append to, or NULL for standard output */
};

/* Has the contract of kt_read_file. */
typedef int pm_reader(const char *path, size_t limit_bytes, struct kt_text *contents,
                      struct kt_error *error);

struct pm_script {
    pm_reader *reader;
    struct pm_settings settings;
    bool terse, has_run, has_quit;
    struct pm_action *actions;
    size_t action_count;
    struct kt_strings paths; /* owns those that the settings and actions point to */
    size_t total_bytes;
    unsigned depth;
};

/* With PostMark's defaults. */
struct pm_script pm_script_start(pm_reader *reader);
void pm_script_free(struct pm_script *script);

/* Each adds commands, up to a quit. Errors are bad usage, and name the file and the line. */
int pm_script_load(struct pm_script *script, const char *path, struct kt_error *error);
int pm_script_add_text(struct pm_script *script, const char *name, const char *text, size_t length,
                       struct kt_error *error);

/* One line for each command. */
void pm_script_describe(struct kt_text *text);

#endif
