#include "tree.h"

#include <ktoll/file.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* /proc/cpuinfo takes about 3 KiB for each CPU. */
#define MAX_FILE_BYTES ((size_t)64 << 20)

char *host_read(const char *root, const char *path)
{
    KT_SCOPED_MEMORY char *full_path = kt_format("%s%s", root, path);
    KT_SCOPED(kt_text_free) struct kt_text contents = {0};
    struct kt_error ignored;
    if (kt_read_file(full_path, MAX_FILE_BYTES, &contents, &ignored) < 0)
        return NULL;
    return *kt_trim(contents.data) ? kt_text_take(&contents) : NULL;
}

char *host_read_choice(const char *root, const char *path)
{
    KT_SCOPED_MEMORY char *text = host_read(root, path);
    if (!text)
        return NULL;
    const char *bracket = strchr(text, '[');
    return bracket ? kt_copy_bytes(bracket + 1, strcspn(bracket + 1, "]")) : kt_copy(text);
}

static double take_number(char *text)
{
    char *end = text;
    double number = text ? strtod(text, &end) : NAN;
    bool found = end != text;
    free(text);
    return found ? number : NAN;
}

double host_read_number(const char *root, const char *path)
{
    return take_number(host_read(root, path));
}

bool host_exists(const char *root, const char *path)
{
    KT_SCOPED_MEMORY char *full_path = kt_format("%s%s", root, path);
    return access(full_path, F_OK) == 0;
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
