/* The protocol and the commands, without sockets, and against Redis itself. */
#include "servers.h"

#include "workloads/resp/server/session.h"
#include <ktoll/random.h>

#define REFUSED "-ERR Protocol error: "

static const struct {
    const char *requests, *replies;
} conversations[] = {
    {"PING\r\nping hello\n\r\n*0\r\n*2\r\n$4\r\nEcHo\r\n$4\r\na\r\nb\r\n",
     "+PONG\r\n$5\r\nhello\r\n$4\r\na\r\nb\r\n"},
    {"GET k\nSET k v\nSET k longer\nGET k\nDEL k k other\nGET k\n",
     "$-1\r\n+OK\r\n+OK\r\n$6\r\nlonger\r\n:1\r\n$-1\r\n"},
    {"MSET a 1 b 2 a 3\nDBSIZE\nINCR a\nFLUSHALL\nDBSIZE\n", "+OK\r\n:2\r\n:4\r\n+OK\r\n:0\r\n"},
    {"LPUSH l b a\nRPUSH l c\nLRANGE l 1 -1\nRPOP l\nLPOP l 5\nDBSIZE\n",
     ":2\r\n:3\r\n*2\r\n$1\r\nb\r\n$1\r\nc\r\n$1\r\nc\r\n*2\r\n$1\r\na\r\n$1\r\nb\r\n:0\r\n"},
    {"ECHO \"a b\\x41\\n\\\"\"\nECHO 'it\\'s \\n'\nECHO \"\"\n",
     "$6\r\na bA\n\"\r\n$7\r\nit's \\n\r\n$0\r\n\r\n"},
    {"*1\r\n$6\r\nx\r\n+OK\r\nPING\n", "-ERR unknown command 'x??+OK'\r\n+PONG\r\n"},
    {"MSET a 1 b\n", "-ERR wrong number of arguments for 'mset' command\r\n"},
    {"XADD s * f v\nXADD s * f v g w\nXADD s 1-1 f v\nXADD s * f v g\nGET s\n",
     "$3\r\n7-0\r\n$3\r\n7-1\r\n-ERR only XADD with the id * and no options is supported\r\n"
     "-ERR wrong number of arguments for 'xadd' command\r\n"
     "-WRONGTYPE Operation against a key holding the wrong kind of value\r\n"},
    {"HELLO 3\nCLIENT SETINFO lib-name x\nCOMMAND INFO post\n",
     "-NOPROTO unsupported protocol version\r\n+OK\r\n*1\r\n$-1\r\n"},
    {"QUIT\nPING\n", "+OK\r\n"},
    {"POST / HTTP/1.1\r\n\r\nPING\r\n", ""},
    {"PING\n*x\r\nPING\n", "+PONG\r\n" REFUSED "invalid multibulk length\r\n"},
    {"*99999999999999999999999999", REFUSED "invalid multibulk length\r\n"},
    {"*65537\r\n", REFUSED "the request has more than 65536 arguments\r\n"},
    {"*1\r\n$16777216\r\n", REFUSED "the request is larger than 16 MiB\r\n"},
    {"*1\r\n$-1\r\n", REFUSED "invalid bulk length\r\n"},
    {"*1\r\n*1\r\n", REFUSED "expected '$'\r\n"},
    {"*1\r\n$2\r\nPING\r\n", REFUSED "an argument is longer than its stated length\r\n"},
    {"ECHO \"open\n", REFUSED "unbalanced quotes in request\r\n"},
};

/* Each conversation arrives whole, and then byte by byte. */
TEST_EACH(requests_get_their_replies_however_they_are_cut, 2 * KT_LENGTH(conversations))
{
    const char *requests = conversations[row / 2].requests;
    size_t length = strlen(requests), piece_bytes = row % 2 ? 1 : length;
    struct resp_store *store = resp_store_create(UINT64_MAX, 1);
    struct resp_session session = {.unix_ms = 7};
    for (size_t at = 0; at < length; at += piece_bytes) {
        kt_buffer_append(&session.input, requests + at, piece_bytes);
        ck_assert(!resp_session_serve(&session, store));
    }
    kt_buffer_append(&session.output, "", 1);
    ck_assert_str_eq(kt_buffer_data(&session.output), conversations[row / 2].replies);
    resp_store_clear(store);
    ck_assert_uint_eq(resp_store_account(store)->used_bytes, 0);
    resp_session_free(&session);
    resp_store_free(store);
}

#define PICK(random, array) (array)[kt_random_below(random, KT_LENGTH(array))]

/* K is a key, V a value and N a number; L, S, H and Z are keys of one kind. Pushes outnumber pops,
 * so lists span many chunks. */
