/* ktoll-io as users run it. */
#include "tests/support/test.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define SMALL "--file-size 256K --time 10ms --warmup 0"

static const char *const engines[] = {"psync", "posixaio", "libaio", "io_uring"};

/* NULL where this machine refuses the engine or O_DIRECT. */
static const struct kt_json *result_of(struct test_output output)
{
    const struct kt_json *result = test_json(output.out);
    if (output.status == KT_SKIPPED) {
        test_cannot_run(kt_json_string(result, "reason", ""));
        return NULL;
    }
    assert_status(output, 0);
    ck_assert_str_eq(test_shell("ls -A \"$T\" | grep ktoll").out, "");
    return result;
}

static const char *note(const struct kt_json *result, const char *name)
{
    return kt_json_string(kt_json_get(result, "notes"), name, "");
}

TEST_EACH(each_test_reports_iops_bandwidth_latency_and_its_medium, 4)
{
    static const char *const tests[] = {"seqread-uring", "randwrite-aio", "randread", "fsync"};
    const struct kt_json *result =
        result_of(test_shell("ktoll-io %s --file-size 4M --time 10ms --json", tests[row]));
    if (!result)
        return;
    ck_assert_double_eq_tol(test_metric(result, "bandwidth") / test_metric(result, "iops"),
                            row ? 1.0 / 256 : 2, 1e-5);
    ck_assert_double_gt(test_metric(result, "p50"), 0);
    ck_assert_double_le(test_metric(result, "p50"), test_metric(result, "p99.9"));
    ck_assert_str_ne(note(result, "measured"), "");
}

TEST_EACH(each_engine_reads_back_what_it_wrote, 3 * KT_LENGTH(engines))
{
    static const char *const ways[] = {"--block-size 1536 --cache drop --threads 2", "--direct",
                                       "--sync-interval 5 --block-size 64K"};
    const struct kt_json *result = result_of(test_shell(
        "ktoll-io randread --pattern randrw --verify all --depth 7 --engine %s %s " SMALL " --json",
        engines[row / 3], ways[row % 3]));
    if (result && row < 3)
        assert_contains(note(result, "depth"), "1, since psync");
}

TEST(the_medium_is_observed)
{
    if (test_shell("stat -f -c %%T \"$T\" | grep -qE '^(ext|xfs)' && test -e /proc/self/io")
            .status) {
        test_cannot_run("the scratch space is not on a disk whose reads are counted");
        return;
    }
    const struct kt_json *result = test_shell_json("ktoll-io randread " SMALL " --json");
    ck_assert_str_eq(note(result, "measured"), "page cache");
    ck_assert_double_eq(test_metric(result, "device-reads"), 0);
    result = test_shell_json("ktoll-io randread --cache drop " SMALL " --json");
    ck_assert_str_eq(note(result, "measured"), "device");
    result = test_shell_json("ktoll-io fsync --sync-interval 0 --no-flush " SMALL " --json");
    ck_assert_str_eq(note(result, "measured"), "page cache");
    result = test_shell_json("ktoll-io fsync --sync-interval 0 " SMALL " --json");
    assert_contains(note(result, "measured"), "write-back");
    ck_assert_double_lt(test_metric(result, "flush"), 1000 * kt_json_number(result, "seconds", 0));
}

TEST(tmpfs_is_not_called_a_device)
{
    if (test_shell("stat -f -c %%T /dev/shm | grep -qx tmpfs && test -w /dev/shm").status) {
        test_cannot_run("/dev/shm is not a writable tmpfs");
        return;
    }
    const struct kt_json *result =
        test_shell_json("ktoll-io fsync --dir /dev/shm " SMALL " --json");
    assert_contains(note(result, "measured"), "memory");
}

static double traced(const char *call)
{
    return strtod(test_shell("grep -c '%s' \"$T/trace\"", call).out, NULL);
}

TEST(syncs_and_cache_drops_come_as_often_as_asked)
{
    if (test_shell("strace -o /dev/null true").status) {
        test_cannot_run("strace is missing or denied");
        return;
    }
    const struct kt_json *result = test_shell_json(
        "ASAN_OPTIONS=detect_leaks=0 " /* the leak check needs ptrace for itself */
        "strace -f -o \"$T/trace\" -e trace=fdatasync,/fadvise ktoll-io fsync --sync-interval 3 "
        "--cache drop --file-size 16K --time 50ms --warmup 0 --json");
    long ops = (long)kt_json_number(result, "ops", 0);
    ck_assert_int_eq((long)traced("fdatasync("), 1 + (ops + 2) / 3); /* the layout's, too */
    ck_assert_int_eq((long)traced("DONTNEED"), (ops + 3) / 4);
}

