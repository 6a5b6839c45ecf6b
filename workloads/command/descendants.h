/* All that this process has started, directly or not. It must be a subreaper, or orphans escape. */
#ifndef WORKLOADS_COMMAND_DESCENDANTS_H
#define WORKLOADS_COMMAND_DESCENDANTS_H

#include <stddef.h>
#include <sys/types.h>

/* Returns how many there are. The caller frees the list. */
size_t descendants_list(pid_t **list);

#endif
