#include "tests/workloads/sabotage/sabotage.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

size_t __real_fwrite(const void *, size_t, size_t, FILE *);
size_t __wrap_fwrite(const void *data, size_t size, size_t count, FILE *file);
int __real_unlink(const char *), __wrap_unlink(const char *path);
int __real_pthread_join(pthread_t, void **), __wrap_pthread_join(pthread_t thread, void **answer);
void *__real_malloc(size_t), *__wrap_malloc(size_t size);
int __real_execv(const char *, char *const[]), __wrap_execv(const char *path, char *const words[]);

static bool losing_writes, losing_unlinks;

size_t __wrap_fwrite(const void *data, size_t size, size_t count, FILE *file)
{
    return losing_writes ? count : __real_fwrite(data, size, count, file);
}

int __wrap_unlink(const char *path)
{
    return losing_unlinks ? 0 : __real_unlink(path);
}

int __wrap_pthread_join(pthread_t thread, void **answer)
{
    return __real_pthread_join(thread, strcmp(sabotaged_test, "create-threads") ? answer : NULL);
}

/* The second block of the first pass overlaps the first. */
void *__wrap_malloc(size_t size)
{
    static uint32_t *first;
    static unsigned count;
    void *block = __real_malloc(size);
    if (strcmp(sabotaged_test, "mem-alloc") == 0 && ++count <= 2) {
        if (first)
            *first = 99;
        first = count == 1 ? block : NULL;
    }
    return block;
}

int __wrap_execv(const char *path, char *const words[])
{
    return __real_execv(*sabotaged_test ? "/no/such/program" : path, words);
}

static void lose_writes(struct kt_worker *worker)
{
    (void)worker;
    losing_writes = true;
}

static void lose_unlinks(struct kt_worker *worker)
{
    (void)worker;
    losing_unlinks = true;
}

static void die(void)
{
    raise(SIGKILL);
}

static void doom_children(struct kt_worker *worker)
{
    (void)worker;
    pthread_atfork(NULL, NULL, die);
}

static const struct sabotage faults[] = {
    {"create-files", "", "does not hold what was written", lose_writes},
    {"create-files", "", "should be empty", lose_unlinks},
    {"create-threads", "--children 2", "did not return its argument"},
    {"create-processes", "--children 2", "killed by signal 9", doom_children},
    {"launch-programs", "--children 1", "No such file"},
    {"mem-alloc", "--blocks 100", "block 0 lost its contents"},
};

TEST_EACH(a_fault_gives_no_score, KT_LENGTH(faults))
{
    assert_sabotage_fails(&faults[row]);
}
