/* An OpenAI-compatible server's chat completions. ACTLEX_API_KEY, if it is set, goes to that server
 * and nowhere else: no redirect is followed, and a server on this computer is reached without a
 * proxy. */
#pragma once

#include "llm/chat_reply.h"
#include "util/job.h"

typedef struct {
    const char *url; /* such as http://localhost:8080/v1 */
    const char *model;
    size_t max_concurrent; /* requests */
    size_t max_tokens;     /* tokens of an answer */
    double timeout_s;      /* of each */
} ChatServer;

bool is_url(const char *text);
/* Without a password or a query, which could hold a key. The caller frees it. */
char *url_redact(const char *url);

/* The name of its only model; `model` is not read. The caller frees it. */
char *chat_only_model(const ChatServer *server, Job *job, GError **error);

/* Called for each answer as it arrives. `text` is empty unless `finish` is FINISH_STOP. */
typedef bool CompletionCallback(size_t index, const char *text, FinishReason finish, void *data,
                                GError **error);

/* Asks each of the prompts (char *). Retries with exponential backoff where the server is busy,
 * fails or is silent, and at once without a parameter that it rejects. A prompt that it refuses
 * makes this fail once the others are answered. */
bool chat_complete(const ChatServer *server, const GPtrArray *prompts,
                   CompletionCallback *on_completion, void *data, Job *job, GError **error);
