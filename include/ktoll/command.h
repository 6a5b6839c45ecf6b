/* Commands: those of ktoll, and the extra ones of a workload program, such as a server. A file
 * defines one with KT_COMMAND and the linker collects them. The caller parses the options, answers
 * --help, prints the error and checks that standard output was written. */
#ifndef KTOLL_COMMAND_H
#define KTOLL_COMMAND_H

#include <ktoll/options.h>

struct kt_invocation {
    void *settings; /* the parsed options' struct */
    const struct kt_options *options;
    struct kt_strings operands;
    struct kt_error *error;
};

struct kt_command {
    const char *name;        /* one word or two: "serve", "boots plan" */
    const char *operands;    /* for the usage line: "FILE..."; NULL if it takes none */
    const char *summary;     /* one line, in lower case */
    const char *description; /* paragraphs, one to a line; may be NULL */
    const char *examples;    /* whole command lines, one to a line */
    const struct kt_option *options;
    size_t settings_size;
    /* Optional: takes a command line that starts with no command's or test's name, to accept
     * another tool's syntax. */
    bool (*claims)(size_t count, char *const *arguments);
    /* Optional: rewrites another tool's arguments as its own options, before they are parsed.
     * Anything but 0 ends the command, as if `run` had returned it. */
    int (*translate)(struct kt_strings *arguments, struct kt_error *error);
    /* Returns the exit code, or -1 with the error filled. */
    int (*run)(struct kt_invocation *call);
};

#define KT_REGISTER(type, section_name, name)                                                      \
    static const type name;                                                                        \
    __attribute__((used, section(section_name))) static const type *const name##_entry = &(name);  \
    static const type name

/* KT_COMMAND(serve) = {.name = "serve", ...}; */
#define KT_COMMAND(name) KT_REGISTER(struct kt_command, "kt_commands", name)

/* Whether the user gave the option. */
bool kt_given(const struct kt_invocation *call, const char *name);

#endif
