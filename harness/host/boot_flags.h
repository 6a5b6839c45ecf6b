/* The kernel's command line. */
#ifndef HARNESS_HOST_BOOT_FLAGS_H
#define HARNESS_HOST_BOOT_FLAGS_H

#include <ktoll/text.h>

/* Adds the flags of a command line as the kernel reads it: white space divides them except inside
 * double quotes, and what follows "--" belongs to init. */
void host_flags_split(const char *line, struct kt_strings *flags);

/* Refuses (KT_USAGE) flags that cannot be added to a command line. */
int host_flags_check(const char *line, struct kt_error *error);

/* Adds the flags that the machine under the root was booted with. Returns false if they cannot be
 * read. Names are not hidden. */
bool host_flags_read(const char *root, struct kt_strings *flags);

/* The flag as the kernel understands it: without quotes, and with _ for - in its name. */
KT_ALLOCATES char *host_flag_canonical(const char *flag);

/* Whether the list has the flag, however it is spelled. */
bool host_flags_contain(const struct kt_strings *flags, const char *flag);

/* Whether it is one of the flags known to change speed. */
bool host_flag_affects_speed(const char *flag);

#endif
