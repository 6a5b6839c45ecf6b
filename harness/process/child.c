#include "child.h"

#include "guardian.h"
#include "harness/base/program.h"
#include "other_runs.h"
#include "signals.h"
#include <fcntl.h>
#include <ktoll/clock.h>
#include <ktoll/file.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_MESSAGE_BYTES = 256 << 10, MAX_OUTPUT_BYTES = 256 << 20, LOOK_AROUND_MS = 250 };

/* The first three are the child's standard descriptors. The last closes on exec, or carries the
 * reason why there was none. */
enum { INPUT, OUTPUT, ERRORS, LAUNCH, CHANNELS };
enum { OURS, THEIRS };

static _Noreturn void launch(int channels[CHANNELS][2], pid_t harness, _Atomic pid_t *group,
                             const struct child_request *request)
{
    struct kt_error error = {0};
    char *const *arguments = request->arguments->items;
    setpgid(0, 0);
    *group = getpid();
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != harness)
        _exit(KT_FAILED);
    signals_restore();
    for (int i = INPUT; i <= ERRORS; i++)
        dup2(channels[i][THEIRS], i);
    if (!request->prepare || request->prepare(request->context, &error) == 0) {
        execvp(arguments[0], arguments);
        kt_error_set(&error, KT_FAILED, errno, "run %s", arguments[0]);
    }
    kt_write_all(channels[LAUNCH][THEIRS], &error, sizeof error);
    _exit(KT_FAILED);
}

int child_start(struct child *child, const struct child_request *request, struct kt_error *error)
{
    *child =
        (struct child){.group = guardian_reserve(error), .input = -1, .output = -1, .errors = -1};
    if (!child->group)
        return -1;
    int channels[CHANNELS][2] = {{-1, -1}, {-1, -1}, {-1, -1}, {-1, -1}};
    /* A socket, because a write to one can be told not to raise SIGPIPE. */
    int result = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels[INPUT]);
    for (int i = OUTPUT; i < CHANNELS && result == 0; i++)
        result = pipe2(channels[i], O_CLOEXEC);
    pid_t harness = getpid(), process = result == 0 ? fork() : -1;
    if (process == 0)
        launch(channels, harness, child->group, request);
    if (process < 0)
        result = kt_fail_to_start(error, errno, "start a process");
    for (int i = 0; i < CHANNELS; i++)
        kt_close(&channels[i][THEIRS]);
    child->process = process > 0 ? process : 0;
    child->input = channels[INPUT][OURS];
    child->output = channels[OUTPUT][OURS];
    child->errors = channels[ERRORS][OURS];
    if (result == 0 && kt_read_all(channels[LAUNCH][OURS], error, sizeof *error) > 0)
        result = -1;
    kt_close(&channels[LAUNCH][OURS]);
    return result;
}

static void drop_front(struct kt_text *text, size_t length)
{
    text->length -= length;
    memmove(text->data, text->data + length, text->length + 1);
}

/* What the socket has no room for waits until the child has read some. */
static void send_some(struct child *child)
{
    struct kt_text *unsent = &child->unsent;
    ssize_t count = send(child->input, unsent->data, unsent->length, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0)
        drop_front(unsent, (size_t)count);
    else if (errno != EAGAIN)
        kt_text_free(unsent);
}

void child_send(struct child *child, const char *line)
{
    kt_text_add(&child->unsent, line);
    send_some(child);
}

static void receive(int *descriptor, struct kt_text *text, size_t kept_bytes)
{
    char buffer[65536];
    ssize_t count = read(*descriptor, buffer, sizeof buffer);
    if (count > 0)
        kt_text_add_bytes(text, buffer, (size_t)count);
    else if (count == 0 || errno != EINTR)
        kt_close(descriptor);
    if (text->length > 2 * kept_bytes)
        drop_front(text, text->length - kept_bytes);
}

/* Returns whether there was anything. */
static bool gather(struct child *child, int timeout_ms)
{
    struct pollfd sources[] = {{.fd = child->output, .events = POLLIN},
                               {.fd = child->errors, .events = POLLIN},
                               {.fd = child->process ? signals_descriptor() : -1, .events = POLLIN},
                               {.fd = child->unsent.length ? child->input : -1, .events = POLLOUT}};
    /* Without held signals nothing announces the child's end, which follows its last output. */
    if (sources[2].fd < 0 && child->output < 0 && timeout_ms > 1)
        timeout_ms = 1;
    if (poll(sources, KT_LENGTH(sources), timeout_ms) <= 0)
        return false;
    if (sources[0].revents)
        receive(&child->output, &child->unread, MAX_OUTPUT_BYTES / 2);
    if (sources[1].revents)
        receive(&child->errors, &child->messages, KEPT_MESSAGE_BYTES);
    if (sources[3].revents)
        send_some(child);
    return sources[0].revents || sources[1].revents;
}

