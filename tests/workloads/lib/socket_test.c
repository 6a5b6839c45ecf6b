#include "tests/support/test.h"

#include "workloads/lib/socket/socket.h"
#include <ktoll/clock.h>
#include <ktoll/random.h>
#include <poll.h>
#include <unistd.h>

static const struct {
    const char *text, *host; /* no host for an error */
    unsigned port;
} endpoints[] = {
    {"example.test:80", "example.test", 80},
    {"example.test", "example.test", 7},
    {"[::1]:65535", "::1", 65535},
    {"[::1]", "::1", 7},
    {"2001:db8::1:80", "2001:db8::1:80", 7},
    {"[fe80::1%3]:1", "fe80::1%3", 1},
    {""},
    {":80"},
    {"a:"},
    {"a:0"},
    {"a:65536"},
    {"a:-1"},
    {"a:8x"},
    {"a:99999999999999999999"},
    {"[::1"},
    {"[::1]80"},
    {"a:b:c"},
    {"a b"},
    {"http://a/"},
};

TEST(endpoints_are_read_or_refused)
{
    struct kt_endpoint endpoint;
    struct kt_error error;
    for (size_t i = 0; i < KT_LENGTH(endpoints); i++) {
        int status = kt_endpoint_parse(endpoints[i].text, 7, &endpoint, &error);
        ck_assert_msg((status == 0) == (endpoints[i].host != NULL), "%s", endpoints[i].text);
        if (status) {
            ck_assert_int_eq(error.status, KT_USAGE);
            continue;
        }
        ck_assert_str_eq(endpoint.host, endpoints[i].host);
        ck_assert_uint_eq(endpoint.port, endpoints[i].port);
    }
    ck_assert_int_eq(kt_endpoint_parse("a", 0, &endpoint, &error), -1);
    assert_contains(error.message, "has no port");
}

TEST(addresses_are_printed_and_compared)
{
    struct kt_address first, second;
    ck_assert(kt_address_parse("::ffff:127.0.0.9", 80, &first) && kt_address_is_loopback(&first));
    ck_assert(kt_address_parse("2001:db8::1", 80, &first) && !kt_address_is_loopback(&first));
    ck_assert(strcmp(kt_address_format(&first).text, "[2001:db8::1]:80") == 0);
    ck_assert(kt_address_parse("2001:db8::1", 81, &second) &&
              kt_address_same_host(&first, &second));
    ck_assert(kt_address_parse("2001:db8::2", 80, &second) &&
              !kt_address_same_host(&first, &second));
    ck_assert(!kt_address_parse("localhost", 80, &first));
}

TEST_EACH(transfers_tell_a_silent_peer_from_one_that_has_gone, 2)
{
    struct kt_error error;
    struct kt_address address = row ? kt_address_unix() : kt_address_loopback();
    int listener = kt_listen(&address, SOCK_STREAM, &error);
    int client = kt_connect(&address, SOCK_STREAM, 30 * KT_SECOND, &error);
    ck_assert_msg(listener >= 0 && client >= 0, "%s", error.message);
    int server = kt_accept(listener, 0, NULL);
    char word[5] = "";
    assert_ok(kt_socket_no_delay(server, &error), error);
    assert_ok(kt_send_all(server, "ab", 2, &error) || kt_send_all(server, "cd", 2, &error), error);
    assert_ok(kt_receive_all(client, word, 4, &error), error);
    ck_assert_str_eq(word, "abcd");

    assert_ok(kt_socket_set_timeout(client, KT_MILLISECOND, &error), error);
    ck_assert(kt_receive_all(client, word, 1, &error) && error.code == ETIMEDOUT);
    ck_assert(kt_socket_wait(client, POLLIN, kt_now_ns() + 1, &error) && error.code == ETIMEDOUT);
    close(server);
    assert_ok(kt_socket_wait(client, POLLIN, kt_now_ns() + 30 * KT_SECOND, &error), error);
    ck_assert(kt_receive_all(client, word, 1, &error) && error.code == ECONNRESET);
    while (kt_send_all(client, word, 1, &error) == 0) {
    }
    ck_assert(error.code == EPIPE || error.code == ECONNRESET);
}

TEST(a_connect_that_gets_no_answer_ends_at_its_time_out)
{
    struct kt_error error;
    struct kt_address address = kt_address_unix();
    ck_assert_int_eq(listen(kt_listen(&address, SOCK_STREAM, &error), 0), 0);
    while (kt_connect(&address, SOCK_STREAM, 5 * KT_MILLISECOND, &error) >= 0) {
    }
    ck_assert_int_eq(error.code, ETIMEDOUT);
}

TEST(buffers_keep_their_order_through_a_full_socket)
{
    struct kt_buffer output = {0}, input = {0};
    struct kt_random random = kt_random_seeded(1, 0);
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    size_t written = 0, checked = 0, wrong = 0;
    bool filled = false;
    for (int step = 0; step < 200 || checked < written; step++) {
        size_t count = step < 200 ? kt_random_below(&random, 30000) : 0;
        char *room = kt_buffer_reserve(&output, count);
        for (size_t i = 0; i < count; i++)
            room[i] = (char)(written++ % 251);
        output.end += count;
        ck_assert_int_eq(kt_buffer_send(&output, ends[0]), 0);
        filled |= kt_buffer_length(&output) > 0;
        if (step > 100)
            kt_buffer_receive(&input, ends[1], 5000);
        count = kt_random_below(&random, kt_buffer_length(&input) + 1);
        for (size_t i = 0; i < count; i++)
            wrong += kt_buffer_data(&input)[i] != (char)(checked++ % 251);
        kt_buffer_consume(&input, count);
    }
    ck_assert(filled && wrong == 0);
    ck_assert(!kt_buffer_reserve(&input, SIZE_MAX) && errno == ENOMEM);
    kt_buffer_free(&output);
    kt_buffer_free(&input);
}
