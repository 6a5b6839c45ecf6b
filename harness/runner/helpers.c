/* A test's server threads and processes. */
#include "control.h"

#include "harness/base/program.h"
#include "placement.h"
#include "pool.h"
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct kt_helper {
    struct kt_run *run;
    int slot;
    kt_helper_main *body;
    void *argument;
    pthread_t thread;
    int result;    /* of a thread */
    pid_t process; /* 0 for a thread */
    unsigned entry;
};

static int run_helper(const struct kt_helper *helper)
{
    struct kt_run *run = helper->run;
    struct kt_error error = {0};
    int position = helper->slot < 0 ? KT_UNPINNED : (int)run->worker_count + helper->slot;
    if (runner_place(&runner_pool_of(run)->cpu_order, run->placement, position, &error) == 0 &&
        helper->body(helper->argument, &error) >= 0)
        return 0;
    return runner_control->verified ? -1 : runner_fail(&error);
}

static void *thread_main(void *argument)
{
    struct kt_helper *helper = argument;
    helper->result = run_helper(helper);
    return NULL;
}

static struct kt_helper *new_helper(struct kt_run *run, int slot, kt_helper_main *body,
                                    void *argument)
{
    struct kt_helper *helper = kt_allocate(1, sizeof *helper);
    *helper = (struct kt_helper){.run = run, .slot = slot, .body = body, .argument = argument};
    return helper;
}

struct kt_helper *kt_thread_start(struct kt_run *run, int slot, kt_helper_main *body,
                                  void *argument, struct kt_error *error)
{
    struct kt_helper *helper = new_helper(run, slot, body, argument);
    if (runner_thread_create(&helper->thread, thread_main, helper, error) == 0)
        return helper;
    free(helper);
    return NULL;
}

struct kt_helper *kt_process_start(struct kt_run *run, int slot, kt_helper_main *body,
                                   void *argument, struct kt_error *error)
{
    unsigned entry = atomic_fetch_add(&runner_control->process_count, 1);
    if (entry >= RUNNER_MAX_PROCESSES) {
        kt_error_set(error, KT_FAILED, 0, "a test may start at most %d helper processes",
                     RUNNER_MAX_PROCESSES);
        return NULL;
    }
    struct kt_helper *helper = new_helper(run, slot, body, argument);
    pid_t parent = getpid();
    helper->entry = entry;
    helper->process = fork();
    if (helper->process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(getppid() != parent || run_helper(helper) < 0 ? KT_FAILED : KT_OK);
    }
    if (helper->process < 0) {
        (void)kt_fail_to_start(error, errno, "start a process");
        free(helper);
        return NULL;
    }
    runner_control->processes[entry] = helper->process;
    return helper;
}

int kt_helper_wait(struct kt_helper **helper, struct kt_error *error)
{
    struct kt_helper *ending = *helper;
    if (!ending)
        return 0;
    int result = 0, status = 0;
    if (ending->process) {
        while (waitpid(ending->process, &status, 0) < 0 && errno == EINTR) {
        }
        runner_control->processes[ending->entry] = 0;
    } else {
        pthread_join(ending->thread, NULL);
    }
    if (status != 0 && !runner_control->cause_stored)
        result = kt_fail(error, "a helper process %s", kt_ending_of(status).text);
    else if (status != 0 || ending->result < 0)
        result = runner_cause(error);
    free(ending);
    *helper = NULL;
    return result;
}

void kt_helper_end(struct kt_helper **helper)
{
    struct kt_error ignored;
    if (*helper && (*helper)->process)
        kill((*helper)->process, SIGKILL);
    kt_helper_wait(helper, &ignored);
}

void runner_blame_crashed_helper(void)
{
    unsigned count = runner_control->process_count;
    if (!count || !runner_control->cause_stored || runner_control->cause.status != KT_FAILED)
        return;
    /* A dying process closes its sockets a moment before it can be waited for. */
    kt_sleep_ns(20 * KT_MILLISECOND);
    for (unsigned i = 0; i < count && i < RUNNER_MAX_PROCESSES; i++) {
        siginfo_t ending = {0};
        pid_t process = runner_control->processes[i];
        if (process && waitid(P_PID, (id_t)process, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
            ending.si_pid && ending.si_code != CLD_EXITED) {
            kt_error_prefix(&runner_control->cause, "a helper process %s",
                            kt_ending_of(W_EXITCODE(0, ending.si_status)).text);
            return;
        }
    }
}
