/* Grids of machines and settings: each machine is compared with itself. */
#include "fixture.h"
#include "harness/report/sentences.h"

#define HEADER "label,test,unit,better,value\n"

/* "on" costs the fast machine a fifth of its speed, and gives the slow one a quarter more. */
static const double times[2][2] = {{100, 80}, {20, 25}};

/* Each machine's two labels, its host, and its CPU. */
static const struct {
    const char *labels[2][2];
    unsigned hosts[2];
    const char *cpus[2], *machines[2], *settings[2];
} shapes[] = {
    {{{"Old: off", "Old: on"}, {"New: off", "New: on"}},
     {0, 0},
     {"", ""},
     {"Old", "New"},
     {"off", "on"}},
    {{{"off", "on"}, {"off", "on"}}, {1, 2}, {"Zen 2", "Zen 3"}, {"Zen 2", "Zen 3"}, {"off", "on"}},
    {{{"off", "on"}, {"off", "on"}},
     {1, 2},
     {"Zen", "Zen"},
     {"Zen (host h1)", "Zen (host h2)"},
     {"off", "on"}},
    {{{"Xeon", "Xeon - nopti"}, {"EPYC 7", "EPYC 7 - nopti"}},
     {0, 0},
     {"Xeon E5", "EPYC 7302"},
     {"Xeon E5", "EPYC 7302"},
     {"Default", "nopti"}},
    {{{"off_a", "on_a"}, {"off_b", "on_b"}},
     {1, 2},
     {"", ""},
     {"host h1", "host h2"},
     {"off", "on"}},
};

static void load_shape(size_t shape)
{
    for (int m = 0; m < 2; m++)
        for (int s = 0; s < 2; s++) {
            struct kt_json *run =
                fixture_run(shapes[shape].labels[m][s], shapes[shape].hosts[m], 1);
            if (!shapes[shape].hosts[m])
                kt_json_put_object(run, "system");
            fixture_set(kt_json_get(run, "system"), "cpu", "{'model': '%s'}",
                        shapes[shape].cpus[m]);
            fixture_steady(run, "f.t", times[m][s]);
            fixture_load(run);
        }
}

static double speedup_in(const struct grid_lines *lines, size_t line)
{
    ck_assert_uint_eq(lines->lines[line].side_count, 1);
    return lines->lines[line].sides->geomean.effect.ratio.speedup;
}

TEST_EACH(labels_hosts_and_hardware_each_make_a_grid, KT_LENGTH(shapes))
{
    load_shape(row);
    const struct grid *grid = fixture_compare(NULL)->grid;
    ck_assert(grid && grid->machines.names.count == 2 && grid->settings.names.count == 2);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_str_eq(grid->machines.names.items[i], shapes[row].machines[i]);
        ck_assert_str_eq(grid->settings.names.items[i], shapes[row].settings[i]);
        assert_near(speedup_in(&grid->machines, i), times[i][0] / times[i][1], 1e-9);
        assert_near(speedup_in(&grid->settings, i), times[0][i] / times[1][i], 1e-9);
    }
}

TEST(the_baseline_may_be_a_setting_and_a_full_label_ends_the_grid)
{
    load_shape(3);
    const struct comparison *comparison = fixture_compare("baseline=nopti");
    ck_assert_str_eq(comparison->baseline, "Xeon - nopti");
    assert_near(speedup_in(&comparison->grid->machines, 1), 1.25, 1e-9);
    assert_contains(fixture_refusal("baseline=nopty"), "did you mean 'nopti'");
    comparison = fixture_compare("baseline=Xeon");
    ck_assert(!comparison->grid && comparison->side_count == 3);
}

TEST(the_gate_judges_each_machine_against_itself)
{
    load_shape(0);
    ck_assert_int_eq(fixture_compare("fail-slower=3%")->gate.status, COMPARISON_FAILED);
    assert_contains(fixture_gate(), "f.t in New: on: -20.0%");
    ck_assert_int_eq(fixture_compare("fail-slower=30%")->gate.status, COMPARISON_PASSED);
    fixture_load_text(HEADER "Third: off,f.t,ns/op,lower,1\n");
    ck_assert_int_eq(fixture_compare("fail-slower=30%")->gate.status, COMPARISON_UNDECIDED);
    assert_contains(fixture_gate(), "Third ran under one setting only");
}

TEST(machines_that_share_a_label_are_two_sides)
{
    for (unsigned i = 0; i < 4; i++) {
        struct kt_json *run = fixture_run(i % 2 ? "on" : "off", 1 + i / 2, 1);
        fixture_set(fixture_steady(run, "f.t", 100), "options", "{'size': %u}", 1 + i / 2);
        fixture_load(run);
    }
    assert_contains(fixture_sentences(&fixture_compare(NULL)->grid->settings.sides->left_out),
                    "option size is 1 in host h1 and 2 in host h2");
    ck_assert_uint_eq(fixture_compare("vary=size")->grid->settings.sides->test_count, 1);
}

static const char *const no_grids[][4] = {
    {"kernel: 6.1", "kernel: 6.6", "kernel: 6.12", "kernel: 6.18"},
    {"a: x", "b: x", "c: x", "d: x"},
    {"a: w", "a: x", "b: y", "b: z"},
    {"a: x", "a: y", "b: x", "plain"},
};

TEST_EACH(a_colon_alone_makes_no_grid, KT_LENGTH(no_grids))
{
    for (size_t i = 0; i < 4; i++) {
        struct kt_json *run = fixture_run(no_grids[row][i], 1, 1);
        fixture_steady(run, "f.t", 100);
        fixture_load(run);
    }
    ck_assert_ptr_null(fixture_compare(NULL)->grid);
}

TEST(a_machine_s_verdicts_are_said_to_be_corrected_with_the_others)
{
    load_shape(1);
    const struct comparison *comparison = fixture_compare(NULL);
    KT_SCOPED_MEMORY char *method = sentence_method(comparison, comparison->grid->machines.sides);
    assert_contains(method, "corrected for all tests of all sides");
}
