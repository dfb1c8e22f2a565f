/* The text that a chat model expects around a user's message. A model's own template is a Jinja
 * program, which is not run: its family is recognised, and its constant parts are copied from it.
 * A prompt is one message, with the template's default system message if it has one. */
#pragma once

#include "hub/tokenizer.h"

#define CHAT_CONFIG_FILE "tokenizer_config.json"
#define CHAT_TEMPLATE_FILE "chat_template.jinja" /* which overrides that one's template */

typedef enum {
    CHAT_NONE,    /* the model has no template */
    CHAT_UNKNOWN, /* it has one, of no family below */
    CHAT_CHATML,  /* Qwen, SmolLM2 */
    CHAT_LLAMA_3,
    CHAT_MISTRAL, /* and Llama 2 */
} ChatFamily;

typedef struct {
    ChatFamily family;
    /* Of a known family: the text before and after the message, in which a tab stands on each side
     * of a special token's name. */
    char *before, *after;
} ChatTemplate;

/* Reads those of the two files that the folder has. Clear the template after a success. */
bool chat_template_read(const char *folder, ChatTemplate *template, GError **error);
void chat_template_clear(ChatTemplate *template);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChatTemplate, chat_template_clear)

static inline bool chat_template_is_known(const ChatTemplate *template)
{
    return template->before != NULL;
}

/* Appends the ids of a conversation, up to where the model's answer starts. The template must be
 * known, and the tokenizer must have `encode_marked`. */
void chat_template_encode(const ChatTemplate *template, Tokenizer *tokenizer, const char *message,
                          GArray *ids);
