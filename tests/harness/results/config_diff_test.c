#include "harness/results/run_write.h"
#include "harness/results/system_diff.h"
#include "tests/support/test.h"

#include <stdlib.h>

static void load(struct result_set *set, const char *config)
{
    struct kt_error error;
    char *text = kt_format("{\"format\": 1, \"tests\": [], \"system\": {\"boot_id\": \"%zu\", "
                           "\"kernel\": {\"config\": %s}}}",
                           set->run_count, config);
    assert_ok(result_load_bytes(set, "run.json", text, strlen(text), &error), error);
    free(text);
}

static const struct {
    const char *before, *after, *also_after, *expected;
} cases[] = {
    {"\"ATA=m HZ=250 SMP TUN=m\"", "\"HZ=1000 KASAN SMP TUN\"", NULL,
     "CONFIG_HZ 250>1000; CONFIG_KASAN not set>y; (CONFIG_ATA m>not set); (CONFIG_TUN m>y); "},
    {"\"RETPOLINE RETHUNK\"", "\"MITIGATION_RETPOLINE\"", NULL,
     "CONFIG_MITIGATION_RETHUNK y>not set; "},
    {"\"SMP HZ=250\"", "\"HZ=250 SMP\"", "\"HZ=250\"", "CONFIG_SMP y>not set / y; "},
    {"\"SMP\"", "null", NULL, ""},
};

TEST_EACH(options_that_matter_come_first, KT_LENGTH(cases))
{
    struct result_set set = {0};
    struct system_facts facts[2] = {0};
    struct system_diff diff = {0};
    struct kt_text found = {0};
    load(&set, cases[row].before);
    load(&set, cases[row].after);
    if (cases[row].also_after)
        load(&set, cases[row].also_after);
    for (size_t i = 0; i < set.run_count; i++)
        system_facts_add_run(&facts[i > 0], &set.runs[i]);
    system_diff_add(&diff, &facts[0], &facts[1]);
    for (const struct system_difference *item = diff.items; item && item < diff.items + diff.count;
         item++)
        kt_text_printf(&found, "%s%s %s>%s%s; ", item->meaning->folded ? "(" : "", item->key,
                       item->before, item->after, item->meaning->folded ? ")" : "");
    ck_assert_str_eq(found.data ? found.data : "", cases[row].expected);
    kt_text_free(&found);
    system_diff_free(&diff);
    system_facts_free(&facts[0]);
    system_facts_free(&facts[1]);
    result_set_free(&set);
}

TEST(boots_of_one_kernel_share_its_configuration_and_write_it_back)
{
    struct result_set set = {0};
    load(&set, "\"SMP\"");
    load(&set, "\"SMP\"");
    ck_assert_ptr_eq(set.runs[0].kernel_config, set.runs[1].kernel_config);
    ck_assert_ptr_null(kt_json_get(kt_json_get(set.runs[1].system, "kernel"), "config"));
    struct kt_json *document = result_write_run(&set.runs[1]);
    const struct kt_json *kernel = kt_json_get(kt_json_get(document, "system"), "kernel");
    ck_assert_str_eq(kt_json_string(kernel, "config", ""), "SMP");
    kt_json_free(document);
    result_set_free(&set);
}
