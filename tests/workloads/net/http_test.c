/* The HTTP server: its answers byte by byte, then through curl and wrk. */
#include "peers.h"
#include "workloads/net/http/site.h"

#include <stdlib.h>

#define HOST " HTTP/1.1\r\nHost: a\r\n"
#define CHUNKED "POST /checksum" HOST "Transfer-Encoding: chunked\r\n\r\n"
#define CRC_OF_DIGITS "Received-CRC32C: 3808858755" /* the standard check value */

static const struct {
    const char *request, *status, *part;
    bool closes;
} cases[] = {
    {"GET /json" HOST "\r\n", "200", "Date: Thu, 01 Jan 1970 00:00:00 GMT\r\n"},
    {"GET http://a/json?x" HOST "\r\n", "200", "27\r\n\r\n" NET_HTTP_JSON_BODY},
    {"\r\nGET /json HTTP/1.1\nhOsT:a\n\n", "200", NET_HTTP_JSON_BODY},
    {"GET /json HTTP/1.0\r\n\r\n", "200", "Connection: close", true},
    {"GET /json HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n", "200", "Connection: keep-alive"},
    {"GET /json" HOST "Connection: te, close\r\n\r\n", "200", "Connection: close", true},
    {"HEAD /json" HOST "\r\nGET /" HOST "\r\n", "200", "27\r\n\r\nHTTP/1.1 200"},
    {"POST /checksum" HOST "Content-Length: 9\r\n\r\n123456789", "200", CRC_OF_DIGITS},
    {CHUNKED "4;a=b\r\n1234\r\n5\r\n56789\r\n0\r\nA: b\r\n\r\n", "200", CRC_OF_DIGITS},
    {"PUT /upload" HOST "Expect: 100-continue\r\nContent-Length: 1\r\n\r\n", "100", ""},
    {"GET /nothing" HOST "\r\n", "404", ""},
    {"GET /download/1048577" HOST "\r\n", "404", ""},
    {"GET /upload" HOST "\r\n", "405", "Allow: POST, PUT"},
    {"GET /json HTTP/1.1\r\n\r\n", "400", "", true},
    {"GET /json" HOST "A : b\r\n\r\n", "400", "", true},
    {"POST /upload" HOST "Content-Length: -1\r\n\r\n", "400", "", true},
    {"POST /upload" HOST "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "400", "", true},
    {"POST /upload" HOST "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", "400", "",
     true},
    {CHUNKED "x\r\n", "400", "", true},
    {CHUNKED "fffffffffffffffff\r\n", "413", "", true},
    {"POST /upload" HOST "Content-Length: 99999999999999999999999\r\n\r\n", "413", "", true},
    {"POST /upload" HOST "Transfer-Encoding: gzip\r\n\r\n", "501", "", true},
    {"GET /json HTTP/2.0\r\n\r\n", "505", "", true},
};

static void check_answer(const char *request, size_t piece_bytes, const char *status,
                         const char *part, bool closes)
{
    struct net_http_session session = {0};
    for (size_t at = 0; at < strlen(request); at += piece_bytes) {
        kt_buffer_append(&session.input, request + at, strnlen(request + at, piece_bytes));
        ck_assert_int_eq(net_http_answer(&session, 0), 0);
    }
    kt_buffer_append(&session.output, "", 1);
    const char *answer = kt_buffer_data(&session.output);
    ck_assert_msg(kt_starts_with(answer, "HTTP/1.1 ") && kt_starts_with(answer + 9, status),
                  "%.200s gets: %s", request, answer);
    assert_contains(answer, part);
    ck_assert_msg(session.closing == closes, "%.200s", request);
    net_http_session_free(&session);
}

TEST(requests_get_their_answers_whole_or_in_single_bytes)
{
    for (size_t i = 0; i < KT_LENGTH(cases); i++)
        for (size_t piece_bytes = 1; piece_bytes <= 1000; piece_bytes *= 1000)
            check_answer(cases[i].request, piece_bytes, cases[i].status, cases[i].part,
                         cases[i].closes);
}

TEST_EACH(an_endless_head_is_refused, 2)
{
    char *request = kt_format("%s%09000d", row ? "GET /" HOST "A: " : "GET /", 0);
    check_answer(request, 1000, row ? "431" : "414", "", true);
    free(request);
}

TEST(a_pipeline_of_large_answers_arrives_whole)
{
    struct server server = start_server("");
    struct kt_text requests = {0};
    for (int i = 0; i < 20; i++)
        kt_text_add(&requests, "GET /download/1000000" HOST "\r\n");
    kt_text_add(&requests, "GET /json" HOST "Connection: close\r\n\r\n");
    int socket = connect_to(server.port);
    send_bytes(socket, requests.data, requests.length);
    net_pattern_prepare();
    static char response[1000000 + 140];
    for (int i = 0; i < 20; i++) {
        struct kt_error error;
        assert_ok(kt_receive_all(socket, response, sizeof response, &error), error);
        ck_assert(memcmp(response + 140, net_message(0), 1000000) == 0);
    }
    char *last = read_to_end(socket);
    assert_contains(last, NET_HTTP_JSON_BODY);
    free(last);
    kt_text_free(&requests);
    stop_server(server);
}

#define CURL "curl -qsS --noproxy '*' "

TEST(curl_gets_correct_answers)
{
    if (test_shell("command -v curl").status) {
        test_cannot_run("curl is not installed");
        return;
    }
    struct server server = start_server("");
    char url[32];
    snprintf(url, sizeof url, "http://127.0.0.1:%u", server.port);
    ck_assert_str_eq(
        test_shell(CURL "-w ' %%{content_type} %%{num_connects}\\n' %s/json %s/json", url, url).out,
        NET_HTTP_JSON_BODY " application/json 1\n" NET_HTTP_JSON_BODY " application/json 0\n");
    assert_contains(test_shell("printf 123456789 | " CURL "-iT - %s/checksum", url).out,
                    CRC_OF_DIGITS);
    assert_contains(
        test_shell(CURL "%s/download/1048576 | " CURL "-i --data-binary @- %s/upload", url, url)
            .out,
        "Received-Bytes: 1048576\r\n\r\nok");
    assert_contains(test_shell(CURL "-I %s/download/7", url).out, "Content-Length: 7\r\n");
    ck_assert_int_eq(test_shell(CURL "--fail %s/nothing", url).status, 22);
    stop_server(server);
}

TEST(wrk_gets_correct_answers)
{
    if (test_shell("command -v wrk").status) {
        test_cannot_run("wrk is not installed");
        return;
    }
    struct server server = start_server("");
    test_write("check.lua", "function response(status, headers, body)\n"
                            "  if status ~= 200 or body ~= '" NET_HTTP_JSON_BODY "' then\n"
                            "    os.exit(1)\n"
                            "  end\n"
                            "  count = (count or 0) + 1\n"
                            "  if count == 2000 then print('enough') wrk.thread:stop() end\n"
                            "end\n");
    /* It sleeps for its whole duration unless it is interrupted. */
    pid_t wrk = test_start("stdbuf -oL wrk -t 1 -c 32 -d 60 --timeout 60 -s $T/check.lua "
                           "http://127.0.0.1:%u/json >$T/wrk",
                           server.port);
    test_eventually("grep -q enough $T/wrk");
    test_eventually("kill -INT %d; grep -q Requests/sec $T/wrk", wrk);
    test_wait(wrk);
    assert_lacks(test_read(test_path("wrk")), "Socket errors");
    assert_lacks(test_read(test_path("wrk")), "Non-2xx");
    stop_server(server);
}
