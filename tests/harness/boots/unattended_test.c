/* The manual's script for unattended reboots, against mock tools that log their calls. */
#include "helpers.h"

#define MOCK                                                                                       \
    "#!/bin/sh\n"                                                                                  \
    "call=\"${0##*/} $*\"\n"                                                                       \
    "case $call in \"ktoll boots status\"*) printf '%s' \"$STATUS\"; exit ;; esac\n"               \
    "printf '%s; ' \"$call\"\n"                                                                    \
    "case $call in $KILL) kill $PPID ;; $FAIL) exit 1 ;; esac\n"
#define FORGET "grub-editenv - unset next_entry; "
#define MEASURE FORGET "sleep 60; ktoll boots next plan; "
#define CHOOSE "grub-reboot ktoll-default; "

static const struct {
    const char *grub, *environment, *calls;
    int status;
} cases[] = {
    {"grub", "", MEASURE CHOOSE "systemctl reboot; ", 0},
    {"grub2", "",
     "grub2-editenv - unset next_entry; sleep 60; ktoll boots next plan; "
     "grub2-reboot ktoll-default; systemctl reboot; ",
     0},
    {"grub", "STATUS='{\"next\": null}'",
     MEASURE "systemctl disable ktoll-boots; systemctl reboot; ", 0},
    {"grub", "FAIL='ktoll*'", MEASURE FORGET, 1},
    {"grub", "KILL='sleep*'", FORGET "sleep 60; " FORGET, 1},
    {"grub", "FAIL='grub-reboot*'", MEASURE CHOOSE FORGET, 1},
    {"grub", "KILL='grub-reboot*'", MEASURE CHOOSE FORGET, 1},
    {"grub", "FAIL='systemctl*'", MEASURE CHOOSE "systemctl reboot; " FORGET, 1},
    /* The reboot itself ends the script, and then the choice must stand. */
    {"grub", "KILL='systemctl*'", MEASURE CHOOSE "systemctl reboot; ", 143},
};

TEST_EACH(the_one_shot_entry_outlives_only_a_reboot, KT_LENGTH(cases))
{
    if (test_shell("command -v jq").status != 0) {
        test_cannot_run("jq is not installed");
        return;
    }
    test_system("intel");
    make_plan("");
    test_write("mock", MOCK);
    /* Only the mocks are on the script's PATH, so that it cannot reach the real tools. */
    struct test_output output = test_shell(
        "sed -n '/^#!.bin.sh/,/^```/p' harness/docs/boots.md | sed '$d' >\"$T/script\" && "
        "cd \"$T\" && chmod +x mock && mkdir bin && ln -s \"$(command -v jq)\" bin && "
        "for tool in ktoll sleep systemctl %s-reboot %s-editenv; do cp mock bin/$tool; done && "
        "STATUS=$(ktoll boots status plan --json) %s PATH=\"$T/bin\" /bin/sh script plan",
        cases[row].grub, cases[row].grub, cases[row].environment);
    assert_status(output, cases[row].status);
    ck_assert_str_eq(output.out, cases[row].calls);
}
