/* Starts each module's step once its imports are built, then the archive step. */
#include "project.h"

#include <fcntl.h>
#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child that cannot execute its program exits with this plus errno. */
enum { EXEC_FAILURE = 128, HIGHEST_EXIT_CODE = 255 };

/* A step is a module's index, or the module count for the archive. */
struct job {
    pid_t process;
    size_t step;
};

struct make {
    const struct project *project;
    const struct project_tools *tools;
    size_t *unmet; /* for each step, how many others it still waits for */
    size_t *queue, queued_count, started_count, finished_count;
    struct job *jobs;
    size_t job_count;
    int complaints[2]; /* the steps' standard error */
};

static char *program_of(const struct make *make, size_t step)
{
    return step < make->project->module_count ? make->tools->compiler : make->tools->archiver;
}

static int start(struct make *make, size_t step, struct kt_error *error)
{
    struct kt_short_text input = {PROJECT_OBJECT_LIST}, output = {PROJECT_ARCHIVE};
    if (step < make->project->module_count) {
        input = project_source_path(step);
        output = project_object_path(step);
    }
    struct stat status;
    if (stat(input.text, &status) != 0)
        return kt_fail_errno(error, "find %s", input.text);
    if (stat(output.text, &status) == 0)
        return kt_fail(error, "%s exists already, so this is no clean build", output.text);
    char *arguments[] = {program_of(make, step), input.text, output.text, NULL};
    pid_t process = fork();
    if (process == 0) {
        dup2(make->complaints[1], STDERR_FILENO);
        execv(arguments[0], arguments);
        _exit(EXEC_FAILURE + errno <= HIGHEST_EXIT_CODE ? EXEC_FAILURE + errno : KT_FAILED);
    }
    if (process < 0)
        return kt_fail_to_start(error, errno, "fork, for job %zu", make->job_count + 1);
    make->jobs[make->job_count++] = (struct job){process, step};
    return 0;
}

static int explain(const struct make *make, size_t step, int status, struct kt_error *error)
{
    const char *program = program_of(make, step);
    if (WIFSIGNALED(status))
        return kt_fail(error, "%s was killed by signal %d", program, WTERMSIG(status));
    int code = WEXITSTATUS(status);
    if (code == EXEC_FAILURE + ENOEXEC)
        return kt_skip(error, "the kernel cannot execute %s; run a native build", program);
    if (code > EXEC_FAILURE)
        return kt_fail_code(error, code - EXEC_FAILURE, "execute %s", program);
    char complaint[400] = "";
    if (read(make->complaints[0], complaint, sizeof complaint - 1) <= 0)
        return kt_fail(error, "%s exited with %d", program, code);
    return kt_fail(error, "a build step failed: %s", kt_trim(complaint));
}

static void release(struct make *make, size_t step)
{
    if (--make->unmet[step] == 0)
        make->queue[make->queued_count++] = step;
}

static int finish_one(struct make *make, struct kt_error *error)
{
    int status;
    pid_t process = (pid_t)TEMP_FAILURE_RETRY(wait(&status));
    size_t index = 0;
    while (index < make->job_count && make->jobs[index].process != process)
        index++;
    if (index == make->job_count) {
        make->job_count = 0;
        return kt_fail_code(error, process < 0 ? errno : ECHILD, "wait for a build step");
    }
    size_t step = make->jobs[index].step, archive = make->project->module_count;
    make->jobs[index] = make->jobs[--make->job_count];
    if (status != 0)
        return explain(make, step, status, error);
    make->finished_count++;
    if (step != archive) {
        const struct project_module *module = &make->project->modules[step];
        for (size_t user = 0; user < module->user_count; user++)
            release(make, module->users[user]);
        release(make, archive);
    }
    return 0;
}

static int schedule(struct make *make, size_t jobs, struct kt_error *error)
{
    size_t archive = make->project->module_count;
    make->unmet[archive] = archive;
    for (size_t step = 0; step < archive; step++) {
        make->unmet[step] = make->project->modules[step].import_count + 1;
        release(make, step);
    }
    int result = 0;
    while (result == 0 && make->finished_count <= archive && !kt_stopping()) {
        if (make->job_count < jobs && make->started_count < make->queued_count)
            result = start(make, make->queue[make->started_count++], error);
        else
            result = finish_one(make, error);
    }
    struct kt_error later_error;
    while (make->job_count > 0)
        finish_one(make, &later_error);
    return result;
}

int project_make(const struct project *project, const struct project_tools *tools, size_t jobs,
                 uint64_t *step_count, struct kt_error *error)
{
    struct make make = {.project = project, .tools = tools};
    if (pipe2(make.complaints, O_CLOEXEC | O_NONBLOCK) != 0)
        return kt_fail_errno(error, "pipe2");
    make.unmet = kt_allocate(project->module_count + 1, sizeof *make.unmet);
    make.queue = kt_allocate(project->module_count + 1, sizeof *make.queue);
    make.jobs = kt_allocate(jobs, sizeof *make.jobs);
    int result = schedule(&make, jobs, error);
    *step_count += make.finished_count;
    free(make.jobs);
    free(make.queue);
    free(make.unmet);
    kt_close(&make.complaints[0]);
    kt_close(&make.complaints[1]);
    return result;
}
