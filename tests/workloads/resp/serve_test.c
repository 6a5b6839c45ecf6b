/* ktoll-resp serve: real clients, and the limits on bad ones. */
#include "servers.h"

#include <ktoll/file.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void expect_service(int socket)
{
    send_text(socket, "PING\r\n");
    expect_text(socket, "+PONG\r\n");
}

/* Sanitizers report at exit. */
static void expect_clean_exit(void)
{
    kill(server_process, SIGTERM);
    ck_assert_msg(test_wait(server_process) == 0, "%.2000s", test_read(test_path("errors")));
}

static char *repeat(const char *text, size_t count)
{
    struct kt_text repeated = {0};
    for (; count; count--)
        kt_text_add(&repeated, text);
    return kt_text_take(&repeated);
}

TEST(redis_cli_works)
{
    if (!have_redis_tools())
        return;
    int port = start_ktoll("", "");
    struct test_output output =
        test_shell("cli='redis-cli -p %d'; $cli ping; $cli set 'a key' 'a value'; $cli get 'a key';"
                   "printf 'rpush l 1 2 3\\nlrange l 0 1\\n' | $cli;"
                   "printf 'incr n\\r\\nincr n\\r\\n' | $cli --pipe | tail -n 1; $cli dbsize",
                   port);
    ck_assert_str_eq(output.out, "PONG\nOK\na value\n3\n1\n2\nerrors: 0, replies: 2\n3\n");
    assert_contains(test_read(test_path("address")), "listening on 127.0.0.1:");
    expect_clean_exit();
}

TEST(redis_benchmark_works_and_threads_lose_no_update)
{
    if (!have_redis_tools())
        return;
    int port = start_ktoll("", "--threads 4");
    struct test_output output = test_shell("redis-benchmark -p %d -n 3200 -P 8 -c 20 --csv", port);
    assert_status(output, 0);
    ck_assert_str_eq(output.err, "");
    assert_contains(output.out, "\"PING_INLINE\"");
    assert_contains(output.out, "\"ZPOPMIN\"");
    assert_contains(output.out, "\"MSET (10 keys)\"");
    output = test_shell("redis-cli -p %d get counter:__rand_int__; redis-cli -p %d llen mylist",
                        port, port);
    ck_assert_str_eq(output.out, "3200\n3200\n");
    output = test_shell(
        "redis-benchmark -p %d -n 3200 -P 8 -r 1000 -q -t sadd,hset,spop,zadd,zpopmin", port);
    assert_status(output, 0);
    ck_assert_str_eq(output.err, "");
    expect_clean_exit();
}

TEST_EACH(a_bad_request_ends_only_its_own_connection_and_gets_its_error, 2)
{
    int port = start_ktoll("", ""), good = connect_to(port), bad = connect_to(port);
    char *flood = repeat("xxxxxxxxxxxxxxxx", 100000);
    send_text(bad, row ? "*2\r\n$4\r\nECHO\r\n$20000000\r\n" : "ECHO ");
    send_text(bad, flood);
    expect_text(bad, row ? "-ERR Protocol error: the request is larger than 16 MiB\r\n"
                         : "-ERR Protocol error: the inline request is larger than 64 KiB\r\n");
    expect_end(bad);
    expect_service(good);
    free(flood);
    expect_clean_exit();
}

static long peak_mebibytes(void)
{
    char *status = kt_read_setting("/proc/%d/status", server_process);
    long kibibytes = strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
    free(status);
    return kibibytes / 1024;
}

