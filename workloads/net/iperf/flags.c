#include "flags.h"

#include <ktoll/cpus.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

const struct kt_option net_ip_options[] = {
    {"version4", KT_FLAG(struct net_ip_flags, ipv4), .letter = '4', .help = "use IPv4 only"},
    {"version6", KT_FLAG(struct net_ip_flags, ipv6), .letter = '6', .help = "use IPv6 only"},
    {0},
};

int net_ip_family(const struct net_ip_flags *flags, struct kt_error *error)
{
    if (flags->ipv4 && flags->ipv6)
        return kt_usage(error, "-4 and -6 exclude each other");
    return flags->ipv4 ? AF_INET : flags->ipv6 ? AF_INET6 : AF_UNSPEC;
}

static bool is_option(const char *word, const char *name)
{
    return kt_starts_with(word, name) && strchr("=", word[strlen(name)]);
}

int net_iperf_translate(struct kt_strings *arguments, struct kt_error *error)
{
    static const char *const spellings[][2] = {{"--client", "--connect"},
                                               {"--bandwidth", "--bitrate"},
                                               {"--linux-congestion", "--congestion"}};
    static const char *const refused[][2] = {
        {"--sctp", "SCTP"},
        {"--nstreams", "SCTP"},
        {"--xbind", "SCTP"},
        {"-X", "SCTP"},
        {"--username", "authentication"},
        {"--rsa-public-key-path", "authentication"},
        {"--rsa-private-key-path", "authentication"},
        {"--authorized-users-path", "authentication"},
        {"--time-skew-threshold", "authentication"},
        {"--use-pkcs1-padding", "authentication"},
    };
    for (size_t word = 0; word < arguments->count; word++) {
        char **item = &arguments->items[word];
        for (size_t i = 0; i < KT_LENGTH(refused); i++)
            if (is_option(*item, refused[i][0]))
                return kt_usage(error, "%s: %s is not supported; that needs iperf3 at both ends",
                                refused[i][0], refused[i][1]);
        for (size_t i = 0; i < KT_LENGTH(spellings); i++) {
            if (!is_option(*item, spellings[i][0]))
                continue;
            char *ours = kt_format("%s%s", spellings[i][1], *item + strlen(spellings[i][0]));
            free(*item);
            *item = ours;
        }
    }
    return 0;
}

/* Returns -1 unless the text starts with a CPU's number. */
static int read_cpu(const char **text)
{
    size_t digits = strspn(*text, "0123456789");
    long number = digits && digits < 6 ? strtol(*text, NULL, 10) : -1;
    *text += digits;
    return (int)number;
}

int net_iperf_apply_affinity(const char *text, int *server_cpu, struct kt_error *error)
{
    if (!text)
        return 0;
    const char *rest = text;
    int cpu = read_cpu(&rest), second = 0;
    if (server_cpu && *rest == ',') {
        rest++;
        second = *server_cpu = read_cpu(&rest);
    }
    if (cpu < 0 || second < 0 || *rest)
        return kt_usage(error, "-A takes a CPU's number%s, not '%s'",
                        server_cpu ? ", or the client's and the server's as N,M" : "", text);
    if (kt_cpus_confine(&(unsigned){(unsigned)cpu}, 1, error))
        return kt_fail_within(error, "-A %d", cpu);
    return 0;
}
