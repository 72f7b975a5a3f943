/* Just enough HTTP for the example server. Nothing here knows about the pool. */
#ifndef HTTP_H
#define HTTP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A socket that listens on 127.0.0.1, or -1 and errno. A *port of 0 becomes a free one. */
int http_listen(uint16_t *port);

/* Reads a request, up to its blank line, as a string. False if the client hangs up, takes more
 * than ten seconds, or sends more than fits. */
bool http_read_request(int client, char *request, size_t size);

/* Answers with a status such as "200 OK", which is also the body, and closes the connection. */
void http_reply_and_close(int client, const char *status);

#endif
