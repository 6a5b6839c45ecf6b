/* What was built, and with what. */
#ifndef KTOLL_VERSION_H
#define KTOLL_VERSION_H

#include <ktoll/json.h>

#define KT_VERSION "0.1.0"

/* Of workload results and result files. */
#define KT_FORMAT 1

/* An object of strings: version, compiler, flags, libc, lz4, link ("static" or "dynamic"). */
struct kt_json *kt_build_record(void);

#endif
