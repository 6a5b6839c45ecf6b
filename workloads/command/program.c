#include "program.h"

#include "descendants.h"
#include <fcntl.h>
#include <ktoll/file.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_DEATH_NS (5 * KT_SECOND)
enum { OUTPUT, ERRORS, SHOWN_BYTES = 500, SHOWN_LINES = 5 };

struct cpu_mask {
    cpu_set_t sets[16]; /* twice the CPUs that Linux allows */
};

int program_open(struct program *program, const sigset_t *signals, struct kt_error *error)
{
    sigset_t held;
    sigemptyset(&held);
    if (signals)
        held = *signals;
    sigaddset(&held, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* A background process that asks its terminal for a password would be stopped for good. */
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0 && getsid(0) != getpid())
        ioctl(terminal, TIOCNOTTY);
    kt_close(&terminal);
    for (int i = OUTPUT; i <= ERRORS; i++)
        program->streams[i].reader = program->streams[i].writer = -1;
    program->nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    program->signals = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
    if (program->nothing < 0 || program->signals < 0)
        return kt_fail_errno(error, "open /dev/null and a signalfd");
    return 0;
}

void program_close(struct program *program)
{
    kt_close(&program->signals);
    kt_close(&program->nothing);
}

/* We keep a writer too, so that a program's closing its output wakes nobody. */
static int open_stream(struct program_stream *stream, struct kt_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return kt_fail_errno(error, "make a pipe");
    stream->reader = ends[0];
    stream->writer = ends[1];
    fcntl(stream->reader, F_SETFL, O_NONBLOCK);
    return 0;
}

/* In the child of a vfork, so its clock reading reaches the parent. It fails as a shell does. */
static _Noreturn void become(struct program *program, char *const *words,
                             const struct cpu_mask *allowed)
{
    sigset_t none;
    sigemptyset(&none);
    kt_guard_group(getpid());
    setpgid(0, 0);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(program->nothing, STDIN_FILENO);
    for (int i = OUTPUT; i <= ERRORS; i++) {
        int writer = program->streams[i].writer;
        dup2(writer < 0 ? program->nothing : writer, STDOUT_FILENO + i);
    }
    if (sched_setaffinity(0, sizeof *allowed, allowed->sets) == 0) {
        program->start_ns = kt_now_ns();
        execvp(words[0], words);
    }
    char line[400];
    snprintf(line, sizeof line, "run %.300s: %s\n", words[0], strerror(errno));
    kt_write_all(STDERR_FILENO, line, strlen(line));
    _exit(127);
}

/* CPUs differ in speed from moment to moment, by a quarter in a virtual machine, and left alone
 * the scheduler tends to give each side one of its own. */
static void go_to_starting_cpu(const struct program *program, const struct cpu_mask *allowed)
{
    struct cpu_mask one = {0};
    uint64_t left = program->cpu_choice % (uint64_t)CPU_COUNT_S(sizeof *allowed, allowed->sets);
    size_t cpu = 0;
    while (!CPU_ISSET_S(cpu, sizeof *allowed, allowed->sets) || left--)
        cpu++;
    CPU_SET_S(cpu, sizeof one, one.sets);
    sched_setaffinity(0, sizeof one, one.sets);
}

/* Returns an errno value. */
static int spawn(struct program *program, const struct kt_strings *words)
{
    struct cpu_mask allowed = {0};
    if (sched_getaffinity(0, sizeof allowed, allowed.sets) < 0)
        return errno;
    go_to_starting_cpu(program, &allowed);
    program->start_ns = kt_now_ns();
    /* NOLINTBEGIN(*vfork,*Vfork): posix_spawn cannot give the child its CPUs back */
    pid_t leader = vfork();
    if (leader == 0)
        become(program, words->items, &allowed);
    /* NOLINTEND(*vfork,*Vfork) */
    int code = leader < 0 ? errno : 0;
    program->leader = leader < 0 ? 0 : leader;
    sched_setaffinity(0, sizeof allowed, allowed.sets);
    return code;
}

int program_start(struct program *program, const struct kt_strings *words, struct kt_error *error)
{
    program->leader = 0;
    program->used = (struct kt_resources){0};
    program->peak_bytes = 0;
    for (int i = OUTPUT; i <= ERRORS; i++) {
        struct program_stream *stream = &program->streams[i];
        stream->length = 0;
        stream->text[0] = '\0';
        stream->score = (struct score){0};
        if ((i == ERRORS || program->keeps_output) && open_stream(stream, error) < 0)
            return -1;
    }
    int code = spawn(program, words);
    program->leader_ended = program->all_ended = code != 0;
    return code ? kt_fail_to_start(error, code, "run %s", words->items[0]) : 0;
}

/* Drops about half, in whole lines where there are any, and looks for a score in them. */
static void make_room(struct program *program, struct program_stream *stream)
{
    char *line_end = memrchr(stream->text, '\n', stream->length / 2);
    char *kept = (line_end ? line_end : stream->text + stream->length / 2) + 1;
    kept[-1] = '\0';
    if (program->score_pattern)
        score_search(program->score_pattern, stream->text, &stream->score);
    stream->length -= (size_t)(kept - stream->text);
    memmove(stream->text, kept, stream->length + 1);
}

static bool receive(struct program *program, struct program_stream *stream)
{
    if (stream->length == sizeof stream->text - 1)
        make_room(program, stream);
    char *fresh = stream->text + stream->length;
    ssize_t count = read(stream->reader, fresh, sizeof stream->text - 1 - stream->length);
    for (ssize_t i = 0; i < count; i++)
        if (fresh[i] == '\0' || fresh[i] == '\r')
            fresh[i] = '\n';
    stream->length += count > 0 ? (size_t)count : 0;
    stream->text[stream->length] = '\0';
    return count > 0;
}

