/* The server's threads: those of the shared loops, and those that serve one connection. */
#include "internal.h"

enum { STACK_BYTES = 512 << 10 };

static int helper_main(void *argument, struct kt_error *error)
{
    (void)error;
    struct net_thread *thread = argument;
    thread->body(thread->argument);
    return 0;
}

static void *plain_main(void *argument)
{
    helper_main(argument, NULL);
    return NULL;
}

int net_thread_start(struct net_server *server, struct net_thread *thread, unsigned slot,
                     struct kt_error *error)
{
    if (server->settings.run) {
        thread->helper =
            kt_thread_start(server->settings.run, (int)slot, helper_main, thread, error);
        thread->started = thread->helper != NULL;
        return thread->started ? 0 : -1;
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int code = pthread_create(&thread->plain, &attributes, plain_main, thread);
    pthread_attr_destroy(&attributes);
    thread->started = code == 0;
    return code ? kt_fail_to_start(error, code, "start a thread") : 0;
}

void net_thread_join(struct net_thread *thread)
{
    if (thread->helper)
        kt_helper_end(&thread->helper);
    else if (thread->started)
        pthread_join(thread->plain, NULL);
    thread->started = false;
}

static void run_loop(void *argument)
{
    struct net_loop_thread *shared = argument;
    struct kt_error error;
    kt_loop_coalesce(shared->loop, shared->server->settings.coalesce_ns);
    if (kt_loop_run(shared->loop, &error)) {
        shared->error = error;
        net_server_stop(shared->server);
    }
}

struct kt_loop *net_shared_loop(struct net_server *server, unsigned number, struct kt_error *error)
{
    unsigned index = number % server->settings.loop_count;
    struct net_loop_thread *shared = &server->loops[index];
    if (shared->thread.started)
        return shared->loop;
    if (!shared->loop)
        shared->loop = kt_loop_create(error);
    shared->server = server;
    shared->thread = (struct net_thread){.body = run_loop, .argument = shared};
    if (!shared->loop || net_thread_start(server, &shared->thread, index, error))
        return NULL;
    return shared->loop;
}

int net_loops_stop(struct net_server *server, struct kt_error *error)
{
    int status = 0;
    for (unsigned i = 0; i < server->settings.loop_count; i++) {
        struct net_loop_thread *shared = &server->loops[i];
        if (!shared->thread.started)
            continue;
        kt_loop_stop(shared->loop);
        net_thread_join(&shared->thread);
        if (shared->error.status != KT_OK) {
            *error = shared->error;
            status = -1;
        }
    }
    return status;
}

static void run_connection(void *argument)
{
    struct net_connection *connection = argument;
    struct kt_error error;
    net_connection_finish(connection, connection->serve(connection, &error) ? &error : NULL);
}

int net_serve_on_thread(struct net_connection *connection, struct kt_error *error)
{
    struct net_server *server = connection->server;
    if (kt_socket_set_blocking(connection->socket, true, error))
        return -1;
    connection->thread = (struct net_thread){.body = run_connection, .argument = connection};
    return net_thread_start(server, &connection->thread,
                            connection->greeting.thread % server->settings.loop_count, error);
}
