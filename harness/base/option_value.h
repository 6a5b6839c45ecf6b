/* One option's value: from text, to text, to JSON. */
#ifndef HARNESS_BASE_OPTION_VALUE_H
#define HARNESS_BASE_OPTION_VALUE_H

#include <ktoll/options.h>

int kt_option_store(struct kt_options *options, struct kt_bound_option *bound, const char *text,
                    struct kt_error *error);

/* As a user would type them; NULL where there is nothing to say. The caller frees both. */
char *kt_option_text(const struct kt_bound_option *bound);
char *kt_option_range(const struct kt_option *option);

void kt_option_put_json(struct kt_json *object, const struct kt_bound_option *bound);

#endif
