/* How each format shows the options in which two kernels differ. */
#include "tests/support/test.h"

#define BEFORE(first, second)                                                                      \
    ck_assert(strstr(text, first) && strstr(text, first) < strstr(text, second))

/* The second kernel has another HZ and swappiness, and so many more drivers. */
static const char *shown(const char *command, unsigned drivers)
{
    static const char run[] =
        "{\"format\": 1, \"system\": {\"kernel\": {\"config\": \"HZ=%s\"}, \"settings\": "
        "{\"vm.swappiness\": \"%s\"}}, \"tests\": [{\"id\": \"a.b\", \"status\": \"ok\", "
        "\"samples\": "
        "[1, 2], \"metrics\": [{\"name\": \"time\", \"unit\": \"ns\", \"better\": \"lower\"}]}]}";
    struct test_output output =
        test_shell("cd \"$T\" && printf '%s' 250 60 >old.json && "
                   "printf '%s' \"1000$(seq -f ' DRIVER_%%g=m' -s '' %u)\" 1 >new.json && "
                   "ktoll %s old.json new.json && { ! test -e page.html || cat page.html; }",
                   run, run, drivers, command);
    assert_status(output, 0);
    assert_contains(output.out, "settings.vm.swappiness");
    assert_contains(output.out, "CONFIG_HZ");
    return output.out;
}

TEST(a_terminal_counts_many_options_and_lists_a_few)
{
    const char *text = shown("compare", 11);
    assert_contains(text, "11 kernel options");
    assert_lacks(text, "DRIVER");
    text = shown("compare", 10);
    BEFORE("CONFIG_HZ", "CONFIG_DRIVER_10");
    assert_lacks(text, "kernel options");
}

TEST_EACH(a_page_folds_them, 2)
{
    const char *text = shown(row ? "report --output page.html" : "compare --format markdown", 11);
    BEFORE("CONFIG_HZ", "<summary>11 kernel options");
    BEFORE("<summary>11 kernel options", "CONFIG_DRIVER_1");
    assert_contains(text, row ? "<details class=\"fold\"><summary>11" : "\n<details><summary>11");
}

TEST(json_marks_them)
{
    const struct kt_json *sides =
        kt_json_get(test_json(shown("compare --format json", 11)), "comparisons");
    const struct kt_json *differences = kt_json_get(kt_json_first(sides), "differences");
    ck_assert_uint_eq(differences->count, 13);
    KT_JSON_EACH (item, differences)
        ck_assert(kt_json_boolean(item, "folded", false) ==
                  kt_starts_with(kt_json_string(item, "key", ""), "CONFIG_DRIVER"));
}
