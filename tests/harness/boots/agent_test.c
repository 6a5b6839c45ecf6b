/* The two ends of a guest's port, without a guest. */
#include "harness/machine/agent.h"
#include "tests/support/test.h"

#include <ktoll/clock.h>

TEST(a_wait_in_pieces_keeps_the_messages_of_the_earlier_pieces)
{
    const char *requests =
        test_write("requests", "{\"call\": \"spawn\", \"arguments\": [\"sh\", \"-c\", "
                               "\"echo early >&2; echo begun; read go; echo late >&2\"]}\n"
                               "{\"call\": \"await\", \"limit\": 20}\n"
                               "{\"call\": \"await\", \"limit\": 0.05}\n"
                               "{\"call\": \"await\", \"limit\": 20, \"send\": \"go\\n\"}\n"
                               "{\"call\": \"end\"}\n");
    FILE *input = fopen(requests, "re"), *output = fopen(test_path("answers"), "we");
    struct machine *machine = machine_local();
    struct kt_error error;
    assert_ok(agent_serve(machine, test_json("{}"), input, output, &error), error);
    machine->calls->free(machine);
    fclose(input);
    fclose(output);
    assert_contains(test_read(test_path("answers")), "early\\nlate\\n");
}

TEST(a_line_longer_than_the_sockets_buffer_arrives_whole)
{
    KT_SCOPED(kt_strings_free) struct kt_strings command = {0};
    KT_SCOPED_MEMORY char *line = kt_format("%4000000s\n", "x"), *answer = NULL;
    struct watchdog watchdog = watchdog_start(10 * KT_SECOND);
    struct child child;
    struct kt_error error;
    kt_strings_split(&command, "sh,-c,head -n 2 | wc -c", ",");
    assert_ok(child_start(&child, &(struct child_request){.arguments = &command}, &error), error);
    child_send(&child, line);
    child_send(&child, "next\n");
    ck_assert_int_eq(child_read(&child, &watchdog, &answer), CHILD_LINE);
    ck_assert_str_eq(answer, "4000006");
    child_free(&child);
}
