/* Memory: how much there is, how much this process may have, and the huge-page mode. */
#include "harness/base/cgroup.h"
#include "parts.h"
#include "tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The choice in brackets: "always [madvise] never". */
static char *read_choice(const char *root, const char *path)
{
    char *choices = host_read(root, path);
    const char *bracket = choices ? strchr(choices, '[') : NULL;
    char *choice = bracket ? kt_copy_bytes(bracket + 1, strcspn(bracket + 1, "]")) : NULL;
    free(choices);
    return choice;
}

void host_add_memory(struct kt_json *record, const char *root)
{
    struct kt_json *memory = kt_json_put_object(record, "memory");
    char *sizes = host_read(root, "/proc/meminfo");
    kt_json_put_number(memory, "total_bytes", host_field_number(sizes, "MemTotal") * 1024);
    kt_json_put_number(memory, "swap_bytes", host_field_number(sizes, "SwapTotal") * 1024);
    kt_json_put_number(memory, "limit_bytes", kt_memory_limit_bytes(root));
    kt_json_put_number(memory, "page_bytes", *root ? NAN : (double)sysconf(_SC_PAGESIZE));
    host_put_owned(memory, "huge_pages",
                   read_choice(root, "/sys/kernel/mm/transparent_hugepage/enabled"));
    host_put_owned(memory, "huge_pages_defrag",
                   read_choice(root, "/sys/kernel/mm/transparent_hugepage/defrag"));
    free(sizes);
}
