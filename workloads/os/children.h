/* A pass of child processes, for create-processes and launch-programs. */
#ifndef OS_CHILDREN_H
#define OS_CHILDREN_H

#include "passes.h"

int os_prepare_children(struct kt_worker *worker);
/* Each child executes the state's program or, without one, exits at once. */
int os_run_children(struct kt_worker *worker, uint64_t count);

#endif
