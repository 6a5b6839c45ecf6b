/* Scratch space: a uniquely named directory with a marker file, which its owner keeps locked. A
 * marked directory whose lock is free belongs to a dead process and may be removed. */
#ifndef KTOLL_SCRATCH_H
#define KTOLL_SCRATCH_H

#include <ktoll/error.h>

struct kt_scratch {
    char *root; /* the marked directory */
    char *path; /* an empty directory inside it, absolute: the space to use */
    int lock;
};

/* TMPDIR if it is set, else the first writable one of /var/tmp, /tmp and the current directory. */
const char *kt_scratch_default_parent(void);

/* Sweeps the parent (NULL for the default), then makes new space in it. */
int kt_scratch_create(struct kt_scratch *scratch, const char *parent, struct kt_error *error);
/* Does nothing on a zeroed or already removed one. */
int kt_scratch_remove(struct kt_scratch *scratch, struct kt_error *error);
/* Removes what this user's dead ktoll processes left in the parent. */
void kt_scratch_sweep(const char *parent);

#endif
