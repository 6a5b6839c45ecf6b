/* The checks of the experiment: what differs, what is left out, and which hosts take part. */
#include "fixture.h"

static struct kt_json *runs[2], *tests[2];

static void begin(void)
{
    for (int which = 0; which < 2; which++) {
        runs[which] = fixture_run(which ? "B" : "A", 1, 1);
        fixture_steady(runs[which], "f.kept", 100);
        tests[which] = fixture_steady(runs[which], "f.odd", which ? 400 : 100);
    }
}

static const struct comparison_side *finish(const char *settings)
{
    fixture_load(runs[0]);
    fixture_load(runs[1]);
    return fixture_compare(settings)->sides;
}

static struct kt_json *system_of(int which)
{
    return kt_json_get(runs[which], "system");
}

TEST(like_runs_draw_no_warning)
{
    begin();
    const struct comparison_side *side = finish(NULL);
    ck_assert_str_eq(fixture_sentences(&side->warnings), "");
    ck_assert_uint_eq(side->differences.count + side->left_out.count, 0);
}

static const struct {
    const char *group, *member, *before, *after, *warning;
} confounders[] = {
    {"cpu", "model", "'Zen 3'", "'Zen 4'", "The CPU differs (Zen 4 against Zen 3)"},
    {"cpu", "governor", "'performance'", "'powersave'", "governor differs"},
    {"cpu", "microcode", "'0xa1'", "'0xa2'", "microcode differs"},
    {"cpu", "online", "8", "4", "CPU count differs (4 against 8)"},
    {"cpu", "allowed", "'0-7'", "'3'", "usable CPUs differs (3 against 0-7)"},
    {"scratch", "file_system", "'ext4'", "'tmpfs'", "file system differs"},
    {"build", "libc", "'2.36'", "'2.40'", "glibc"},
    {"build", "lz4", "'1.9.4'", "'1.10.0'", "LZ4"},
    {"build", "link", "'static'", "'dynamic'", "link mode"},
};

TEST_EACH(confounders_are_shown_and_warned_of, KT_LENGTH(confounders))
{
    begin();
    for (int which = 0; which < 2; which++)
        fixture_set(strcmp(confounders[row].group, "build") ? system_of(which) : runs[which],
                    confounders[row].group, "{'%s': %s}", confounders[row].member,
                    which ? confounders[row].after : confounders[row].before);
    const struct comparison_side *side = finish(NULL);
    ck_assert_uint_eq(side->differences.count, 1);
    ck_assert(side->differences.items->meaning->confounder);
    assert_contains(fixture_sentences(&side->warnings), confounders[row].warning);
}

TEST_EACH(boot_flags_without_effect_are_pointed_out, 2)
{
    begin();
    for (int which = 0; which < 2; which++) {
        fixture_set(system_of(which), "kernel", "{'boot_flags': ['quiet', 'BOOT_IMAGE=/%d'%s]}",
                    which, which ? ", 'mitigations=off'" : "");
        fixture_set(system_of(which), "vulnerabilities", "{'meltdown': '%s'}",
                    which && row ? "Vulnerable" : "Mitigation: PTI");
    }
    const struct comparison_side *side = finish(NULL);
    ck_assert_uint_eq(side->differences.count, 1 + row);
    ck_assert_str_eq(side->differences.items->after, "mitigations=off");
    if (row)
        ck_assert_uint_eq(side->warnings.count, 0);
    else
        assert_contains(fixture_sentences(&side->warnings), "no effective mitigation");
}

static const struct {
    const char *key, *value, *reason;
} omissions[] = {
    {"status", "'failed'", "failed in B: no space"},
    {"status", "'skipped'", "skipped in B: no space"},
    {"status", "'no-effect'", "no effect: no space"},
    {"revision", "2", "revision 1 in A and 2 in B"},
    {"options", "{'size': 2}", "option size is 1 in A and 2 in B"},
    {"options", "{'size': 1, 'sync': true}", "option sync is unset in A and true in B"},
    {"metrics", "[{'name': 'time', 'unit': 'us/op', 'better': 'lower'}]", "ns/op and us/op"},
    {"metrics", "[{'name': 'time', 'unit': 'ns/op', 'better': 'higher'}]", "which way"},
};

TEST_EACH(unlike_tests_are_left_out_by_name, KT_LENGTH(omissions))
{
    begin();
    kt_json_put_string(tests[1], "reason", "no space");
    fixture_set(tests[1], omissions[row].key, "%s", omissions[row].value);
    const struct comparison_side *side = finish(NULL);
    ck_assert_uint_eq(side->left_out.count, 1);
    ck_assert_str_eq(side->left_out.items->test, "f.odd");
    assert_contains(fixture_sentences(&side->left_out), omissions[row].reason);
    assert_near(side->geomean.effect.ratio.speedup, 1, 1e-12);
}

TEST(an_option_that_a_result_lacks_was_off)
{
    begin();
    fixture_set(tests[1], "options", "{'size': 1, 'rate': 0, 'sync': false, 'file': null}");
    ck_assert_uint_eq(finish(NULL)->test_count, 2);
}

TEST(tests_missing_from_either_side_are_named)
{
    begin();
    kt_json_put_string(tests[1], "id", "f.new");
    const struct comparison_side *side = finish(NULL);
    ck_assert_uint_eq(side->left_out.count, 2);
    ck_assert_str_eq(side->left_out.items[1].test, "f.odd");
    ck_assert_str_eq(fixture_sentences(&side->left_out), "missing from A\nmissing from B");
}

