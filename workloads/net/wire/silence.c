#include "silence.h"

#include "reader.h"

#include <ktoll/text.h>

int net_silence_check(struct net_silence *silence, uint64_t timeout_ns, uint64_t evidence,
                      double gap_ns, struct kt_error *error)
{
    /* Time during which this process was itself stopped or starved says nothing of the peer. */
    uint64_t now_ns = kt_now_ns(), passed_ns = now_ns - silence->checked_ns;
    if (passed_ns > 3 * NET_SILENCE_CHECK_NS)
        passed_ns = 3 * NET_SILENCE_CHECK_NS;
    bool alive = !silence->checked_ns || evidence != silence->evidence;
    *silence = (struct net_silence){.checked_ns = now_ns,
                                    .silent_ns = alive ? 0 : silence->silent_ns + passed_ns,
                                    .evidence = evidence};
    if ((double)silence->silent_ns < (double)timeout_ns + gap_ns)
        return 0;
    return kt_fail_code(error, ETIMEDOUT, "wait for the peer");
}

int net_explain_failure(const struct kt_address *address, uint64_t timeout_ns, bool remote,
                        struct kt_error *error)
{
    struct kt_address_text server = kt_address_format(address);
    if (error->code == ETIMEDOUT)
        return kt_fail(error,
                       "the server at %s has been silent for %s; check the link and any firewall",
                       server.text, kt_duration((double)timeout_ns / KT_SECOND).text);
    if (net_peer_left(error))
        return kt_fail(error, "the server at %s closed the connection%s", server.text,
                       remote ? "; it has stopped, or its log says why" : "");
    return kt_fail_within(error, "the server at %s", server.text);
}