/* Without reading anything. */
static void expect_reset(int socket)
{
    struct pollfd source = {socket, 0, 0};
    for (int tries = 0; tries < 1200 && poll(&source, 1, 50) == 0; tries++)
        send(socket, " ", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    ck_assert(source.revents & (POLLERR | POLLHUP));
}

TEST(a_client_that_never_reads_holds_little_and_is_dropped)
{
    int port = start_ktoll("", "--stall-timeout 300ms");
    int good = connect_to(port), deaf = connect_to(port);
    char *gigabytes = repeat("GET big\n", 100000);
    set_big(good, 50000);
    ck_assert_int_gt(send(deaf, gigabytes, strlen(gigabytes), MSG_NOSIGNAL), 10000);
    for (int i = 0; i < 100; i++)
        expect_service(good);
    expect_reset(deaf);
    ck_assert_int_lt(peak_mebibytes(), TEST_SANITIZED ? 200 : 20);
    expect_service(good); /* idle for longer than the time-out, which is no offence */
    free(gigabytes);
    expect_clean_exit();
}

TEST(an_unfinished_request_is_dropped)
{
    int socket = connect_to(start_ktoll("", "--stall-timeout 100ms"));
    send_text(socket, "*2\r\n$4\r\nECHO\r\n$100\r\nsome");
    expect_end(socket);
}

TEST(a_long_pipeline_is_answered_in_full_after_the_client_has_finished_sending)
{
    int socket = connect_to(start_ktoll("", "--stall-timeout 1h"));
    size_t count = TEST_SANITIZED ? 200000 : 1000000;
    char *requests = repeat("GET big\n", count);
    char *replies = repeat("$10\r\nxxxxxxxxxx\r\n", count);
    set_big(socket, 10);
    send_text(socket, requests);
    shutdown(socket, SHUT_WR);
    expect_text(socket, replies);
    expect_end(socket);
    free(requests);
    free(replies);
}

TEST(large_buffers_have_a_total_that_small_requests_do_not_need)
{
    int port = start_ktoll("", "--max-buffers 1M --stall-timeout 1h");
    int good = connect_to(port), greedy = connect_to(port);
    char *flood = repeat("xxxxxxxxxxxxxxxx", 100000);
    send_text(greedy, "*2\r\n$4\r\nECHO\r\n$8000000\r\n");
    send(greedy, flood, strlen(flood), MSG_NOSIGNAL);
    expect_text(greedy, "-ERR the server's --max-buffers is used up\r\n");
    expect_service(good);
    set_big(good, 300000); /* what the other held has been given back */
    free(flood);
    expect_clean_exit();
}

TEST(a_full_store_refuses_writes_until_there_is_room)
{
    int socket = connect_to(start_ktoll("", "--max-memory 10K"));
    set_big(socket, 20000);
    send_text(socket, "SET k v\nGET k\nDEL big\nSET k v\n");
    expect_text(socket,
                "-OOM the data has reached the server's --max-memory\r\n$-1\r\n:1\r\n+OK\r\n");
}

TEST(too_large_a_reply_is_refused_and_pops_nothing)
{
    int socket = connect_to(start_ktoll("", ""));
    char *value = repeat("xxxxxxxxxxxxxxxx", 750000);
    for (int i = 0; i < 3; i++) {
        send_text(socket, "*3\r\n$5\r\nRPUSH\r\n$1\r\nl\r\n$12000000\r\n");
        send_text(socket, value);
        send_text(socket, "\r\n");
    }
    send_text(socket, "LRANGE l 0 -1\nLPOP l 3\nLLEN l\n");
    expect_text(socket, ":1\r\n:2\r\n:3\r\n");
    for (int i = 0; i < 2; i++)
        expect_text(socket,
                    "-ERR the reply would be larger than 32 MiB; ask for fewer elements\r\n");
    expect_text(socket, ":3\r\n");
    free(value);
}

TEST_EACH(a_client_too_many_is_told_so, 2)
{
    int port = row ? start_ktoll("ulimit -n 20", "") : start_ktoll("", "--max-clients 2");
    int first = connect_to(port), second = connect_to(port), third = connect_to(port);
    expect_text(third, "-ERR max number of clients reached\r\n");
    expect_end(third);
    expect_service(first);
    shutdown(second, SHUT_WR);
    expect_end(second);
    expect_service(connect_to(port));
}

TEST(serve_says_why_it_cannot_start)
{
    struct test_output output = test_shell("ktoll-resp serve --port %d", start_ktoll("", ""));
    assert_status(output, KT_FAILED);
    assert_contains(output.err, "already in use");
    output = test_shell("ktoll-resp serve --port 0 --bind 'no address'");
    assert_status(output, KT_USAGE);
    assert_contains(output.err, "--bind");
}
