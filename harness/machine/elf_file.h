/* The little that ktoll needs to know about 64-bit ELF files. Any bytes are safe to pass. */
#ifndef HARNESS_MACHINE_ELF_FILE_H
#define HARNESS_MACHINE_ELF_FILE_H

#include <ktoll/text.h>

/* Each of these is for the caller to free, or NULL if the file has none. */

/* The path of a program's dynamic loader. */
char *elf_interpreter(const char *file, size_t size_bytes);
/* The family that a workload program's note names. It lies within the first few pages. */
char *elf_family(const char *file, size_t size_bytes);
/* A field of a kernel module's .modinfo, such as "depends". */
char *elf_module_field(const char *file, size_t size_bytes, const char *name);

#endif
