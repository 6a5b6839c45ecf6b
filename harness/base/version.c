#include <ktoll/version.h>

#include <gnu/libc-version.h>
#include <ktoll/memory.h>
#include <lz4.h>
#include <stdlib.h>
#include <sys/auxv.h>

#ifndef KT_BUILD_FLAGS
#define KT_BUILD_FLAGS ""
#endif

#ifdef __clang__
#define COMPILER "clang %d.%d.%d", __clang_major__, __clang_minor__, __clang_patchlevel__
#else
#define COMPILER "gcc %d.%d.%d", __GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__
#endif

struct kt_json *kt_build_record(void)
{
    struct kt_json *build = kt_json_new(KT_JSON_OBJECT);
    char *compiler = kt_format(COMPILER), *libc = kt_format("glibc %s", gnu_get_libc_version());
    kt_json_put_string(build, "version", KT_VERSION);
    kt_json_put_string(build, "compiler", compiler);
    kt_json_put_string(build, "flags", KT_BUILD_FLAGS);
    kt_json_put_string(build, "libc", libc);
    kt_json_put_string(build, "lz4", LZ4_versionString());
    /* AT_BASE is the dynamic loader's address. */
    kt_json_put_string(build, "link", getauxval(AT_BASE) ? "dynamic" : "static");
    free(compiler);
    free(libc);
    return build;
}
