/* SIGINT, SIGTERM and SIGKILL at seeded moments, to the harness and to workloads. */
#include "choice.h"
#include "harness/results/result.h"
#include "stage.h"

#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define RESULT STAGE_DISK "/result.json"
#define TIMEOUT_NS (30 * KT_SECOND)
/* Quick to set up, and between them they have files, threads, processes and sockets. */
#define BRIEF_TESTS "@(os.create-threads|kernel.pipe-switch|kernel.syscall|net.tcp-latency)"

/* A sanitizer makes each start slow, and sees the same paths in two of each kind of moment. */
enum { MOMENTS = TEST_SANITIZED ? 24 : 100 };
/* How many generations below the harness the signal goes. */
enum target { HARNESS, SUPERVISOR, TEST_PROCESS };

struct moment {
    int signal_number;
    enum target target;
    bool from_start; /* or else from when the result file is there */
    uint64_t delay_ns;
    char name[200];
};

static bool has_ended(pid_t process)
{
    siginfo_t ending = {0};
    return waitid(P_PID, process, &ending, WEXITED | WNOHANG | WNOWAIT) < 0 || ending.si_pid;
}

/* As a process exits, LeakSanitizer clones a child to inspect it, and waits without end if that
 * child is killed. Unlike a forked child, it has no exit signal. */
static bool was_forked(pid_t process)
{
    enum { NAME_FIELD = 2, EXIT_SIGNAL_FIELD = 38 };
    char *status = kt_read_setting("/proc/%d/stat", process);
    const char *field = status ? strrchr(status, ')') : NULL;
    for (int i = NAME_FIELD; field && i < EXIT_SIGNAL_FIELD; i++)
        field = strchr(field + 1, ' ');
    bool forked = field && strtol(field, NULL, 10) == SIGCHLD;
    free(status);
    return forked;
}

/* The harness's guardian is its first child, and a workload its second. */
static pid_t child_of(pid_t process, int index)
{
    char *children = kt_read_setting("/proc/%d/task/%d/children", process, process), *at = children;
    pid_t child = 0;
    for (int i = 0; children && i <= index; i++)
        child = (pid_t)strtol(at, &at, 10);
    free(children);
    return child;
}

static pid_t descendant(pid_t process, enum target generations)
{
    for (unsigned i = 0; i < generations; i++) {
        process = child_of(process, i == 0);
        if (!process || !was_forked(process))
            return 0;
    }
    return process;
}

/* Through a descriptor, since a workload may end at any time and its id go to a stranger. */
static bool signal_workload(pid_t harness, const struct moment *moment)
{
    pid_t process = descendant(harness, moment->target);
    int handle = process ? (int)syscall(SYS_pidfd_open, process, 0) : -1;
    if (handle < 0)
        return false;
    bool sent = descendant(harness, moment->target) == process &&
                syscall(SYS_pidfd_send_signal, handle, moment->signal_number, NULL, 0) == 0;
    close(handle);
    return sent;
}

static bool strike(pid_t harness, const struct moment *moment)
{
    while (!moment->from_start && access(RESULT, F_OK) < 0 && !has_ended(harness))
        kt_sleep_ns(200 * KT_MICROSECOND);
    kt_sleep_ns(moment->delay_ns);
    if (moment->target == HARNESS)
        return kill(harness, moment->signal_number) == 0;
    for (; !has_ended(harness); kt_sleep_ns(100 * KT_MICROSECOND))
        if (signal_workload(harness, moment))
            return true;
    return false;
}

/* The last round that the progress lines report as done for all tests. */
static long last_reported(const char *progress)
{
    long last = 0;
    for (const char *line = progress; (line = strstr(line, " round ")); line++) {
        char *rest;
        long round = strtol(line + strlen(" round "), &rest, 10);
        last = kt_starts_with(rest, " done") ? round : last;
    }
    return last;
}

static void check_test(const struct moment *moment, const struct kt_json *test,
                       const char *progress)
{
    const char *id = kt_json_string(test, "id", ""), *reason = kt_json_string(test, "reason", NULL);
    long stored = kt_json_get(test, "samples")->count, reported = last_reported(progress);
    if (strcmp(kt_json_string(test, "status", ""), "skipped") == 0)
        return;
    if (reason) {
        char *cause = kt_format("signal %d ", moment->signal_number);
        ck_assert_msg(moment->target != HARNESS && strstr(reason, cause), "%s: %s: %s",
                      moment->name, id, reason);
        free(cause);
        const char *round = strstr(reason, "in round ");
        ck_assert_int_eq(stored, round ? strtol(round + strlen("in round "), NULL, 10) - 1 : 0);
        return;
    }
    /* SIGKILL may cost the round in progress, and no other signal anything that finished. */
    bool sudden = moment->target == HARNESS && moment->signal_number == SIGKILL;
    long least = sudden ? reported - 1 : reported;
    ck_assert_msg(stored >= least && stored <= reported + 1, "%s: %s has %ld rounds after: %.2000s",
                  moment->name, id, stored, progress);
}

