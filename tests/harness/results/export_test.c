/* --format phoronix and benchstat. They stand here because the first is checked by reading it. */
#include "loading.h"

#define FORMAT_1 "tests/harness/results/format-1/"

static const char *exported(const char *format, const char *operands)
{
    struct test_output output = test_shell("ktoll compare --format %s %s", format, operands);

    assert_status(output, 0);
    return output.out;
}

static const char *const imports[] = {
    SEEDS "phoronix_xml/composite.xml", SEEDS "phoronix_json/export.json",
    SEEDS "phoronix_csv/export.csv", SEEDS "phoronix_text/export.txt",
    "results/reference/zen3-mitigations.csv"};

TEST_EACH(an_import_comes_back_from_phoronix_xml_whole, KT_LENGTH(imports))
{
    const struct result_set *set = load_operands(imports[row]);
    const char *clean = figures(set);
    struct kt_json *system = set->runs->system ? kt_json_copy(set->runs->system) : NULL;

    set = load_text(exported("phoronix", imports[row]));
    ck_assert_str_eq(figures(set), clean);
    ck_assert(!system || kt_json_equal(system, set->runs->system));
    kt_json_free(system);
}

TEST(a_lone_run_gives_phoronix_its_samples_and_system)
{
    const struct result_set *set = load_text(exported("phoronix", FORMAT_1 "run.json"));

    assert_contains(figures(set), "before/kernel.control/ ns/op lower: 2459.73918521 "
                                  "2607.8519337 2091.2953718\n");
    ck_assert_uint_eq(result_find_test(set->runs, "os.create-files")->metric_count, 1);
    ck_assert_str_eq(kt_json_string(set->runs->system, "architecture", ""), "x86_64");
    ck_assert_uint_gt(kt_json_get(set->runs->system, "vulnerabilities")->count, 5);
    assert_contains(exported("phoronix", FORMAT_1 "run.json --weights metric"), ", best</Scale>");
    assert_lacks(exported("phoronix", FORMAT_1 "run.json --exclude os"), "os.create-files");
}

TEST(only_the_same_work_stands_side_by_side)
{
    test_shell("sed 's/\"work\": 1000/\"work\": 7/' " FORMAT_1 "run.json >\"$T/other.json\"");

    const char *both = FORMAT_1 "run.json other=\"$T/other.json\" --only kernel.control";

    ck_assert_uint_eq(load_text(exported("phoronix", both))->test_ids.count, 2);
    assert_contains(exported("benchstat", both), "/work=7\t");
    ck_assert_uint_eq(load_text(exported("phoronix", FORMAT_1 "ab.json"))->test_ids.count, 1);
    assert_lacks(exported("benchstat", FORMAT_1 "ab.json"), "work=");
}

#define ODD_NAMES                                                                                  \
    "label,test,metric,unit,better,value\n"                                                        \
    "\"<a>&\nb\",get\u3000all: 1,rate,ops per s,higher,10\n"                                       \
    "\"<a>&\nb\",get\u3000all: 1,p99,us,lower,2.5\n"                                               \
    "c,get\u3000all: 1,rate,ops per s,higher,20\nc,get\u3000all: 1,rate,ops per s,higher,21\n"     \
    "c,idle,rate,ops per s,lower,3\nc,lost,rate,s,lower,\n"

TEST(benchstat_gets_a_line_for_each_sample_and_each_unit_s_direction)
{
    test_write("odd.csv", ODD_NAMES);
    assert_contains(exported("benchstat", "\"$T/odd.csv\" --baseline c"),
                    "\nlabel: c\n"
                    "Unit ops_per_s better=higher\n"
                    "BenchmarkGet_all:_1\t1\t20 ops_per_s\n"
                    "BenchmarkGet_all:_1\t1\t21 ops_per_s\n"
                    "Unit lower-ops_per_s better=lower\n"
                    "BenchmarkIdle\t1\t3 lower-ops_per_s\n"
                    "# lost failed: line 9 has no value\n"
                    "\nlabel: <a>&\\x0ab\n"
                    "Unit p99-us better=lower\n"
                    "BenchmarkGet_all:_1\t1\t10 ops_per_s\t2.5 p99-us\n");
    assert_contains(exported("benchstat", FORMAT_1 "run.json"),
                    "\nBenchmarkKernel.control\t57920\t2607.8519337 ns/op");
    assert_contains(labels(load_text(exported("phoronix", "\"$T/odd.csv\""))), "<a>&\\x0ab|c");
}

TEST(benchstat_keeps_tests_apart_whose_names_it_would_spell_alike)
{
    test_write("in.csv", "label,test,unit,better,value\n"
                         "a,get all,ns,lower,1\na,get_all,ns,lower,2\nb,get_all,ns,lower,3\n");
    const char *text = exported("benchstat", "\"$T/in.csv\"");
    assert_contains(text, "BenchmarkGet_all\t1\t1 ns\nBenchmarkGet_all/test=2\t1\t2 ns\n");
    assert_contains(text, "label: b\nBenchmarkGet_all/test=2\t1\t3 ns\n");
}
