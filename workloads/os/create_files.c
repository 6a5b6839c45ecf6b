/* One operation creates a file of 32 bytes through stdio and, at the end of the pass, deletes it.
 * Nothing is synced. Each worker has a directory of its own. */
#include "passes.h"

#include <ktoll/file.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_BYTES = 32, BLOCK_BYTES = 4096, MOST_FILES_READ_BACK = 16 };

/* Padded with zeros, a file's name is also its contents. */
struct name {
    char text[FILE_BYTES];
};

/* Names are relative, so that the depth of the scratch directory cannot move the score. */
static int setup(struct kt_run *run)
{
    const struct os_state *state = run->state;
    uint64_t total_bytes = state->pass_size * run->worker_count * BLOCK_BYTES;
    if (kt_need_space(run->directory, total_bytes, FILE_BYTES, run->error) != 0 ||
        kt_need_descriptors(run->worker_count, run->error) != 0)
        return -1;
    if (chdir(run->directory) != 0)
        return kt_fail_errno(run->error, "enter %s", run->directory);
    return 0;
}

static struct name directory_name(const struct kt_worker *worker)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "%u", worker->index);
    return name;
}

static int prepare(struct kt_worker *worker)
{
    const struct os_state *state = worker->state;
    const struct os_worker *local = worker->local;
    if (os_reserve_items(worker, sizeof(struct name)) != 0)
        return -1;
    struct name *names = local->items;
    for (unsigned index = 0; index < state->pass_size; index++)
        snprintf(names[index].text, sizeof names->text, "%u/%04x", worker->index, index);
    if (mkdir(directory_name(worker).text, 0700) != 0)
        return kt_fail_errno(worker->error, "make a directory in %s", worker->run->directory);
    return 0;
}

static int create_files(const struct name *names, size_t count, struct kt_error *error)
{
    for (size_t index = 0; index < count; index++) {
        FILE *file = fopen(names[index].text, "wb");
        if (!file)
            return kt_fail_errno(error, "create scratch file %s", names[index].text);
        bool written = fwrite(&names[index], FILE_BYTES, 1, file) == 1;
        if (fclose(file) != 0 || !written)
            return kt_fail_errno(error, "write scratch file %s", names[index].text);
    }
    return 0;
}

static int delete_files(const struct name *names, size_t count, struct kt_error *error)
{
    for (size_t index = 0; index < count; index++)
        if (unlink(names[index].text) != 0)
            return kt_fail_errno(error, "delete scratch file %s", names[index].text);
    return 0;
}

static int pass(struct kt_worker *worker, size_t size)
{
    const struct os_worker *local = worker->local;
    if (create_files(local->items, size, worker->error) != 0)
        return -1;
    return delete_files(local->items, size, worker->error);
}

static int run(struct kt_worker *worker, uint64_t count)
{
    return os_run_passes(worker, count, pass);
}

static int read_back(const struct name *name, struct kt_error *error)
{
    struct kt_text contents = {0};
    int result = kt_read_file(name->text, BLOCK_BYTES, &contents, error);
    if (result == 0 &&
        (contents.length != FILE_BYTES || memcmp(contents.data, name->text, FILE_BYTES) != 0))
        result = kt_fail(error, "scratch file %s does not hold what was written", name->text);
    kt_text_free(&contents);
    return result;
}

/* Reading is no part of the operation, so one more, untimed, pass is read back. */
static int verify(struct kt_run *run)
{
    const struct os_state *state = run->state;
    const struct name *names = ((const struct os_worker *)run->workers[0].local)->items;
    size_t count =
        state->pass_size < MOST_FILES_READ_BACK ? state->pass_size : MOST_FILES_READ_BACK;
    if (create_files(names, count, run->error) != 0)
        return -1;
    for (size_t index = 0; index < count; index++)
        if (read_back(&names[index], run->error) != 0)
            return -1;
    if (delete_files(names, count, run->error) != 0)
        return -1;
    for (unsigned index = 0; index < run->worker_count; index++)
        if (rmdir(directory_name(&run->workers[index]).text) != 0)
            return kt_fail_errno(run->error, "remove a directory that should be empty");
    return os_report_best(run);
}

static const struct kt_option options[] = {
    {"files", KT_COUNT(struct os_state, pass_size), .preset = "64", .min = 1, .max = 65536,
     .help = "files in one pass"},
    {0},
};

KT_TEST(create_files_test) = {
    .name = "create-files",
    .summary = "creating and deleting small files",
    .operation = "create a 32-byte file, and later delete it",
    .stands_for = "OSBench: Create Files. The same passes of stdio creates and then deletes in one "
                  "directory, with the original's 65,534 files in the full profile only. The "
                  "headline is the mean; the original's figure is the best metric.",
    .revision = 1,
    .flags = KT_USES_FILES,
    .shortest_slice_ns = KT_MILLISECOND,
    .options = options,
    .full = "time=5s files=65534 placement=free",
    .setup = setup,
    .prepare = prepare,
    .run = run,
    .verify = verify,
    OS_PASS_TEST(KT_US_PER_OP),
};
