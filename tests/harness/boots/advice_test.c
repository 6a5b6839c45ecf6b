#include "harness/boots/advice.h"
#include "helpers.h"

#include <stdlib.h>

#define X86 "{\"architecture\": \"x86_64\", "
#define MELTDOWN(state) "\"vulnerabilities\": {\"meltdown\": \"" state "\"}}"
#define BOOTED_OFF "\"kernel\": {\"boot_flags\": [\"mitigations=off\"]}, "

TEST_EACH(the_next_command_suits_the_machine, 8)
{
    static const struct {
        const char *record;
        bool has_guests;
        const char *arguments;
    } rows[] = {
        {X86 MELTDOWN("Mitigation: PTI"), true, "--b boot:mitigations=off"},
        {X86 MELTDOWN("Mitigation: PTI"), false, "boots plan"},
        {X86 "\"container\": \"docker\", " MELTDOWN("Mitigation: PTI"), false, "--b seccomp"},
        {X86 "\"container\": \"docker\", " MELTDOWN("Mitigation: PTI"), true, "--b boot:"},
        {X86 MELTDOWN("Not affected"), true, "--b seccomp"},
        {X86 BOOTED_OFF MELTDOWN("Vulnerable"), false, "boots plan"},
        {X86 BOOTED_OFF MELTDOWN("Not affected"), false, "--b seccomp"},
        {X86 "\"vulnerabilities\": {}}", true, "--b seccomp"},
    };
    assert_contains(advice_next(test_json(rows[row].record), rows[row].has_guests).arguments,
                    rows[row].arguments);
}

TEST(only_what_is_off_under_per_task_control_can_be_switched)
{
    struct kt_strings changes = {0};
    advice_switchable(test_json("{\"task\": {\"ssbd\": \"off\", \"stibp\": \"always off\"}}"),
                      &changes);
    char *joined = kt_strings_join(&changes, " ");
    ck_assert_str_eq(joined, "ssbd seccomp");
    free(joined);
    kt_strings_free(&changes);
}

TEST(system_shows_the_active_mitigations_with_their_flags)
{
    const char *shown =
        test_shell("ktoll system --show mitigations --root '%s'", test_system("intel")).out;
    assert_contains(shown, "page-table isolation");
    assert_contains(shown, "nopti");
    assert_contains(shown, "store bypass disabling (on request)");
    shown = test_shell("ktoll system --show mitigations --root '%s'", test_system("intel-off")).out;
    assert_lacks(shown, "nopti");
}
