#include "tests/commands/loopback.h"

#include <arpa/inet.h>
#include <sys/socket.h>

int loopback_listen(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 16) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        g_error("cannot listen on the loopback interface");
    *port = ntohs(address.sin_port);
    return listener;
}

static bool is_whole(const char *request)
{
    const char *body = strstr(request, "\r\n\r\n");
    const char *length = strstr(request, "Content-Length: ");
    return body && (!length || strlen(body + 4) >= g_ascii_strtoull(strchr(length, ' '), NULL, 10));
}

char *loopback_read(int client)
{
    GString *request = g_string_new(NULL);
    char bytes[4096];
    for (ssize_t got = 0;
         !is_whole(request->str) && (got = recv(client, bytes, sizeof bytes, 0)) > 0;)
        g_string_append_len(request, bytes, got);
    return g_string_free(request, false);
}

void loopback_send(int client, const GString *reply)
{
    ssize_t sent = 0;
    for (size_t done = 0; done < reply->len && (sent = send(client, reply->str + done,
                                                            reply->len - done, MSG_NOSIGNAL)) > 0;)
        done += (size_t)sent;
}
