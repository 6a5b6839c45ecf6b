#include "helpers.h"
#include "harness/boots/recognise.h"

#include <ktoll/file.h>
#include <stdlib.h>

void make_plan(const char *options)
{
    struct test_output output = test_shell(PLAN ON_TREE " %s", options);
    assert_status(output, 0);
}

const struct kt_json *plan_status(void)
{
    return test_shell_json("ktoll boots status \"$T/plan\" --json");
}

size_t counted_boots(void)
{
    return (size_t)kt_json_number(plan_status(), "counted", 0);
}

void assert_sides(const char *expected)
{
    struct kt_text found = {0};
    KT_JSON_EACH (side, kt_json_get(plan_status(), "variants"))
        kt_text_printf(&found, "%s:%s%s", kt_json_string(side, "label", "?"),
                       kt_json_string(side, "flags", "?"), side->next ? "; " : "");
    ck_assert_str_eq(found.data, expected);
    kt_text_free(&found);
}

void count_boot(void)
{
    struct ledger ledger;
    struct boots_recognition boot;
    struct kt_error error;
    struct host_request machine = {.root = test_path("root")};
    assert_ok(ledger_open(&ledger, test_path("plan"), true, &error), error);
    assert_ok(boots_recognise(&ledger, &machine, &boot, &error), error);
    ck_assert(!boot.already_counted);
    if (boot.plan_changed)
        assert_ok(boots_plan_save(&ledger.plan, true, &error), error);
    struct result_set set = {0};
    struct kt_json *result = kt_json_copy(test_json(
        "{\"format\": 1, \"tests\": [{\"id\": \"kernel.control\", \"status\": \"ok\", "
        "\"rounds\": [{\"round\": 1, \"metrics\": {\"time\": 1}}], "
        "\"metrics\": [{\"name\": \"time\", \"unit\": \"ns\", \"better\": \"lower\"}]}]}"));
    kt_json_put_string(result, "label", plan_side_at(&ledger.plan, boot.position)->label);
    kt_json_put(result, "system", host_record(&machine));
    assert_ok(result_load_json(&set, "made up", result, &error), error);
    assert_ok(ledger_count(&ledger, boot.position, set.runs, &error), error);
    result_set_free(&set);
    kt_json_free(result);
    kt_warnings_free(&boot.warnings);
    ledger_close(&ledger);
}

bool can_start_here(void)
{
    struct kt_error error;
    if (host_check_survives_reboot(test_directory(), &error) == 0)
        return true;
    test_cannot_run("TMPDIR does not survive a reboot");
    return false;
}

void assert_refused(const char *reason)
{
    struct test_output output = test_shell(CHECK_BOOT);
    assert_status(output, 1);
    assert_contains(output.err, reason);
}

void write_kernel(const char *name, const char *banner)
{
    char image[1024] = {[0x202] = 'H', 'd', 'r', 'S', [0x20f] = 1};
    struct kt_error error;
    snprintf(image + 0x300, 0x100, "%s", banner);
    assert_ok(kt_save_file(test_path(name), image, sizeof image, true, &error), error);
}

void prepare_mock_guests(void)
{
    setenv("MOCK_QEMU", test_shell("printf %%s \"${PATH%%%%:*}/../tests/mock/qemu\"").out, 1);
    write_kernel("vmlinuz", "6.1.0 (builder) #1 SMP");

    static const char *const states[] = {"intel-off", "intel"};
    test_system("intel");
    for (size_t i = 0; i < KT_LENGTH(states); i++) {
        struct kt_json *record =
            host_record(&(struct host_request){.root = test_system(states[i])});
        struct kt_text line = {0};
        kt_json_remove(record, "boot_id");
        kt_json_write(&line, record, KT_JSON_ONE_LINE);
        kt_text_add(&line, "\n");
        test_write(states[i], line.data);
        kt_text_free(&line);
        kt_json_free(record);
    }
}
