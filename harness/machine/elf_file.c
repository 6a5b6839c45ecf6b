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
        return (struct bytes){.data = ""};
    return (struct bytes){.data = whole.data + offset, .size = size};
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

/* Finds the next segment of that type, from *index on. */
static bool next_segment(struct bytes file, uint32_t type, size_t *index, struct bytes *contents)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    while (read_header(file, &header) && *index < header.e_phnum &&
           read_entry(file, header.e_phoff, (*index)++, &segment, sizeof segment)) {
        *contents = slice(file, segment.p_offset, segment.p_filesz);
        if (segment.p_type == type)
            return true;
    }
    return false;
}

static char *copy_string(struct bytes text)
{
    return kt_copy_bytes(text.data, strnlen(text.data, text.size));
}

char *elf_interpreter(const char *file, size_t size_bytes)
{
    struct bytes whole = {.data = file, .size = size_bytes}, path;
    return next_segment(whole, PT_INTERP, &(size_t){0}, &path) ? copy_string(path) : NULL;
}

char *elf_family(const char *file, size_t size_bytes)
{
    enum { FAMILY_NOTE = 1 };
    static const char owner[] = "ktoll";
    struct bytes whole = {.data = file, .size = size_bytes}, notes;
    for (size_t index = 0; next_segment(whole, PT_NOTE, &index, &notes);) {
        Elf64_Nhdr note;
        for (uint64_t at = 0; read_entry(notes, at, 0, &note, sizeof note);) {
            struct bytes name = slice(notes, at + sizeof note, note.n_namesz);
            at += sizeof note + ((uint64_t)note.n_namesz + 3) / 4 * 4;
            if (note.n_type == FAMILY_NOTE && name.size == sizeof owner &&
                memcmp(name.data, owner, sizeof owner) == 0)
                return copy_string(slice(notes, at, note.n_descsz));
            at += ((uint64_t)note.n_descsz + 3) / 4 * 4;
        }
    }
    return NULL;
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
    return (struct bytes){.data = ""};
}

char *elf_module_field(const char *file, size_t size_bytes, const char *name)
{
    struct bytes fields =
        find_section((struct bytes){.data = file, .size = size_bytes}, ".modinfo");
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
