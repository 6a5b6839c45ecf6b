#include <ktoll/json.h>

#include <ktoll/file.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_string(struct kt_text *text, const char *string)
{
    kt_text_add(text, "\"");
    for (const char *end = string + strlen(string); string < end;) {
        uint32_t character = 0xfffd;
        size_t size = kt_utf8_decode(string, (size_t)(end - string), &character);
        if (character == '"' || character == '\\')
            kt_text_printf(text, "\\%c", *string);
        else if (character == '\n')
            kt_text_add(text, "\\n");
        else if (kt_is_control(character))
            kt_text_printf(text, "\\u%04x", character);
        else
            kt_text_add_utf8(text, character);
        string += size ? size : 1;
    }
    kt_text_add(text, "\"");
}

static void write_number(struct kt_text *text, double number)
{
    char digits[40] = "null";
    for (int precision = 15; isfinite(number) && precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    kt_text_add(text, digits);
}

/* Arrays of numbers and small flat objects read better on one line. */
static bool fits_a_line(const struct kt_json *container)
{
    size_t letters = 0;
    KT_JSON_EACH (child, container) {
        if (child->first)
            return false;
        letters += child->key ? strlen(child->key) + 8 : 0;
        letters += child->type == KT_JSON_STRING ? strlen(child->string) + 4 : 0;
    }
    return letters <= 80;
}

static void write_value(struct kt_text *text, const struct kt_json *value, bool indented, int depth)
{
    if (!value || value->type == KT_JSON_NULL) {
        kt_text_add(text, "null");
    } else if (value->type == KT_JSON_BOOLEAN) {
        kt_text_add(text, value->boolean ? "true" : "false");
    } else if (value->type == KT_JSON_NUMBER) {
        write_number(text, value->number);
    } else if (value->type == KT_JSON_STRING) {
        write_string(text, value->string);
    } else {
        bool object = value->type == KT_JSON_OBJECT;
        indented = indented && !fits_a_line(value);
        kt_text_add(text, object ? "{" : "[");
        KT_JSON_EACH (child, value) {
            if (indented)
                kt_text_printf(text, "\n%*s", 2 * depth + 2, "");
            if (object) {
                write_string(text, child->key);
                kt_text_add(text, ": ");
            }
            write_value(text, child, indented, depth + 1);
            if (child->next)
                kt_text_add(text, indented ? "," : ", ");
        }
        if (indented)
            kt_text_printf(text, "\n%*s", 2 * depth, "");
        kt_text_add(text, object ? "}" : "]");
    }
}

void kt_json_write(struct kt_text *text, const struct kt_json *value, enum kt_json_layout layout)
{
    write_value(text, value, layout == KT_JSON_INDENTED, 0);
}

void kt_json_print(FILE *stream, const struct kt_json *value, enum kt_json_layout layout)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    kt_json_write(&text, value, layout);
    fprintf(stream, "%s\n", text.data);
}

int kt_json_save(const char *path, const struct kt_json *value, bool replace,
                 struct kt_error *error)
{
    KT_SCOPED(kt_text_free) struct kt_text text = {0};
    kt_json_write(&text, value, KT_JSON_INDENTED);
    kt_text_add(&text, "\n");
    return kt_save_file(path, text.data, text.length, replace, error);
}
