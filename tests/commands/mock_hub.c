#include "tests/commands/mock_hub.h"

#include "tests/commands/loopback.h"

#include <sys/socket.h>
#include <unistd.h>

/* SHA-256 for the weights, and git's for the rest. */
static char *checksum_of(const char *bytes, size_t size, bool large)
{
    g_autoptr(GString) blob = g_string_new(NULL);
    if (!large) {
        g_string_printf(blob, "blob %zu", size);
        g_string_append_c(blob, '\0');
    }
    g_string_append_len(blob, bytes, (gssize)size);
    return g_compute_checksum_for_string(large ? G_CHECKSUM_SHA256 : G_CHECKSUM_SHA1, blob->str,
                                         (gssize)blob->len);
}

static void answer(Hub *hub, int client, const char *request)
{
    g_auto(GStrv) words = g_strsplit(request, " ", 3);
    const char *revision = strstr(words[1], "/resolve/") + strlen("/resolve/");
    g_autofree char *path = g_strconcat(hub->folder, strchr(revision, '/'), NULL);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_autoptr(GString) reply = g_string_new(NULL);
    if (hub->faults > 0 && strstr(request, hub->fault_if_has)) {
        hub->faults--;
        g_string_printf(reply, "HTTP/1.1 %s\r\nContent-Length: 0\r\n\r\n", hub->fault);
    } else if (hub->status) {
        g_string_printf(reply, "HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n", hub->status);
    } else if (!g_file_get_contents(path, &bytes, &size, NULL)) {
        g_string_printf(reply, "HTTP/1.1 404 No\r\n%sContent-Length: 0\r\n\r\n",
                        hub->omits_error_codes ? "" : "X-Error-Code: EntryNotFound\r\n");
    }
    if (!bytes) {
        loopback_send(client, reply);
        return;
    }
    bool large = g_str_has_suffix(path, ".safetensors");
    g_autofree char *checksum = checksum_of(bytes, size, large);
    const char *range = hub->ignores_ranges ? NULL : strstr(request, "Range: bytes=");
    size_t first = range ? g_ascii_strtoull(range + strlen("Range: bytes="), NULL, 10) : 0;
    size_t length = size - MIN(first, size);
    if (large && hub->redirect) {
        g_string_printf(reply,
                        "HTTP/1.1 302 Found\r\nLocation: http://localhost:%d%s\r\nX-Linked-ETag: "
                        "\"%s\"\r\nX-Linked-Size: %zu\r\n",
                        hub->redirect, words[1], checksum, size);
        length = 0;
    } else if (range) {
        g_string_printf(reply, "HTTP/1.1 206 Part\r\nContent-Range: bytes %zu-%zu/%zu\r\n", first,
                        size - 1, size);
    } else {
        g_string_printf(reply, "HTTP/1.1 200 OK\r\nETag: W/\"%s\"\r\n", checksum);
    }
    g_string_append_printf(
        reply, "X-Repo-Commit: " HUB_COMMIT "\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n",
        length);
    bool getting = g_str_equal(words[0], "GET");
    if (getting && large && hub->cuts > 0) {
        length /= 2;
        hub->status = --hub->cuts == 0 && hub->then_stops ? 403 : 0;
    }
    if (large && hub->garbles)
        bytes[size - 1]++;
    g_string_append_len(reply, bytes + MIN(first, size), getting ? (gssize)length : 0);
    loopback_send(client, reply);
}

static void *serve(void *data)
{
    Hub *hub = data;
    for (int client = 0; (client = accept4(hub->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;
         close(client)) {
        g_autofree char *request = loopback_read(client);
        g_mutex_lock(&hub->mutex);
        g_string_append(hub->log, request);
        g_mutex_unlock(&hub->mutex);
        if (strstr(request, "/resolve/"))
            answer(hub, client, request);
    }
    return NULL;
}

Hub *hub_start(void)
{
    Hub *hub = g_new0(Hub, 1);
    hub->listener = loopback_listen(&hub->port);
    hub->folder = reference_path("tiny-bert");
    hub->log = g_string_new(NULL);
    g_mutex_init(&hub->mutex);
    g_setenv("HF_ENDPOINT", format("http://127.0.0.1:%d", hub->port), true);
    g_setenv("no_proxy", "127.0.0.1,localhost", true);
    g_unsetenv("HF_HUB_OFFLINE");
    hub->thread = g_thread_new("hub", serve, hub);
    return hub;
}

void hub_stop(Hub *hub)
{
    shutdown(hub->listener, SHUT_RDWR);
    g_thread_join(hub->thread);
    close(hub->listener);
    g_setenv("HF_HUB_OFFLINE", "1", true);
    g_string_free(hub->log, true);
    g_mutex_clear(&hub->mutex);
    g_free(hub);
}

const char *hub_log(Hub *hub)
{
    g_mutex_lock(&hub->mutex);
    const char *log = format("%s", hub->log->str);
    g_string_truncate(hub->log, 0);
    g_mutex_unlock(&hub->mutex);
    return log;
}
