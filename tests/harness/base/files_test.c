/* Saving, removing and scratch space: nothing is lost that ktoll did not make. */
#include "tests/support/test.h"

#include <ktoll/file.h>
#include <ktoll/scratch.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

TEST(a_save_is_whole_or_leaves_the_old_file)
{
    static const char large[8192];
    struct kt_error error;
    struct rlimit usual;
    const char *path = test_write("result", "old");
    ck_assert_int_eq(kt_save_file(path, "new", 3, false, &error), -1);
    ck_assert_int_eq(error.code, EEXIST);

    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    int result = kt_save_file(path, large, sizeof large, true, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_int_eq(result, -1);
    ck_assert_str_eq(test_read(path), "old");
    ck_assert_str_eq(test_shell("ls -A \"$T\"").out, "result\n");

    assert_ok(kt_save_file(path, "new", 3, true, &error), error);
    ck_assert_str_eq(test_read(path), "new");
}

TEST(removing_a_tree_follows_no_link)
{
    struct kt_error error;
    assert_status(
        test_shell("cd \"$T\" && mkdir -p kept gone/a/b && touch kept/file gone/a/b/file && "
                   "ln -s ../../kept gone/a/link"),
        0);
    assert_ok(kt_remove_tree(test_path("gone"), &error), error);
    ck_assert_str_eq(test_shell("cd \"$T\" && find .").out, ".\n./kept\n./kept/file\n");
}

TEST(a_sweep_takes_only_what_a_dead_owner_left)
{
    struct kt_scratch live, dead;
    struct kt_error error;
    assert_ok(kt_scratch_create(&live, NULL, &error), error);
    assert_ok(kt_scratch_create(&dead, NULL, &error), error);
    close(dead.lock);
    assert_status(test_shell("cd \"$T\" && mkdir -p ktoll-scratch-mine/data && "
                             "touch ktoll-scratch-mine/made-by-ktoll"),
                  0);
    kt_scratch_sweep(test_directory());
    ck_assert_int_eq(access(dead.root, F_OK), -1);
    ck_assert_int_eq(access(live.path, F_OK), 0);
    ck_assert_int_eq(access(test_path("ktoll-scratch-mine/data"), F_OK), 0);
    assert_ok(kt_scratch_remove(&live, &error), error);
    assert_ok(kt_scratch_remove(&dead, &error), error);
}

TEST(a_file_past_the_limit_is_refused)
{
    struct kt_text text = {0};
    struct kt_error error;
    ck_assert_int_eq(kt_read_file("/dev/zero", 1 << 20, &text, &error), -1);
    assert_contains(error.message, "limit of 1 MiB");
    kt_text_free(&text);
}
