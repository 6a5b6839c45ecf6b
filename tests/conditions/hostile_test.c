/* In every condition, each test gives a sound score or the true reason, and leaves nothing. */
#include "choice.h"
#include "condition.h"

#include <ktoll/clock.h>
#include <math.h>
#include <stdlib.h>

static struct stage_command start_run(const struct condition *condition,
                                      const struct kt_strings *tests, const char *more)
{
    struct kt_strings arguments = {0};
    kt_strings_split(&arguments, "ktoll run --profile=quick --rounds=1 --output=-", " ");
    kt_strings_add(&arguments, choice_is_thorough() ? "--set=time=50ms" : "--set=time=10ms");
    kt_strings_printf(&arguments, "--dir=%s",
                      condition->scratch ? condition->scratch : STAGE_SCRATCH);
    if (TEST_SANITIZED)
        kt_strings_add(&arguments, "--timeout=300s");
    if (condition->setting)
        kt_strings_printf(&arguments, "--set=%s", condition->setting);
    kt_strings_split(&arguments, more, " ");
    kt_strings_add_all(&arguments, tests);
    struct stage_command command = stage_start(&arguments, condition->enter);
    kt_strings_free(&arguments);
    return command;
}

static size_t count_tests(const struct kt_json *result, const char *status)
{
    size_t count = 0;
    KT_JSON_EACH (test, kt_json_get(result, "tests"))
        count += strcmp(kt_json_string(test, "status", ""), status) == 0;
    return count;
}

static const struct kt_json *finish_run(struct stage_command command,
                                        const struct condition *condition)
{
    struct kt_text output = {0}, errors = {0};
    int status = stage_finish(&command, &output, &errors);
    if (condition->undo)
        condition->undo();
    ck_assert_msg(output.length, "%s: exit %d: %.2000s", condition->name, status, errors.data);
    const struct kt_json *result = test_json(output.data);
    ck_assert(kt_json_boolean(result, "complete", false));
    ck_assert_int_eq(status, count_tests(result, "failed") ? 1
                             : count_tests(result, "ok")   ? 0
                                                           : 77);
    kt_text_free(&output);
    kt_text_free(&errors);
    return result;
}

static bool score_is_sound(const struct kt_json *test)
{
    const struct kt_json *round = kt_json_first(kt_json_get(test, "rounds"));
    double score = kt_json_number(kt_json_first(kt_json_get(test, "samples")), NULL, NAN);
    bool sound = score > 0 && kt_json_number(round, "ops", 0) >= 1 &&
                 kt_json_number(round, "seconds", 0) > 0;
    KT_JSON_EACH (metric, kt_json_get(round, "metrics"))
        sound &= metric->type == KT_JSON_NUMBER && metric->number >= 0;
    return sound;
}

/* Some tests cannot run on this machine at all, as when its kernel lacks WireGuard. */
static bool is_always_skipped(const struct kt_json *test)
{
    static const struct condition none = {"none"};
    /* The stage still has the condition, so only a missing feature may be excused this way. */
    if (!choice_matches("*@([Ww]ire[Gg]uard|veth|io_uring|io_setup|namespace)*",
                        kt_json_string(test, "reason", "")))
        return false;
    struct kt_strings alone = {0};
    kt_strings_add(&alone, kt_json_string(test, "id", ""));
    const struct kt_json *result = finish_run(start_run(&none, &alone, ""), &none);
    kt_strings_free(&alone);
    return count_tests(result, "skipped") == 1;
}

static const char *fault_of(const struct condition *condition, const struct kt_json *test)
{
    const char *reason = kt_json_string(test, "reason", NULL);
    if (reason && choice_matches("*@(killed by signal|timed out|without a result)*", reason))
        return "crashed or hung";
    if (reason)
        return choice_matches(condition->cause, reason) || is_always_skipped(test)
                   ? NULL
                   : "does not give the true cause";
    if (choice_matches(condition->impossible, kt_json_string(test, "id", "")))
        return "has a score for work that it cannot have done";
    return score_is_sound(test) ? NULL : "has an unsound score";
}

static void judge(const struct condition *condition, const struct kt_json *result)
{
    size_t faults = 0;
    KT_JSON_EACH (test, kt_json_get(result, "tests")) {
        const char *fault = fault_of(condition, test);
        if (fault)
            fprintf(stderr, "%s: %s %s: %s\n", condition->name, kt_json_string(test, "id", ""),
                    fault, kt_json_string(test, "reason", "ok"));
        faults += fault != NULL;
    }
    if (choice_is_thorough())
        printf("%-17s %3zu ok, %2zu skipped, %2zu failed; %zu wrongly\n", condition->name,
               count_tests(result, "ok"), count_tests(result, "skipped"),
               count_tests(result, "failed"), faults);
    fflush(stdout);
    stage_assert_no_process(condition->name, 0);
    stage_assert_no_trace(condition->name, condition->scratch ? condition->scratch : STAGE_SCRATCH);
    ck_assert_msg(!faults, "%s: %zu tests are at fault, as listed above", condition->name, faults);

    struct kt_text line = {0};
    kt_json_write(&line, result, KT_JSON_ONE_LINE);
    ck_assert_msg(!condition->evidence || strstr(line.data, condition->evidence),
                  "%s: the result lacks %s", condition->name, condition->evidence);
    kt_text_free(&line);
}

/* A sample has one test of any kind, one that the condition must stop, and the control. */
static void choose_tests(struct kt_strings *tests, const struct condition *condition, int stream)
{
    struct kt_strings ids = {0};
    struct kt_random random = choice_random(stream);
    choice_catalogue(choice_is_thorough() ? tests : &ids);
    choice_pick(tests, &ids, "*", &random);
    choice_pick(tests, &ids, condition->impossible, &random);
    kt_strings_add(tests, "kernel.control");
    kt_strings_free(&ids);
}

TEST_EACH(a_right_answer_or_the_true_reason, CONDITION_COUNT)
{
    const struct condition *condition = &conditions[row];
    if (!choice_includes(condition->name) || (TEST_SANITIZED && condition->breaks_sanitizers))
        return;
    struct kt_strings tests = {0};
    choose_tests(&tests, condition, row);
    if (stage_enter()) {
        const char *obstacle = condition->prepare ? condition->prepare() : NULL;
        if (obstacle)
            test_cannot_run(obstacle);
        else
            judge(condition, finish_run(start_run(condition, &tests, ""), condition));
        stage_leave();
    }
    kt_strings_free(&tests);
}

/* With one seed both run the same test at about the same time, and would choose the same names. */
TEST(two_runs_share_nothing_and_warn_of_each_other)
{
    static const struct condition together = {"together", .evidence = "Another ktoll run"};
    if (!choice_includes(together.name))
        return;
    struct kt_strings tests = {0};
    choose_tests(&tests, &together, CONDITION_COUNT);
    kt_strings_split(&tests, "os.create-files net.tcp-latency", " ");
    if (stage_enter()) {
        const char *options = "--seed=1 --set=kernel.control:time=300ms";
        struct stage_command first = start_run(&together, &tests, options);
        struct stage_command second = start_run(&together, &tests, options);
        const struct kt_json *results[] = {finish_run(first, &together),
                                           finish_run(second, &together)};
        judge(&together, results[0]);
        judge(&together, results[1]);
        stage_leave();
    }
    kt_strings_free(&tests);
}
