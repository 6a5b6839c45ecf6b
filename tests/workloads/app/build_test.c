#include "tests/workloads/sabotage/sabotage.h"

#include "workloads/app/project/project.h"
#include <ktoll/file.h>
#include <unistd.h>

TEST_EACH(every_step_runs_once, 3)
{
    static const int modules[] = {1, 30, 30}, jobs[] = {1, 1, 16};
    const struct kt_json *result =
        test_shell_json("ktoll-app build --modules %d -j %d --json", modules[row], jobs[row]);
    ck_assert_double_eq(kt_json_number(result, "ops", 0), modules[row] + 1);
}

/* The workload stands in its project. */
static void edit_source(struct kt_worker *worker, char from, char to)
{
    struct kt_text source = {0};
    if (kt_read_file("src/m2.src", 1 << 20, &source, worker->error) == 0) {
        *strchr(source.data, from) = to;
        kt_save_file("src/m2.src", source.data, source.length, true, worker->error);
    }
    kt_text_free(&source);
}

static void change_a_sign(struct kt_worker *worker)
{
    edit_source(worker, '+', '-');
}

static void break_the_syntax(struct kt_worker *worker)
{
    edit_source(worker, '=', '!');
}

static void leave_an_old_object(struct kt_worker *worker)
{
    project_write("obj/m3.o", "", 0, worker->error);
}

static const struct sabotage faults[] = {
    {"build", "--modules 6 --seed 1", "with the hash", change_a_sign},
    {"build", "--modules 6", "src/m2.src: line 4, before '!'", break_the_syntax},
    {"build", "--modules 6", "no clean build", leave_an_old_object},
};

TEST_EACH(a_fault_gives_no_score, KT_LENGTH(faults))
{
    assert_sabotage_fails(&faults[row]);
}

TEST(the_steps_compile_in_order_and_ar_reads_the_archive)
{
    struct kt_error error;
    test_write("a.src", "const a = 2 + 3 * (9 - 5);");
    test_write("b.src", "import a; const b = a * a;");
    test_write("list", "obj/a.o\nobj/b.o\n");
    ck_assert_int_eq(chdir(test_directory()), 0);
    assert_ok(kt_make_directories("obj", &error), error);
    ck_assert_int_eq(project_compile("b.src", "obj/b.o", &error), -1);
    assert_contains(error.message, "a has not been built");
    assert_ok(project_compile("a.src", "obj/a.o", &error), error);
    assert_ok(project_compile("b.src", "obj/b.o", &error), error);
    assert_ok(project_archive("list", "out.a", &error), error);
    if (test_shell("command -v ar").status != 0) {
        test_cannot_run("ar is not installed");
        return;
    }
    ck_assert_str_eq(test_shell("ar p out.a b.o | od -An -j 24 -t u8 | tr -d ' '").out, "196\n");
}
