#include "dataset.h"

#include <stdio.h>
#include <stdlib.h>

enum { BULK_BYTES = 128 << 10, BYTES_AROUND_VALUE = 64 };

int resp_dataset_create(struct resp_dataset *data, const char *prefix, size_t value_bytes,
                        uint64_t seed, struct kt_error *error)
{
    size_t size_bytes = value_bytes + RESP_VALUE_VARIANTS;
    struct kt_random random = kt_random_seeded(seed, UINT64_MAX);
    *data = (struct resp_dataset){.value_bytes = value_bytes};
    snprintf(data->prefix, sizeof data->prefix, "%s", prefix);
    for (int origin = RESP_LOADED; origin <= RESP_WRITTEN; origin++) {
        char *letters = data->letters[origin] = malloc(size_bytes);
        if (!letters)
            return kt_fail_errno(error, "allocate the values");
        for (size_t i = 0; i < size_bytes; i++)
            letters[i] =
                (char)((origin == RESP_LOADED ? 'a' : 'A') + (int)kt_random_below(&random, 26));
    }
    return 0;
}

void resp_dataset_free(struct resp_dataset *data)
{
    free(data->letters[RESP_LOADED]);
    free(data->letters[RESP_WRITTEN]);
}

/* Over zeros. */
static void write_digits_before(char *end, uint64_t number)
{
    for (; number; number /= 10)
        *--end = (char)('0' + number % 10);
}

void resp_link_key(struct resp_link *link, const struct resp_dataset *data, uint64_t key)
{
    char name[sizeof data->prefix + RESP_KEY_DIGITS];
    char *digits = stpcpy(name, data->prefix);
    memset(digits, '0', RESP_KEY_DIGITS);
    write_digits_before(digits + RESP_KEY_DIGITS, key);
    resp_link_argument(link, (struct resp_bytes){name, (size_t)(digits - name) + RESP_KEY_DIGITS});
}

uint64_t resp_bulk_count(const struct resp_dataset *data, uint64_t remaining)
{
    uint64_t count = 1 + BULK_BYTES / (data->value_bytes + BYTES_AROUND_VALUE);
    return count < remaining ? count : remaining;
}

struct resp_template resp_template_make(const struct resp_dataset *data, const char *command,
                                        bool has_value)
{
    struct resp_template template = {.has_value = has_value};
    size_t length = (size_t)snprintf(
        template.head, sizeof template.head, "*%d\r\n$%zu\r\n%s\r\n$%zu\r\n%s%0*d\r\n",
        2 + has_value, strlen(command), command, strlen(data->prefix) + RESP_KEY_DIGITS,
        data->prefix, RESP_KEY_DIGITS, 0);
    template.key_end = length - 2;
    if (has_value)
        length += (size_t)snprintf(template.head + length, sizeof template.head - length,
                                   "$%zu\r\n", data->value_bytes);
    template.head_bytes = length;
    return template;
}

int resp_template_put(struct kt_buffer *buffer, const struct resp_template *template,
                      const struct resp_dataset *data, uint64_t key, uint64_t value_number)
{
    size_t tail_bytes = template->has_value ? data->value_bytes + 2 : 0;
    char *room = kt_buffer_reserve(buffer, sizeof template->head + tail_bytes);
    if (!room)
        return -1;
    memcpy(room, template->head, sizeof template->head); /* a fixed size needs no call */
    write_digits_before(room + template->key_end, key);
    if (template->has_value) {
        struct resp_bytes value = resp_value(data, RESP_WRITTEN, value_number);
        resp_write_line_end(mempcpy(room + template->head_bytes, value.data, value.length));
    }
    buffer->end += template->head_bytes + tail_bytes;
    return 0;
}
