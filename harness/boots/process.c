#include "process.h"
#include "harness/base/program.h"
#include "harness/process/signals.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_OUTPUT_BYTES ((size_t)256 << 20)

static _Noreturn void become(char *const *arguments, pid_t parent, int output, int errors,
                             int report)
{
    signals_restore();
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && getppid() == parent &&
        signal(SIGTERM, SIG_DFL) != SIG_ERR && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0)
        execvp(arguments[0], arguments);
    int code = errno;
    kt_write_all(report, &code, sizeof code);
    _exit(127);
}

pid_t boots_start(const struct kt_strings *arguments, int output, int errors,
                  struct kt_error *error)
{
    int report[2], code = 0;
    if (pipe2(report, O_CLOEXEC) < 0)
        return kt_fail_errno(error, "start %s", arguments->items[0]);
    fflush(NULL);
    pid_t parent = getpid(), process = fork();
    if (process == 0)
        become(arguments->items, parent, output, errors, report[1]);
    if (process < 0)
        code = errno;
    kt_close(&report[1]);
    if (process > 0 && kt_read_all(report[0], &code, sizeof code) > 0) {
        boots_wait(process);
        process = -1;
    }
    kt_close(&report[0]);
    return process < 0 ? kt_fail_code(error, code, "start %s", arguments->items[0]) : process;
}

bool boots_has_ended(pid_t process, int *wait_status)
{
    static pid_t told_to_stop;
    if (signals_interruption() && told_to_stop != process) {
        kill(process, SIGTERM);
        told_to_stop = process;
    }
    if (waitpid(process, wait_status, WNOHANG) != 0)
        return true;
    struct pollfd signals = {.fd = signals_descriptor(), .events = POLLIN};
    poll(&signals, 1, signals.fd < 0 ? 5 : 500);
    return false;
}

int boots_wait(pid_t process)
{
    int status = 0;
    while (!boots_has_ended(process, &status))
        continue;
    return status;
}

static int read_back(int descriptor, struct kt_text *text, struct kt_error *error)
{
    char block[65536];
    for (size_t offset = 0; offset < MAX_OUTPUT_BYTES; offset += sizeof block) {
        ssize_t length = kt_pread_all(descriptor, block, sizeof block, offset);
        if (length < 0)
            return kt_fail_errno(error, "read a program's output");
        kt_text_add_bytes(text, block, (size_t)length);
        if ((size_t)length < sizeof block)
            return 0;
    }
    return kt_fail(error, "a program wrote more than %zu MiB", MAX_OUTPUT_BYTES >> 20);
}

static int explain(const char *program, int status, int errors, struct kt_error *error)
{
    struct kt_text complaint = {0};
    if (read_back(errors, &complaint, error) == 0) {
        const char *text = complaint.data ? kt_trim(complaint.data) : "";
        bool is_usage = WIFEXITED(status) && WEXITSTATUS(status) == KT_USAGE;
        if (is_usage && kt_starts_with(text, "ktoll: "))
            kt_error_set(error, KT_USAGE, 0, "%s", text + strlen("ktoll: "));
        else
            kt_error_set(error, KT_FAILED, 0, "%s %s%s%s", program, kt_ending_of(status).text,
                         *text ? ": " : "", text);
    }
    kt_text_free(&complaint);
    return -1;
}

int boots_capture(const struct kt_strings *arguments, struct kt_text *output,
                  struct kt_error *error)
{
    int files[] = {memfd_create("output", MFD_CLOEXEC), memfd_create("errors", MFD_CLOEXEC)};
    pid_t process = files[0] < 0 || files[1] < 0
                        ? kt_fail_errno(error, "start %s", arguments->items[0])
                        : boots_start(arguments, files[0], files[1], error);
    int result = -1;
    if (process > 0) {
        int status = boots_wait(process);
        result = status ? explain(arguments->items[0], status, files[1], error)
                        : read_back(files[0], output, error);
    }
    kt_close(&files[0]);
    kt_close(&files[1]);
    return result;
}
