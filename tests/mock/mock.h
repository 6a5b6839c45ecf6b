/* For suites that use the mock programs. */
#ifndef TESTS_MOCK_MOCK_H
#define TESTS_MOCK_MOCK_H

#include "tests/support/test.h"

#include <stdlib.h>

/* Puts them first on PATH, names their directory $MOCK, and makes $T/scratch the scratch space. */
static inline void mock_use(void)
{
    const char *directory = test_shell("mkdir \"$T/scratch\" && bin=${PATH%%%%:*} && cd "
                                       "\"${bin%%/*}/tests/mock\" && printf %%s \"$PWD\"")
                                .out;
    char *path = kt_format("%s:%s", directory, getenv("PATH"));
    setenv("MOCK", directory, 1);
    setenv("PATH", path, 1);
    setenv("TMPDIR", test_path("scratch"), 1);
    free(path);
}

/* The numbers that the mock logged with an event, one to a line. */
static inline const char *mock_logged(const char *event)
{
    return test_shell("awk '$1 == \"%s\" { print $4 }' \"$T/log\"", event).out;
}

static inline void mock_assert_no_process_left(void)
{
    test_eventually("for id in $(awk '$1 ~ /^(process|server|hanging)$/ { print $4 }' \"$T/log\"); "
                    "do ! grep -qs '^State:.[^Z]' /proc/$id/status || exit 1; done");
}

static inline void mock_assert_nothing_left(void)
{
    mock_assert_no_process_left();
    ck_assert_str_eq(test_shell("ls -A \"$T/scratch\"").out, "");
}

/* A test's entry in a run, or in a comparison. */
static inline const struct kt_json *mock_entry(const struct kt_json *holder, const char *id)
{
    KT_JSON_EACH (test, kt_json_get(holder, "tests"))
        if (strcmp(kt_json_string(test, "id", ""), id) == 0)
            return test;
    ck_abort_msg("there is no entry for %s", id);
}

#endif