static bool take_line(struct child *child, char **line)
{
    struct kt_text *unread = &child->unread;
    const char *end = unread->length ? memchr(unread->data, '\n', unread->length) : NULL;
    if (!end)
        return false;
    *line = kt_copy_bytes(unread->data, (size_t)(end - unread->data));
    drop_front(unread, (size_t)(end - unread->data) + 1);
    return true;
}

static void reap(struct child *child, int flags)
{
    if (waitpid(child->process, &child->wait_status, flags) != 0) {
        child->process = 0;
        guardian_leader_gone(child->group);
    }
}

enum child_event child_read(struct child *child, struct watchdog *watchdog, char **line)
{
    /* The watchdog comes first, since a program that hangs may still print without end. */
    for (uint64_t left_ns; (left_ns = watchdog_left_ns(watchdog));) {
        if (line && take_line(child, line))
            return CHILD_LINE;
        /* This consumes SIGCHLD, so it must come before the look at the child. */
        if (signals_interruption())
            return CHILD_INTERRUPTED;
        if (child->process)
            reap(child, WNOHANG);
        uint64_t left_ms = left_ns / KT_MILLISECOND + 1;
        int wait_ms = left_ms < LOOK_AROUND_MS ? (int)left_ms : LOOK_AROUND_MS;
        bool heard = gather(child, child->process ? wait_ms : 0);
        other_runs_seen();
        if (!child->process && !heard)
            return CHILD_ENDED;
    }
    return CHILD_TIMED_OUT;
}

const char *child_last_message(struct kt_text *messages)
{
    while (messages->length && messages->data[messages->length - 1] == '\n')
        messages->data[--messages->length] = '\0';
    if (!messages->length)
        return "";
    const char *last = strrchr(messages->data, '\n');
    return last ? last + 1 : messages->data;
}

static void stop(struct child *child)
{
    /* A workload also stops when its output closes, which reaches it through any wrapper. */
    kt_close(&child->output);
    kt_close(&child->input);
    kill(-child->process, SIGTERM);
    kill(-child->process, SIGCONT);
    /* Standard error closes when the last process behind a wrapper has ended. */
    uint64_t deadline_ns = kt_now_ns() + GUARDIAN_GRACE_NS;
    while ((child->errors >= 0 || !kt_has_ended(child->process)) && kt_now_ns() < deadline_ns) {
        signals_interruption();
        gather(child, 10);
    }
    /* It is not reaped yet, so its id names its group and no other. */
    kill(-child->process, SIGKILL);
    /* One that is stuck in the kernel is left behind, so that the run goes on. */
    for (int tries = 0; child->process && tries < 500; tries++) {
        reap(child, WNOHANG);
        if (child->process)
            kt_sleep_ns(10 * KT_MILLISECOND);
    }
}

void child_free(struct child *child)
{
    if (child->process)
        stop(child);
    kt_close(&child->input);
    kt_close(&child->output);
    kt_close(&child->errors);
    kt_text_free(&child->unsent);
    kt_text_free(&child->unread);
    kt_text_free(&child->messages);
    child->process = 0;
}

int child_run(const struct child_request *request, uint64_t limit_ns, struct child_output *output,
              struct kt_error *error)
{
    struct child child;
    int result = child_start(&child, request, error);
    if (result == 0) {
        struct watchdog watchdog = watchdog_start(limit_ns);
        kt_close(&child.input);
        enum child_event event = child_read(&child, &watchdog, NULL);
        const char *message = child_last_message(&child.messages);
        if (event != CHILD_ENDED || child.wait_status != 0)
            result = kt_fail(error, "%s%s%s",
                             event == CHILD_ENDED       ? kt_ending_of(child.wait_status).text
                             : event == CHILD_TIMED_OUT ? "did not end in time"
                                                        : "was interrupted",
                             *message ? ". " : "", message);
    }
    kt_text_add(&child.unread, "");
    kt_text_add(&child.messages, "");
    *output = (struct child_output){
        .output = child.unread, .messages = child.messages, .wait_status = child.wait_status};
    child.unread = child.messages = (struct kt_text){0};
    child_free(&child);
    return result;
}

void child_output_free(struct child_output *output)
{
    kt_text_free(&output->output);
    kt_text_free(&output->messages);
}

int child_run_tool(struct child_tool tool, struct kt_text *printed, struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings command = {0};
    struct child_request request = {
        .arguments = &command, .prepare = tool.prepare, .context = tool.context};
    struct child_output output;
    kt_strings_add(&command, tool.program);
    kt_strings_split(&command, tool.options, " ");
    if (tool.operand)
        kt_strings_add(&command, tool.operand);
    int result = child_run(&request, 60 * KT_SECOND, &output, error);
    kt_text_free(&output.messages);
    kt_text_free(printed);
    *printed = output.output;
    return result;
}
