#include "llm/chat_client.h"

#include "hub/http.h"
#include "util/json.h"
#include "util/pattern.h"
#include "util/text.h"

#include <math.h>

enum {
    MAX_BYTES = 1 << 22, /* of a reply */
    POLL_MS = 50,
    MAX_FAILED_TRIES = 20, /* in a row, over all prompts */
    MIN_MAX_TOKENS = 512,  /* the floor when a server rejects max_tokens as too high */
    MIN_CONTEXT = 256,     /* tokens; no server truncates a prompt to fewer */
};

#define KEY_VARIABLE "ACTLEX_API_KEY"

bool is_url(const char *text)
{
    return g_ascii_strncasecmp(text, "http://", 7) == 0 ||
           g_ascii_strncasecmp(text, "https://", 8) == 0;
}

char *url_redact(const char *url)
{
    g_autoptr(GUri) parsed = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    return parsed ? g_uri_to_string_partial(parsed, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY)
                  : g_strdup("the URL");
}

/* The parameters of a request that not every model accepts. */
typedef struct {
    size_t max_tokens;
    bool renames_max_tokens; /* to max_completion_tokens, as OpenAI's reasoning models require */
    bool omits_temperature;
} Parameters;

/* One request, with its tries. */
typedef struct {
    CURL *handle;       /* NULL while the slot is free */
    const char *prompt; /* NULL when it asks for the list of models */
    size_t index;       /* of the prompt */
    Parameters sent;    /* in the latest try */
    GString *body;      /* of the reply, so far */
    ChatReply reply;    /* once the try has ended */
    size_t tries;
    double retry_at; /* when to try again; 0 while a try is under way */
} Request;

typedef struct {
    const ChatServer *server;
    GUri *uri;
    char *redacted_url;
    GError *refusal;       /* why the first refused prompt was refused; reported at the end */
    Parameters parameters; /* as amended after the server's errors so far */
    CURLM *multi;
    struct curl_slist *headers;
    Request *requests; /* one slot for each concurrent request */
    Job *job;
} Client;

static void request_end(Client *client, Request *request)
{
    if (!request->handle)
        return;
    curl_multi_remove_handle(client->multi, request->handle);
    curl_easy_cleanup(request->handle);
    g_string_free(request->body, true);
    chat_reply_clear(&request->reply);
    *request = (Request){0};
}

static void client_clear(Client *client)
{
    for (size_t i = 0; i < client->server->max_concurrent; i++)
        request_end(client, &client->requests[i]);
    curl_multi_cleanup(client->multi);
    curl_slist_free_all(client->headers);
    g_clear_pointer(&client->uri, g_uri_unref);
    g_free(client->requests);
    g_free(client->redacted_url);
    g_clear_error(&client->refusal);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Client, client_clear)

static size_t on_body(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *reply)
{
    return g_string_append_len(reply, bytes, (gssize)count)->len > MAX_BYTES ? 0 : count;
}

/* The URL of a service such as "models". Users give the bare host, the path up to /v1, or the full
 * path of the chat endpoint. */
static char *endpoint_url(GUri *uri, const char *service)
{
    g_autoptr(GString) path = g_string_new(g_uri_get_path(uri));
    g_string_replace(path, "/chat/completions", "", 1);
    g_autofree char *whole = g_build_path("/", path->len > 1 ? path->str : "/v1", service, NULL);
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), g_uri_get_userinfo(uri),
                      g_uri_get_host(uri), g_uri_get_port(uri), whole, g_uri_get_query(uri), NULL);
}

static char *request_body(const char *model, const char *prompt, Parameters parameters)
{
    GString *body = g_string_new("{\"model\":");
    json_append_string(body, model);
    json_append_string(g_string_append(body, ",\"messages\":[{\"role\":\"user\",\"content\":"),
                       prompt);
    g_string_append_printf(body, "}],%s\"%s\":%zu,\"stream\":false}",
                           parameters.omits_temperature ? "" : "\"temperature\":0,",
                           parameters.renames_max_tokens ? "max_completion_tokens" : "max_tokens",
                           parameters.max_tokens);
    return g_string_free(body, false);
}

static void request_send(Client *client, Request *request)
{
    request->retry_at = 0;
    request->sent = client->parameters;
    g_string_truncate(request->body, 0);
    chat_reply_clear(&request->reply);
    if (request->prompt) {
        g_autofree char *body = request_body(client->server->model, request->prompt, request->sent);
        curl_easy_setopt(request->handle, CURLOPT_COPYPOSTFIELDS, body);
    }
    curl_multi_add_handle(client->multi, request->handle);
}

/* Whether the text matches a regular expression, in any letter case. */
static bool mentions(const char *text, const char *expression)
{
    g_autoptr(Pattern) pattern = pattern_new(expression, CASE_IGNORED, NULL);
    return pattern_matches(pattern, text);
}

