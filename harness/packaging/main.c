/* The build's writer of man pages and completions. It is not installed. */
#include "harness/base/program.h"
#include "harness/packaging/manuals.h"

#include <string.h>

static const struct {
    const char *name;
    void (*write)(FILE *stream, const struct manual *manual);
} formats[] = {{"man", manual_write_man}, {"bash", manual_write_bash}, {"zsh", manual_write_zsh}};

static int load_all(struct kt_json *descriptions, char **paths, struct kt_error *error)
{
    for (; *paths; paths++) {
        struct kt_json *description = kt_json_load(*paths, error);
        if (!description)
            return -1;
        kt_json_put(descriptions, NULL, description);
    }
    return 0;
}

static int run(int argc, char **argv, struct kt_error *error)
{
    size_t format = 0;
    while (argc > 3 && format < KT_LENGTH(formats) && strcmp(argv[1], formats[format].name) != 0)
        format++;
    if (argc < 4 || format == KT_LENGTH(formats))
        return kt_usage(error, "usage: manuals man|bash|zsh PROGRAM PROGRAM.json [FAMILY.json...]");
    struct kt_json *own = kt_json_load(argv[3], error), *families = kt_json_new(KT_JSON_ARRAY);
    int result = own ? load_all(families, argv + 4, error) : -1;
    if (result == 0)
        formats[format].write(
            stdout, &(struct manual){.program = argv[2], .description = own, .families = families});
    kt_json_free(families);
    kt_json_free(own);
    return result;
}

int main(int argc, char **argv)
{
    struct kt_error error = {0};
    return kt_program_finish("manuals", run(argc, argv, &error), &error);
}
