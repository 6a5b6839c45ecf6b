#include "elf_file.h"

#include <elf.h>
#include <string.h>

struct bytes {
    const char *data;
    size_t size;
};

/* Empty unless all of it lies inside. */
static struct bytes slice(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset)
        return (struct bytes){"", 0};
    return (struct bytes){whole.data + offset, size};
}

static bool read_entry(struct bytes file, uint64_t table, size_t index, void *entry, size_t size)
{
    struct bytes found = slice(slice(file, table, (index + 1) * size), index * size, size);
    memcpy(entry, found.data, found.size);
    return found.size == size;
}

static bool read_header(struct bytes file, Elf64_Ehdr *header)
{
    return read_entry(file, 0, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64;
}

bool boots_elf_is_static(const char *file, size_t size_bytes)
{
    struct bytes whole = {file, size_bytes};
    Elf64_Ehdr header;
    if (!read_header(whole, &header))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!read_entry(whole, header.e_phoff, i, &segment, sizeof segment) ||
            segment.p_type == PT_INTERP)
            return false;
    }
    return header.e_phnum > 0;
}

static struct bytes find_section(struct bytes file, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (read_header(file, &header) &&
        read_entry(file, header.e_shoff, header.e_shstrndx, &section, sizeof section)) {
        struct bytes names = slice(file, section.sh_offset, section.sh_size);
        for (size_t i = 0; i < header.e_shnum; i++) {
            if (!read_entry(file, header.e_shoff, i, &section, sizeof section))
                break;
            struct bytes found = slice(names, section.sh_name, strlen(name) + 1);
            if (found.size && memcmp(found.data, name, found.size) == 0)
                return slice(file, section.sh_offset, section.sh_size);
        }
    }
    return (struct bytes){"", 0};
}

char *boots_module_field(const char *file, size_t size_bytes, const char *name)
{
    struct bytes fields = find_section((struct bytes){file, size_bytes}, ".modinfo");
    size_t name_length = strlen(name);
    for (size_t offset = 0; offset < fields.size;) {
        const char *field = fields.data + offset;
        size_t length = strnlen(field, fields.size - offset);
        if (length > name_length && field[name_length] == '=' &&
            memcmp(field, name, name_length) == 0)
            return kt_copy_bytes(field + name_length + 1, length - name_length - 1);
        offset += length + 1;
    }
    return NULL;
}
