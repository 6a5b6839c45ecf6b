#include "tests/support/test.h"

#include <ktoll/options.h>

struct values {
    uint64_t count, size, time;
    double share;
    bool verbose;
    unsigned mode;
};

static const struct kt_option table[] = {
    {"row-count", KT_COUNT(struct values, count), .preset = "5", .min = 1, .max = 1e7,
     .letter = 'n'},
    {"size", KT_BYTES(struct values, size)},
    {"time", KT_DURATION(struct values, time)},
    {"share", KT_PERCENT(struct values, share), .max = 1},
    {"verbose", KT_FLAG(struct values, verbose), .letter = 'v'},
    {"mode", KT_CHOICE(struct values, mode, "slow|fast")},
    {0},
};

static const struct {
    const char *line, *key;
    double stored;
    const char *complaint;
} cases[] = {
    {"", "row-count", 5},
    {"--row_count=1.5M", "row-count", 1.5e6},
    {"-vn10k", "row-count", 1e4},
    {"--row-count 4cpus", "row-count", 12},
    {"--size 4K", "size", 4096},
    {"--size 16kB", "size", 16000},
    {"--time 250us", "time", 250e-6},
    {"--time 2", "time", 2},
    {"--share 3%", "share", 0.03},
    {"--row-count 0", .complaint = "nearest valid value is 1"},
    {"--row-count 2.5", .complaint = "a whole number"},
    {"--row-count 0x10", .complaint = "a whole number"},
    {"--size -1", .complaint = "out of range"},
    {"--time nan", .complaint = "a time such as"},
    {"--share 101", .complaint = "nearest valid value is 100%"},
    {"--mode fats", .complaint = "'fast'"},
    {"--sise 1", .complaint = "--size"},
    {"-sise 1", .complaint = "--size"},
    {"-4", .complaint = "-4; --help"},
    {"--size", .complaint = "--size"},
    {"stray", .complaint = "'stray'"},
};

TEST_EACH(a_command_line_gives_values_or_a_complaint, KT_LENGTH(cases))
{
    struct values values = {0};
    struct kt_options options = {.cpu_count = 3};
    struct kt_strings words = {0};
    struct kt_error error = {0};
    kt_strings_split(&words, cases[row].line, " ");
    assert_ok(kt_options_bind(&options, table, &values, &error), error);
    int result = kt_options_parse(&options, words.count, words.items, NULL, &error);
    struct kt_json *stored = kt_options_values(&options);
    ck_assert_int_eq(result, cases[row].complaint ? -1 : 0);
    if (cases[row].complaint) {
        ck_assert_int_eq(error.status, KT_USAGE);
        assert_contains(error.message, cases[row].complaint);
    } else {
        ck_assert_double_eq(kt_json_number(stored, cases[row].key, -1), cases[row].stored);
    }
    kt_json_free(stored);
    kt_strings_free(&words);
    kt_options_free(&options);
}
