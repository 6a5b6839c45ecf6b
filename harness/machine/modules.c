/* Choosing a guest's kernel modules. Dependencies come from the modules themselves, because an
 * unpacked package has no modules.dep. */
#include "agent.h"
#include "elf_file.h"
#include "initramfs.h"

#include <fnmatch.h>
#include <ktoll/file.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_MODULE_BYTES ((size_t)256 << 20)
/* ext4 asks for its checksum by name when it mounts, so that is no dependency. */
#define USUAL_MODULES "crc32c_generic ext4 nvme virtio_pci virtio_blk 8250_pci veth tun wireguard"

enum { MAX_DIRECTORY_DEPTH = 16, MAX_DEPENDENCY_DEPTH = 64 };

struct selection {
    struct initramfs *files;
    const char *release;            /* that is wanted, or NULL */
    struct kt_strings paths, names; /* of every available module, in step */
    struct kt_strings visited, packed;
};

/* From a file's name, in place. The kernel takes - and _ in a module's name as the same. */
static char *make_module_name(char *name)
{
    name[strcspn(name, ".")] = '\0';
    for (char *hyphen = name; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
    return name;
}

/* Links to directories are not followed: "build" and "source" lead to a whole source tree. */
static int survey(struct selection *selection, const char *directory, unsigned depth,
                  struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings entries = {0};
    int result = kt_list_directory(directory, &entries, error);
    for (size_t i = 0; i < entries.count && result == 0; i++) {
        KT_SCOPED_MEMORY char *path = kt_format("%s/%s", directory, entries.items[i]);
        struct stat status;
        if (fnmatch("*.ko?(.xz|.zst|.gz)", entries.items[i], FNM_EXTMATCH) == 0) {
            kt_strings_add(&selection->paths, path);
            kt_strings_add(&selection->names, make_module_name(entries.items[i]));
        } else if (depth < MAX_DIRECTORY_DEPTH && lstat(path, &status) == 0 &&
                   S_ISDIR(status.st_mode)) {
            result = survey(selection, path, depth + 1, error);
        }
    }
    return result;
}

static int read_module(const char *path, struct kt_text *module, struct kt_error *error)
{
    static const struct {
        const char *suffix, *program;
    } packers[] = {{.suffix = ".xz", .program = "xz"},
                   {.suffix = ".zst", .program = "zstd"},
                   {.suffix = ".gz", .program = "gzip"}};
    struct child_tool packer = {.options = "-d -c --", .operand = path};
    for (size_t i = 0; i < KT_LENGTH(packers); i++)
        if (strcmp(strrchr(path, '.'), packers[i].suffix) == 0)
            packer.program = packers[i].program;
    if (!packer.program)
        return kt_read_file(path, MAX_MODULE_BYTES, module, error);
    return child_run_tool(packer, module, error) < 0 ? kt_fail_within(error, "decompress %s", path)
                                                     : 0;
}

/* The first directory that has a module wins. */
static void pack(struct selection *selection, const char *release, const char *name,
                 const struct kt_text *module)
{
    KT_SCOPED_MEMORY char *key = kt_format("%s/%s", release, name);
    KT_SCOPED_MEMORY char *path =
        kt_format(AGENT_MODULES "/%s/%05zu-%s", release, selection->packed.count, name);
    if (!kt_strings_contain(&selection->packed, key))
        initramfs_add(selection->files, path, S_IFREG | 0644, module->data, module->length);
    kt_strings_add(&selection->packed, key);
}

static int select_named(struct selection *selection, const char *names, unsigned depth,
                        struct kt_error *error);

static int select_file(struct selection *selection, size_t index, unsigned depth,
                       struct kt_error *error)
{
    const char *path = selection->paths.items[index];
    if (kt_strings_contain(&selection->visited, path))
        return 0;
    if (depth > MAX_DEPENDENCY_DEPTH)
        return kt_fail(error, "%s: dependencies nest more than %d deep", path,
                       MAX_DEPENDENCY_DEPTH);
    kt_strings_add(&selection->visited, path);

    KT_SCOPED(kt_text_free) struct kt_text module = {0};
    if (read_module(path, &module, error) < 0)
        return -1;
    KT_SCOPED_MEMORY char *release = elf_module_field(module.data, module.length, "vermagic");
    KT_SCOPED_MEMORY char *dependencies = elf_module_field(module.data, module.length, "depends");
    if (!release)
        return kt_fail(error, "%s is not a module of a 64-bit kernel", path);
    release[strcspn(release, " /")] = '\0';
    if (selection->release && strcmp(release, selection->release) != 0)
        return 0;
    if (dependencies && select_named(selection, dependencies, depth + 1, error) < 0)
        return -1;
    pack(selection, release, selection->names.items[index], &module);
    return 0;
}

/* A name that is not available may be built in. If it is not, the guest says what is missing. */
static int select_named(struct selection *selection, const char *names, unsigned depth,
                        struct kt_error *error)
{
    KT_SCOPED(kt_strings_free) struct kt_strings wanted = {0};
    kt_strings_split(&wanted, names, ", ");
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = make_module_name(wanted.items[i]);
        for (size_t k = 0; k < selection->names.count; k++)
            if (strcmp(selection->names.items[k], name) == 0 &&
                select_file(selection, k, depth, error) < 0)
                return -1;
    }
    return 0;
}

int initramfs_add_modules(struct initramfs *files, const struct kt_strings *directories,
                          const char *release, const struct kt_strings *extra_names,
                          struct kt_error *error)
{
    struct selection selection = {.files = files, .release = release};
    int result = 0;
    for (size_t i = 0; i < directories->count && result == 0; i++) {
        size_t before = selection.paths.count;
        KT_SCOPED_MEMORY char *order = kt_format("%s/modules.order", directories->items[i]);
        result = survey(&selection, directories->items[i], 0, error);
        /* A kernel's own directory has none if all is built in. */
        if (result == 0 && selection.paths.count == before && access(order, F_OK) < 0)
            result = kt_usage(error, "there is no kernel module under %s", directories->items[i]);
    }
    if (result == 0)
        result = select_named(&selection, USUAL_MODULES, 0, error);
    for (size_t i = 0; i < extra_names->count && result == 0; i++) {
        KT_SCOPED_MEMORY char *name = make_module_name(kt_copy(extra_names->items[i]));
        if (kt_strings_contain(&selection.names, name))
            result = select_named(&selection, name, 0, error);
        else if (selection.names.count)
            result = kt_usage(error, "the kernel has no module '%s'%s", name,
                              kt_did_you_mean("", name, &selection.names).text);
        else
            result = kt_usage(error, "--load %s needs --modules", name);
    }
    kt_strings_free(&selection.paths);
    kt_strings_free(&selection.names);
    kt_strings_free(&selection.visited);
    kt_strings_free(&selection.packed);
    return result;
}
