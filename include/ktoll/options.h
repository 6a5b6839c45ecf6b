/* Option tables. One table yields parsing, bounds, --help, man pages, completions and the options
 * stored in a result:
 *
 *     static const struct kt_option options[] = {
 *         {"files", KT_COUNT(struct state, files), .preset = "2000", .min = 1, .max = 65534,
 *          .help = "files in one pass"},
 *         {0},
 *     };
 *
 * Users write --name VALUE or --name=VALUE, with - or _ inside the name. */
#ifndef KTOLL_OPTIONS_H
#define KTOLL_OPTIONS_H

#include <ktoll/json.h>

enum kt_option_type {
    KT_OPTION_END,
    KT_OPTION_FLAG,
    KT_OPTION_COUNT,
    KT_OPTION_BYTES,
    KT_OPTION_DURATION,
    KT_OPTION_REAL,
    KT_OPTION_PERCENT,
    KT_OPTION_CHOICE,
    KT_OPTION_TEXT,
    KT_OPTION_LIST,
    KT_OPTION_TABLE
};

/* The field's offset, or a compile error if its type is another. */
#define KT_FIELD(kind, field_type, owner, field)                                                   \
    .type = (kind), .offset = _Generic(&((owner *)0)->field, __typeof__(field_type) *              \
                                       : offsetof(owner, field))

/* --name, --no-name, or --name=1|0|true|false|yes|no|on|off. */
#define KT_FLAG(owner, field) KT_FIELD(KT_OPTION_FLAG, bool, owner, field)
/* 500, 10k, 1.5M, 2G (powers of 1000), or by the available CPUs: cpus, 4cpus, cpus-1 (at least 1).
 */
#define KT_COUNT(owner, field) KT_FIELD(KT_OPTION_COUNT, uint64_t, owner, field)
/* 512, 4K, 4KiB, 1M, 2G (powers of 1024); 16kB, 1MB, 1GB (powers of 1000). */
#define KT_BYTES(owner, field) KT_FIELD(KT_OPTION_BYTES, uint64_t, owner, field)
/* 250us, 5ms, 1.5s, 2min, 1h, or bare seconds. The field and the bounds are in nanoseconds. */
#define KT_DURATION(owner, field) KT_FIELD(KT_OPTION_DURATION, uint64_t, owner, field)
#define KT_REAL(owner, field) KT_FIELD(KT_OPTION_REAL, double, owner, field)
/* 3% or 3. The field and the bounds are fractions: 0.03. */
#define KT_PERCENT(owner, field) KT_FIELD(KT_OPTION_PERCENT, double, owner, field)
/* One of "a|b|c"; the field gets its index. */
#define KT_CHOICE(owner, field, names)                                                             \
    KT_FIELD(KT_OPTION_CHOICE, unsigned, owner, field), .choices = (names)
/* NULL unless given or preset. */
#define KT_TEXT(owner, field) KT_FIELD(KT_OPTION_TEXT, char *, owner, field)
/* May be repeated. */
#define KT_LIST(owner, field) KT_FIELD(KT_OPTION_LIST, struct kt_strings, owner, field)
/* A whole row: includes a shared table, whose struct is that field. */
#define KT_INCLUDE(shared_table, owner, field)                                                     \
    {                                                                                              \
        "", .type = KT_OPTION_TABLE, .offset = offsetof(owner, field), .table = (shared_table)     \
    }

struct kt_option {
    const char *name;
    enum kt_option_type type;
    size_t offset;
    const char *preset; /* the default, as a user would type it; without one the field stays 0 */
    double min, max;    /* inclusive; a max of 0 means 2^53 */
    const char *help;
    const char *value_name; /* for --help: FILE, DIR, HOST:PORT; FILE and DIR complete as such */
    const char *choices;
    const struct kt_option *table;
    char letter;     /* a short form, as in -P 4 */
    bool incidental; /* does not define the work: results that differ in it still compare */
};

/* Tables bound to the structs that hold their values. Start from {0}. */
struct kt_options {
    struct kt_bound_option {
        const struct kt_option *option;
        void *field;
        bool given;       /* by kt_options_parse */
        char per_cpu[23]; /* a count as it was written, if that was in cpus; else "" */
    } * items;
    size_t count;
    unsigned cpu_count;  /* what "cpus" means; 0 to ask the machine */
    size_t after_dashes; /* how many of the parsed operands followed -- */
};

/* Adds a table (or NULL) over a zeroed struct and applies its presets. */
int kt_options_bind(struct kt_options *options, const struct kt_option *table, void *values,
                    struct kt_error *error);
/* Sets one option from text. Errors are KT_USAGE and give the nearest valid spelling or value. */
int kt_options_set(struct kt_options *options, const char *name, const char *value,
                   struct kt_error *error);
/* Applies "name=value name=value", or NULL. */
int kt_options_apply(struct kt_options *options, const char *settings, struct kt_error *error);
/* Parses arguments (no program name). Words that are not options, and all after --, go to
 * `operands`; where that is NULL they are errors. */
int kt_options_parse(struct kt_options *options, size_t count, char *const *arguments,
                     struct kt_strings *operands, struct kt_error *error);
bool kt_option_names_match(const char *left, const char *right);
/* NULL for an unknown name. */
struct kt_bound_option *kt_options_find(const struct kt_options *options, const char *name);
/* Frees the text and list values too. */
void kt_options_free(struct kt_options *options);

/* {"name": value}, with sizes in bytes and durations in seconds. */
struct kt_json *kt_options_values(const struct kt_options *options);
/* [{"name", "letter", "value_name", "choices", "default", "range", "defining", "help"}], the
 * current values standing as the defaults. */
struct kt_json *kt_options_describe(const struct kt_options *options);

#endif
