/* What the client's and the server's command lines share with iperf3's. */
#ifndef NET_IPERF_FLAGS_H
#define NET_IPERF_FLAGS_H

#include <ktoll/options.h>

struct net_ip_flags {
    bool ipv4, ipv6;
};

/* -4 and -6. */
extern const struct kt_option net_ip_options[];
/* Returns AF_INET, AF_INET6, AF_UNSPEC or -1. */
int net_ip_family(const struct net_ip_flags *flags, struct kt_error *error);

/* A command's `translate`: reads iperf3's other spellings, and refuses SCTP and authentication. */
int net_iperf_translate(struct kt_strings *arguments, struct kt_error *error);

/* Reads -A, "N" or, where the server's may be given, "N,M", and moves to CPU N. Takes NULL. */
int net_iperf_apply_affinity(const char *text, int *server_cpu, struct kt_error *error);

#endif
