/* One operation is a step of a clean parallel build: a fork and exec of the compiler for each
 * module, in dependency order, and at last of the archiver. */
#include "project/project.h"

#include <ktoll/cpus.h>
#include <ktoll/file.h>
#include <ktoll/workload.h>
#include <stdlib.h>
#include <unistd.h>

enum { DISK_BYTES_PER_MODULE = 12 << 10, ARCHIVE_BYTES_PER_MODULE = 1100, LARGEST_SOURCE = 4096 };

struct state {
    uint64_t modules, jobs;
    struct project project;
    struct project_tools tools;
    struct kt_cpus cpus;
};

static int setup(struct kt_run *run)
{
    struct state *state = run->state;
    run->fixed_ops = state->modules + 1;
    state->tools.compiler = kt_beside_program("../libexec/ktoll/compile", run->error);
    state->tools.archiver = kt_beside_program("../libexec/ktoll/archive", run->error);
    if (!state->tools.compiler || !state->tools.archiver ||
        kt_cpus_allowed(&state->cpus, run->error) != 0 ||
        kt_need_space(run->directory, state->modules * DISK_BYTES_PER_MODULE,
                      state->modules * ARCHIVE_BYTES_PER_MODULE + LARGEST_SOURCE, run->error) != 0)
        return -1;
    /* Paths are relative, so that the depth of the scratch directory cannot move the score. */
    if (chdir(run->directory) != 0)
        return kt_fail_errno(run->error, "enter %s", run->directory);
    return project_generate(&state->project, state->modules, run->seed, run->error);
}

/* The steps inherit the worker's CPUs. Spread must mean all of them, not the worker's one. */
static int prepare(struct kt_worker *worker)
{
    const struct state *state = worker->state;
    return kt_cpus_confine(state->cpus.ids, state->cpus.count, worker->error);
}

static int run(struct kt_worker *worker, uint64_t count)
{
    (void)count; /* the one worker's share is the whole build */
    const struct state *state = worker->state;
    return project_make(&state->project, &state->tools, state->jobs, &worker->ops, worker->error);
}

static int verify(struct kt_run *run)
{
    return project_check_archive(&((const struct state *)run->state)->project, run->error);
}

static void teardown(struct kt_run *run)
{
    struct state *state = run->state;
    project_free(&state->project);
    free(state->tools.compiler);
    free(state->tools.archiver);
    free(state->cpus.ids);
}

static const struct kt_option options[] = {
    {"modules", KT_COUNT(struct state, modules), .preset = "500", .min = 1, .max = 100000,
     .help = "source files in the project"},
    {"jobs", KT_COUNT(struct state, jobs), .preset = "cpus", .min = 1, .max = 16384, .letter = 'j',
     .help = "steps that run at the same time"},
    {0},
};

KT_TEST(build_test) = {
    .name = "build",
    .summary = "a parallel build of a generated project",
    .operation = "one compile or archive step, in a process of its own",
    .stands_for = "Java Gradle Build: Reactor. Likewise the wall time of a clean parallel build "
                  "that finds, reads, compiles and archives many files, but with a short process "
                  "for each step, as under make, in place of a JVM daemon. It reproduces the class "
                  "of work; its score is not a JVM's.",
    .revision = 1,
    .flags = KT_FIXED_WORK | KT_USES_FILES | KT_ONE_WORKER,
    .options = options,
    .state_size = sizeof(struct state),
    .quick = "modules=200",
    .full = "modules=20000",
    .metrics = (const struct kt_metric[]){{"time", KT_ELAPSED, KT_S, KT_LOWER},
                                          {"rate", KT_OPS_RATE, KT_OPS_PER_S, KT_NEITHER},
                                          {0}},
    .setup = setup,
    .prepare = prepare,
    .run = run,
    .verify = verify,
    .teardown = teardown,
};
