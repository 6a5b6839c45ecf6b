#include "tests/support/test.h"

#include "workloads/app/script/script.h"
#include <stdlib.h>

static int evaluate(const char *body, int64_t *value, struct kt_error *error)
{
    char *source = kt_format("func twice(f, x) { return f(f(x)); }\n"
                             "func square(x) { return x * x; }\n"
                             "func main() { %s }",
                             body);
    struct script_program program = {0};
    struct script_machine *machine = script_machine_create();
    int result = script_compile(&program, source, error);
    if (result == 0)
        result = script_run(machine, &program, value, error);
    script_program_free(&program);
    free(machine);
    free(source);
    return result;
}

static const struct {
    const char *body;
    int64_t value;
} programs[] = {
    {"return 2 + 3 * 4 - 10 / 3 % 2;", 13},
    {"return 10 - 4 - 3;", 3},
    {"return (1 <= 1) + (2 >= 3) * 2 + (1 != 2) * 4 + (0.5 < 1) * 8;", 13},
    {"return floor(7 / 2.0 * 10);", 35},
    {"return twice(square, 3);", 81},
    {"var a = array(2); a[1] = array(3); a[1][2] = 5; return a[1][2] + a[0];", 5},
    {"var sum = 0; for (i = 2, 5) { sum = sum * 10 + i; } return sum;", 234},
    {"if (0) { return 1; } else { if (1) { return 2; } } return 3;", 2},
    {"square(2); # no return\n", 0},
};

TEST_EACH(programs_mean_what_they_say, KT_LENGTH(programs))
{
    int64_t value;
    struct kt_error error;
    assert_ok(evaluate(programs[row].body, &value, &error), error);
    ck_assert_int_eq(value, programs[row].value);
}

static const char *const mistakes[][2] = {
    {"return 1", "line 3, before '}': ';' is missing"},
    {"return y;", "not declared"},
    {"1 = 2;", "can be assigned"},
    {"if (1) {", "'}' is missing"},
    {"return array(2)[2];", "no such element"},
    {"return array(100000);", "no room"},
    {"return 1 / 0;", "divisor"},
    {"return square + 1;", "not a number"},
    {"return square(1, 2);", "so many arguments"},
    {"return main();", "too deep"},
    {"return 1.5;", "not an integer"},
};

TEST_EACH(mistakes_are_caught, KT_LENGTH(mistakes))
{
    int64_t value;
    struct kt_error error;
    ck_assert_int_eq(evaluate(mistakes[row][0], &value, &error), -1);
    assert_contains(error.message, mistakes[row][1]);
}
