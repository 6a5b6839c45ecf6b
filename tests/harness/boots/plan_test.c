#include "helpers.h"

#include <stdlib.h>

static const struct {
    const char *system, *options, *sides;
} plans[] = {
    {"intel", "", "default:; off:mitigations=off"},
    {"arm64", "", "default:; off:mitigations=off kpti=0"},
    {"amd", "--preset fsgsbase", "default:; nofsgsbase:nofsgsbase"},
    {"intel", "--variant 'quiet cores=nosmt idle=poll'", "default:; quiet cores:nosmt idle=poll"},
    {"intel", "--variant a=nopti --variant b=", "a:nopti; b:"},
    {"intel", "--preset mitigations --variant both=nosmt",
     "default:; off:mitigations=off; both:nosmt"},
    {"intel", "--preset attribute",
     "default:; off:mitigations=off; no-pti:nopti; no-spectre-v1:nospectre_v1; "
     "no-spectre-v2:spectre_v2=off spectre_v2_user=off retbleed=off; "
     "no-buffer-clearing:mds=off mmio_stale_data=off; no-ssbd:spec_store_bypass_disable=off; "
     "no-l1tf-flush:l1tf=off; no-srbds:srbds=off"},
    {"amd", "--preset attribute",
     "default:; off:mitigations=off; no-spectre-v1:nospectre_v1; "
     "no-spectre-v2:spectre_v2=off spectre_v2_user=off; no-return-thunks:spec_rstack_overflow=off; "
     "no-buffer-clearing:tsa=off; no-ssbd:spec_store_bypass_disable=off"},
    {"arm64", "--preset attribute",
     "default:; off:mitigations=off kpti=0; no-pti:kpti=0; "
     "no-spectre-v2:nospectre_v2 nospectre_bhb; no-ssbd:ssbd=force-off"},
};

TEST_EACH(sides_fit_the_machine, KT_LENGTH(plans))
{
    test_system(plans[row].system);
    make_plan(plans[row].options);
    assert_sides(plans[row].sides);
}

static const struct {
    const char *options, *complaint;
} mistakes[] = {
    {"--preset fsgsbase", "FSGSBASE is a feature of x86"},
    {"--preset custom", "needs --variant"},
    {"--variant nosmt", "expected LABEL=FLAGS"},
    {"--variant mitigations=off", "did you mean 'LABEL=mitigations=off'"},
    {"--variant a=nosmt --variant a=nopti", "two sides are labelled 'a'"},
    {"--variant a=no-hz --variant b=no_hz", "could not be told apart"},
    {"--variant 'a=x -- y'", "hold --"},
    {"--variant 'a=x=\"y'", "unclosed quote"},
    {"--variant \"a=$(printf 'x\\033y')\"", "control character"},
    {"--kernel nobody=/dev/null", "no side has that label"},
    {"--kernel off=/no/such/image", "No such file"},
    {"kernel.sycall", "kernel.syscall"},
    {"--set wrok=5", "work"},
    {"--set work=0", "work"},
    {"--boots 301", "300"},
    {"--root /no/such/tree", "/no/such/tree"},
};

TEST_EACH(a_mistake_is_named_and_nothing_is_written, KT_LENGTH(mistakes))
{
    test_system("arm64");
    struct test_output output = test_shell(PLAN ON_TREE " %s", mistakes[row].options);
    assert_status(output, 2);
    assert_contains(output.err, mistakes[row].complaint);
    assert_status(test_shell("test -e \"$T/plan\""), 1);
}

TEST(nothing_is_overwritten)
{
    assert_status(test_shell("mkdir \"$T/plan\" && echo mine >\"$T/plan/notes\""), 0);
    assert_contains(test_shell(PLAN).err, "it holds notes");
    assert_status(test_shell("rm \"$T/plan/notes\" && " PLAN), 0);
    const char *before = test_read(test_path("plan/plan.json"));
    assert_contains(test_shell(PLAN).err, "already has a plan");
    ck_assert_str_eq(test_read(test_path("plan/plan.json")), before);
}

TEST(a_plan_says_its_length_and_its_power)
{
    const char *text = test_shell(PLAN "--cpu-count 8").out;
    assert_contains(text, "12 boots to go, each with 3 rounds of 1 test sized for 8 CPUs");
    /* Six pairs find 1.43 deviations of a pair, or 2.02 of a boot: 1.02^2.02 = 1.041. */
    assert_contains(text, "a change of 4.1% overall");
}

