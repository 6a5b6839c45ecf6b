/* The build's writer of man pages and completions. It is not installed. */
#include "harness/base/program.h"
#include "harness/packaging/manuals.h"

#include <string.h>

static const struct {
    const char *name;
    void (*write)(FILE *stream, const struct manual *manual);
} formats[] = {{"man", manual_write_man}, {"bash", manual_write_bash}, {"zsh", manual_write_zsh}};

static int run(int argc, char **argv, struct kt_error *error)
{
    size_t format = 0;
    while (argc > 3 && format < KT_LENGTH(formats) && strcmp(argv[1], formats[format].name) != 0)
        format++;
    if (argc < 4 || format == KT_LENGTH(formats))
        return kt_usage(error, "usage: manuals man|bash|zsh PROGRAM PROGRAM.json [FAMILY.json...]");
    KT_SCOPED_JSON struct kt_json *own = kt_json_load(argv[3], error);
    KT_SCOPED_JSON struct kt_json *families = kt_json_new(KT_JSON_ARRAY);
    KT_SCOPED_JSON struct kt_json *specs = kt_json_new(KT_JSON_ARRAY);
    if (!own)
        return -1;
    for (int i = 4; i < argc; i++) {
        struct kt_json *family = kt_json_load(argv[i], error);
        if (!family)
            return -1;
        kt_json_put(families, NULL, family);
    }
    KT_JSON_EACH (test, kt_json_get(own, "tests"))
        kt_json_put(specs, NULL, kt_json_copy(test));
    KT_JSON_EACH (command, kt_json_get(own, "commands"))
        kt_json_put(specs, NULL, kt_json_copy(command));
    struct manual manual = {
        .program = argv[2], .description = own, .families = families, .specs = specs};
    formats[format].write(stdout, &manual);
    return 0;
}

int main(int argc, char **argv)
{
    struct kt_error error = {0};
    return kt_program_finish("manuals", run(argc, argv, &error), &error);
}
