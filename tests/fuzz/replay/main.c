/* Runs a fuzz target without libFuzzer: over its seeds, then over a fixed sequence of mutations of
 * them. The target runs in a child, so that the input that ends it can be saved. */
#include "mutate.h"
#include "tests/fuzz/fuzz.h"

#include <ktoll/file.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A slow target gets only the start of the sequence. Limits are in CPU time, which a busy machine
 * does not use up. */
enum { MIN_MUTATIONS = 100, MAX_MUTATIONS = 5000, BUDGET_MS = 250, HANG_SECONDS = 60 };

struct seeds {
    struct kt_text *items;
    size_t count;
};

static int read_seeds(const char *directory, struct seeds *seeds, struct kt_error *error)
{
    struct kt_strings names = {0};
    int result = kt_list_directory(directory, &names, error);

    if (result == 0 && !names.count)
        result = kt_fail(error, "%s holds no seed", directory);
    for (size_t i = 0; i < names.count && result == 0; i++) {
        char *path = kt_format("%s/%s", directory, names.items[i]);

        result = kt_read_file(path, INPUT_MAX_BYTES, KT_APPEND(seeds->items, seeds->count), error);
        free(path);
    }
    kt_strings_free(&names);
    return result;
}

/* A copy of the exact size lets AddressSanitizer see a read past the end. */
static void run_target(const struct input *input)
{
    uint8_t *copy = kt_allocate(input->size, 1);

    memcpy(copy, input->bytes, input->size);
    LLVMFuzzerTestOneInput(copy, input->size);
    free(copy);
}

static void replay(const struct seeds *seeds, struct input *input)
{
    struct kt_random random = kt_random_seeded(1, 0);
    size_t done = 0;

    setrlimit(RLIMIT_CPU, &(struct rlimit){HANG_SECONDS, HANG_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    run_target(input);
    for (; done < seeds->count + MAX_MUTATIONS; done++) {
        const struct kt_text *seed = &seeds->items[done % seeds->count];
        size_t changes = done < seeds->count ? 0 : 1 + kt_random_below(&random, 3);

        if (done >= seeds->count + MIN_MUTATIONS && clock() / (CLOCKS_PER_SEC / 1000) > BUDGET_MS)
            break;
        memcpy(input->bytes, seed->data, seed->length);
        input->size = seed->length;
        while (changes--)
            mutate(input, &seeds->items[kt_random_below(&random, seeds->count)], &random);
        run_target(input);
    }
    printf("%zu seeds, %zu mutations\n", seeds->count, done - seeds->count);
}

static int supervise(const struct seeds *seeds, const char *failure_path, struct kt_error *error)
{
    struct input *input = kt_shared_map(sizeof *input, error);
    int status;

    if (!input)
        return -1;

    pid_t child = fork();

    if (child == 0) {
        replay(seeds, input);
        exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return kt_fail_errno(error, "run the target");
    if (status == 0)
        return 0;
    if (kt_save_file(failure_path, input->bytes, input->size, true, error) != 0)
        return -1;
    return kt_fail(error, "the target failed (%s); its last input is in %s",
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited", failure_path);
}

int main(int count, char **arguments)
{
    static struct seeds seeds;
    struct kt_error error;

    if (count != 3) {
        fprintf(stderr, "usage: %s SEED_DIRECTORY FILE_FOR_A_FAILING_INPUT\n", arguments[0]);
        return KT_USAGE;
    }
    if (read_seeds(arguments[1], &seeds, &error) == 0 &&
        supervise(&seeds, arguments[2], &error) == 0)
        return KT_OK;
    fprintf(stderr, "%s: %s\n", arguments[0], error.message);
    return KT_FAILED;
}
