#include "llm/chat_reply.h"

#include "util/json.h"
#include "util/text.h"

enum { MAX_ERROR_DEPTH = 6 };

/* Servers nest their message under various keys, in objects and arrays. `param` and `loc` name the
 * parameter at fault, and OpenRouter's `metadata` has the message of the provider behind it. */
static void collect_error(Json *node, size_t depth, GString *message)
{
    static const char *const keys[] = {"error", "message", "detail",      "msg",
                                       "param", "loc",     "metadata/raw"};
    if (!node || depth > MAX_ERROR_DEPTH)
        return;
    const char *text = json_string_at(node, "", NULL);
    if (text && !strstr(message->str, text))
        text_append_item(message, ": ", text);
    for (size_t i = 0; i < MIN(json_length(node), 4); i++)
        collect_error(json_child(node, i), depth + 1, message);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        collect_error(json_at(node, keys[i]), depth + 1, message);
}

/* `root` is NULL if the body is not JSON. An HTML page says nothing that is worth a line. */
static char *error_message(Json *root, const char *body)
{
    g_autoptr(GString) message = g_string_new(root || strchr(body, '<') ? "" : body);
    collect_error(root, 0, message);
    g_autofree char *valid = g_utf8_make_valid(message->str, -1);
    return text_on_one_line(valid);
}

/* `content` is a string, or a list of typed parts of which only the text is the answer. */
static char *content_text(Json *message)
{
    Json *parts = json_at(message, "content");
    GString *text = g_string_new(json_string_at(message, "content", ""));
    for (size_t i = 0; i < json_length(parts); i++) {
        Json *part = json_child(parts, i);
        if (word_in_list(json_string_at(part, "type", "text"), "text output_text") &&
            !json_bool_at(part, "thought", false))
            g_string_append(text, json_string_at(part, "text", ""));
    }
    /* A server that finds no end to the reasoning may repeat it as the content. */
    if (json_string_equals(message, "reasoning_content", text->str) ||
        json_string_equals(message, "reasoning", text->str))
        g_string_truncate(text, 0);
    return g_string_free(text, false);
}

static bool has_error(Json *node)
{
    return json_child(json_at(node, "error"), 0) || *json_string_at(node, "error", "");
}

static FinishReason finish_of(Json *root, Json *choice, size_t max_tokens)
{
    if (has_error(choice) || *json_string_at(choice, "message/refusal", ""))
        return FINISH_OTHER;
    g_autofree char *reason = g_ascii_strdown(json_string_at(choice, "finish_reason", ""), -1);
    if (!*reason)
        return json_count_at(root, "usage/completion_tokens", 0) < max_tokens ? FINISH_STOP
                                                                              : FINISH_LENGTH;
    if (word_in_list(reason, "stop eos eos_token end_turn stop_sequence"))
        return FINISH_STOP;
    return word_in_list(reason, "length model_length max_tokens") ? FINISH_LENGTH : FINISH_OTHER;
}

ChatReply chat_reply_parse(long http_status, const char *body, size_t max_tokens)
{
    g_autoptr(Json) root = json_parse(body);
    ChatReply reply = {.status = http_status};
    if (http_status != 200 || has_error(root) || json_string_equals(root, "object", "error")) {
        size_t code = json_count_at(root, "error/code", json_count_at(root, "code", 0));
        if (http_status == 200 && code >= 400 && code < 600)
            reply.status = (long)code;
        reply.error = error_message(root, body);
        return reply;
    }
    Json *choice = json_child(json_at(root, "choices"), 0);
    reply.finish = finish_of(root, choice, max_tokens);
    reply.prompt_tokens = json_count_at(root, "usage/prompt_tokens", 0);
    if (json_at(choice, "message") || (choice && reply.finish != FINISH_STOP))
        reply.text = content_text(json_at(choice, "message"));
    return reply;
}

void chat_reply_clear(ChatReply *reply)
{
    g_free(reply->error);
    g_free(reply->text);
    *reply = (ChatReply){0};
}
