/* Names Phoronix's results, and reads their entries. */
#include "number.h"
#include "phoronix.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A test is its profile, arguments and description. It is named as the text export names it,
 * "LevelDB 1.22: Benchmark: Overwrite", with its arguments added where two would share a name. */
static const char *test_id(struct phoronix *phoronix, const struct phoronix_result *result,
                           const char *title)
{
    const char *arguments = result->profile ? result->arguments : "";
    char *plain = kt_format("%s%s%s%s%s", title, *result->version ? " " : "", result->version,
                            *title && *result->description ? ": " : "", result->description);
    char *key = kt_format("%s\r%s\r%s", result->profile ? result->profile : "", plain, arguments);
    size_t position = name_index_add(&phoronix->id_by_key, key, phoronix->ids.count);
    char *id = kt_copy(plain);

    for (size_t attempt = 0; position == phoronix->ids.count; attempt++) {
        if (name_index_add(&phoronix->ids_taken, id, position) == position)
            kt_strings_add(&phoronix->ids, id);
        free(id);
        id = attempt == 0 && *arguments ? kt_format("%s [%.200s]", plain, arguments)
                                        : kt_format("%s [%zu.%zu]", plain, position + 1, attempt);
    }
    free(id);
    free(key);
    free(plain);
    return phoronix->ids.items[position];
}

int phoronix_open_result(struct phoronix *phoronix, const struct phoronix_result *result,
                         size_t line)
{
    struct import_place *place = &phoronix->place;
    const char *proportion = result->proportion;

    *place = (struct import_place){.unit = result->scale, .better = KT_NEITHER};
    phoronix->result_line = line;
    if (result->display && *result->display && strcasecmp(result->display, "BAR_GRAPH") != 0) {
        phoronix->graph_count++;
        return 0;
    }
    if (strcasecmp(proportion, "HIB") == 0 || strcasecmp(proportion, "LIB") == 0)
        place->better = strcasecmp(proportion, "HIB") == 0 ? KT_HIGHER : KT_LOWER;
    else if (*proportion && strcasecmp(proportion, "ABSTRACT") != 0)
        return import_fail(phoronix->import, line,
                           "the proportion is \"%.60s\", but must be HIB, LIB or ABSTRACT",
                           proportion);
    place->family = *result->title || !result->profile ? result->title : result->profile;
    place->test = test_id(phoronix, result, place->family);
    if (result->profile) {
        struct kt_json *defining =
            loader_keep(phoronix->import->loader, kt_json_new(KT_JSON_OBJECT));

        kt_json_put_string(defining, "profile", result->profile);
        kt_json_put_string(defining, "arguments", result->arguments);
        place->defining = defining;
    }
    return 0;
}

static int parse(struct phoronix *phoronix, const char *text, double *value)
{
    /* Phoronix never groups digits, so a comma is not taken for that. */
    if (!strchr(text, ',') && number_parse(text, '.', value))
        return 0;
    return import_fail(phoronix->import, phoronix->place.line,
                       "the value \"%.60s\" is not a number", text);
}

/* Without their arguments, two tests can look the same, and must not be averaged. */
static int check_name_is_new(struct phoronix *phoronix, const struct import_place *place)
{
    char *key = kt_format("%s\r%s\r%s", place->label, place->test, place->unit);
    size_t first_line = name_index_add(&phoronix->entry_lines, key, phoronix->result_line);

    free(key);
    if (first_line == phoronix->result_line)
        return 0;
    return import_fail(phoronix->import, phoronix->result_line,
                       "\"%.200s\" also stands on line %zu, and this export does not tell the two "
                       "apart; give the composite.xml, or rename one",
                       place->test, first_line);
}

int phoronix_add_entry(struct phoronix *phoronix, const char *label, const char *value, char *raw,
                       const struct kt_json *details, size_t line)
{
    struct import_place *place = &phoronix->place;
    const char *error = kt_json_string(details, "error", NULL);
    bool has_value = value && !number_is_missing(value), has_samples = false;
    double number;

    if (!place->test)
        return 0;
    place->label = label;
    place->line = line;
    if (has_value && !place->defining && check_name_is_new(phoronix, place) != 0)
        return -1;
    /* A test that failed in the end may have left the samples of its earlier runs. */
    while (raw && (has_value || !error)) {
        const char *sample = kt_trim(strsep(&raw, ":"));

        if (*sample && (parse(phoronix, sample, &number) != 0 ||
                        import_sample(phoronix->import, place, number) != 0))
            return -1;
        has_samples |= *sample != '\0';
    }
    if (has_samples)
        return 0;
    if (!has_value)
        return import_failure(phoronix->import, place,
                              error ? error : "the file has no value for it");
    return parse(phoronix, value, &number) == 0 ? import_mean(phoronix->import, place, number) : -1;
}

void phoronix_finish(struct phoronix *phoronix)
{
    struct loader *loader = phoronix->import->loader;

    phoronix->import->origin = RESULT_FROM_PHORONIX;
    if (phoronix->graph_count)
        loader_warn(loader,
                    "results that are line graphs or pass/fail checks are passed over (%zu)",
                    phoronix->graph_count);
    kt_strings_free(&phoronix->ids);
    name_index_free(&phoronix->id_by_key);
    name_index_free(&phoronix->ids_taken);
    name_index_free(&phoronix->entry_lines);
}
