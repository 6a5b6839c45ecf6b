/* Files and commands for a test, kept until it ends. */
#include "test.h"

#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char **strings;
static size_t string_count;
static struct kt_json *documents;

static const char *keep(char *string)
{
    return *KT_APPEND(strings, string_count) = string;
}

void test_release(void)
{
    while (string_count)
        free(strings[--string_count]);
    free(strings);
    strings = NULL;
    kt_json_free(documents);
    documents = NULL;
}

const char *test_path(const char *name)
{
    return keep(kt_format("%s/%s", test_directory(), name));
}

const char *test_write(const char *name, const char *contents)
{
    const char *path = test_path(name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    ck_assert_msg(descriptor >= 0, "cannot create %s", path);
    ck_assert_int_eq(kt_write_all(descriptor, contents, strlen(contents)), 0);
    close(descriptor);
    return path;
}

const char *test_read(const char *path)
{
    struct kt_text text = {0};
    struct kt_error error;
    assert_ok(kt_read_file(path, KT_JSON_MAX_BYTES, &text, &error), error);
    return keep(text.data);
}

const struct kt_json *test_json(const char *text)
{
    struct kt_error error = {0};
    struct kt_json *value = kt_json_parse(text, strlen(text), &error);
    ck_assert_msg(value, "%s: %.1500s", error.message, text);
    if (!documents)
        documents = kt_json_new(KT_JSON_ARRAY);
    return kt_json_put(documents, NULL, value);
}

static pid_t start(const char *command, int out, int err, bool job)
{
    pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        if (job)
            setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        /* A suite started in the background inherits these as ignored. */
        signal(SIGINT, SIG_DFL);
        signal(SIGHUP, SIG_DFL);
        signal(SIGPIPE, SIG_DFL);
        signal(SIGTSTP, SIG_DFL);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    return child;
}

int test_wait(pid_t process)
{
    int status;
    while (waitpid(process, &status, 0) < 0)
        ck_assert_int_eq(errno, EINTR);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static const char *captured(int descriptor)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    char *text = kt_allocate((size_t)size + 1, 1);
    ck_assert_int_eq(kt_pread_all(descriptor, text, (size_t)size, 0), size);
    close(descriptor);
    return keep(text);
}

static struct test_output run(const char *command)
{
    int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
    ck_assert(out >= 0 && err >= 0);
    fcntl(out, F_SETFL, O_APPEND);
    fcntl(err, F_SETFL, O_APPEND);
    int status = test_wait(start(command, out, err, false));
    struct test_output output = {status, captured(out), captured(err)};
    ck_assert_msg(!strstr(output.err, "Sanitizer") && !strstr(output.err, "runtime error:"),
                  "%.500s: %.3000s", command, output.err);
    return output;
}

#define FORMAT_INTO(command, prefix, format)                                                       \
    do {                                                                                           \
        struct kt_text text = {0};                                                                 \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        kt_text_add(&text, prefix);                                                                \
        kt_text_vprintf(&text, format, arguments);                                                 \
        va_end(arguments);                                                                         \
        (command) = keep(text.data);                                                               \
    } while (0)

struct test_output test_shell(const char *format, ...)
{
    const char *command;
    FORMAT_INTO(command, "", format);
    return run(command);
}

const struct kt_json *test_shell_json(const char *format, ...)
{
    const char *command;
    FORMAT_INTO(command, "", format);
    struct test_output output = run(command);
    ck_assert_msg(output.status == 0, "%.500s: exit %d: %.1200s %.1500s", command, output.status,
                  output.out, output.err);
    return test_json(output.out);
}

pid_t test_start(const char *format, ...)
{
    const char *command;
    FORMAT_INTO(command, "exec ", format);
    return start(command, STDOUT_FILENO, STDERR_FILENO, false);
}

pid_t test_start_job(const char *format, ...)
{
    const char *command;
    FORMAT_INTO(command, "exec ", format);
    return start(command, STDOUT_FILENO, STDERR_FILENO, true);
}

void test_eventually(const char *format, ...)
{
    const char *command;
    FORMAT_INTO(command, "", format);
    uint64_t deadline_ns = kt_now_ns() + 30 * KT_SECOND;
    while (run(command).status != 0) {
        ck_assert_msg(kt_now_ns() < deadline_ns, "never succeeded: %s", command);
        kt_sleep_ns(10 * KT_MILLISECOND);
    }
}

double test_metric(const struct kt_json *result, const char *name)
{
    KT_JSON_EACH (metric, kt_json_get(result, "metrics"))
        if (strcmp(kt_json_string(metric, "name", ""), name) == 0)
            return kt_json_number(metric, "value", NAN);
    ck_abort_msg("no metric %s", name);
    return NAN;
}
