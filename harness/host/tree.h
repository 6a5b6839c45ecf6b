/* Reading /proc, /sys and /etc under a root, which is "" for this machine. */
#ifndef HARNESS_HOST_TREE_H
#define HARNESS_HOST_TREE_H

#include <ktoll/json.h>

#define HOST_CPU_DIRECTORY "/sys/devices/system/cpu"

/* A file's trimmed text, for the caller to free; NULL if it is missing or empty. */
char *host_read(const char *root, const char *path);
/* The same, but of "always [madvise] never" only the choice in brackets. */
char *host_read_choice(const char *root, const char *path);
/* The number that a file starts with, or NaN. */
double host_read_number(const char *root, const char *path);
bool host_exists(const char *root, const char *path);

/* The value on the first line that reads "NAME: value", "NAME=value" or "NAME value", for the
 * caller to free; NULL if there is none, or no text. */
char *host_field(const char *text, const char *name);
/* The same as a number, or NaN. */
double host_field_number(const char *text, const char *name);

/* Sets a member to a string or NULL, and frees the string. */
void host_put_owned(struct kt_json *object, const char *key, char *string);

#endif
