/* Names Phoronix's results, and reads their entries. */
#include "number.h"
#include "phoronix.h"

#include <string.h>
#include <strings.h>

/* A test is its profile, arguments and description. It is named as the text export names it,
 * "LevelDB 1.22: Benchmark: Overwrite", with its arguments added where two would share a name. */
static const char *test_id(struct import *import, const struct phoronix_result *result,
                           const char *title)
{
    const char *arguments = result->profile ? result->arguments : "";
    KT_SCOPED_MEMORY char *plain =
        kt_format("%s%s%s%s%s", title, *result->version ? " " : "", result->version,
                  *title && *result->description ? ": " : "", result->description);
    const char **id = import_record(import, sizeof *id, "test %s\r%s\r%s",
                                    result->profile ? result->profile : "", plain, arguments);

    if (*id)
        return *id;
    import->phoronix_test_count++;
    *id = import_keep(import, kt_copy(plain));
    for (size_t attempt = 0;; attempt++) {
        bool *is_taken = import_record(import, sizeof *is_taken, "id %s", *id);

        if (!*is_taken) {
            *is_taken = true;
            return *id;
        }
        *id = import_keep(
            import, attempt == 0 && *arguments
                        ? kt_format("%s [%.200s]", plain, arguments)
                        : kt_format("%s [%zu.%zu]", plain, import->phoronix_test_count, attempt));
    }
}

int phoronix_open_result(struct import *import, const struct phoronix_result *result,
                         struct import_place *place)
{
    const char *proportion = result->proportion;

    import->origin = RESULT_FROM_PHORONIX;
    *place =
        (struct import_place){.line = result->line, .unit = result->scale, .better = KT_NEITHER};
    if (result->display && *result->display && strcasecmp(result->display, "BAR_GRAPH") != 0) {
        import->phoronix_graph_count++;
        return 0;
    }
    if (strcasecmp(proportion, "HIB") == 0 || strcasecmp(proportion, "LIB") == 0)
        place->better = strcasecmp(proportion, "HIB") == 0 ? KT_HIGHER : KT_LOWER;
    else if (*proportion && strcasecmp(proportion, "ABSTRACT") != 0)
        return import_fail(import, result->line,
                           "the proportion is \"%.60s\", but must be HIB, LIB or ABSTRACT",
                           proportion);
    place->family = *result->title || !result->profile ? result->title : result->profile;
    place->test = test_id(import, result, place->family);
    if (result->profile) {
        struct kt_json *defining = loader_keep(import->loader, kt_json_new(KT_JSON_OBJECT));

        kt_json_put_string(defining, "profile", result->profile);
        kt_json_put_string(defining, "arguments", result->arguments);
        place->defining = defining;
    }
    return 0;
}

static int parse(struct import *import, size_t line, const char *text, double *value)
{
    /* Phoronix never groups digits, so only in a table is a comma taken for that. */
    if (import->decimal_mark ? number_parse(text, import->decimal_mark, value)
                             : !strchr(text, ',') && number_parse(text, '.', value))
        return 0;
    return import_fail(import, line, "the value \"%.60s\" is not a number", text);
}

/* Without their arguments, two tests can look the same, and must not be averaged. */
static int check_name_is_new(struct import *import, const struct import_place *result,
                             const char *label)
{
    size_t *first_line = import_record(import, sizeof *first_line, "entry %s\r%s\r%s", label,
                                       result->test, result->unit);

    if (*first_line && *first_line != result->line)
        return import_fail(
            import, result->line,
            "\"%.200s\" also stands on line %zu, and this export does not tell the two "
            "apart; give the composite.xml, or rename one",
            result->test, *first_line);
    *first_line = result->line;
    return 0;
}

int phoronix_add_entry(struct import *import, const struct import_place *result,
                       struct phoronix_entry entry)
{
    struct import_place place = *result;
    const char *error = kt_json_string(entry.details, "error", NULL);
    bool has_value = entry.value && !number_is_missing(entry.value), has_samples = false;
    double number;

    if (!result->test)
        return 0;
    place.label = entry.label;
    place.line = entry.line;
    if (has_value && !result->defining && check_name_is_new(import, result, entry.label) != 0)
        return -1;
    /* A test that failed in the end may have left the samples of its earlier runs. */
    while (entry.raw && (has_value || !error)) {
        const char *sample = kt_trim(strsep(&entry.raw, ":"));

        if (*sample && (parse(import, entry.line, sample, &number) != 0 ||
                        import_sample(import, &place, number) != 0))
            return -1;
        has_samples |= *sample != '\0';
    }
    if (has_samples)
        return 0;
    if (!has_value)
        return import_failure(import, &place, error ? error : "the file has no value for it");
    if (parse(import, entry.line, entry.value, &number) != 0)
        return -1;
    return import_mean(import, &place, number);
}
