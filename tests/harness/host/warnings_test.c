#include "harness/host/host.h"
#include "tests/support/system_tree.h"
#include "tests/support/test.h"

#include <ktoll/clock.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    const char *system, *scratch, *clock, *expected[4];
} cases[] = {
    {"intel", "/var/tmp", "tsc", {"governor is powersave", "intel_pstate/no_turbo", "SMT is on"}},
    {"amd", "/shared", "tsc", {"only 1.5 CPUs", "on nfs4", "load average 3.5"}},
    {"arm64", "/var/tmp", "jiffies", {"(jiffies) is coarse", "governor is schedutil"}},
};

TEST_EACH(each_source_of_noise_gets_one_warning, KT_LENGTH(cases))
{
    const char *root = test_system(cases[row].system);
    test_system_set("sys/devices/system/clocksource/clocksource0/current_clocksource",
                    cases[row].clock);
    struct kt_json *record =
        host_record(&(struct host_request){.root = root, .scratch = cases[row].scratch});
    struct kt_warnings warnings = {0};
    host_warnings(record, &warnings);
    size_t count = 0;
    for (; cases[row].expected[count]; count++) {
        ck_assert_uint_gt(warnings.count, count);
        assert_contains(warnings.items[count].text, cases[row].expected[count]);
    }
    ck_assert_uint_eq(warnings.count, count);
    kt_warnings_free(&warnings);
    kt_json_free(record);
}

TEST(conditions_count_only_the_allowed_cpus)
{
    const char *root = test_system("amd");
    test_system_set("proc/stat", "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\n"
                                 "cpu1 0 0 0 0 0 0 0 0 0 0\ncpu2 0 0 0 0 0 0 0 0 0 0");
    test_system_set("proc/pressure/memory", "some avg10=0.00 total=1000\nfull avg10=0.00 total=0");
    test_system_set("sys/fs/cgroup/batch/cpu.stat", "nr_throttled 1\nthrottled_usec 0");
    test_system_set("proc/vmstat", "pswpin 10\npswpout 10");
    struct host_sample begin = host_sample_now(root);
    test_system_set("proc/stat", "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 80 0 0 0 0 0 0 20 50 0\n"
                                 "cpu1 0 0 0 100 0 0 0 0 0 0\ncpu2 0 0 0 0 0 0 0 100 0 0");
    test_system_set("proc/pressure/memory", "some avg10=0.00 total=51000\nfull avg10=0.00 total=9");
    test_system_set("sys/fs/cgroup/batch/cpu.stat", "nr_throttled 9\nthrottled_usec 250000");
    test_system_set("proc/vmstat", "pswpin 110\npswpout 210");
    struct host_sample end = host_sample_now(root);
    end.time_ns = begin.time_ns + KT_SECOND;

    struct kt_json *conditions = host_conditions(&begin, &end);
    ck_assert(isnan(kt_json_number(kt_json_get(conditions, "pressure"), "io", NAN)));
    struct kt_warnings warnings = {0};
    host_condition_warnings(conditions, &warnings);
    ck_assert_uint_eq(warnings.count, 4);
    assert_contains(warnings.items[0].text, "gave 10.0%");
    assert_contains(warnings.items[1].text, "memory during 5.0%");
    assert_contains(warnings.items[2].text, "up to 25.0%");
    assert_contains(warnings.items[3].text, "swapped 300 pages");
    kt_warnings_free(&warnings);
    kt_json_free(conditions);

    conditions = host_conditions(&end, &end);
    host_condition_warnings(conditions, &warnings);
    ck_assert_uint_eq(warnings.count, 0);
    kt_json_free(conditions);
}
