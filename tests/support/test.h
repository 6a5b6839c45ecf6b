/* What every suite uses. Each directory of *_test.c files is one Check program, and its other C
 * files are linked in. Tests register themselves, and each runs in a process of its own, with the
 * top of the tree as its working directory and the built programs first on PATH. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <check.h>
#include <ktoll/json.h>
#include <string.h>
#include <sys/types.h>

/* For the suite's main function. */
void test_register(const char *file, const TTest *test, int count);
void test_release(void);
extern int test_row;

/* TEST_EACH(name, 3) { ... } runs with `row` as 0, 1 and 2. */
#define TEST_EACH(name, count)                                                                     \
    static void name##_body(int row);                                                              \
    START_TEST(name)                                                                               \
    {                                                                                              \
        name##_body(test_row = _i);                                                                \
    }                                                                                              \
    END_TEST                                                                                       \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        test_register(__FILE__, name, (int)(count));                                               \
    }                                                                                              \
    static void name##_body(int row __attribute__((unused)))

#define TEST(name) TEST_EACH(name, 1)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TEST_SANITIZED 1
#else
#define TEST_SANITIZED 0
#endif

#ifdef __SANITIZE_THREAD__
#define TEST_THREAD_SANITIZED 1
#else
#define TEST_THREAD_SANITIZED 0
#endif

/* TEST_EACH for slow work on one thread, in which ThreadSanitizer could find nothing. */
#define TEST_EACH_ON_ONE_THREAD(name, count) TEST_EACH(name, TEST_THREAD_SANITIZED ? 0 : (count))

/* An empty directory for this test alone, removed after it. Commands see it as $T and $TMPDIR. */
const char *test_directory(void);

/* Everything returned below is freed when the test ends. */
const char *test_path(const char *name);
const char *test_write(const char *name, const char *contents); /* returns the path */
const char *test_read(const char *path);
const struct kt_json *test_json(const char *text);

struct test_output {
    int status; /* the exit code, or 128 + the signal */
    const char *out, *err;
};

/* Runs a shell command, with /dev/null as its input. */
struct test_output test_shell(const char *format, ...) KT_PRINTF(1);
/* The same, asserting that it exits with 0 and prints JSON. */
const struct kt_json *test_shell_json(const char *format, ...) KT_PRINTF(1);
/* Starts `exec COMMAND` in the background; it is killed if the test ends first. */
pid_t test_start(const char *format, ...) KT_PRINTF(1);
/* The same in a process group of its own, as a shell's job is. Only a job obeys SIGTSTP. */
pid_t test_start_job(const char *format, ...) KT_PRINTF(1);
/* Returns its status, as above. */
int test_wait(pid_t process);
/* Repeats a shell command until it succeeds, failing the test after 30 s. */
void test_eventually(const char *format, ...) KT_PRINTF(1);

/* A metric of a workload's result, which must have it. */
double test_metric(const struct kt_json *result, const char *name);

/* Counts the test as skipped. Return after it. CI fails unless tests/skips.txt lists the reason. */
void test_cannot_run(const char *reason);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no \"%s\" in: %.1500s", part, text)
#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "\"%s\" in: %.1500s", part, text)
#define assert_status(output, expected)                                                            \
    ck_assert_msg((output).status == (expected), "exit %d, not %d: %.1000s %.1500s",               \
                  (output).status, expected, (output).out, (output).err)
/* For calls that return 0 or fill the error. */
#define assert_ok(call, error) ck_assert_msg((call) == 0, "%s: %s", #call, (error).message)

#endif
