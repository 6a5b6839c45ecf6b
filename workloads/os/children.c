#include "children.h"

#include <sys/wait.h>
#include <unistd.h>

/* A child that cannot execute the program exits with errno, and the program itself with 0. */
static _Noreturn void be_child(char *program)
{
    if (!program)
        _exit(0);
    execv(program, (char *[]){program, NULL});
    _exit(errno);
}

static int reap(pid_t child, const char *program, struct kt_error *error)
{
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return kt_fail_errno(error, "waitpid");
    if (WIFSIGNALED(status))
        return kt_fail(error, "a child was killed by signal %d", WTERMSIG(status));
    int code = WEXITSTATUS(status);
    if (code == 0)
        return 0;
    if (code == ENOEXEC)
        return kt_skip(error, "the kernel cannot execute %s; run a native build", program);
    if (code == 127 || !program) /* 127 is the dynamic loader's */
        return kt_fail(error, "a child could not start: exit code %d", code);
    return kt_fail_code(error, code, "execute %s", program);
}

static int pass(struct kt_worker *worker, size_t size)
{
    const struct os_state *state = worker->state;
    pid_t *children = ((struct os_worker *)worker->local)->items;
    int result = 0;
    size_t started = 0;
    for (; started < size; started++) {
        children[started] = fork();
        if (children[started] == 0)
            be_child(state->program);
        if (children[started] < 0) {
            result = kt_fail_to_start(worker->error, errno, "fork, for child %zu of %zu",
                                      started + 1, size);
            break;
        }
    }
    struct kt_error later_error;
    for (size_t index = 0; index < started; index++)
        if (reap(children[index], state->program, result ? &later_error : worker->error) != 0)
            result = -1;
    return result;
}

int os_prepare_children(struct kt_worker *worker)
{
    return os_reserve_items(worker, sizeof(pid_t));
}

int os_run_children(struct kt_worker *worker, uint64_t count)
{
    return os_run_passes(worker, count, pass);
}
