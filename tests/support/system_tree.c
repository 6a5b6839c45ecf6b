#include "system_tree.h"
#include "test.h"

#include <ktoll/file.h>
#include <stdlib.h>

/* The one binary file, proc/self/auxv, is given as a list of numbers. */
static void write_words(FILE *file, const char *numbers)
{
    for (char *end;; numbers = end) {
        uint64_t word = strtoull(numbers, &end, 0);
        if (end == numbers)
            return;
        fwrite(&word, sizeof word, 1, file);
    }
}

void test_system_set(const char *path, const char *contents)
{
    struct kt_error error;
    char *full_path = kt_format("%s/root/%s", test_directory(), path);
    char *slash = strrchr(full_path, '/');
    *slash = '\0';
    assert_ok(kt_make_directories(full_path, &error), error);
    *slash = '/';
    FILE *file = fopen(full_path, "we");
    ck_assert_ptr_nonnull(file);
    if (strcmp(slash, "/auxv") == 0)
        write_words(file, contents);
    else
        fprintf(file, "%s\n", contents);
    ck_assert_int_eq(fclose(file), 0);
    free(full_path);
}

const char *test_system(const char *name)
{
    char *source = kt_format("tests/support/systems/%s.txt", name);
    for (const char *heading = strstr(test_read(source), "==> "); heading;) {
        const char *end = strstr(heading, " <==\n"), *body = end + strlen(" <==\n");
        const char *next = strstr(body, "==> ");
        char *path = kt_copy_bytes(heading + strlen("==> "), end - heading - strlen("==> "));
        char *contents = kt_copy_bytes(body, next ? (size_t)(next - body) : strlen(body));
        test_system_set(path, kt_trim(contents));
        free(contents);
        free(path);
        heading = next;
    }
    free(source);
    return test_path("root");
}

void test_system_reboot(const char *flags)
{
    static unsigned boots;
    const char *before = test_read(test_path("root/proc/cmdline")),
               *last = strstr(before, " quiet");
    ck_assert_ptr_nonnull(last);
    char *line = kt_format("%.*s quiet %s", (int)(last - before), before, flags);
    char *id = kt_format("00000000-0000-4000-8000-%012u", ++boots);
    test_system_set("proc/cmdline", line);
    test_system_set("proc/sys/kernel/random/boot_id", id);
    free(id);
    free(line);
}
