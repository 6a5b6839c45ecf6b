#include "tests/support/test.h"

#include "workloads/postmark/script.h"
#include <ktoll/file.h>

static int parse(struct pm_script *script, const char *text, struct kt_error *error)
{
    *script = pm_script_start(kt_read_file);
    return pm_script_add_text(script, "input", text, strlen(text), error);
}

static const char *const spellings[] = {
    "set size 100 900\nset bias read -1\nset buffering false\nset location /My Disk 3\nrun\n",
    "set size 100 900\r\nset bias read -1\r\nset buffering false\r\nset location /My Disk 3\r\nrun",
    "set size 100 900\rset bias read -1\rset buffering false\rset location /My Disk 3\rrun\r",
    "\xef\xbb\xbfSET Size 100 900\nSet BIAS Read -1\nset buffering FALSE\n"
    "SET LOCATION /My Disk 3\nRUN\nQUIT\nanything\n",
    "\n\t set  size\t100   900 \n\n# a comment\nset\xc2\xa0"
    "bias read  -1 # another\nset buffering false\nset location \"/My Disk\" 3\n run \n",
};

TEST_EACH(line_ends_case_and_spacing_do_not_matter, KT_LENGTH(spellings))
{
    struct pm_script script;
    struct kt_error error;
    assert_ok(parse(&script, spellings[row], &error), error);
    ck_assert_uint_eq(script.action_count, 1);
    const struct pm_settings *settings = &script.actions[0].settings;
    ck_assert_uint_eq(settings->min_size_bytes, 100);
    ck_assert_uint_eq(settings->max_size_bytes, 900);
    ck_assert_int_eq(settings->read_bias, -1);
    ck_assert(!settings->buffering);
    ck_assert_str_eq(settings->locations[0].path, "/My Disk");
    ck_assert_uint_eq(settings->locations[0].weight, 3);
    pm_script_free(&script);
}

TEST(each_run_keeps_the_settings_of_its_line)
{
    struct pm_script script;
    struct kt_error error;
    assert_ok(parse(&script,
                    "set location old\nrun\nset size 64\nset location a\nset location +b 2\n"
                    "set location +c\nset location +b 5\nset location -a\nrun log\n",
                    &error),
              error);
    const struct pm_settings *first = &script.actions[0].settings;
    const struct pm_settings *second = &script.actions[1].settings;
    ck_assert_uint_eq(first->max_size_bytes, 10000);
    ck_assert_str_eq(first->locations[0].path, "old");
    ck_assert_uint_eq(second->min_size_bytes, 64);
    ck_assert_uint_eq(second->max_size_bytes, 64);
    ck_assert_uint_eq(second->location_count, 2);
    ck_assert_str_eq(second->locations[0].path, "c");
    ck_assert_uint_eq(second->locations[1].weight, 5);
    ck_assert_str_eq(script.actions[1].output, "log");
    pm_script_free(&script);
}

static const char *const mistakes[][2] = {
    {"run\r\n\r\nset numbr 5", "line 3: unknown command 'set numbr'; did you mean 'set number'?"},
    {"set number 10k", "'10k' is not a whole number"},
    {"set number 1,000", "'1,000' is not a whole number"},
    {"set number 1 000", "set number takes FILES, so '000' is one word too many"},
    {"set size", "set size takes LOW [HIGH]"},
    {"quit now", "quit takes nothing, so 'now'"},
    {"set number 0", "the nearest valid value is 1"},
    {"set transactions 99999999999999999999999", "out of range"},
    {"set size 900 100", "the nearest valid value is 900"},
    {"set bias create 11", "the nearest valid value is 10"},
    {"set buffering maybe", "takes true|false, not 'maybe'"},
    {"set location -/a", "not among the locations"},
    {"set location \"/a", "not closed"},
    {"set bias read -1\nset bias create -1\nrun", "line 3: run: with both biases"},
    {"!date", "may not run shell commands"},
    {"load /no/such/file", "/no/such/file"},
};

TEST_EACH(a_mistake_is_named, KT_LENGTH(mistakes))
{
    struct pm_script script;
    struct kt_error error;
    ck_assert_int_eq(parse(&script, mistakes[row][0], &error), -1);
    ck_assert_int_eq(error.status, KT_USAGE);
    assert_contains(error.message, mistakes[row][1]);
    pm_script_free(&script);
}

TEST_EACH(limits_are_stated, 4)
{
    static const struct {
        const char *piece, *reason;
        int repeats;
    } cases[] = {{"run\n", "at most 10000 runs", PM_MAX_ACTIONS + 1},
                 {"\n", "at most 1048576 bytes", PM_MAX_SCRIPT_BYTES + 1},
                 {"x", "longer than 8192 bytes", 8193},
                 {NULL, "at most 32 locations", PM_MAX_LOCATIONS + 1}};
    struct kt_text text = {0};
    for (int repeat = 0; repeat < cases[row].repeats; repeat++) {
        if (cases[row].piece)
            kt_text_add(&text, cases[row].piece);
        else
            kt_text_printf(&text, "set location +d%d\n", repeat);
    }
    struct pm_script script;
    struct kt_error error;
    ck_assert(text.data);
    ck_assert_int_eq(parse(&script, text.data, &error), -1);
    assert_contains(error.message, cases[row].reason);
    pm_script_free(&script);
    kt_text_free(&text);
}
