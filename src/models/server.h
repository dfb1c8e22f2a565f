/* An OpenAI-compatible server's chat completions. ACTLEX_API_KEY, if it is set, goes to that server
 * and nowhere else: no redirect is followed, and a server on this computer is reached without a
 * proxy. */
#pragma once

#include "base/job.h"
#include "models/chat_reply.h"

typedef struct {
    const char *url; /* such as http://localhost:8080/v1 */
    const char *model;
    size_t at_once;   /* requests */
    size_t most;      /* tokens of an answer */
    double timeout_s; /* of each */
} Server;

bool is_url(const char *text);
/* Without a password or a query, which could hold a key. The caller frees it. */
char *url_to_show(const char *url);

/* The name of its only model; `model` is not read. The caller frees it. */
char *server_only_model(const Server *server, Job *job, GError **error);

/* Called for each answer as it arrives. `text` is empty unless `finish` is FINISH_STOP. */
typedef bool Answered(size_t index, const char *text, Finish finish, void *data, GError **error);

/* Asks each of the prompts (char *). Retries with exponential backoff where the server is busy,
 * fails or is silent, and at once without a parameter that it rejects. A prompt that it refuses
 * makes this fail once the others are answered. */
bool server_ask(const Server *server, const GPtrArray *prompts, Answered *answered, void *data,
                Job *job, GError **error);
