/* The main function of every suite: one Check test case for each file. */
#include "test.h"

#include <ktoll/file.h>
#include <ktoll/scratch.h>
#include <stdlib.h>
#include <sys/stat.h>

static struct entry {
    const char *file;
    const TTest *test;
    int count;
} * entries;
static size_t entry_count;

static struct kt_scratch scratch;
static char directory[4096];
int test_row;

void test_register(const char *file, const TTest *test, int count)
{
    *KT_APPEND(entries, entry_count) = (struct entry){file, test, count};
}

const char *test_directory(void)
{
    return directory;
}

void test_cannot_run(const char *reason)
{
    fprintf(stderr, "skipped %s[%d]: %s\n", tcase_name(), test_row, reason);
}

static void enter_test(void)
{
    snprintf(directory, sizeof directory, "%s/XXXXXX", scratch.path);
    ck_assert_ptr_nonnull(mkdtemp(directory));
    setenv("T", directory, 1);
    setenv("TMPDIR", directory, 1);
}

static void leave_test(void)
{
    struct kt_error error;
    test_release();
    assert_ok(kt_remove_tree(directory, &error), error);
}

static void put_programs_on_path(void)
{
    const char *programs = getenv("KTOLL_TEST_BIN"), *rest = getenv("PATH");
    struct kt_error error;
    char *path = kt_beside_program("", &error);
    /* Run by hand, BUILD/tests/NAME/suite uses BUILD/bin. */
    for (char *at = path; !programs && at && (at = strstr(at, "/tests/")); at++)
        if (!strstr(at + 1, "/tests/"))
            programs = memcpy(at, "/bin", sizeof "/bin") ? path : NULL;
    char *search = kt_format("%s:%s", programs ? programs : "build/bin", rest ? rest : "/usr/bin");
    setenv("PATH", search, 1);
    free(search);
    free(path);
}

int main(void)
{
    struct kt_error error;
    struct kt_strings names = {0};
    if (!entry_count || kt_scratch_create(&scratch, NULL, &error) < 0) {
        fprintf(stderr, "%s\n", entry_count ? error.message : "no tests");
        return 1;
    }
    put_programs_on_path();

    kt_strings_printf(&names, "%.*s", (int)(strrchr(entries[0].file, '/') - entries[0].file),
                      entries[0].file);
    Suite *suite = suite_create(names.items[0]);
    TCase *group = NULL;
    for (size_t i = 0; i < entry_count; i++) {
        if (i == 0 || strcmp(entries[i].file, entries[i - 1].file) != 0) {
            const char *file = strrchr(entries[i].file, '/') + 1;
            kt_strings_printf(&names, "%.*s", (int)strcspn(file, "."), file);
            group = tcase_create(names.items[names.count - 1]);
            tcase_set_timeout(group, TEST_SANITIZED ? 400 : 120);
            tcase_add_checked_fixture(group, enter_test, leave_test);
            suite_add_tcase(suite, group);
        }
        tcase_add_loop_test(group, entries[i].test, 0, entries[i].count);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner) + !srunner_ntests_run(runner);
    srunner_free(runner);
    kt_strings_free(&names);
    return kt_scratch_remove(&scratch, &error) < 0 || failed;
}
