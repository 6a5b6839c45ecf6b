/* What is read is written again as it was, and in the same order. */
#include "harness/results/run_write.h"
#include "loading.h"

/* JSON with ' for ". The caller frees it. */
static char *with_double_quotes(const char *text)
{
    char *json = kt_copy(text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

static void assert_written_as(struct kt_json *written, const char *json)
{
    KT_SCOPED(kt_text_free) struct kt_text actual = {0}, expected = {0};
    kt_json_write(&actual, written, KT_JSON_ONE_LINE);
    kt_json_write(&expected, test_json(json), KT_JSON_ONE_LINE);
    kt_json_free(written);
    ck_assert_str_eq(actual.data, expected.data);
}

TEST(a_run_with_every_key)
{
    KT_SCOPED_MEMORY char *json = with_double_quotes(
        "{'format': 1, 'kind': 'run', 'label': 'l', 'id': 'i', 'profile': 'quick', 'started': 's', "
        "'seed': 7, 'complete': false, 'cpus': '0', 'wrap': null, 'tags': {'a': 'b'}, "
        "'exploratory': true, 'in_guest': true, 'experiment': 'e', 'design': {}, "
        "'system': {'kernel': {'config': 'SMP'}}, 'build': {}, 'conditions': {}, "
        "'warnings': ['w'], 'warning_codes': [{'code': 'c', 'value': null}], 'tests': ["
        "{'id': 'f.t', 'status': 'ok', 'reason': 'r', 'samples': [2], 'revision': 0, "
        "'summary': 'a', 'operation': '', 'stands_for': 'c', "
        "'metrics': [{'name': 'm', 'unit': 'u', 'better': 'higher'}], 'options': {'x': 1, 'y': 2}, "
        "'defining': ['y'], 'notes': {}, 'sweep': {'test': 'f', 'option': 'y', 'value': 2}, "
        "'method': 'slices', 'functions': ['f'], 'absent_functions': ['g'], 'rounds': ["
        "{'round': 3, 'boot': 2, 'started': 't', 'seed': 0, 'ops': 4, 'seconds': 5, "
        "'wall_seconds': null, 'metrics': {'m': 2}, 'usage': {'user_ns': 1, 'system_ns': 2, "
        "'voluntary_switches': 3, 'involuntary_switches': 4, 'minor_faults': 5, "
        "'major_faults': null}, 'state': {}, 'slices': [1, 3], "
        "'sampled': {'ops': 1, 'seconds': 2, 'period_ns': 3, 'user_hits': 4, 'kernel_hits': 5, "
        "'cycles': 6, 'branch_misses': 0, 'hits': [5]}}]}]}");
    assert_written_as(result_write_run(load_text(json)->runs), json);
}

TEST(a_plan_with_every_key)
{
    KT_SCOPED_MEMORY char *json = with_double_quotes(
        "{'format': 1, 'kind': 'plan', 'id': 'i', 'created': 'c', 'preset': 'attribute', "
        "'baseline': 'a', 'exploratory': true, 'boots': 1, 'variants': ["
        "{'label': 'a', 'role': 'baseline', 'title': null, 'flags': [], 'covers': [], "
        "'overlaps': [], 'kernel': null, 'kernel_release': null, 'kernel_version': null}, "
        "{'label': 'b', 'role': 'mitigation', 'title': 't', 'flags': ['f'], 'covers': ['c'], "
        "'overlaps': ['o'], 'kernel': 'k', 'kernel_release': 'r', 'kernel_version': 'v'}], "
        "'order': ['b', 'a'], 'tests': ['t'], 'settings': ['s'], 'profile': 'full', 'rounds': 2, "
        "'cpu_count': 3, 'cpu_count_chosen': true, 'seed': 4294967295, 'anonymous': false, "
        "'host_id': null, 'base_flags': ['b'], 'guest': {'cpus': 1}}");
    KT_SCOPED(plan_free) struct plan plan = {0};
    struct kt_error error;
    ck_assert_msg(plan_read(&plan, test_json(json), &error) == 0, "%s", error.message);
    assert_written_as(plan_document(&plan), json);
}