static void add_random_command(struct kt_text *script, struct kt_random *random)
{
    static const char *const forms[] = {
        "LPUSH L V V V",  "RPUSH L V V V", "LPUSH L V",     "RPUSH L V",      "LPOP L",
        "RPOP L",         "LPOP L N",      "RPOP L N",      "LRANGE L N N",   "LLEN L",
        "GET L",          "INCR L",        "SET K V",       "SET K N",        "MSET K V K N",
        "GET K",          "INCR K",        "DEL K K",       "LPUSH K V",      "RPOP K",
        "LRANGE K N N",   "LLEN K",        "DBSIZE",        "ECHO V",         "GET",
        "LPOP K N",       "SET K V V",     "PING V",        "MSET K V K",     "ZADD Z N V N V",
        "ZADD Z N K N K", "ZADD Z N K",    "ZADD Z N K N",  "ZADD K N V",     "ZPOPMIN Z",
        "ZPOPMIN Z N",    "ZPOPMIN K",     "ZPOPMIN K N N", "HSET H K V K V", "HSET K K V",
        "HSET H K V K",   "SADD S K V K",  "SPOP L",        "SPOP Z N",       "SPOP H N N",
        "SPOP K",         "SADD K M"};
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "-1",
                                          "-3",
                                          "7",
                                          "-40",
                                          "9223372036854775807",
                                          "-9223372036854775808",
                                          "01",
                                          "0.1",
                                          "-inf",
                                          "nan",
                                          "1e999",
                                          "+1",
                                          "-0",
                                          "x",
                                          "9223372036854775808"};
    static const int lengths[] = {1, 1, 3, 3, 20, 254, 255, 256, 9000};
    const char *form = PICK(random, forms), *arguments = form + strcspn(form, " ");
    kt_text_add_bytes(script, form, (size_t)(arguments - form));
    for (; *arguments; arguments += 2) {
        int choice = (int)kt_random_below(random, 1000);
        const char *number = PICK(random, numbers);
        /* Whether Redis keeps the sign of a score of -0 depends on the size of the set. */
        if (kt_starts_with(form, "ZADD") && strcmp(number, "-0") == 0)
            number = "0";
        if (arguments[1] == 'N')
            kt_text_printf(script, " %s", number);
        else if (arguments[1] == 'M')
            kt_text_add(script, " only"); /* so that a random pop has no choice */
        else if (arguments[1] == 'V')
            kt_text_printf(script, " v%0*d", PICK(random, lengths) - 1, choice % 10);
        else
            kt_text_printf(script, " %c%d", arguments[1], choice % (arguments[1] == 'K' ? 40 : 3));
    }
    kt_text_add(script, "\r\n");
}

static char *transcript_of(int port, const char *script)
{
    struct kt_buffer replies = {0};
    int socket = connect_to(port);
    send_text(socket, script);
    while (kt_buffer_receive(&replies, socket, 1 << 16) > 0) {
    }
    kt_buffer_append(&replies, "", 1);
    return replies.memory;
}

TEST(random_commands_get_the_same_bytes_as_from_redis)
{
    int redis_port = start_redis("--databases 1");
    if (!redis_port)
        return;
    struct kt_text script = {0};
    struct kt_random random = kt_random_seeded(4, 0);
    for (int i = 0; i < 8000; i++)
        add_random_command(&script, &random);
    kt_text_add(
        &script,
        "LRANGE L0 0 -1\r\nZPOPMIN Z0 9999\r\nINFO keyspace cluster\r\nINFO nothing\r\n"
        "SELECT 0\r\nSELECT 1\r\nSELECT x\r\nHELLO 4\r\nHELLO x\r\nHELLO 2 AUTH who ever\r\n"
        "CLIENT SETNAME me\r\nCOMMAND INFO nothing\r\nXADD S0 * f "
        "v\r\nFLUSHALL\r\nDBSIZE\r\nQUIT\r\n");
    char *theirs = transcript_of(redis_port, script.data);
    char *ours = transcript_of(start_ktoll("", ""), script.data);
    size_t same = 0;
    while (ours[same] && ours[same] == theirs[same])
        same++;
    ck_assert_msg(ours[same] == theirs[same], "at byte %zu: '%.90s', but Redis says '%.90s'", same,
                  ours + same, theirs + same);
    ck_assert_uint_gt(same, 500000);
    free(ours);
    free(theirs);
    kt_text_free(&script);
}

/* Each is cut down to what does not depend on the server's version, its clock or chance. */
static const char *const inquiries[] = {
    "cli hello 2 setname me auth default any | sed '4d; 8d'",
    "cli info | tr -d '\\r' | grep -E "
    "'^(redis_mode|loading|role|cluster_enabled):|^redis_version:[0-9]' | sed 's/n:.*//'",
    "cli xadd s '*' f v | sed -E 's/^[0-9]{13}-0$/an id/'",
    "cli sadd members $(seq 300); { cli spop members 290; cli -r 11 spop members; } | sort -n; cli "
    "spop members 2",
    "for name in get set mset del incr lpush rpush lpop rpop lrange llen sadd spop hset zadd "
    "zpopmin xadd dbsize "
    "flushall ping echo hello info select client command config quit; do "
    "cli command info $name | grep -E \"^($name|-?[0-9]+|write|readonly|denyoom)$\" | "
    "awk '{ print } /[0-9]/ && ++numbers == 4 { exit }'; done",
};

TEST(handshakes_and_random_replies_have_the_shape_of_redis)
{
    int ports[2] = {start_redis(""), 0};
    if (!ports[0])
        return;
    ports[1] = start_ktoll("", "");
    for (size_t i = 0; i < KT_LENGTH(inquiries); i++) {
        const char *replies[2];
        for (size_t side = 0; side < 2; side++)
            replies[side] =
                test_shell("cli() { redis-cli -p %d \"$@\"; }; %s", ports[side], inquiries[i]).out;
        ck_assert_uint_gt(strlen(replies[0]), 5);
        ck_assert_str_eq(replies[1], replies[0]);
    }
    ck_assert_str_eq(test_shell("redis-cli -p %d command count", ports[1]).out, "28\n");
    ck_assert_str_eq(
        test_shell("redis-cli -p %d command | grep -cxE 'get|quit|post'", ports[1]).out, "2\n");
}
