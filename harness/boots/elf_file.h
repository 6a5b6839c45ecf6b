/* The little that guests need to know about 64-bit ELF files. Any bytes are safe to pass. */
#ifndef HARNESS_BOOTS_ELF_FILE_H
#define HARNESS_BOOTS_ELF_FILE_H

#include <ktoll/text.h>

/* Whether it is a program that needs no dynamic loader. */
bool boots_elf_is_static(const char *file, size_t size_bytes);

/* A field of a kernel module's .modinfo, such as "depends", for the caller to free; or NULL. */
char *boots_module_field(const char *file, size_t size_bytes, const char *name);

#endif
