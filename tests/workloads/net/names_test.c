/* Host names, in namespaces where /etc/hosts and the only name server are the test's own. With
 * KTOLL_STATIC_NET naming a static ktoll-net, that runs in a root that holds no library. */
#include "peers.h"

#include <ktoll/file.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool become_root(void)
{
    unsigned user = geteuid(), group = getegid();
    return user == 0 || (unshare(CLONE_NEWUSER) == 0 &&
                         test_shell("cd /proc/%d && echo 0 %u 1 >uid_map && echo deny >setgroups &&"
                                    " echo 0 %u 1 >gid_map",
                                    getpid(), user, group)
                                 .status == 0);
}

static bool isolate(void)
{
    static const char *const files[][2] = {
        {"etc/hosts", "::1 twice.test\n127.0.0.1 twice.test listed.test\n"},
        {"etc/resolv.conf", "nameserver 127.0.0.1\n"},
        {"etc/nsswitch.conf", "hosts: files dns\n"},
    };
    struct ifreq up = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    if (!become_root() || unshare(CLONE_NEWNET | CLONE_NEWNS) ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
        ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &up))
        return false;
    /* The host's caching daemon would answer from outside the namespace. */
    mount("none", "/var/run/nscd", "tmpfs", 0, NULL);
    test_shell("mkdir $T/etc");
    for (size_t i = 0; i < KT_LENGTH(files); i++) {
        char target[32];
        snprintf(target, sizeof target, "/%s", files[i][0]);
        if (mount(test_write(files[i][0], files[i][1]), target, NULL, MS_BIND, NULL))
            return false;
    }
    return true;
}

/* Knows that asked.test is 127.0.0.1, and that no other name exists. */
static void answer_queries(int socket)
{
    static const char name[] = "\5asked\4test";
    static const uint8_t record[] = {0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, 127, 0, 0, 1};
    enum { HEADER_BYTES = 12, NO_SUCH_NAME = 3, TYPE_A = 1 };
    for (;;) {
        uint8_t packet[600] = {0};
        struct kt_address asker = {.length = sizeof asker.ipv4};
        if (recvfrom(socket, packet, 512, 0, &asker.any, &asker.length) < HEADER_BYTES)
            _exit(1);
        const char *question = (const char *)packet + HEADER_BYTES;
        size_t length = HEADER_BYTES + strlen(question) + 1 + 4;
        bool known = strcmp(question, name) == 0, found = known && packet[length - 3] == TYPE_A;
        packet[2] = 0x85;
        packet[3] = 0x80 | (known ? 0 : NO_SUCH_NAME);
        packet[7] = found;
        packet[11] = 0;
        memcpy(packet + length, record, sizeof record);
        sendto(socket, packet, length + found * sizeof record, 0, &asker.any, asker.length);
    }
}

static void start_name_server(void)
{
    struct kt_error error;
    struct kt_address address;
    kt_address_parse("127.0.0.1", 53, &address);
    int socket = kt_listen(&address, SOCK_DGRAM, &error);
    ck_assert_msg(socket >= 0, "%s", error.message);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        answer_queries(socket);
    }
    kt_close(&socket);
}

TEST(names_come_from_the_hosts_file_and_from_dns)
{
    if (!isolate()) {
        test_cannot_run("it needs root or user namespaces, and the resolver's files");
        return;
    }
    start_name_server();
    setenv("RESOLV_MULTI", "on", 1); /* as /etc/host.conf usually says */
    struct server server = start_server("--bind listed.test");
    const char *program = "ktoll-net";
    if (getenv("KTOLL_STATIC_NET")) {
        /* A static program must not try the modules that this file names. */
        test_write("etc/nsswitch.conf", "hosts: mymachines\n");
        ck_assert_int_eq(test_shell("cp \"$KTOLL_STATIC_NET\" $T/ktoll-net").status, 0);
        program = "PATH=$PATH:/usr/sbin chroot $T /ktoll-net";
    }
    /* The server is not at the first address of twice.test. */
    const char *names[] = {"listed.test", "twice.test", "asked.test", "unknown.test"};
    for (size_t i = 0; i < KT_LENGTH(names); i++) {
        struct test_output output =
            test_shell("%s tcp-latency -c %s:%u --time 5ms", program, names[i], server.port);
        assert_status(output, i < 3 ? 0 : 1);
        assert_contains(i < 3 ? output.out : output.err,
                        i < 3 ? "server: 127.0.0.1:" : "look up the host 'unknown.test'");
    }
    stop_server(server);
}
