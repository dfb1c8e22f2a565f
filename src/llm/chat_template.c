#include "llm/chat_template.h"

#include "util/pattern.h"

#define SPECIAL(name) "\t" name "\t"
#define CHATML_TURN(role) SPECIAL("<|im_start|>") role "\n"
#define CHATML_END SPECIAL("<|im_end|>") "\n"
#define LLAMA_TURN(role) SPECIAL("<|start_header_id|>") role SPECIAL("<|end_header_id|>") "\n\n"
#define LLAMA_END SPECIAL("<|eot_id|>")

/* What the group "text" captures in the last match, or NULL. The caller frees it. */
static char *last_capture(const char *jinja, const char *expression)
{
    g_autoptr(Pattern) pattern = pattern_new(expression, CASE_EXACT, NULL);
    char *text = NULL;
    for (size_t length = strlen(jinja), start = 0, end = 0;
         pattern_find(pattern, jinja, length, end, &start, &end);) {
        g_free(text);
        text = pattern_group(pattern, "text");
    }
    return text;
}

static ChatTemplate chatml(const char *jinja, const char *bos)
{
    g_autofree char *system = last_capture(
        jinja, "<\\|im_start\\|>system(?:\\n|\\\\n)(?<text>[^<{}+~\\\\\\t]+)<\\|im_end\\|>");
    return (ChatTemplate){CHAT_CHATML,
                          g_strconcat(bos, system ? CHATML_TURN("system") : "",
                                      system ? system : "", system ? CHATML_END : "",
                                      CHATML_TURN("user"), NULL),
                          g_strdup(CHATML_END CHATML_TURN("assistant"))};
}

/* From Llama 3.1 on, a system message gives two dates. Today's is the template's own fallback, so
 * that an answer does not change from day to day. */
static ChatTemplate llama_3(const char *jinja, const char *bos)
{
    g_autofree char *cutoff = last_capture(jinja, "Cutting Knowledge Date: (?<text>\\w+ \\d+)");
    g_autofree char *today = last_capture(jinja, "set date_string = ['\"](?<text>[\\w ]+)['\"]");
    g_autofree char *system =
        cutoff && today ? g_strconcat(LLAMA_TURN("system") "Cutting Knowledge Date: ", cutoff,
                                      "\nToday Date: ", today, "\n\n" LLAMA_END, NULL)
                        : g_strdup("");
    return (ChatTemplate){CHAT_LLAMA_3, g_strconcat(bos, system, LLAMA_TURN("user"), NULL),
                          g_strdup(LLAMA_END LLAMA_TURN("assistant"))};
}

/* The versions differ in their spaces, and in whether the marks are special tokens. */
static ChatTemplate mistral(const char *jinja, const char *bos)
{
    g_autofree char *opening = last_capture(jinja, "['\"](?<text> ?\\[INST\\] ?)['\"]");
    g_autofree char *closing = last_capture(jinja, "['\"](?<text> ?\\[/INST\\] ?)['\"]");
    if (!opening || !closing)
        return (ChatTemplate){.family = CHAT_UNKNOWN};
    GString *before = g_string_append(g_string_new(bos), opening);
    GString *after = g_string_new(closing);
    g_string_replace(before, "[INST]", SPECIAL("[INST]"), 1);
    g_string_replace(after, "[/INST]", SPECIAL("[/INST]"), 1);
    return (ChatTemplate){CHAT_MISTRAL, g_string_free(before, false), g_string_free(after, false)};
}

/* The template is a string, or a list of named ones. NULL if there is none. */
static const char *template_in(const Json *config)
{
    const Json *list = json_at(config, "chat_template");
    for (size_t i = 0; json_is(list, JSON_ARRAY) && json_child(list, i); i++)
        if (json_string_equals(json_child(list, i), "name", "default"))
            return json_string_at(json_child(list, i), "template", NULL);
    return json_string_at(config, "chat_template", NULL);
}

static ChatTemplate recognise(const char *jinja, const Json *config)
{
    const char *bos_name =
        json_string_at(config, "bos_token/content", json_string_at(config, "bos_token", ""));
    g_autofree char *bos = strstr(jinja, "bos_token") && !strchr(bos_name, '\t')
                               ? g_strdup_printf(SPECIAL("%s"), bos_name)
                               : g_strdup("");
    /* Phi-4 has ChatML's marks, with <|im_sep|> in place of its line feeds. */
    if (strstr(jinja, "<|im_start|>") && !strstr(jinja, "<|im_sep|>"))
        return chatml(jinja, bos);
    if (strstr(jinja, "<|start_header_id|>"))
        return llama_3(jinja, bos);
    return mistral(jinja, bos);
}

bool chat_template_read(const char *folder, ChatTemplate *template, GError **error)
{
    g_autoptr(Json) config = model_json_read_optional(folder, CHAT_CONFIG_FILE, error);
    if (!config)
        return false;
    g_autofree char *path = g_build_filename(folder, CHAT_TEMPLATE_FILE, NULL);
    g_autofree char *file = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_get_contents(path, &file, NULL, error))
        return false;
    const char *jinja = file ? file : template_in(config);
    *template = jinja ? recognise(jinja, config) : (ChatTemplate){.family = CHAT_NONE};
    return true;
}

void chat_template_clear(ChatTemplate *template)
{
    g_clear_pointer(&template->before, g_free);
    g_clear_pointer(&template->after, g_free);
}

void chat_template_encode(const ChatTemplate *template, Tokenizer *tokenizer, const char *message,
                          GArray *ids)
{
    /* Without tabs, nothing in the message can pass for a special token. */
    g_autofree char *plain = g_strstrip(g_strdelimit(g_utf8_make_valid(message, -1), "\t", ' '));
    g_autofree char *conversation = g_strconcat(template->before, plain, template->after, NULL);
    g_auto(GStrv) parts = g_strsplit(conversation, "\t", -1);
    tokenizer->encode_marked(tokenizer, (const char *const *)parts, ids);
}
