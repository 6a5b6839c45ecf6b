/* The JSON parser: what it accepts is written and read back unchanged. */
#include "fuzz.h"

#include <ktoll/json.h>
#include <string.h>

static void check_round_trip(const struct kt_json *document, enum kt_json_layout layout)
{
    struct kt_error error;
    struct kt_text first = {0}, second = {0};

    kt_json_write(&first, document, layout);

    struct kt_json *again = kt_json_parse(first.data, first.length, &error);

    FUZZ_REQUIRE(again);
    kt_json_write(&second, again, layout);
    FUZZ_REQUIRE(strcmp(first.data, second.data) == 0);
    kt_json_free(again);
    kt_text_free(&first);
    kt_text_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kt_error error = {0};
    struct kt_json *document = kt_json_parse((const char *)data, size, &error);

    FUZZ_REQUIRE(document || *error.message);
    if (document) {
        check_round_trip(document, KT_JSON_ONE_LINE);
        check_round_trip(document, KT_JSON_INDENTED);
    }
    kt_json_free(document);
    return 0;
}
