#include "models/server.h"

#include "base/text.h"
#include "models/http.h"
#include "models/json_file.h"

enum {
    MOST_TRIES = 6,
    LONGEST_WAIT_S = 120,
    MOST_BYTES = 1 << 22,
    POLL_MS = 50,
    MOST_REFUSALS = 20 /* in a row */
};

#define KEY_VARIABLE "ACTLEX_API_KEY"
#define FIRST_WAIT_S 0.5

bool is_url(const char *text)
{
    return g_ascii_strncasecmp(text, "http://", 7) == 0 ||
           g_ascii_strncasecmp(text, "https://", 8) == 0;
}

char *url_to_show(const char *url)
{
    g_autoptr(GUri) parsed = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    return parsed ? g_uri_to_string_partial(parsed, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY)
                  : g_strdup("the URL");
}

/* One request, with its tries. */
typedef struct {
    CURL *handle; /* NULL while the slot is free */
    GString *reply;
    size_t index, tries;
    double due; /* when to try again; 0 while a try is under way */
} Exchange;

typedef struct {
    const Server *server;
    GUri *uri;
    char *shown;
    GError *refusal; /* the first of a prompt */
    CURLM *all;
    struct curl_slist *headers;
    Exchange *exchanges;
    Job *job;
} Client;

static void exchange_end(Client *client, Exchange *exchange)
{
    if (!exchange->handle)
        return;
    curl_multi_remove_handle(client->all, exchange->handle);
    curl_easy_cleanup(exchange->handle);
    g_string_free(exchange->reply, true);
    *exchange = (Exchange){0};
}

static void client_clear(Client *client)
{
    for (size_t i = 0; i < client->server->at_once; i++)
        exchange_end(client, &client->exchanges[i]);
    curl_multi_cleanup(client->all);
    curl_slist_free_all(client->headers);
    g_clear_pointer(&client->uri, g_uri_unref);
    g_free(client->exchanges);
    g_free(client->shown);
    g_clear_error(&client->refusal);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Client, client_clear)

static size_t take_bytes(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *reply)
{
    return g_string_append_len(reply, bytes, (gssize)count)->len > MOST_BYTES ? 0 : count;
}

/* People give the bare host, the path up to /v1, or the whole of the chat's. */
static char *address_of(GUri *uri, const char *service)
{
    g_autoptr(GString) path = g_string_new(g_uri_get_path(uri));
    g_string_replace(path, "/chat/completions", "", 1);
    g_autofree char *whole = g_build_path("/", path->len > 1 ? path->str : "/v1", service, NULL);
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), g_uri_get_userinfo(uri),
                      g_uri_get_host(uri), g_uri_get_port(uri), whole, g_uri_get_query(uri), NULL);
}

/* `body` is NULL for a GET. */
static void exchange_start(Client *client, Exchange *exchange, size_t index, const char *body)
{
    g_autofree char *url = address_of(client->uri, body ? "chat/completions" : "models");
    CURL *handle = http_request(url, KEY_VARIABLE, client->job);
    *exchange = (Exchange){handle, g_string_new(NULL), index, 1, 0};
    if (g_regex_match_simple("^(localhost|127\\.[\\d.]+|::1|0\\.0\\.0\\.0)$",
                             g_uri_get_host(client->uri), G_REGEX_CASELESS, 0))
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(1000 * client->server->timeout_s));
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange->reply);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, exchange);
    if (body)
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, body);
    curl_multi_add_handle(client->all, handle);
}

static bool refuse(const Client *client, const Exchange *exchange, CURLcode code, GError **error)
{
    long status = http_status(exchange->handle);
    Short tries =
        exchange->tries > 1 ? text_short(", on each of %zu tries", exchange->tries) : (Short){""};
    if (code != CURLE_OK)
        return fail(error, "%s: %s%s%s", client->shown, curl_easy_strerror(code), tries.text,
                    code == CURLE_OPERATION_TIMEDOUT
                        ? "\n  give a longer --timeout, or fewer --requests"
                        : "");
    if (status == 401 || status == 403) /* the reply may quote the key */
        return fail(error, "%s: the server answered %ld\n  it needs its key in ACTLEX_API_KEY",
                    client->shown, status);
    g_autoptr(Config) reply = config_parse(exchange->reply->str, "", NULL);
    const char *cause = config_text(reply, "error/message",
                                    config_text(reply, "error", config_text(reply, "detail", "")));
    g_autoptr(GString) keyless = g_string_new(cause);
    const char *key = g_getenv(KEY_VARIABLE);
    if (key && *key)
        g_string_replace(keyless, key, "•••", 0);
    g_autofree char *said = text_printable(keyless->str, false);
    return fail(error, "%s: the server answered %ld%s%s%.300s%s", client->shown, status, tries.text,
                *said ? ": " : "", said,
                strstr(said, "context") ? "\n  give a smaller --context" : "");
}

static bool try_later(Client *client, Exchange *exchange, CURLcode code)
{
    long status = http_status(exchange->handle);
    bool passing = code == CURLE_OK ? status == 408 || status == 429 || status / 100 == 5
                                    : code == CURLE_OPERATION_TIMEDOUT ||
                                          code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR ||
                                          code == CURLE_SEND_ERROR || code == CURLE_PARTIAL_FILE;
    if (!passing || exchange->tries == MOST_TRIES)
        return false;
    curl_off_t asked = 0;
    curl_easy_getinfo(exchange->handle, CURLINFO_RETRY_AFTER, &asked);
    exchange->due = clock_seconds() + fmax(FIRST_WAIT_S * exp2((double)exchange->tries - 1),
                                           fmin((double)asked, LONGEST_WAIT_S));
    exchange->tries++;
    g_string_truncate(exchange->reply, 0);
    curl_multi_remove_handle(client->all, exchange->handle);
    return true;
}

