/* What a result may hold of text that a user typed or a program wrote: no host or user name, no
 * secret, and with --anonymous no path or argument. Each function returns a copy to free. */
#ifndef HARNESS_EXPERIMENT_PRIVACY_H
#define HARNESS_EXPERIMENT_PRIVACY_H

#include <ktoll/text.h>

/* Start from {0}. */
struct privacy {
    bool anonymous;
    struct kt_strings paths;
    struct kt_strings secrets; /* each shows as <hidden N>, so that sides stay distinguishable */
};

/* Only a path that is known can be found whole when it is relative or holds spaces. */
void privacy_add_path(struct privacy *privacy, const char *path);
void privacy_free(struct privacy *privacy);

/* These two learn the secrets and paths in what they are given. */
KT_ALLOCATES char *privacy_change(struct privacy *privacy, const char *change);
KT_ALLOCATES char *privacy_option(struct privacy *privacy, const char *name, const char *value);
/* A reason or a note. */
KT_ALLOCATES char *privacy_text(const struct privacy *privacy, const char *text);

#endif
