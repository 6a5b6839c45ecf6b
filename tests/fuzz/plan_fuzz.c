/* Plans: what is accepted can be used, and is written and read back unchanged. */
#include "fuzz.h"
#include "harness/boots/plan.h"

static void check_plan(const struct plan *plan)
{
    struct kt_error error;
    struct plan again;
    FUZZ_REQUIRE(boots_design(plan, plan->position_count - 1).rounds == plan->rounds);

    struct kt_json *first = plan_document(plan);
    FUZZ_REQUIRE(plan_read(&again, first, &error) == 0);
    struct kt_json *second = plan_document(&again);
    FUZZ_REQUIRE(kt_json_equal(kt_json_get(first, "order"), kt_json_get(second, "order")));
    FUZZ_REQUIRE(kt_json_equal(kt_json_get(first, "variants"), kt_json_get(second, "variants")));
    kt_json_free(second);
    kt_json_free(first);
    plan_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kt_error error;
    struct plan plan = {0};
    struct kt_json *document = kt_json_parse((const char *)data, size, &error);
    if (document && plan_read(&plan, document, &error) == 0)
        check_plan(&plan);
    plan_free(&plan);
    kt_json_free(document);
    return 0;
}
