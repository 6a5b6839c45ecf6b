#include "harness/base/cgroup.h"
#include "tests/support/test.h"

#include <ktoll/cpus.h>
#include <stdlib.h>

static const char *const lists[][2] = {
    {"8,0-3,2,5000", "0-3,8,5000"}, {"3-1"}, {""}, {"1,"}, {"-1"}, {"0-99999999999"}};

TEST_EACH(a_list_of_cpus_is_normalised_or_refused, KT_LENGTH(lists))
{
    struct kt_cpus cpus;
    struct kt_error error;
    ck_assert_int_eq(kt_cpus_parse(lists[row][0], &cpus, &error), lists[row][1] ? 0 : -1);
    char *text = kt_cpus_format(&cpus);
    ck_assert_str_eq(text, lists[row][1] ? lists[row][1] : "");
    free(text);
    free(cpus.ids);
}

static const struct {
    const char *membership, *files;
    double quota;
} groups[] = {
    {"0::/a/b", "mkdir -p a/b; echo max 100000 >a/b/cpu.max; echo 150000 100000 >a/cpu.max", 1.5},
    {"0::/not/mounted/here", "echo 50000 100000 >cpu.max", 0.5},
    {"0::/", "echo max 100000 >cpu.max", 0},
    {"3:cpu,cpuacct:/a",
     "mkdir -p cpu,cpuacct/a; cd cpu*/a; echo 25000 >cpu.cfs_quota_us; echo 100000 "
     ">cpu.cfs_period_us",
     0.25},
    {"3:cpuacct,cpu:/a",
     "mkdir -p blkio cpuset/a cpu,cpuacct/a; cd cpu,*/a; echo 75000 >cpu.cfs_quota_us; echo 100000 "
     ">cpu.cfs_period_us",
     0.75},
};

TEST_EACH(the_tightest_quota_of_either_cgroup_version_counts, KT_LENGTH(groups))
{
    assert_status(test_shell("set -e; cd \"$T\"; mkdir -p proc/self sys/fs/cgroup; "
                             "echo %s >proc/self/cgroup; cd sys/fs/cgroup; %s",
                             groups[row].membership, groups[row].files),
                  0);
    ck_assert_double_eq(kt_cpu_quota(test_directory()), groups[row].quota);
}

TEST(a_cgroup_limits_the_usable_memory)
{
    ck_assert_double_gt(kt_memory_usable_bytes(test_directory()), 1 << 20);
    assert_status(test_shell("set -e; cd \"$T\"; mkdir -p proc/self sys/fs/cgroup/a/b; "
                             "echo 0::/a/b >proc/self/cgroup; cd sys/fs/cgroup; "
                             "echo max >a/b/memory.max; echo 1048576 >a/memory.max"),
                  0);
    ck_assert_double_eq(kt_memory_usable_bytes(test_directory()), 1 << 20);
}
