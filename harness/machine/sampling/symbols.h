/* The running kernel's functions, from /proc/kallsyms. */
#ifndef HARNESS_MACHINE_SAMPLING_SYMBOLS_H
#define HARNESS_MACHINE_SAMPLING_SYMBOLS_H

#include <ktoll/text.h>

/* Start from {0}. */
struct symbols {
    struct symbol {
        uint64_t address;
        const char *name;   /* without a compiler's suffix */
        const char *module; /* "" for the kernel proper */
    } * items;
    size_t count;        /* 0 where the kernel shows no addresses */
    const char **names;  /* sorted; made on first use */
    struct kt_text text; /* that the names point into */
    char *modules;       /* that were loaded when it was read */
};

/* Reads them, unless the same modules are loaded as the last time. The root is "" but in tests. */
void symbols_refresh(struct symbols *symbols, const char *root);
/* The function that holds the address, or NULL. */
const char *symbols_resolve(const struct symbols *symbols, uint64_t address);
bool symbols_have(struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);

#endif
