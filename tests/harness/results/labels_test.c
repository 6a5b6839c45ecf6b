/* Which runs share a label, and which label comes first. */
#include "loading.h"

#include <unistd.h>

#define TESTS                                                                                      \
    "\"tests\": [{\"id\": \"os.t\", \"status\": \"ok\", \"samples\": [1, 2], \"metrics\": "        \
    "[{\"name\": \"time\", \"unit\": \"ns\", \"better\": \"lower\"}]}]"
#define SIDE(label, changes) "{\"label\": \"" label "\", \"changes\": [" changes "], " TESTS "}"
#define AB(sides) "{\"format\": 1, \"kind\": \"ab\", \"sides\": [" SIDE("A", "") ", " sides "]}"
#define FLAGS(list) "\"kernel\": {\"boot_flags\": [" list "]}"

static void write_run(const char *name, const char *label, const char *started, const char *system)
{
    char text[1000];

    snprintf(text, sizeof text,
             "{\"format\": 1, \"id\": \"%s\", \"label\": \"%s\", \"started\": \"%s\", "
             "\"system\": {%s}, " TESTS "}",
             name, label, started, system);
    test_write(name, text);
    ck_assert_int_eq(chdir(test_directory()), 0);
}

TEST(in_a_directory_the_run_that_started_first_leads)
{
    write_run("0.json", "timeless", "", "");
    write_run("after.json", "after", "2026-01-02T00:00:00Z", "");
    write_run("before.json", "before", "2026-01-02T00:30:00.5+01:00", "");

    const struct result_set *set = load_operands(".");

    ck_assert_str_eq(labels(set), "before|after|timeless");
    ck_assert_ptr_null(result_earlier_label(set));
}

TEST(a_glob_that_puts_the_later_run_first_is_noticed)
{
    write_run("after.json", "after", "2026-01-02T00:00:00Z", "");
    write_run("before.json", "before", "2026-01-01T00:00:00Z", "");
    write_run("chosen.json", "chosen", "2026-01-03T00:00:00Z", "");
    ck_assert_str_eq(result_earlier_label(load_operands("after.json|before.json")), "before");
    ck_assert_ptr_null(result_earlier_label(load_operands("before.json|after.json")));
    ck_assert_ptr_null(result_earlier_label(load_operands("chosen.json|before.json")));
    ck_assert_ptr_null(result_earlier_label(load_operands("base=after.json|before.json")));
}

static const char *const systems[][3] = {
    {FLAGS("\"quiet\", \"preempt=none\""), FLAGS("\"quiet\", \"preempt=full\""),
     "x (preempt=none)|x (preempt=full)"},
    {FLAGS("\"quiet\""), FLAGS("\"quiet\", \"nopti\""), "x (no extra flag)|x (nopti)"},
    {"\"kernel\": {\"release\": \"6.1\"}", "\"kernel\": {\"release\": \"6.2\"}", "x (6.1)|x (6.2)"},
    {"\"memory\": {\"huge_pages\": \"always\"}", "\"memory\": {\"huge_pages\": \"never\"}",
     "x (memory.huge_pages=always)|x (memory.huge_pages=never)"},
    {"\"vulnerabilities\": {\"mds\": \"on\"}", "\"vulnerabilities\": {\"mds\": \"off\"}",
     "x (vulnerabilities.mds=on)|x (vulnerabilities.mds=off)"},
    {FLAGS("\"BOOT_IMAGE=/a\", \"quiet\""), FLAGS("\"quiet\", \"BOOT_IMAGE=/b\""), "x"},
    {"\"boot_id\": \"1\", \"load\": 1", "\"boot_id\": \"2\", \"load\": 2", "x"},
    {"\"host_id\": \"1\", " FLAGS("\"a\""), "\"host_id\": \"2\", " FLAGS("\"b\""), "x"},
};

TEST_EACH(unlike_runs_of_one_host_are_pooled_only_on_request, KT_LENGTH(systems))
{
    write_run("1.json", "x", "", systems[row][0]);
    write_run("2.json", "x", "", systems[row][1]);
    write_run("3.json", "x", "", systems[row][0]);

    const struct result_set *set = load_operands(".");

    ck_assert_str_eq(labels(set), systems[row][2]);
    ck_assert_str_eq(set->runs[2].label, set->runs[0].label);
    ck_assert_uint_eq(set->warnings.count, set->labels.count - 1);
    ck_assert_str_eq(labels(load_operands("mine=.")), "mine");
}

TEST(experiments_with_different_changes_keep_them_apart_and_take_labels)
{
    test_write("1.json", AB(SIDE("B", "\"seccomp\"")));
    test_write("2.json", AB(SIDE("B", "\"ssbd\"")));
    test_write("3.json", AB(SIDE("B", "\"ssbd\"") ", " SIDE("C", "\"stibp\"")));
    ck_assert_int_eq(chdir(test_directory()), 0);
    ck_assert_str_eq(labels(load_operands("1.json|2.json")), "A|B (seccomp)|B (ssbd)");
    ck_assert_str_eq(labels(load_operands("2.json|3.json")), "A|B|C");
    ck_assert_str_eq(labels(load_operands("filter=1.json|bypass=2.json")), "A|filter|bypass");
    ck_assert_str_eq(labels(load_operands("box=3.json")), "box: A|box: B|box: C");
    assert_contains(refusal_of_operands("A=1.json"), "is the label of its baseline");
}