/* Waits until one of the exchanges has been answered, if only with a refusal of its prompt. */
static Exchange *await_one(Client *client, GError **error)
{
    while (job_check(client->job, error)) {
        for (Exchange *each = client->exchanges; each < client->exchanges + client->server->at_once;
             each++) {
            if (each->due > 0 && each->due <= clock_seconds()) {
                each->due = 0;
                curl_multi_add_handle(client->all, each->handle);
            }
        }
        curl_multi_perform(client->all, &(int){0});
        const CURLMsg *message = curl_multi_info_read(client->all, &(int){0});
        if (!message) {
            curl_multi_poll(client->all, NULL, 0, POLL_MS, NULL);
            continue;
        }
        char *own = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &own);
        Exchange *exchange = (void *)own;
        CURLcode code = message->data.result;
        if (code == CURLE_OK &&
            text_among(text_short("%ld", http_status(exchange->handle)).text, "200 400 413 422"))
            return exchange;
        if (!try_later(client, exchange, code)) {
            if (job_check(client->job, error))
                refuse(client, exchange, code, error);
            break;
        }
    }
    return NULL;
}

static bool client_start(Client *client, const Server *server, Job *job, GError **error)
{
    http_start();
    *client = (Client){.server = server,
                       .uri = g_uri_parse(server->url, G_URI_FLAGS_ENCODED, NULL),
                       .shown = url_to_show(server->url),
                       .all = curl_multi_init(),
                       .headers = curl_slist_append(
                           curl_slist_append(NULL, "Content-Type: application/json"), "Expect:"),
                       .exchanges = g_new0(Exchange, server->at_once),
                       .job = job};
    return (client->uri && g_uri_get_host(client->uri)) ||
           fail_as(error, ERROR_USAGE, "the URL is malformed; one is http://localhost:8080/v1");
}

char *server_only_model(const Server *server, Job *job, GError **error)
{
    g_auto(Client) client = {0};
    if (!client_start(&client, server, job, error))
        return NULL;
    exchange_start(&client, client.exchanges, 0, NULL);
    if (!await_one(&client, error))
        return NULL;
    g_autoptr(Config) reply = config_parse(client.exchanges->reply->str, "", NULL);
    Config *models = config_at(reply, "data");
    const char *first = config_text(config_item(models, 0), "id", NULL);
    if (first && !config_item(models, 1))
        return g_strdup(first);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < 10 && config_item(models, i); i++)
        text_append_item(names, ", ",
                         text_excerpt(config_text(config_item(models, i), "id", "")).text);
    fail_as(error, ERROR_USAGE,
            "%s: say with --model which of the server's models to use\n  it lists %s", client.shown,
            names->len ? names->str : "none");
    return NULL;
}

static char *body_for(const Server *server, const char *prompt)
{
    GString *body = g_string_new("{\"model\":");
    json_append_text(body, server->model);
    json_append_text(g_string_append(body, ",\"messages\":[{\"role\":\"user\",\"content\":"),
                     prompt);
    g_string_append_printf(body, "}],\"temperature\":0,\"max_tokens\":%zu,\"stream\":false}",
                           server->most);
    return g_string_free(body, false);
}

static bool take_answer(const Client *client, const Exchange *exchange, Answered *answered,
                        void *data, GError **error)
{
    g_autoptr(Config) reply = config_parse(exchange->reply->str, "", NULL);
    Config *choice = config_item(config_at(reply, "choices"), 0);
    if (!config_at(choice, "message"))
        return fail(
            error, "%s: its answer is no chat completion, so it is not an OpenAI-compatible server",
            client->shown);
    return answered(exchange->index, config_text(choice, "message/content", ""),
                    config_says(choice, "finish_reason", "length"), data, error);
}

bool server_ask(const Server *server, const GPtrArray *prompts, Answered *answered, void *data,
                Job *job, GError **error)
{
    g_auto(Client) client = {0};
    if (!client_start(&client, server, job, error))
        return false;
    for (size_t started = 0, done = 0, refusals = 0;
         done < prompts->len && refusals < MOST_REFUSALS; done++) {
        for (size_t i = 0; i < server->at_once && started < prompts->len; i++) {
            g_autofree char *body =
                client.exchanges[i].handle ? NULL : body_for(server, prompts->pdata[started]);
            if (body)
                exchange_start(&client, &client.exchanges[i], started++, body);
        }
        Exchange *exchange = await_one(&client, error);
        refusals = exchange && http_status(exchange->handle) != 200 ? refusals + 1 : 0;
        if (!exchange || (!refusals && !take_answer(&client, exchange, answered, data, error)))
            return false;
        if (refusals && !client.refusal)
            refuse(&client, exchange, CURLE_OK, &client.refusal);
        exchange_end(&client, exchange);
    }
    if (client.refusal)
        g_propagate_error(error, g_error_copy(client.refusal));
    return !client.refusal;
}
