#include "link.h"

#include <ktoll/file.h>

enum { READ_BYTES = 64 << 10, SHOWN_BYTES = 200 };

int resp_fail_reply(struct kt_error *error, const char *command, const struct resp_reply *reply)
{
    int shown = (int)(reply->text.length < SHOWN_BYTES ? reply->text.length : SHOWN_BYTES);
    if (reply->type == RESP_ERROR)
        return kt_fail(error, "the server refused %s: %.*s%s", command, shown, reply->text.data,
                       shown >= 6 && memcmp(reply->text.data, "NOAUTH", 6) == 0
                           ? " Put its password in KTOLL_RESP_PASSWORD"
                           : "");
    if (reply->type == RESP_NIL)
        return kt_fail(error, "%s found nothing where the test had stored a value", command);
    if (reply->type == RESP_INTEGER || reply->type == RESP_ARRAY)
        return kt_fail(error, "wrong reply to %s: %c%jd", command, reply->type,
                       (intmax_t)reply->number);
    return kt_fail(error, "wrong reply to %s: '%.*s'", command, shown, reply->text.data);
}

int resp_fail_silent(struct kt_error *error)
{
    return kt_fail(error, "the server did not answer within --reply-timeout");
}

int resp_fail_receive(struct kt_error *error, ssize_t count)
{
    if (count == 0)
        return kt_fail(error, "the server closed the connection");
    return errno == EAGAIN ? resp_fail_silent(error)
                           : kt_fail_errno(error, "receive from the server");
}

int resp_fail_not_resp(struct kt_error *error)
{
    return kt_fail(error, "the server's reply is not RESP");
}

void resp_link_argument(struct resp_link *link, struct resp_bytes text)
{
    link->out_of_memory |= resp_put_bulk(&link->output, text) != 0;
}

void resp_link_number(struct resp_link *link, uint64_t number)
{
    char digits[RESP_MAX_DIGITS];
    char *end = resp_write_integer(digits, (int64_t)number);
    resp_link_argument(link, (struct resp_bytes){digits, (size_t)(end - digits)});
}

void resp_link_command(struct resp_link *link, const char *name, uint64_t argument_count)
{
    link->out_of_memory |=
        resp_put_header(&link->output, RESP_ARRAY, (int64_t)argument_count + 1) != 0;
    resp_link_argument(link, resp_text(name));
}

static int send_queued(struct resp_link *link, struct kt_error *error)
{
    if (link->out_of_memory)
        return kt_fail_code(error, ENOMEM, "build a request");
    if (kt_buffer_send(&link->output, link->socket) != 0)
        return kt_fail_errno(error, "send to the server");
    return kt_buffer_length(&link->output) ? resp_fail_silent(error) : 0;
}

int resp_link_read(struct resp_link *link, struct resp_reply *reply, struct kt_error *error)
{
    struct kt_buffer *input = &link->input;
    if (send_queued(link, error) != 0)
        return -1;
    for (;;) {
        enum resp_progress progress =
            resp_reply_parse(reply, kt_buffer_data(input), kt_buffer_length(input));
        if (progress == RESP_INVALID)
            return resp_fail_not_resp(error);
        if (progress == RESP_COMPLETE) {
            kt_buffer_consume(input, reply->size_bytes);
            return 0;
        }
        ssize_t count = kt_buffer_receive(input, link->socket, READ_BYTES);
        if (count <= 0)
            return resp_fail_receive(error, count);
    }
}

int resp_link_expect(struct resp_link *link, const char *command, enum resp_type type,
                     struct resp_reply *reply, struct kt_error *error)
{
    if (resp_link_read(link, reply, error) != 0)
        return -1;
    return reply->type == type ? 0 : resp_fail_reply(error, command, reply);
}

int resp_link_open(struct resp_link *link, int socket, const char *password, uint64_t timeout_ns,
                   struct kt_error *error)
{
    *link = (struct resp_link){.socket = socket};
    if (kt_socket_no_delay(socket, error) != 0 ||
        kt_socket_set_timeout(socket, timeout_ns, error) != 0)
        return -1;
    const char *greeting = password ? "AUTH" : "PING";
    resp_link_command(link, greeting, password != NULL);
    if (password)
        resp_link_argument(link, resp_text(password));
    struct resp_reply reply;
    return resp_link_expect(link, greeting, RESP_STATUS, &reply, error);
}

void resp_link_close(struct resp_link *link)
{
    kt_close(&link->socket);
    kt_buffer_free(&link->input);
    kt_buffer_free(&link->output);
}
