#define _POSIX_C_SOURCE 200809L

#include "http.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define REQUEST_MS 10000
#define GOODBYE_MS 100

int http_listen(uint16_t *port)
{
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0)
        return -1;
    int yes = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(*port)};
    inet_pton(AF_INET, "127.0.0.1", &address.sin_addr);
    socklen_t length = sizeof address;
    if (bind(listener, (struct sockaddr *)&address, length) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &length) != 0) {
        close(listener);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* How many bytes came. 0 if the client has gone or the deadline has passed. */
static size_t read_before(int64_t deadline, int client, char *buffer, size_t size)
{
    struct pollfd wanted = {.fd = client, .events = POLLIN};
    int64_t left = deadline - now_ms();
    if (left <= 0 || poll(&wanted, 1, (int)left) != 1)
        return 0;
    ssize_t count = read(client, buffer, size);
    return count > 0 ? (size_t)count : 0;
}

bool http_read_request(int client, char *request, size_t size)
{
    int64_t deadline = now_ms() + REQUEST_MS;
    size_t length = 0;
    while (length < size - 1) {
        size_t count = read_before(deadline, client, request + length, size - 1 - length);
        if (count == 0)
            return false;
        length += count;
        request[length] = '\0';
        if (strstr(request, "\n\r\n") != NULL || strstr(request, "\n\n") != NULL)
            return true;
    }
    return false;
}

void http_reply_and_close(int client, const char *status)
{
    dprintf(client,
            "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
            "Connection: close\r\n\r\n%s\n",
            status, strlen(status) + 1, status);

    /* Closing with input unread resets the connection, which can lose the reply. So give the
     * client a moment to hang up first. */
    shutdown(client, SHUT_WR);
    int64_t deadline = now_ms() + GOODBYE_MS;
    char unwanted[1024];
    while (read_before(deadline, client, unwanted, sizeof unwanted) > 0)
        continue;
    close(client);
}
