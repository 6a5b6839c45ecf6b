/* Affinity masks and CPU lists. */
#include <ktoll/cpus.h>

#include <ctype.h>
#include <ktoll/text.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>

/* Far above any kernel's; it only bounds what a typing error can allocate. */
enum { CPU_ID_LIMIT = 1 << 20 };

int kt_cpus_allowed(struct kt_cpus *cpus, struct kt_error *error)
{
    *cpus = (struct kt_cpus){0};
    int cause = EINVAL;
    for (size_t limit = 1024; cause == EINVAL && limit <= CPU_ID_LIMIT; limit *= 2) {
        size_t size_bytes = CPU_ALLOC_SIZE(limit);
        KT_SCOPED_MEMORY cpu_set_t *mask = kt_allocate(1, size_bytes);
        cause = sched_getaffinity(0, size_bytes, mask) < 0 ? errno : 0;
        for (unsigned id = 0; !cause && id < limit; id++)
            if (CPU_ISSET_S(id, size_bytes, mask))
                *KT_APPEND(cpus->ids, cpus->count) = id;
    }
    return cause ? kt_fail_code(error, cause, "sched_getaffinity") : 0;
}

int kt_cpus_confine(const unsigned *ids, size_t count, struct kt_error *error)
{
    size_t limit = 1024;
    for (size_t i = 0; i < count; i++)
        limit = ids[i] >= limit ? ids[i] + 1 : limit;
    size_t size_bytes = CPU_ALLOC_SIZE(limit);
    KT_SCOPED_MEMORY cpu_set_t *mask = kt_allocate(1, size_bytes);
    for (size_t i = 0; i < count; i++)
        CPU_SET_S(ids[i], size_bytes, mask);
    return sched_setaffinity(0, size_bytes, mask) < 0 ? kt_fail_errno(error, "sched_setaffinity")
                                                      : 0;
}

static bool take_id(const char **at, unsigned long *id)
{
    char *end;
    if (!isdigit((unsigned char)**at))
        return false;
    *id = strtoul(*at, &end, 10);
    *at = end;
    return *id < CPU_ID_LIMIT;
}

static int compare_ids(const void *left, const void *right)
{
    unsigned first = *(const unsigned *)left, second = *(const unsigned *)right;
    return (first > second) - (first < second);
}

static bool take_ranges(const char *at, struct kt_cpus *cpus)
{
    do {
        unsigned long first, last;
        if (!take_id(&at, &first))
            return false;
        last = first;
        if (*at == '-') {
            at++;
            if (!take_id(&at, &last) || last < first)
                return false;
        }
        while (first <= last && cpus->count < CPU_ID_LIMIT)
            *KT_APPEND(cpus->ids, cpus->count) = (unsigned)first++;
        if (!*at)
            return true;
    } while (*at++ == ',');
    return false;
}

int kt_cpus_parse(const char *list, struct kt_cpus *cpus, struct kt_error *error)
{
    *cpus = (struct kt_cpus){0};
    if (!take_ranges(list, cpus) || !cpus->ids) {
        free(cpus->ids);
        *cpus = (struct kt_cpus){0};
        return kt_usage(error, "'%s' is not a list of CPUs such as 0-3,8", list);
    }
    qsort(cpus->ids, cpus->count, sizeof *cpus->ids, compare_ids);
    size_t kept = 1;
    for (size_t i = 1; i < cpus->count; i++)
        if (cpus->ids[i] != cpus->ids[kept - 1])
            cpus->ids[kept++] = cpus->ids[i];
    cpus->count = kept;
    return 0;
}

char *kt_cpus_format(const struct kt_cpus *cpus)
{
    struct kt_text text = {0};
    for (size_t first = 0, last; first < cpus->count; first = last + 1) {
        for (last = first; last + 1 < cpus->count && cpus->ids[last + 1] == cpus->ids[last] + 1;)
            last++;
        kt_text_printf(&text, "%s%u", first ? "," : "", cpus->ids[first]);
        if (last > first)
            kt_text_printf(&text, "-%u", cpus->ids[last]);
    }
    return kt_text_take(&text);
}

unsigned kt_cpus_available(void)
{
    struct kt_cpus cpus;
    struct kt_error ignored;
    double count = kt_cpus_allowed(&cpus, &ignored) == 0 ? (double)cpus.count : 1;
    double quota = kt_cpu_quota("");
    free(cpus.ids);
    return (unsigned)(quota > 0 ? fmin(count, ceil(quota)) : count);
}
