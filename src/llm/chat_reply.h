/* Parses the body of a reply to a chat completion request, in OpenAI's format and in the variants
 * of the servers that imitate it. */
#pragma once

#include "util/error.h"

/* How the model's answer ended. */
typedef enum {
    FINISH_STOP,   /* the model ended it: only this kind is a whole answer */
    FINISH_LENGTH, /* it ran out of tokens */
    FINISH_OTHER,  /* it was filtered, refused, aborted or broken off by an error */
} FinishReason;

typedef struct {
    long status;          /* the HTTP status, or the code of an error inside a 200 reply */
    char *error;          /* the server's message, perhaps empty; NULL if it reports no error */
    char *text;           /* the answer; NULL unless the reply is a chat completion */
    FinishReason finish;  /* how `text` ended */
    size_t prompt_tokens; /* how many the server says it read, or 0 */
} ChatReply;

/* `max_tokens` is the request's limit. Release the result with chat_reply_clear(). */
ChatReply chat_reply_parse(long http_status, const char *body, size_t max_tokens);
void chat_reply_clear(ChatReply *reply);
