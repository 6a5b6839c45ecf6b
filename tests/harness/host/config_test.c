/* The kernel's configuration and the settings, in the system record. */
#include "harness/host/gunzip.h"
#include "harness/host/host.h"
#include "tests/support/system_tree.h"
#include "tests/support/test.h"

#include <ktoll/file.h>
#include <stdlib.h>

#define RELEASE "6.1.0-28-amd64"

static const struct kt_json *tree_record(void)
{
    return test_shell_json("ktoll system --json --root \"$T/root\"");
}

static const char *config_of(const struct kt_json *record)
{
    return kt_json_string(kt_json_get(record, "kernel"), "config", "unknown");
}

TEST(only_set_options_and_harmless_strings_are_kept)
{
    test_system("intel");
    test_system_set("boot/config-" RELEASE,
                    "# Linux/x86 6.1.0 Kernel Configuration\nCONFIG_SMP=y\r\nCONFIG_HZ=250\n"
                    "# CONFIG_KASAN is not set\nCONFIG_KCOV=n\nCONFIG_TUN=m\nCONFIG_LEVEL=-1\n"
                    "CONFIG_CMDLINE=\"token=x\"\nCONFIG_DEFAULT_HOSTNAME=\"box\"\n"
                    "CONFIG_MODULE_SIG_KEY=\"/home/me/key.pem\"\nCONFIG_LOCALVERSION=\"-me\"\n"
                    "CONFIG_LSM=\"yama,bpf\"\nCONFIG_BROKEN=\"\nCONFIG_");
    ck_assert_str_eq(config_of(tree_record()), "SMP HZ=250 TUN=m LEVEL=-1 LSM=yama,bpf");
}

TEST(the_surest_source_wins)
{
    test_system("intel");
    ck_assert_str_eq(config_of(tree_record()), "unknown");
    test_system_set("lib/modules/" RELEASE "/build/.config", "CONFIG_HEADERS=y");
    ck_assert_str_eq(config_of(tree_record()), "HEADERS");
    test_system_set("lib/modules/" RELEASE "/config", "CONFIG_MODULES=y");
    ck_assert_str_eq(config_of(tree_record()), "MODULES");
    test_system_set("boot/config-" RELEASE, "CONFIG_BOOT=y");
    test_system_set("proc/config.gz", "damaged");
    ck_assert_str_eq(config_of(tree_record()), "BOOT");
    assert_status(test_shell("echo CONFIG_PROC=y | gzip -n >\"$T/root/proc/config.gz\""), 0);
    ck_assert_str_eq(config_of(tree_record()), "PROC");
}

TEST_EACH(what_gzip_packs_comes_back_whole_or_not_at_all, 2)
{
    assert_status(
        test_shell("{ cat harness/host/*.c; seq 50000; yes | head -n 999; } >\"$T/text\" && "
                   "gzip -nk%d \"$T/text\"",
                   row ? 9 : 1),
        0);
    struct kt_text packed = {0};
    struct kt_error error;
    assert_ok(kt_read_file(test_path("text.gz"), 1 << 20, &packed, &error), error);
    const char *expected = test_read(test_path("text"));
    char *text = host_gunzip(packed.data, packed.length, strlen(expected));
    ck_assert(text && strcmp(text, expected) == 0);
    ck_assert_ptr_null(host_gunzip(packed.data, packed.length, strlen(expected) - 1));
    ck_assert_ptr_null(host_gunzip(packed.data, packed.length / 2, strlen(expected)));
    free(text);
    kt_text_free(&packed);
}

static const struct {
    const char *image, *file, *expected;
    const char *date; /* of the file; the image is from 2020 */
} layouts[] = {
    {"kernel/vmlinuz", "kernel/config", "SMP", "2021-01-01"},
    {"boot/vmlinuz-6.13.0", "boot/config-6.13.0", "SMP", "2021-01-01"},
    {"boot/vmlinuz-6.13.0.efi", "boot/config-6.13.0", "SMP", "2021-01-01"},
    {"boot/vmlinuz-6.13.0", "boot/config", "unknown", "2019-01-01"},
    {"linux/arch/x86/boot/bzImage", "linux/.config", "SMP", "2019-01-01"},
    {"linux/vmlinux", "linux/.config", "SMP", "2019-01-01"},
    {"linux/arch/arm64/boot/Image.gz", "linux/.config", "unknown", "2021-01-01"},
};

TEST_EACH(an_image_has_the_configuration_beside_it, KT_LENGTH(layouts))
{
    test_system_set(layouts[row].image, "image");
    test_system_set(layouts[row].file, "CONFIG_SMP=y");
    assert_status(test_shell("cd \"$T/root\" && touch -d 2020-01-01 %s && touch -d %s %s && "
                             "ln -s %s link",
                             layouts[row].image, layouts[row].date, layouts[row].file,
                             layouts[row].image),
                  0);
    struct kt_json *record = kt_json_copy(test_json("{\"kernel\": {\"config\": null}}"));
    host_add_image_config(record, test_path("root/link"));
    ck_assert_str_eq(config_of(record), layouts[row].expected);
    kt_json_free(record);
}

TEST(only_chosen_settings_are_recorded)
{
    test_system("intel");
    test_system_set("proc/sys/vm/swappiness", "60");
    test_system_set("proc/sys/net/ipv4/tcp_rmem", "4096\t131072\t6291456");
    test_system_set("proc/sys/net/ipv4/tcp_fastopen_key", "00c0ffee");
    test_system_set("sys/kernel/mm/transparent_hugepage/shmem_enabled", "always [never] deny");
    ck_assert(kt_json_equal(kt_json_get(tree_record(), "settings"),
                            test_json("{\"vm.swappiness\": \"60\","
                                      " \"net.ipv4.tcp_rmem\": \"4096 131072 6291456\","
                                      " \"mm.transparent_hugepage.shmem_enabled\": \"never\"}")));
}
