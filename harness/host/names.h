/* The names that must stay out of a result, and the hash that stands in for them. */
#ifndef HARNESS_HOST_NAMES_H
#define HARNESS_HOST_NAMES_H

#include <ktoll/text.h>

struct host_names {
    struct kt_strings hosts, users, homes;
};

/* The names of the machine under the root, and those of whoever runs this process. */
struct host_names host_names_find(const char *root);
void host_names_free(struct host_names *names);

/* A copy of the text without them; NULL for NULL. */
char *host_names_hide(const struct host_names *names, const char *text);

/* The same for a boot flag or a mount option. The part before "=" stays, and a value that may name
 * some other machine or person, or hold a secret, is dropped whole. */
KT_ALLOCATES char *host_names_hide_setting(const struct host_names *names, const char *setting);

/* 16 hex digits, from KTOLL_HOST if that is set, else from the machine id and the host name. */
KT_ALLOCATES char *host_identity(const char *root);

#endif
