/* Which tests to try: a seeded sample, or under `make conditions` all that it names. */
#ifndef TESTS_CONDITIONS_CHOICE_H
#define TESTS_CONDITIONS_CHOICE_H

#include <ktoll/random.h>
#include <ktoll/text.h>

bool choice_is_thorough(void);
/* False if CONDITIONS= leaves this one out. */
bool choice_includes(const char *condition);
/* From SEED=, or a fixed seed. */
struct kt_random choice_random(uint64_t stream);
/* Adds the ids of the tests to choose from. Call it before entering the stage. */
void choice_catalogue(struct kt_strings *ids);
/* Adds a random one of those that match the glob, if there is any. */
void choice_pick(struct kt_strings *chosen, const struct kt_strings *ids, const char *glob,
                 struct kt_random *random);
/* A NULL glob matches nothing. */
bool choice_matches(const char *glob, const char *text);

#endif