TEST_EACH(an_option_varied_on_purpose_is_the_change, 2)
{
    begin();
    fixture_set(tests[1], "options", "{'size': 4}");
    if (row)
        fixture_set(runs[1], "varied", "['size']");
    const struct comparison_side *side = finish(row ? NULL : "vary=size");
    assert_near(fixture_row(side, "f.odd")->effect.ratio.speedup, 0.25, 1e-9);
    ck_assert_uint_eq(side->differences.count, 1);
    ck_assert_str_eq(side->differences.items->key, "f.odd option size");
}

TEST(unlike_runs_under_one_label_are_noticed)
{
    begin();
    struct kt_json *other = fixture_run("B", 1, 1);
    fixture_set(kt_json_get(other, "system"), "kernel", "{'release': '6.1'}");
    fixture_set(system_of(1), "kernel", "{'release': '6.12'}");
    fixture_set(fixture_steady(other, "f.odd", 100), "options", "{'size': 9}");
    fixture_load(other);
    const struct comparison_side *side = finish("baseline=A");
    assert_contains(fixture_sentences(&side->warnings), "pooled as B are not alike");
    assert_contains(fixture_sentences(&side->left_out), "the runs of B differ in option size");
}

TEST(emulated_exploratory_and_unfinished_runs_are_marked)
{
    begin();
    kt_json_put_boolean(system_of(1), "emulated", true);
    kt_json_put_boolean(runs[1], "exploratory", true);
    kt_json_put_boolean(runs[1], "complete", false);
    const struct comparison_side *side = finish(NULL);
    assert_contains(fixture_result(side), "says nothing about hardware");
    assert_contains(fixture_result(side), "exploratory");
    assert_contains(fixture_sentences(&side->warnings), "1 unfinished run");
}

static void load_on_host(const char *label, unsigned host, double time)
{
    struct kt_json *run = fixture_run(label, host, 1);
    fixture_steady(run, "f.t", time);
    fixture_load(run);
}

TEST_EACH(hardware_never_passes_as_an_effect, 2)
{
    /* B is 10% slower everywhere, but ran mostly on the fastest hosts. */
    unsigned hosts = row ? 5 : 2;
    for (unsigned host = 1; host <= hosts; host++) {
        load_on_host("A", host, 100 * host * host);
        load_on_host("B", host, 110 * host * host + 0.01 * host);
    }
    load_on_host("B", 1, 110);
    load_on_host("B", 9, 50);
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    ck_assert_uint_eq(side->host_count, hosts);
    assert_near(side->tests->effect.ratio.speedup, 1 / 1.1, 1e-4);
    ck_assert_int_eq(side->tests->effect.verdict, STATS_SLOWER);
    ck_assert_int_eq(side->tests->effect.design.replicate,
                     row ? COMPARISON_HOST : COMPARISON_PROCESS);
    assert_contains(fixture_sentences(&side->warnings), "Left out 1 run of B");
}

static void load_fleet_run(const char *label, unsigned host, const char *governor, const char *flag,
                           const char *meltdown)
{
    struct kt_json *run = fixture_run(label, host, 1), *system = kt_json_get(run, "system");
    fixture_set(system, "cpu", "{'model': 'model %u', 'governor': '%s'}", host, governor);
    fixture_set(system, "kernel", "{'boot_flags': ['%s']}", flag);
    fixture_set(system, "vulnerabilities", "{'meltdown': '%s'}", meltdown);
    fixture_steady(run, "f.t", 100);
    fixture_load(run);
}

TEST_EACH(each_host_of_a_fleet_is_checked_against_itself, 2)
{
    /* In the second row, host 3 takes on a governor and keeps a state that others have anyway. */
    load_fleet_run("A", 1, "powersave", "quiet", "PTI");
    load_fleet_run("A", 2, "performance", "quiet", "PTI");
    load_fleet_run("A", 3, "performance", "quiet", "PTI");
    load_fleet_run("A", 4, "ondemand", "quiet", "PTI");
    load_fleet_run("B", 1, "powersave", "nopti", "Vulnerable");
    load_fleet_run("B", 2, "performance", "nopti", "Vulnerable");
    load_fleet_run("B", 3, row ? "powersave" : "performance", "nopti", row ? "PTI" : "Vulnerable");
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    ck_assert_uint_eq(side->differences.count, 2 + row);
    ck_assert_uint_eq(side->warnings.count, 1 + 2 * row);
    if (row) {
        assert_contains(fixture_sentences(&side->warnings), "(powersave against performance)");
        assert_contains(fixture_sentences(&side->warnings), "both sides of at least one host");
    }
}

TEST_EACH(unlike_runs_are_noticed_in_a_fleet_too, 2)
{
    for (unsigned host = 1; host <= 2; host++) {
        load_fleet_run("A", host, "performance", "quiet", "PTI");
        load_fleet_run("B", host, "performance", "quiet", "PTI");
    }
    struct kt_json *other = fixture_run("B", 2, 1);
    if (row)
        fixture_set(other, "changes", "['seccomp']");
    else
        fixture_set(kt_json_get(other, "system"), "vulnerabilities", "{'meltdown': 'Vulnerable'}");
    fixture_load(other);
    assert_contains(fixture_sentences(&fixture_compare(NULL)->sides->warnings),
                    "pooled as B are not alike");
}

TEST(sides_on_different_hosts_are_compared_with_a_warning)
{
    load_on_host("A", 1, 100);
    load_on_host("B", 2, 50);
    const struct comparison_side *side = fixture_compare(NULL)->sides;
    assert_near(side->tests->effect.ratio.speedup, 2, 1e-9);
    assert_contains(fixture_sentences(&side->warnings), "No host ran both sides");
}

TEST(one_boot_a_side_draws_a_warning)
{
    begin();
    kt_json_put_string(system_of(1), "boot_id", "another");
    assert_contains(fixture_sentences(&finish(NULL)->warnings), "different boots");
}
