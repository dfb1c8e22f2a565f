/* A client for the chat completions API of any OpenAI-compatible server. ACTLEX_API_KEY, if it is
 * set, goes to that server and nowhere else: no redirect is followed, and a server on this
 * computer is reached without a proxy. Each call blocks until it is done or its job is
 * cancelled. */
#pragma once

#include "llm/chat_reply.h"
#include "util/job.h"

typedef struct {
    const char *url; /* such as http://localhost:8080/v1 */
    const char *model;
    size_t max_concurrent; /* requests in flight */
    size_t max_tokens;     /* the limit of one answer */
    double timeout_s;      /* the limit of one try */
} ChatServer;

bool is_url(const char *text);
/* The URL without its password and query, which could hold a key. The caller frees it. */
char *url_redact(const char *url);

/* The name of the server's model. Fails unless the server lists exactly one. `server->model` is
 * not read. The caller frees the name. */
char *chat_only_model(const ChatServer *server, Job *job, GError **error);

/* Receives the answer to prompt number `index`, in any order. `text` is empty unless `finish` is
 * FINISH_STOP. Returning false stops the run. */
typedef bool CompletionCallback(size_t index, const char *text, FinishReason finish, void *data,
                                GError **error);

/* Completes each of the prompts (of char *). Retries with exponential backoff if the server is
 * busy, fails or times out, and retries at once without a parameter that it rejects. If the server
 * refuses a prompt, the call fails after the other prompts are answered. */
bool chat_complete(const ChatServer *server, const GPtrArray *prompts,
                   CompletionCallback *on_completion, void *data, Job *job, GError **error);
