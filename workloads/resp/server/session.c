#include "session.h"

#include <stdio.h>

/* After a malformed request, nothing says where the next one starts. */
static void end_with_problem(struct resp_session *session)
{
    char line[128];
    snprintf(line, sizeof line, "-ERR Protocol error: %s\r\n", session->request.problem);
    kt_buffer_append(&session->output, line, strlen(line));
    session->ended = true;
}

bool resp_session_serve(struct resp_session *session, struct resp_store *store)
{
    struct resp_request *request = &session->request;
    struct kt_buffer *input = &session->input;
    while (kt_buffer_length(input) && !session->ended) {
        if (kt_buffer_length(&session->output) >= RESP_PAUSE_BYTES)
            return true;
        enum resp_progress progress =
            resp_request_parse(request, kt_buffer_data(input), kt_buffer_length(input));
        if (progress == RESP_INVALID)
            end_with_problem(session);
        if (progress != RESP_COMPLETE)
            break;
        if (request->count && resp_execute(session, store) != 0)
            session->ended = true;
        kt_buffer_consume(input, request->size_bytes);
        resp_request_reset(request);
    }
    return false;
}

void resp_session_free(struct resp_session *session)
{
    kt_buffer_free(&session->input);
    kt_buffer_free(&session->output);
    resp_request_free(&session->request);
}
