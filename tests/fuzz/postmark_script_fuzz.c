/* PostMark command files. Every load gives the input again, and nothing is run. */
#include "fuzz.h"

#include "workloads/postmark/report.h"
#include <string.h>

/* Far below the real limit, which a file that loads itself would take too long to reach. */
enum { MOST_LOADS = 12 };

static const uint8_t *input;
static size_t input_size, load_count;

static int read_input(const char *path, size_t limit_bytes, struct kt_text *contents,
                      struct kt_error *error)
{
    if (input_size > limit_bytes || ++load_count > MOST_LOADS)
        return kt_fail(error, "cannot read %s", path);
    kt_text_add_bytes(contents, input, input_size);
    return 0;
}

static void check_bounds(const struct pm_settings *settings)
{
    FUZZ_REQUIRE(settings->files >= 1 && settings->files <= PM_MAX_FILES);
    FUZZ_REQUIRE(settings->min_size_bytes >= 1 &&
                 settings->min_size_bytes <= settings->max_size_bytes &&
                 settings->max_size_bytes <= PM_MAX_FILE_BYTES);
    FUZZ_REQUIRE(settings->read_block_bytes - 1 < PM_MAX_BLOCK_BYTES);
    FUZZ_REQUIRE(settings->write_block_bytes - 1 < PM_MAX_BLOCK_BYTES);
    FUZZ_REQUIRE(settings->read_bias >= PM_STEP_OFF && settings->read_bias <= PM_BIAS_SCALE);
    FUZZ_REQUIRE(settings->location_count <= PM_MAX_LOCATIONS);
    for (size_t index = 0; index < settings->location_count; index++)
        FUZZ_REQUIRE(*settings->locations[index].path && settings->locations[index].weight >= 1);
}

/* Paths are left out: show spells their control characters out. */
static void check_round_trip(struct pm_action action)
{
    struct kt_text first = {0}, second = {0};
    struct kt_error error;
    struct pm_script script = pm_script_start(read_input);
    action.settings.location_count = 0;
    pm_report_settings(&first, &action);
    FUZZ_REQUIRE(pm_script_add_text(&script, "shown", first.data, first.length, &error) == 0);
    pm_report_settings(&second, &(struct pm_action){PM_SHOW, script.settings, script.terse});
    FUZZ_REQUIRE(strcmp(first.data, second.data) == 0);
    pm_script_free(&script);
    kt_text_free(&first);
    kt_text_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = data;
    input_size = size;
    load_count = 0;
    struct kt_error error;
    struct pm_script script = pm_script_start(read_input);
    if (pm_script_load(&script, "input", &error) != 0)
        FUZZ_REQUIRE(error.status == KT_USAGE && strstr(error.message, "input"));
    for (size_t index = 0; index < script.action_count; index++)
        check_bounds(&script.actions[index].settings);
    check_round_trip((struct pm_action){PM_SHOW, script.settings, script.terse});
    pm_script_free(&script);
    return 0;
}
