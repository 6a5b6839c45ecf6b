#include "tree.h"

#include <ktoll/file.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* /proc/cpuinfo takes about 3 KiB for each CPU. */
#define MAX_FILE_BYTES ((size_t)64 << 20)

char *host_read(const char *root, const char *path)
{
    char *full_path = kt_format("%s%s", root, path);
    struct kt_text contents = {0};
    struct kt_error ignored;
    char *result = NULL;
    if (kt_read_file(full_path, MAX_FILE_BYTES, &contents, &ignored) == 0) {
        const char *trimmed = kt_trim(contents.data);
        result = *trimmed ? kt_copy(trimmed) : NULL;
    }
    kt_text_free(&contents);
    free(full_path);
    return result;
}

char *host_read_choice(const char *root, const char *path)
{
    char *text = host_read(root, path);
    const char *bracket = text ? strchr(text, '[') : NULL;
    if (!bracket)
        return text;
    char *choice = kt_copy_bytes(bracket + 1, strcspn(bracket + 1, "]"));
    free(text);
    return choice;
}

static double take_number(char *text)
{
    if (!text)
        return NAN;
    char *end;
    double number = strtod(text, &end);
    if (end == text)
        number = NAN;
    free(text);
    return number;
}

double host_read_number(const char *root, const char *path)
{
    return take_number(host_read(root, path));
}

bool host_exists(const char *root, const char *path)
{
    char *full_path = kt_format("%s%s", root, path);
    bool exists = access(full_path, F_OK) == 0;
    free(full_path);
    return exists;
}

void host_list(const char *root, const char *path, struct kt_strings *names)
{
    char *full_path = kt_format("%s%s", root, path);
    struct kt_error ignored;
    kt_list_directory(full_path, names, &ignored);
    free(full_path);
}

/* What follows a name on its line, or NULL if the name goes on: "model" is not "model name". */
static const char *value_after(const char *rest)
{
    const char *value = rest + strspn(rest, " \t");
    if (*value == ':' || *value == '=')
        return value + 1 + strspn(value + 1, " \t");
    return value > rest && *value >= '0' && *value <= '9' ? value : NULL;
}

char *host_field(const char *text, const char *name)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        const char *value = kt_starts_with(line, name) ? value_after(line + strlen(name)) : NULL;
        if (!value)
            continue;
        size_t length = strcspn(value, "\n");
        while (length && strchr(" \t\r", value[length - 1]))
            length--;
        if (length >= 2 && strchr("\"'", *value) && value[length - 1] == *value)
            return kt_copy_bytes(value + 1, length - 2);
        return kt_copy_bytes(value, length);
    }
    return NULL;
}

double host_field_number(const char *text, const char *name)
{
    return take_number(host_field(text, name));
}

void host_put_owned(struct kt_json *object, const char *key, char *string)
{
    kt_json_put_string(object, key, string);
    free(string);
}