static void check_result(const struct moment *moment, int status, const char *progress)
{
    if (moment->target == HARNESS)
        ck_assert_msg(status == 128 + moment->signal_number, "%s: exit %d: %.2000s", moment->name,
                      status, progress);
    if (moment->from_start && access(RESULT, F_OK) < 0) {
        ck_assert_int_eq(last_reported(progress), 0);
        return;
    }
    struct result_set set = {0};
    struct kt_error error = {0};
    ck_assert_msg(result_load(&set, RESULT, &error) == 0, "%s: %s", moment->name, error.message);
    result_set_free(&set);

    const struct kt_json *result = test_json(test_read(RESULT));
    int failures = 0;
    KT_JSON_EACH (test, kt_json_get(result, "tests")) {
        check_test(moment, test, progress);
        failures += strcmp(kt_json_string(test, "status", ""), "failed") == 0;
    }
    ck_assert(kt_json_boolean(result, "complete", false) == (moment->target != HARNESS));
    if (moment->target != HARNESS)
        ck_assert_msg(failures <= 1 && status == failures, "%s: exit %d: %.2000s", moment->name,
                      status, progress);
    unlink(RESULT);
}

static struct stage_command start(const struct kt_strings *tests, const char *options)
{
    struct kt_strings arguments = {0};
    kt_strings_split(&arguments, "ktoll run --profile=quick --dir=" STAGE_SCRATCH, " ");
    kt_strings_split(&arguments, options, " ");
    kt_strings_add_all(&arguments, tests);
    struct stage_command command = stage_start(&arguments, NULL);
    kt_strings_free(&arguments);
    return command;
}

/* Returns whether the signal found its target. */
static bool try_moment(const struct moment *moment, const struct kt_strings *tests)
{
    char *options =
        kt_format("--output=" RESULT " --rounds=%d --set=time=%s "
                  "--set=os.create-files:files=20",
                  moment->target == HARNESS ? 10000 : 2, choice_is_thorough() ? "30ms" : "2ms");
    struct stage_command command = start(tests, options);
    bool struck = strike(command.process, moment);
    struct kt_text output = {0}, errors = {0};
    int status = stage_finish(&command, &output, &errors);
    /* Nobody waits for the workloads to die after SIGKILL, or before the harness holds signals. */
    bool sudden = moment->signal_number == SIGKILL || moment->from_start;
    stage_assert_no_process(moment->name, sudden ? TIMEOUT_NS : 0);
    check_result(moment, status, errors.data);
    stage_assert_no_trace(moment->name, STAGE_SCRATCH);
    kt_text_free(&output);
    kt_text_free(&errors);
    free(options);
    return struck;
}

TEST(signals_lose_nothing_and_leave_nothing)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    static const enum target targets[] = {HARNESS, SUPERVISOR, HARNESS, TEST_PROCESS};
    if (!choice_includes("signals"))
        return;
    if (access("/proc/thread-self/children", R_OK) < 0) {
        test_cannot_run("this kernel does not list a process's children");
        return;
    }
    struct kt_strings ids = {0};
    choice_catalogue(&ids);
    bool thorough = choice_is_thorough(), staged = stage_enter();
    for (unsigned i = 0; staged && i < MOMENTS; i++) {
        struct kt_random random = choice_random(1000 + i);
        struct kt_strings tests = {0};
        choice_pick(&tests, &ids, thorough ? "*" : BRIEF_TESTS, &random);
        kt_strings_add(&tests, "os.create-files");
        struct moment moment = {
            .signal_number = signals[i % KT_LENGTH(signals)],
            .target = targets[i % KT_LENGTH(targets)],
            .from_start = i % 20 == 0,
            .delay_ns = kt_random_below(&random, (thorough ? 400 : 25) * KT_MILLISECOND),
        };
        snprintf(moment.name, sizeof moment.name, "moment %u (signal %d, generation %d, %s)", i,
                 moment.signal_number, moment.target, tests.items[0]);
        /* A run that was over too soon is tried again, earlier. */
        for (int tries = 0; !try_moment(&moment, &tests); tries++) {
            ck_assert_msg(tries < 50, "%s: never found its target", moment.name);
            moment.delay_ns /= 2;
        }
        kt_strings_free(&tests);
    }
    if (staged)
        stage_leave();
    if (staged && thorough)
        printf("%-17s %3d moments\n", "signals", MOMENTS);
    kt_strings_free(&ids);
}