/* Starts a chat completion or, if `prompt` is NULL, a request for the list of models. */
static void request_start(Client *client, Request *request, size_t index, const char *prompt)
{
    g_autofree char *url = endpoint_url(client->uri, prompt ? "chat/completions" : "models");
    CURL *handle = http_request(url, g_getenv(KEY_VARIABLE), client->job);
    *request = (Request){
        .handle = handle, .prompt = prompt, .index = index, .body = g_string_new(NULL), .tries = 1};
    if (mentions(g_uri_get_host(client->uri), "^(localhost|127\\.[\\d.]+|::1|0\\.0\\.0\\.0)$"))
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(1000 * client->server->timeout_s));
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, request->body);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, request);
    request_send(client, request);
}

/* Sets `error` to why the request failed. Returns false. */
static bool explain_failure(const Client *client, const Request *request, CURLcode code,
                            GError **error)
{
    long status = request->reply.status;
    SmallString tries = request->tries > 1 ? small_printf(", on each of %zu tries", request->tries)
                                           : (SmallString){""};
    if (code != CURLE_OK)
        return fail(error, "%s: %s%s%s", client->redacted_url, curl_easy_strerror(code), tries.text,
                    code == CURLE_OPERATION_TIMEDOUT
                        ? "\n  give a longer --timeout, or fewer --requests"
                        : "");
    if (status == 401) /* the reply may quote part of the key */
        return fail(error, "%s: the server answered 401\n  it needs a valid key in " KEY_VARIABLE,
                    client->redacted_url);
    g_autoptr(GString) keyless = g_string_new(request->reply.error);
    const char *key = g_getenv(KEY_VARIABLE);
    if (key && *key)
        g_string_replace(keyless, key, "•••", 0);
    g_autofree char *said = text_printable(keyless->str, false);
    g_autofree char *start = g_utf8_substring(said, 0, MIN(g_utf8_strlen(said, -1), 300));
    fail(error, "%s: the server answered %s%s%s%s", client->redacted_url,
         status == 200 ? "with an error" : small_printf("%ld", status).text, tries.text,
         *start ? ": " : "", start);
    double asked = http_retry_after(request->handle);
    if (asked > HTTP_MAX_WAIT_S)
        return error_hint(error, "it asks for a wait of %.0f minutes", ceil(asked / 60));
    if (status == 403 && mentions(said, "\\b(api.?key|authenticat)"))
        return error_hint(error, "its key is read from " KEY_VARIABLE);
    if (strstr(said, "context"))
        error_hint(error, "give a smaller --context");
    return false;
}

/* Amends the client's parameters if the reply rejects one that this request sent. Returns whether
 * it does. Each amendment is final, so repeating the request cannot loop. */
static bool amend_parameters(Client *client, const Request *request)
{
    const char *message = request->reply.error;
    Parameters sent = request->sent;
    Parameters *next = &client->parameters;
    if (!request->prompt || (request->reply.status != 400 && request->reply.status != 422))
        return false;
    if (!sent.renames_max_tokens && mentions(message, "max_tokens") &&
        mentions(message, "unsupported|not support|unrecogni[sz]ed|unknown|deprecated|instead|"
                          "not (permitted|allowed)|use .?max_completion_tokens"))
        next->renames_max_tokens = true;
    else if (!sent.omits_temperature && mentions(message, "temperature"))
        next->omits_temperature = true;
    else if (sent.max_tokens > MIN_MAX_TOKENS &&
             mentions(message, "max_(completion_|new_)?tokens|(completion|output) tokens|"
                               "(in|for) the (completion|output)"))
        next->max_tokens = CLAMP(sent.max_tokens / 2, MIN_MAX_TOKENS, next->max_tokens);
    else
        return false;
    return true;
}

/* Schedules another try if that may help. Returns whether it has. */
static bool schedule_retry(Client *client, Request *request, CURLcode code)
{
    double asked = http_retry_after(request->handle);
    if (code == CURLE_OK && amend_parameters(client, request))
        request->retry_at = clock_seconds();
    else if (http_is_transient(code, request->reply.status) && request->tries < HTTP_MAX_TRIES &&
             asked <= HTTP_MAX_WAIT_S)
        request->retry_at = clock_seconds() + http_backoff(request->tries++, asked);
    else
        return false;
    curl_multi_remove_handle(client->multi, request->handle);
    return true;
}

/* Whether an error may be due to this one prompt, as when it is too long or fails moderation. */
static bool may_concern_prompt(const Request *request)
{
    long status = request->reply.status;
    bool is_in_body = http_status(request->handle) == 200 && status != 401 && status != 402;
    return request->prompt &&
           (is_in_body || word_in_list(small_printf("%ld", status).text, "400 403 413 422 500"));
}

/* Waits until a request has its last reply: a success, or an error that may concern only its
 * prompt. Fails on any other error. */
