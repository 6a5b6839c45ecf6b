/* Man pages and completions, from a description with awkward text, through man and real shells. */
#include "tests/support/test.h"

#define DEMO "tests/harness/packaging/demo.json"

static void write_manual(const char *format, const char *name)
{
    struct test_output output =
        test_shell("\"$(dirname \"$(command -v ktoll)\")/../tools/manuals\" %s ktoll-demo " DEMO
                   " " DEMO " >$T/%s",
                   format, name);
    assert_status(output, 0);
}

TEST(the_man_page_shows_its_text_as_written)
{
    if (test_shell("echo | groff -man -z").status != 0) {
        test_cannot_run("groff is not installed");
        return;
    }
    write_manual("man", "page");
    struct test_output output = test_shell("groff -man -ww -Tutf8 -P-cbou $T/page");
    assert_status(output, 0);
    ck_assert_str_eq(output.err, "");
    assert_contains(output.out, " .so /etc/hostname\n");
    assert_contains(output.out, " 'quoted \\fB é\n");
    assert_contains(output.out, "-m, --mode CHOICE\n");
    assert_contains(output.out, "how it's done: [a] or `b` (fast|full|slow; default slow)");
    assert_contains(output.out, "Defaults: --threads cpus.");
    assert_contains(output.out, "ktoll-demo boots plan [PATTERN...]");
}

/* What is typed before Tab, and what the line starts with after it. */
static const char *const lines[][2] = {
    {"al", "alpha\n"},
    {"alpha --mo", "alpha --mode"},
    {"alpha --mode fa", "alpha --mode fast\n"},
    {"alpha --mode=s", "alpha --mode=slow\n"},
    {"alpha -m fu", "alpha -m full\n"},
    {"beta --mo", "beta --mo\n"},
    {"beta --dir some", "beta --dir some directory"},
    {"boots p", "boots plan\n"},
    {"boots plan --b sec", "boots plan --b seccomp\n"},
    {"boots plan --b en", "boots plan --b env:\n"},
    {"boots plan --output something", "boots plan --output something.json\n"},
    {"boots plan --b none demo.b", "boots plan --b none demo.beta\n"},
};

TEST_EACH(tab_completes, 2 * KT_LENGTH(lines))
{
    const char *shell = row % 2 ? "zsh" : "bash";
    if (test_shell("command -v zsh").status != 0) {
        test_cannot_run("zsh is not installed");
        return;
    }
    write_manual(shell, row % 2 ? "_ktoll-demo" : "ktoll-demo");
    test_write("something.json", "");
    struct test_output output =
        test_shell("mkdir \"$T/some directory\" && tests/harness/packaging/press_tab.sh %s $T "
                   "'ktoll-demo %s' && test ! -e $T/ran",
                   shell, lines[row / 2][0]);
    assert_status(output, 0);
    ck_assert_msg(kt_starts_with(output.out, lines[row / 2][1]), "%s gave: %s", shell, output.out);
}
