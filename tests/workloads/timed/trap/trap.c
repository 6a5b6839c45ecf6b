/* Linked with a harness/base that reports each call (-finstrument-functions), this ends any
 * process of a test that enters it while a window is open. */
#include "harness/runner/pool.h"

#include "harness/runner/placement.h"
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Weak, because a program that a test executes has no runner. All of such a program is timed. */
__typeof__(runner_pool_run_window) __real_runner_pool_run_window __attribute__((weak));
__typeof__(runner_pool_run_window) __wrap_runner_pool_run_window;
__typeof__(runner_place) __real_runner_place __attribute__((weak));
__typeof__(runner_place) __wrap_runner_place;
void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller);

static atomic_bool *window_open;
static pid_t supervisor;
static _Thread_local bool placing;

__attribute__((constructor)) static void share_with_helpers(void)
{
    window_open =
        mmap(NULL, sizeof *window_open, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *window_open = !__real_runner_pool_run_window;
    supervisor = __real_runner_pool_run_window ? getpid() : 0;
}

int __wrap_runner_pool_run_window(struct runner_pool *pool, uint64_t duration_ns,
                                  struct runner_window *window)
{
    *window_open = true;
    int result = __real_runner_pool_run_window(pool, duration_ns, window);
    *window_open = false;
    return result;
}

/* A helper may still be starting when warm-up begins. */
int __wrap_runner_place(const struct kt_cpus *order, enum kt_placement placement, int position,
                        struct kt_error *error)
{
    placing = true;
    int result = __real_runner_place(order, placement, position, error);
    placing = false;
    return result;
}

void __cyg_profile_func_enter(void *function, void *caller)
{
    Dl_info symbol = {0};
    (void)caller;
    if (!*window_open || placing || getpid() == supervisor)
        return;
    dladdr(function, &symbol);
    dprintf(STDERR_FILENO, "timed harness code: %s\n", symbol.dli_sname ? symbol.dli_sname : "?");
    _exit(KT_FAILED);
}

void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function, (void)caller;
}
