/* server PORT [GRACE_SECONDS]: an HTTP server on 127.0.0.1. Each connection is a task.
 *
 * GET / answers at once, and GET /slow after three seconds. A full pool answers 503.
 * SIGTERM or Ctrl-C drains the pool; what has not started when the grace runs out gets a 503 too.
 *
 * Every connection is closed exactly once: by serve if its task runs, and by refuse if the task
 * is dropped or was never accepted.
 */
#define _POSIX_C_SOURCE 200809L

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <tpool.h>
#include <unistd.h>

#include "http.h"

#define UNAVAILABLE "503 Service Unavailable"

static tpool *pool;
static int stop_pipe[2]; /* the signal handler writes a byte here, which wakes main's poll */

/* ---- One connection. Its descriptor travels in the task's pointer. ---- */

static const char *answer(const char *request)
{
    if (strstr(request, "GET / ") == request)
        return "200 OK";
    if (strstr(request, "GET /slow ") == request) {
        tpool_status slept = tpool_sleep(pool, (tpool_duration){3, TPOOL_SECONDS});
        return slept == TPOOL_OK ? "200 OK" : UNAVAILABLE;
    }
    return "404 Not Found";
}

static void serve(void *arg)
{
    int client = (int)(intptr_t)arg;
    char request[8192];
    bool whole = http_read_request(client, request, sizeof request);
    http_reply_and_close(client, whole ? answer(request) : "400 Bad Request");
}

static void refuse(void *arg)
{
    http_reply_and_close((int)(intptr_t)arg, UNAVAILABLE);
}

/* ---- The server's life ---- */

static void on_stop_signal(int number)
{
    (void)number;
    if (write(stop_pipe[1], "", 1) != 1)
        _exit(1);
}

/* Workers get the signal mask that tpool_create saw, so only main ever hears these signals. */
static tpool_status create_pool_and_catch_signals(void)
{
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);

    tpool_config config = {
        .core_threads = 2,
        .queue_capacity = 2,
        .max_threads = 4,
        .thread_factory = {.name = "http"},
    };
    tpool_status status = tpool_create(&pool, &config);

    struct sigaction action = {.sa_handler = on_stop_signal};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    signal(SIGPIPE, SIG_IGN); /* a client that hangs up must not end the server */
    pthread_sigmask(SIG_UNBLOCK, &stop_signals, NULL);
    return status;
}

static void accept_until_stopped(int listener)
{
    struct pollfd inputs[] = {{.fd = stop_pipe[0], .events = POLLIN},
                              {.fd = listener, .events = POLLIN}};
    for (;;) {
        if (poll(inputs, 2, -1) < 0)
            continue;
        if (inputs[0].revents != 0)
            return;
        int client = accept(listener, NULL, NULL);
        if (client < 0)
            continue;
        tpool_task task = {.run = serve, .arg = (void *)(intptr_t)client, .drop = refuse};
        if (tpool_submit(pool, task) != TPOOL_OK)
            refuse(task.arg); /* the pool did not take it, so it is still ours to close */
    }
}

static void drain(long grace_seconds)
{
    tpool_shutdown(pool);
    puts("draining");
    if (tpool_await_termination(pool, (tpool_duration){grace_seconds, TPOOL_SECONDS}) != TPOOL_OK)
        printf("out of time: dropped %zu\n", tpool_shutdown_now(pool));
    tpool_destroy(pool);
    puts("stopped");
}

/* A whole number from 0 to 65535, or -1. */
static long parse_number(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    return end != text && *end == '\0' && number >= 0 && number <= UINT16_MAX ? number : -1;
}

int main(int argc, char **argv)
{
    long wanted_port = argc > 1 ? parse_number(argv[1]) : -1;
    long grace_seconds = argc > 2 ? parse_number(argv[2]) : 10;
    if (argc > 3 || wanted_port < 0 || grace_seconds < 0) {
        fputs("usage: server PORT [GRACE_SECONDS], each 0 to 65535. Port 0 is any.\n", stderr);
        return 2;
    }
    uint16_t port = (uint16_t)wanted_port;
    int listener = http_listen(&port);
    if (listener < 0 || pipe(stop_pipe) != 0) {
        perror("server: cannot listen");
        return 1;
    }
    tpool_status status = create_pool_and_catch_signals();
    if (status != TPOOL_OK) {
        fprintf(stderr, "server: %s\n", tpool_strerror(status));
        return 1;
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("listening on http://127.0.0.1:%d/\n", port);
    accept_until_stopped(listener);
    close(listener);
    drain(grace_seconds);
    return 0;
}
