#include "symbols.h"

#include "harness/host/tree.h"
#include <ktoll/file.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, LONGEST_FUNCTION_BYTES = 128 << 10, MAX_LIST_BYTES = 256 << 20 };

/* "NAME ADDRESS" of each, without the counts of their users, which keep changing. */
static char *loaded_modules(const char *root)
{
    struct kt_text modules = {0};
    KT_SCOPED_MEMORY char *list = host_read(root, "/proc/modules");
    for (char *rest = list, *line; (line = strsep(&rest, "\n"));) {
        const char *address = strstr(line, " 0x");
        kt_text_printf(&modules, "%.*s%s\n", (int)strcspn(line, " "), line, address ? address : "");
    }
    return kt_text_take(&modules);
}

/* "ADDRESS TYPE NAME", and "\t[MODULE]". */
static void add_line(struct symbols *symbols, char *line)
{
    char *rest;
    uint64_t address = strtoull(line, &rest, 16);
    if (!address || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
        return;
    rest += 3;
    char *name = strsep(&rest, "\t");
    /* Programs of BPF come and go, and seccomp's, which have no symbols, lie between them. */
    if (*name == '$' || *name == '.' || (rest && strcmp(rest, "[bpf]") == 0))
        return;
    /* The padding before a function holds its share of a mitigation, if it holds anything. */
    if (kt_starts_with(name, "__pfx_") || kt_starts_with(name, "__cfi_"))
        name += strlen("__pfx_");
    *strchrnul(name, '.') = '\0';
    *KT_APPEND(symbols->items, symbols->count) =
        (struct symbol){.address = address, .name = name, .module = rest ? rest : ""};
}

/* The linker's marks for sections, and the entries for other ABIs, which share an address with the
 * function that a reader knows. */
static bool is_alias(const char *name)
{
    const char *last_word = strrchr(name, '_');
    return kt_starts_with(name, "__ia32_") || kt_starts_with(name, "__do_sys_") ||
           (*name == '_' && (strcmp(last_word, "_start") == 0 || strcmp(last_word, "_end") == 0 ||
                             strcmp(last_word, "_array") == 0 || strstr(last_word, "text")));
}

/* Of those at one address, the name to use comes last, and is the same in every boot. */
static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    int order = is_alias(b->name) - is_alias(a->name);
    return order ? order : strcmp(b->name, a->name);
}

void symbols_refresh(struct symbols *symbols, const char *root)
{
    char *modules = loaded_modules(root);
    if (symbols->modules && strcmp(symbols->modules, modules) == 0) {
        free(modules);
        return;
    }
    struct kt_error ignored;
    KT_SCOPED_MEMORY char *path = kt_format("%s/proc/kallsyms", root);
    symbols_free(symbols);
    symbols->modules = modules;
    if (kt_read_file(path, MAX_LIST_BYTES, &symbols->text, &ignored) == 0)
        for (char *rest = symbols->text.data, *line; (line = strsep(&rest, "\n"));)
            add_line(symbols, line);
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof *symbols->items, by_address);
}

/* The list gives no sizes. Generated code, which has no symbols, is on pages of its own, so the
 * last function of a stretch of text reaches only to the end of its page. */
static uint64_t reach_bytes(const struct symbols *symbols, const struct symbol *symbol)
{
    const struct symbol *next = symbol + 1;
    if (next < symbols->items + symbols->count && strcmp(next->module, symbol->module) == 0 &&
        next->address - symbol->address <= LONGEST_FUNCTION_BYTES)
        return next->address - symbol->address;
    return PAGE_BYTES - symbol->address % PAGE_BYTES;
}

const char *symbols_resolve(const struct symbols *symbols, uint64_t address)
{
    size_t above = 0;
    for (size_t end = symbols->count; above < end;) {
        size_t middle = above + (end - above) / 2;
        if (symbols->items[middle].address <= address)
            above = middle + 1;
        else
            end = middle;
    }
    if (!above)
        return NULL;
    const struct symbol *symbol = &symbols->items[above - 1];
    return address - symbol->address < reach_bytes(symbols, symbol) ? symbol->name : NULL;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

bool symbols_have(struct symbols *symbols, const char *name)
{
    if (!symbols->names) {
        symbols->names = kt_allocate(symbols->count + 1, sizeof *symbols->names);
        for (size_t i = 0; i < symbols->count; i++)
            symbols->names[i] = symbols->items[i].name;
        qsort(symbols->names, symbols->count, sizeof *symbols->names, by_name);
    }
    return bsearch(&name, symbols->names, symbols->count, sizeof *symbols->names, by_name);
}

void symbols_free(struct symbols *symbols)
{
    free(symbols->items);
    free(symbols->names);
    free(symbols->modules);
    kt_text_free(&symbols->text);
    *symbols = (struct symbols){0};
}
