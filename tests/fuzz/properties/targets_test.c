/* Every fuzz target, over its seeds and seeded mutations of them. */
#include "tests/support/test.h"

#include <glob.h>
#include <ktoll/file.h>
#include <stdlib.h>

static glob_t sources;

static size_t find_targets(void)
{
    return glob("tests/fuzz/*_fuzz.c", 0, NULL, &sources) == 0 ? sources.gl_pathc : 0;
}

/* Commands find the replaying programs in $REPLAY. */
static void find_programs(void)
{
    struct kt_error error;
    char *directory = kt_beside_program("../replay", &error);

    ck_assert_msg(directory, "%s", error.message);
    setenv("REPLAY", directory, 1);
    free(directory);
}

TEST_EACH(a_target_survives_its_seeds_and_their_mutations, find_targets())
{
    const char *file = strrchr(sources.gl_pathv[row], '/') + 1;

    find_programs();

    struct test_output output =
        test_shell("n=%.*s; \"$REPLAY/$n\" tests/fuzz/seeds/$n \"$REPLAY/$n.failure\"",
                   (int)(strlen(file) - strlen("_fuzz.c")), file);

    assert_status(output, 0);
    assert_contains(output.out, "mutations");
}

TEST(there_are_targets)
{
    ck_assert_uint_gt(sources.gl_pathc, 0);
}

TEST(a_planted_fault_is_found_and_its_input_saved)
{
    find_programs();

    struct test_output output =
        test_shell("cd \"$T\" && mkdir seeds && echo '[a, b]' >seeds/list && "
                   "\"$REPLAY/planted\" seeds failure");

    assert_status(output, 1);
    assert_contains(output.err, "not true");
    ck_assert_int_eq(test_read(test_path("failure"))[0], '[');
    assert_lacks(test_read(test_path("failure")), "]");
}

TEST(a_target_without_seeds_fails)
{
    find_programs();

    struct test_output output =
        test_shell("mkdir \"$T/none\" && \"$REPLAY/planted\" \"$T/none\" \"$T/failure\"");

    assert_status(output, 1);
    assert_contains(output.err, "holds no seed");
}
