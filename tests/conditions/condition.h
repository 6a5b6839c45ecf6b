/* The conditions of strangers' machines. Each is made on the stage, and ends with the test. */
#ifndef TESTS_CONDITIONS_CONDITION_H
#define TESTS_CONDITIONS_CONDITION_H

#include "stage.h"

enum { CONDITION_COUNT = 19 };

/* Globs here take @(a|b). Any member but the name may be NULL. */
struct condition {
    const char *name;
    /* In the test's process. Returns why this machine cannot make the condition, or NULL. */
    const char *(*prepare)(void);
    /* In the child that becomes ktoll. */
    void (*enter)(void);
    void (*undo)(void);
    const char *scratch, *setting;
    /* What the reason of a test without a score may be. */
    const char *cause;
    /* The tests that cannot do their work in it, so that a score would be a wrong one. */
    const char *impossible;
    /* Text in the result, as one line of JSON, that shows the condition. */
    const char *evidence;
    bool breaks_sanitizers;
};

extern const struct condition conditions[CONDITION_COUNT];

#endif
