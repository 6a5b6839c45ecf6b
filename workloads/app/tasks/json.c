/* Parses a list of orders, writes it out, parses that again and totals it. The text is printed
 * directly, and the expected total is added up as it is printed. */
#include "tasks.h"

#include "document.h"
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

static uint64_t total_of(const struct document *orders)
{
    uint64_t total = 0;
    for (const struct document *order = orders->first; order; order = order->next) {
        double amount = 0;
        for (const struct document *line = document_member(order, "lines")->first; line;
             line = line->next)
            amount +=
                document_member(line, "count")->number * document_member(line, "price")->number;
        bool paid = document_member(order, "paid")->kind == DOCUMENT_TRUE;
        const char *customer = document_member(order, "customer")->string;
        total = app_fold(total,
                         (paid ? (uint64_t)(4 * amount) : 0) + (customer ? strlen(customer) : 0));
    }
    return total;
}

static int run(struct app_job *job, uint64_t *answer, struct kt_error *error)
{
    struct document *first = document_parse(((struct state *)job->state)->text.data);
    if (!first)
        return kt_fail(error, "the orders are not JSON");
    struct app_buffer written = {0};
    document_write(&written, first);
    struct document *second = document_parse(written.data);
    int result = second ? 0 : kt_fail(error, "what was written is not JSON");
    *answer = second ? total_of(second) : 0;
    document_free(second);
    document_free(first);
    app_buffer_free(&written);
    return result;
}

static void destroy(struct app_job *job)
{
    kt_text_free(&((struct state *)job->state)->text);
}

const struct app_task app_json = {"json", sizeof(struct state), create, run, destroy};
