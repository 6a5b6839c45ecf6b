#include "choice.h"
#include "tests/support/test.h"

#include <fnmatch.h>
#include <stdlib.h>

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

bool choice_matches(const char *glob, const char *text)
{
    return glob && fnmatch(glob, text, FNM_EXTMATCH) == 0;
}

bool choice_is_thorough(void)
{
    return setting("KTOLL_TEST_PATTERNS", NULL);
}

bool choice_includes(const char *condition)
{
    return choice_matches(setting("KTOLL_TEST_CONDITIONS", "*"), condition);
}

struct kt_random choice_random(uint64_t stream)
{
    return kt_random_seeded(strtoull(setting("KTOLL_TEST_SEED", "1"), NULL, 10), stream);
}

void choice_catalogue(struct kt_strings *ids)
{
    const struct kt_json *list = test_shell_json("set -f; ktoll list --json $KTOLL_TEST_PATTERNS");
    KT_JSON_EACH (test, kt_json_get(list, "tests"))
        kt_strings_add(ids, kt_json_string(test, "id", ""));
    ck_assert_uint_gt(ids->count, 0);
}

void choice_pick(struct kt_strings *chosen, const struct kt_strings *ids, const char *glob,
                 struct kt_random *random)
{
    const char *pick = NULL;
    for (size_t i = 0, seen = 0; i < ids->count; i++)
        if (choice_matches(glob, ids->items[i]) && kt_random_below(random, ++seen) == 0)
            pick = ids->items[i];
    if (pick)
        kt_strings_add(chosen, pick);
}