static Request *await_one(Client *client, GError **error)
{
    while (job_check(client->job, error)) {
        for (Request *each = client->requests;
             each < client->requests + client->server->max_concurrent; each++)
            if (each->retry_at > 0 && each->retry_at <= clock_seconds())
                request_send(client, each);
        curl_multi_perform(client->multi, &(int){0});
        const CURLMsg *message = curl_multi_info_read(client->multi, &(int){0});
        if (!message) {
            curl_multi_poll(client->multi, NULL, 0, POLL_MS, NULL);
            continue;
        }
        char *own = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &own);
        Request *request = (void *)own;
        CURLcode code = message->data.result;
        request->reply = chat_reply_parse(http_status(request->handle), request->body->str,
                                          request->sent.max_tokens);
        if (schedule_retry(client, request, code))
            continue;
        if (code == CURLE_OK && (!request->reply.error || may_concern_prompt(request)))
            return request;
        if (job_check(client->job, error))
            explain_failure(client, request, code, error);
        break;
    }
    return NULL;
}

static bool client_start(Client *client, const ChatServer *server, Job *job, GError **error)
{
    http_global_init();
    *client = (Client){.server = server,
                       .uri = g_uri_parse(server->url, G_URI_FLAGS_ENCODED, NULL),
                       .redacted_url = url_redact(server->url),
                       .parameters = {.max_tokens = server->max_tokens},
                       .multi = curl_multi_init(),
                       .headers = curl_slist_append(
                           curl_slist_append(NULL, "Content-Type: application/json"), "Expect:"),
                       .requests = g_new0(Request, server->max_concurrent),
                       .job = job};
    return (client->uri && g_uri_get_host(client->uri)) ||
           fail_as(error, ERROR_USAGE, "the URL is malformed; one is http://localhost:8080/v1");
}

char *chat_only_model(const ChatServer *server, Job *job, GError **error)
{
    g_auto(Client) client = {0};
    if (!client_start(&client, server, job, error))
        return NULL;
    request_start(&client, client.requests, 0, NULL);
    if (!await_one(&client, error))
        return NULL;
    g_autoptr(Json) reply = json_parse(client.requests->body->str);
    Json *models = json_at(reply, "data");
    const char *first = json_string_at(json_child(models, 0), "id", NULL);
    if (first && !json_child(models, 1))
        return g_strdup(first);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < 10 && json_child(models, i); i++)
        text_append_item(names, ", ",
                         text_excerpt(json_string_at(json_child(models, i), "id", "")).text);
    fail_as(error, ERROR_USAGE,
            "%s: say with --model which of the server's models to use\n  it lists %s",
            client.redacted_url, names->len ? names->str : "none");
    return NULL;
}

/* Some servers drop what does not fit their context, and report no error. A word takes at least one
 * token, so a server that has read fewer tokens than the prompt has words has done that. */
static bool was_truncated(const Request *request)
{
    size_t words = 0;
    for (const char *at = request->prompt; *at; at++)
        words += !g_ascii_isspace(*at) && (!at[1] || g_ascii_isspace(at[1]));
    return request->reply.prompt_tokens >= MIN_CONTEXT && request->reply.prompt_tokens < words;
}

/* Whether the server refused the prompt, or part of it. The first such error is kept. */
static bool record_refusal(Client *client, const Request *request)
{
    if (!request->reply.error && !was_truncated(request))
        return false;
    if (client->refusal)
        return true;
    if (request->reply.error)
        explain_failure(client, request, CURLE_OK, &client->refusal);
    else
        fail(&client->refusal,
             "%s: the server read only %zu tokens of a longer prompt\n  give a smaller --context, "
             "or the server a larger one",
             client->redacted_url, request->reply.prompt_tokens);
    return true;
}

static bool take_answer(const Client *client, const Request *request,
                        CompletionCallback *on_completion, void *data, GError **error)
{
    const ChatReply *reply = &request->reply;
    if (!reply->text)
        return fail(
            error, "%s: its answer is no chat completion, so it is not an OpenAI-compatible server",
            client->redacted_url);
    return on_completion(request->index, reply->finish == FINISH_STOP ? reply->text : "",
                         reply->finish, data, error);
}

bool chat_complete(const ChatServer *server, const GPtrArray *prompts,
                   CompletionCallback *on_completion, void *data, Job *job, GError **error)
{
    g_auto(Client) client = {0};
    if (!client_start(&client, server, job, error))
        return false;
    for (size_t started = 0, done = 0, failed_tries = 0;
         done < prompts->len && failed_tries < MAX_FAILED_TRIES; done++) {
        for (size_t i = 0; i < server->max_concurrent && started < prompts->len; i++) {
            if (client.requests[i].handle)
                continue;
            request_start(&client, &client.requests[i], started, prompts->pdata[started]);
            started++;
        }
        Request *request = await_one(&client, error);
        if (!request)
            return false;
        if (record_refusal(&client, request))
            failed_tries += request->tries;
        else if (take_answer(&client, request, on_completion, data, error))
            failed_tries = 0;
        else
            return false;
        request_end(&client, request);
    }
    if (client.refusal)
        g_propagate_error(error, g_error_copy(client.refusal));
    return !client.refusal;
}
