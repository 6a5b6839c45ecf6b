#include "guardian.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_GROUPS = 1024, MAX_VALUES = 1024, MAX_TEXT_BYTES = 512 };

/* Shared with the guardian. A group is 0 for none, and negated once its leader has been reaped. */
static struct duties {
    _Atomic pid_t groups[MAX_GROUPS];
    _Atomic size_t value_count;
    struct {
        char path[MAX_TEXT_BYTES], text[MAX_TEXT_BYTES];
    } values[MAX_VALUES];
} * duties;
static pid_t harness, guardian;
static int harness_end; /* of the lifeline */

/* An id is not reused while its group has a member. So if a reaped leader seems to be alive, that
 * is a stranger, and the group has ended. */
static bool signal_group(_Atomic pid_t *group, int signal_number)
{
    pid_t id = abs((pid_t)*group);
    if (id && ((*group < 0 && kill(id, 0) == 0) || kill(-id, signal_number) < 0))
        *group = 0;
    return *group != 0;
}

bool guardian_signal_groups(int signal_number)
{
    bool any = false;
    for (size_t i = 0; duties && i < MAX_GROUPS; i++)
        any |= signal_group(&duties->groups[i], signal_number);
    return any;
}

/* In one write, because the kernel takes each for a whole value. */
int guardian_write_value(const char *path, const char *value)
{
    char *line = kt_format("%s\n", value);
    int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    int result = file < 0 || write(file, line, strlen(line)) < 0 ? -1 : 0, cause = errno;
    kt_close(&file);
    free(line);
    errno = cause;
    return result;
}

int guardian_restore_values(struct kt_error *error)
{
    int result = 0;
    for (; duties && duties->value_count; duties->value_count--) {
        const char *path = duties->values[duties->value_count - 1].path;
        const char *text = duties->values[duties->value_count - 1].text;
        if (guardian_write_value(path, text) < 0)
            result = kt_fail_errno(error, "restore %s to '%s'", path, text);
    }
    return result;
}

static _Noreturn void guard(int lifeline)
{
    sigset_t all;
    struct kt_strings descriptors = {0};
    struct kt_error ignored;
    char nothing;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "kt-guardian"); /* which `killall ktoll` spares */
    /* It must hold no lock, and no pipe that somebody waits to see closed. */
    kt_list_directory("/proc/self/fd", &descriptors, &ignored);
    for (size_t i = 0; i < descriptors.count; i++)
        if (strtol(descriptors.items[i], NULL, 10) != lifeline)
            close((int)strtol(descriptors.items[i], NULL, 10));
    kt_read_all(lifeline, &nothing, 1);

    guardian_restore_values(&ignored);
    guardian_signal_groups(SIGTERM);
    for (uint64_t end_ns = kt_now_ns() + GUARDIAN_GRACE_NS;
         guardian_signal_groups(SIGCONT) && kt_now_ns() < end_ns;)
        kt_sleep_ns(10 * KT_MILLISECOND);
    guardian_signal_groups(SIGKILL);
    _exit(0);
}

static int start(struct kt_error *error)
{
    int lifeline[2];
    duties = kt_shared_map(sizeof *duties, error);
    if (!duties)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) < 0)
        return kt_fail_errno(error, "start a process");
    guardian = fork();
    if (guardian == 0) {
        close(lifeline[1]);
        guard(lifeline[0]);
    }
    int result = guardian < 0 ? kt_fail_to_start(error, errno, "start a process") : 0;
    close(lifeline[0]);
    harness_end = lifeline[1];
    if (result == 0)
        harness = getpid();
    else
        close(lifeline[1]);
    return result;
}

_Atomic pid_t *guardian_reserve(struct kt_error *error)
{
    if (harness != getpid() && start(error) < 0)
        return NULL;
    for (size_t i = 0; i < MAX_GROUPS; i++)
        if (!signal_group(&duties->groups[i], 0))
            return &duties->groups[i];
    kt_error_set(error, KT_FAILED, 0, "%d commands have left processes running, which is the limit",
                 MAX_GROUPS);
    return NULL;
}

int guardian_keep_value(const char *path, const char *value, struct kt_error *error)
{
    if (harness != getpid() && start(error) < 0)
        return -1;
    size_t index = duties->value_count;
    if (index == MAX_VALUES || strlen(path) >= MAX_TEXT_BYTES || strlen(value) >= MAX_TEXT_BYTES)
        return kt_usage(error, "the limits are %d settings, and %d bytes in a path or a value",
                        MAX_VALUES, MAX_TEXT_BYTES - 1);
    snprintf(duties->values[index].path, MAX_TEXT_BYTES, "%s", path);
    snprintf(duties->values[index].text, MAX_TEXT_BYTES, "%s", value);
    duties->value_count++;
    return 0;
}

void guardian_leader_gone(_Atomic pid_t *group)
{
    *group = -*group;
    signal_group(group, 0);
}

void guardian_finish(void)
{
    if (harness != getpid() || guardian_signal_groups(0) || duties->value_count)
        return;
    shutdown(harness_end, SHUT_WR);
    while (waitpid(guardian, NULL, 0) < 0 && errno == EINTR) {
    }
    kt_close(&harness_end);
    kt_shared_unmap(duties, sizeof *duties);
    duties = NULL;
    harness = 0;
}