void program_add_resources(struct kt_resources *sum, const struct kt_resources *more)
{
    sum->user_ns += more->user_ns;
    sum->system_ns += more->system_ns;
    sum->voluntary_switches += more->voluntary_switches;
    sum->involuntary_switches += more->involuntary_switches;
    sum->minor_faults += more->minor_faults;
    sum->major_faults += more->major_faults;
}

static double nanoseconds(struct timeval time)
{
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

static void reap(struct program *program)
{
    struct rusage usage;
    int status;
    pid_t ended;
    while ((ended = wait4(-1, &status, WNOHANG, &usage)) > 0) {
        if (ended == program->leader) {
            program->elapsed_ns = kt_now_ns() - program->start_ns;
            program->leader_ended = true;
            program->wait_status = status;
        }
        program_add_resources(
            &program->used, &(struct kt_resources){.user_ns = nanoseconds(usage.ru_utime),
                                                   .system_ns = nanoseconds(usage.ru_stime),
                                                   .voluntary_switches = (double)usage.ru_nvcsw,
                                                   .involuntary_switches = (double)usage.ru_nivcsw,
                                                   .minor_faults = (double)usage.ru_minflt,
                                                   .major_faults = (double)usage.ru_majflt});
        if ((double)usage.ru_maxrss * 1024 > program->peak_bytes)
            program->peak_bytes = (double)usage.ru_maxrss * 1024;
    }
    program->all_ended = ended < 0;
}

bool program_watch(struct program *program, int other, int timeout_ms)
{
    struct pollfd sources[] = {{.fd = program->streams[OUTPUT].reader, .events = POLLIN},
                               {.fd = program->streams[ERRORS].reader, .events = POLLIN},
                               {.fd = program->signals, .events = POLLIN},
                               {.fd = other, .events = POLLIN}};
    struct signalfd_siginfo received;
    poll(sources, KT_LENGTH(sources), timeout_ms);
    if (sources[2].revents && read(program->signals, &received, sizeof received) > 0) {
        if (received.ssi_signo != SIGCHLD)
            program->interruption = (int)received.ssi_signo;
        reap(program);
    }
    for (int i = OUTPUT; i <= ERRORS; i++)
        if (sources[i].revents)
            receive(program, &program->streams[i]);
    return sources[3].revents;
}

static void signal_all(const struct program *program, int number)
{
    pid_t *list;
    size_t count = descendants_list(&list);
    if (!count)
        kill(-program->leader, number);
    for (size_t i = 0; i < count; i++)
        kill(list[i], number);
    free(list);
}

int program_end(struct program *program, uint64_t grace_ns, struct kt_error *error)
{
    uint64_t kill_ns = kt_now_ns() + grace_ns;
    if (program->leader && !program->all_ended && grace_ns)
        signal_all(program, SIGTERM);
    while (program->leader && !program->all_ended && kt_now_ns() < kill_ns + LONGEST_DEATH_NS) {
        if (kt_now_ns() >= kill_ns)
            signal_all(program, SIGKILL);
        program_watch(program, -1, 20);
    }
    kt_guard_group(0);
    bool survived = program->leader && !program->all_ended;
    program->leader = 0;
    for (int i = OUTPUT; i <= ERRORS; i++) {
        struct program_stream *stream = &program->streams[i];
        while (!survived && stream->reader >= 0 && receive(program, stream)) {
        }
        if (program->score_pattern)
            score_search(program->score_pattern, stream->text, &stream->score);
        kt_close(&stream->reader);
        kt_close(&stream->writer);
    }
    return survived ? kt_fail(error, "left a process that cannot be killed") : 0;
}

const struct score *program_score(const struct program *program)
{
    return &program->streams[program->streams[OUTPUT].score.found ? OUTPUT : ERRORS].score;
}

int program_fail_by_ending(const struct program *program, struct kt_error *error)
{
    int status = program->wait_status;
    if (WIFSIGNALED(status))
        return kt_fail(error, "was killed by signal %d (%s)", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
    return kt_fail(error, "exited with code %d", WEXITSTATUS(status));
}

/* The last lines of a stream, as one. */
static void add_end(struct kt_text *text, const char *lead, const struct program_stream *stream,
                    size_t most_bytes)
{
    struct kt_strings lines = {0};
    bool cut = stream->length > most_bytes;
    kt_strings_split(&lines, stream->text + (cut ? stream->length - most_bytes : 0), "\n");
    size_t first = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : cut && lines.count > 1;
    for (size_t i = first; i < lines.count; i++)
        kt_text_printf(text, "%s%s", i == first ? lead : " | ", kt_trim(lines.items[i]));
    kt_strings_free(&lines);
}

int program_explain(const struct program *program, const char *subject, struct kt_error *error)
{
    struct kt_text text = {0};
    const struct program_stream *output = &program->streams[OUTPUT];
    const struct program_stream *errors = &program->streams[ERRORS];
    size_t most_bytes = output->length && errors->length ? SHOWN_BYTES * 2 / 3 : SHOWN_BYTES;
    kt_text_printf(&text, "%s %s", subject, error->message);
    add_end(&text, ". Its last output: ", output, most_bytes);
    add_end(&text, ". Its last error output: ", errors, most_bytes);
    kt_error_set(error, KT_FAILED, 0, "%s", text.data);
    kt_text_free(&text);
    return -1;
}