static const struct {
    const char *options, *damage, *message;
} damages[] = {
    {"", "dd if=/dev/zero of=$f bs=1 seek=5000 count=8 conv=notrunc", "4608 is damaged"},
    {"", "dd if=$f of=$f bs=4k seek=1 count=1 conv=notrunc", "4096 is misplaced"},
    {"--engine posixaio --depth 2", "truncate -s 100 $f", "ends early"},
    {"--engine libaio --depth 2", "truncate -s 100 $f", "ends early"},
    {"--engine io_uring --depth 2", "truncate -s 100 $f", "ends early"},
};

/* Slices let the test damage the file between set-up and the timed window. */
TEST_EACH(a_damaged_file_gives_no_score, KT_LENGTH(damages))
{
    struct test_output output = test_shell(
        "cd \"$T\"; { until grep -qs . out; do sleep 0.01; done; f=$(find . -name data-0); "
        "test -n \"$f\" && %s; echo slice 1000000; } | "
        "ktoll-io randread %s --file-size 8K --warmup 0 --slices --json >out",
        damages[row].damage, damages[row].options);
    if (output.status == KT_SKIPPED) {
        test_cannot_run("an engine is refused");
        return;
    }
    assert_status(output, KT_FAILED);
    assert_contains(test_read(test_path("out")), damages[row].message);
}

/* For this process and all that it starts. A second argument of 0 stands for any. */
static bool make_call_fail(unsigned number, unsigned second_argument, int code)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, second_argument, 0, second_argument != 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)code),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {KT_LENGTH(rules), rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

static const struct {
    unsigned call, second_argument;
    int code;
    const char *arguments;
    int status;
    const char *message;
} denials[] = {
    {SYS_io_uring_setup, 0, EPERM, "seqread-uring", KT_SKIPPED, "io_uring is refused"},
    {SYS_io_uring_enter, 0, ENOSYS, "seqread-uring", KT_SKIPPED, "io_uring is refused"},
    {SYS_io_setup, 0, ENOSYS, "randread --engine libaio", KT_SKIPPED, "native AIO"},
    {SYS_io_setup, 0, EAGAIN, "randread --engine libaio", KT_SKIPPED, "aio-max-nr"},
    {SYS_fcntl, F_SETFL, EINVAL, "randread --direct", KT_SKIPPED, "refuses O_DIRECT"},
    {SYS_fdatasync, 0, EIO, "fsync", KT_FAILED, "fdatasync: Input/output error"},
};

TEST_EACH(a_refused_call_gives_the_reason, KT_LENGTH(denials))
{
    if (!make_call_fail(denials[row].call, denials[row].second_argument, denials[row].code)) {
        test_cannot_run("seccomp filters are not available");
        return;
    }
    struct test_output output =
        test_shell("ktoll-io %s --file-size 2M --time 1ms --json", denials[row].arguments);
    assert_status(output, denials[row].status);
    assert_contains(output.out, denials[row].message);
}

static const struct {
    const char *command, *message;
    int status;
} refusals[] = {
    {"ktoll-io randread --block-size 1000", "multiple of 512", KT_USAGE},
    {"ktoll-io seqread-uring --file-size 1M", "at least one block", KT_USAGE},
    {"ktoll-io fsync --pattern read", "--sync-interval 0", KT_USAGE},
    {"ulimit -f 100; ktoll-io randread", "ulimit -f", KT_SKIPPED},
    {"ulimit -f 100; ktoll-io randread --file-size 1024G", "needs", KT_SKIPPED},
};

TEST_EACH(what_cannot_work_is_refused_before_any_write, KT_LENGTH(refusals))
{
    const char *mine = test_write("data-0", "mine");
    struct test_output output = test_shell("%s --dir \"$T\" 2>&1", refusals[row].command);
    assert_status(output, refusals[row].status);
    assert_contains(output.out, refusals[row].message);
    ck_assert_str_eq(test_read(mine), "mine");
}
