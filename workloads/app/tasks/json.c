/* Parses a list of orders, writes it out, parses that again and totals it. The text is printed
 * directly, and the expected total is added up as it is printed. */
#include "tasks.h"

#include "workloads/lib/arena.h"
#include <string.h>

enum { ORDERS = 40, LINES_PER_ORDER = 3 };

struct state {
    struct kt_text text;
};

static int create(struct app_job *job, struct kt_random *random, struct kt_error *error)
{
    struct kt_text *text = &((struct state *)job->state)->text;
    for (unsigned order = 0; order < ORDERS; order++) {
        bool paid = order % 3 != 0;
        kt_text_printf(text,
                       "%s{\"id\": %u, \"customer\": \"caf\\u00e9 \\\"%03u\\\"\", \"paid\": %s, "
                       "\"note\": null, \"lines\": [",
                       order ? ",\n" : "[", order, order, paid ? "true" : "false");
        uint64_t quarters = 0;
        for (unsigned line = 0; line < LINES_PER_ORDER; line++) {
            unsigned count = 1 + (unsigned)kt_random_below(random, 9);
            unsigned price = 100 + (unsigned)kt_random_below(random, 900);
            kt_text_printf(text, "%s{\"count\": %u, \"price\": %u.25}", line ? ", " : "", count,
                           price);
            quarters += count * (4 * price + 1);
        }
        kt_text_add(text, "]}");
        job->expected = app_fold(job->expected, (paid ? quarters : 0) + strlen("café \"000\""));
    }
    kt_text_add(text, "]");
    return kt_need_arena(error);
}

static uint64_t total_of(const struct kt_json *orders)
{
    uint64_t total = 0;
    KT_JSON_EACH (order, orders) {
        double amount = 0;
        KT_JSON_EACH (line, kt_json_get(order, "lines"))
            amount += kt_json_number(line, "count", 0) * kt_json_number(line, "price", 0);
        uint64_t quarters = kt_json_boolean(order, "paid", false) ? (uint64_t)(4 * amount) : 0;
        total = app_fold(total, quarters + strlen(kt_json_string(order, "customer", "")));
    }
    return total;
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    const struct kt_text *text = &((struct state *)job->state)->text;
    struct kt_json *first = kt_json_parse(text->data, text->length, error);
    if (!first)
        return -1;
    struct kt_text written = {0};
    kt_json_write(&written, first, KT_JSON_ONE_LINE);
    struct kt_json *second = kt_json_parse(written.data, written.length, error);
    int result = second ? 0 : -1;
    *answer = total_of(second);
    kt_json_free(second);
    kt_json_free(first);
    kt_text_free(&written);
    return result;
}

static void destroy(struct app_job *job)
{
    kt_text_free(&((struct state *)job->state)->text);
}

const struct app_task app_json = {"json", sizeof(struct state), create, run, destroy};