TEST_EACH(every_block_has_every_side_and_drift_cancels, 8)
{
    size_t count = (size_t)row + 2, position_sums[10] = {0};
    struct plan plan = {.side_count = count, .boots = 6};
    boots_plan_arrange(&plan);
    ck_assert_uint_eq(plan.position_count, count * 6);
    for (size_t block = 0; block < 6; block++) {
        unsigned seen = 0;
        for (size_t i = block * count; i < (block + 1) * count; i++) {
            seen |= 1u << plan.order[i];
            position_sums[plan.order[i]] += i;
        }
        ck_assert_uint_eq(seen, (1u << count) - 1);
    }
    for (size_t i = 1; i < count; i++)
        ck_assert_uint_eq(position_sums[i], position_sums[0]);
    free(plan.order);
}

TEST(extending_after_a_result_is_exploratory)
{
    test_system("intel");
    make_plan("--boots 2");
    assert_status(test_shell("ktoll boots plan -o \"$T/plan\" --extend --boots 3"), 0);
    ck_assert(!kt_json_boolean(plan_status(), "exploratory", true));
    count_boot();
    assert_status(test_shell("ktoll boots plan -o \"$T/plan\" --extend --boots 3"), 2);
    assert_status(test_shell("ktoll boots plan -o \"$T/plan\" --extend --boots 4 --rounds 9"), 2);
    assert_contains(test_shell("ktoll boots plan -o \"$T/plan\" --extend --boots 4").out,
                    "exploratory");
    ck_assert(kt_json_boolean(plan_status(), "exploratory", false));
    ck_assert(kt_json_number(plan_status(), "planned", 0) == 8 && counted_boots() == 1);
}

#define COPY_VERSION_1 "cp -r tests/harness/boots/version-1 \"$T/plan\""

TEST(a_plan_of_version_1_opens)
{
    assert_status(test_shell(COPY_VERSION_1), 0);
    assert_sides("default:; off:mitigations=off");
    ck_assert_uint_eq(counted_boots(), 2);
    const struct kt_json *next = kt_json_get(plan_status(), "next");
    ck_assert_str_eq(kt_json_string(next, "label", ""), "off");
    ck_assert(kt_json_number(next, "position", 0) == 3);
    assert_contains(test_shell("ktoll boots status \"$T/plan\"").out, "say nothing about hardware");
    assert_contains(test_shell("ktoll compare \"$T/plan\"").out, "kernel.syscall");
}

TEST(a_plan_of_version_1_resumes_in_guests)
{
    struct ledger ledger;
    struct kt_error error;
    assert_status(test_shell(COPY_VERSION_1 " && sed 's/\"boot_id\": \"./\"boot_id\": \"x/' "
                                            "\"$T/plan/boot-002.json\" >\"$T/next.json\""),
                  0);
    assert_ok(ledger_open(&ledger, test_path("plan"), true, &error), error);
    assert_ok(ledger_count_file(&ledger, 2, test_path("next.json"), &error), error);
    ledger_close(&ledger);
    ck_assert_uint_eq(counted_boots(), 3);
}

TEST(results_outlive_damage_to_the_rest_of_their_plan)
{
    assert_status(test_shell(COPY_VERSION_1
                             " && sed -i 's/\"\\(order\\|tests\\|role\\)\"/\"x\\1\"/; "
                             "s/\"mitigations\"/\"new\"/' \"$T/plan/plan.json\""),
                  0);
    assert_status(test_shell("ktoll boots status \"$T/plan\""), 2);
    assert_contains(test_shell("ktoll compare \"$T/plan\"").out, "kernel.syscall");
}

static const struct {
    const char *damage, *complaint;
} damages[] = {
    {"sed -i 's/\"format\": 1/\"format\": 2/' plan.json", "a newer ktoll"},
    {"sed -i 's/\"boots\": 2/\"boots\": 3/' plan.json", "must list 6 boots"},
    {"sed -i 's/\"kernel.syscall\"/\"--wrap=x\"/' plan.json", "is not a test"},
    {"truncate -s 100 plan.json", "plan.json"},
    {"rm plan.json", "not a directory with a plan"},
    {"cp boot-002.json boot-003.json", "already counted, as number 2"},
    {"cp boot-001.json boot-003.json", "must be labelled 'off'"},
    {"echo {} >boot-003.json", "not a result of this plan"},
};

TEST_EACH(a_damaged_plan_is_refused, KT_LENGTH(damages))
{
    assert_status(test_shell(COPY_VERSION_1 " && cd \"$T/plan\" && %s", damages[row].damage), 0);
    struct test_output output = test_shell("ktoll boots status \"$T/plan\"");
    ck_assert_int_ne(output.status, 0);
    assert_contains(output.err, damages[row].complaint);
}
