/* Memory: how much there is, how much this process may have, and the huge-page mode. */
#include "harness/base/cgroup.h"
#include "parts.h"
#include "tree.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

void host_add_memory(struct kt_json *record, const char *root)
{
    struct kt_json *memory = kt_json_put_object(record, "memory");
    char *sizes = host_read(root, "/proc/meminfo");
    kt_json_put_number(memory, "total_bytes", host_field_number(sizes, "MemTotal") * 1024);
    kt_json_put_number(memory, "swap_bytes", host_field_number(sizes, "SwapTotal") * 1024);
    kt_json_put_number(memory, "limit_bytes", kt_memory_limit_bytes(root));
    kt_json_put_number(memory, "page_bytes", *root ? NAN : (double)sysconf(_SC_PAGESIZE));
    host_put_owned(memory, "huge_pages",
                   host_read_choice(root, "/sys/kernel/mm/transparent_hugepage/enabled"));
    host_put_owned(memory, "huge_pages_defrag",
                   host_read_choice(root, "/sys/kernel/mm/transparent_hugepage/defrag"));
    free(sizes);
}
