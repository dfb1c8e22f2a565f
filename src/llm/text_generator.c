#include "llm/text_generator.h"

enum {
    BYTES_PER_TOKEN = 3,   /* an estimate, since a server's tokenizer is unknown */
    LINE_MARGIN = 3,       /* tokens for the bullet and the line feed around a line */
    MIN_TRACE_TOKENS = 12, /* the least that must fit in a prompt, the site included */
    MAX_SITE_TOKENS = 128,
};

#define PLACEHOLDER_NOTICE "Words such as VALUE_1 stand for hidden text. Copy them as they are.\n"

TextGenerator *generator_new(const char *with, ChatServer server, size_t context_tokens, Job *job,
                             GError **error)
{
    g_autoptr(TextGenerator) generator = g_new(TextGenerator, 1);
    *generator = (TextGenerator){.format = {WORDING_PAPER, true},
                                 .base = with,
                                 .decoding = {.beam_width = 1},
                                 .context_tokens = context_tokens,
                                 .masked_values = g_hash_table_new_full(
                                     NULL, NULL, NULL, (GDestroyNotify)string_table_free)};
    if (is_url(with)) {
        generator->server = server;
        generator->server.url = with;
        generator->served_model =
            server.model ? g_strdup(server.model) : chat_only_model(&generator->server, job, error);
        if (!generator->served_model)
            return NULL;
        generator->server.model = generator->served_model;
        g_autofree char *shown = url_redact(with);
        generator->name = g_strconcat(generator->served_model, " at ", shown, NULL);
        return g_steal_pointer(&generator);
    }
    if (adapter_exists(with)) {
        generator->adapter = adapter_files_open(with, error);
        if (!generator->adapter)
            return NULL;
        generator->base = generator->adapter->base;
        generator->format = generator->adapter->format;
    }
    bool needs_family = !generator->adapter || generator->adapter->chat == TUNED_UNKNOWN;
    if (needs_family && !language_model_chat_family(generator->base, &generator->chat, job, error))
        return NULL;
    bool has_template = generator->chat != CHAT_NONE && generator->chat != CHAT_UNKNOWN;
    generator->name = g_strconcat(generator->adapter ? generator->adapter->name : with,
                                  has_template ? " + chat template" : "", NULL);
    return g_steal_pointer(&generator);
}

void generator_free(TextGenerator *generator)
{
    g_clear_pointer(&generator->model, language_model_free);
    g_clear_pointer(&generator->adapter, adapter_files_free);
    g_clear_pointer(&generator->masker, masker_free);
    g_hash_table_unref(generator->masked_values);
    g_free(generator->name);
    g_free(generator->served_model);
    g_free(generator);
}

bool generator_load(TextGenerator *generator, Job *job, GError **error)
{
    if (generator->server.url || generator->model)
        return true;
    generator->model = language_model_open(generator->base, generator->adapter, false, job, error);
    return generator->model != NULL;
}

bool generator_can_read(const TextGenerator *generator, const PromptTrace *trace)
{
    return !generator->model || language_model_covers(generator->model, trace->details->str);
}

static size_t tokens_in(const TextGenerator *generator, const char *text)
{
    return generator->model ? language_model_count_tokens(generator->model, text)
                            : strlen(text) / BYTES_PER_TOKEN + 1;
}

/* Returns the end of the part that starts at `first`, which has at least one line. */
static size_t part_end(const size_t *sizes, size_t count, size_t first, size_t budget)
{
    size_t end = first + 1;
    for (size_t sum = sizes[first]; end < count && sum + sizes[end] <= budget; end++)
        sum += sizes[end];
    return end;
}

/* Truncates `text` in place until it has at most `max_tokens` tokens. Returns its number of
 * tokens. */
static size_t shorten(const TextGenerator *generator, char *text, size_t max_tokens)
{
    size_t tokens = tokens_in(generator, text);
    for (; tokens > max_tokens && *text; tokens = tokens_in(generator, text)) {
        size_t kept = (size_t)g_utf8_strlen(text, -1) * max_tokens / tokens;
        *g_utf8_offset_to_pointer(text, (glong)kept) = '\0';
    }
    return tokens;
}

/* The tokens of a prompt without any lines, plus those of its answer; 0 for a server. */
static size_t overhead(const TextGenerator *generator, const PromptTrace *trace, PromptKind kind)
{
    g_autofree char *frame =
        (kind == PROMPT_FOR_INTENTION ? intention_prompt : subgoals_prompt)(trace, (LineRange){0});
    g_autoptr(GArray) ids =
        generator->model ? language_model_encode(generator->model, frame) : NULL;
    return ids ? ids->len + max_answer_tokens(kind) : 0;
}

GArray *generator_split_trace(const TextGenerator *generator, PromptTrace *trace, PromptKind kind,
                              GError **error)
{
    size_t positions = generator->model ? generator->model->net->config.max_positions : SIZE_MAX;
    PromptTrace without_site = *trace;
    without_site.site = (char[]){""};
    size_t fixed = overhead(generator, &without_site, kind);
    if (fixed + MIN_TRACE_TOKENS > positions) {
        fail(error, "%s takes %zu tokens at once, and a prompt with its answer needs %zu",
             generator->base, positions, fixed + MIN_TRACE_TOKENS);
        return NULL;
    }
    shorten(generator, trace->site, MIN((positions - fixed) / 3, MAX_SITE_TOKENS));
    size_t taken = MIN(overhead(generator, trace, kind), positions - LINE_MARGIN - 1);
    size_t count = trace->lines->len;
    g_autofree size_t *sizes = g_new(size_t, count + 1);
    size_t total = 0;
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        char *line = g_array_index(trace->lines, PromptLine, i).text;
        sizes[i] = shorten(generator, line, positions - taken - LINE_MARGIN) + LINE_MARGIN;
        total += sizes[i];
        largest = MAX(largest, sizes[i]);
    }
    size_t budget = MIN(generator->context_tokens, positions - taken);
    size_t balanced =
        (size_t)((double)total / fmax(ceil((double)total / (double)budget), 1)) + largest;
    GArray *parts = g_array_new(false, false, sizeof(LineRange));
    for (LineRange part = {0}; part.end < count;) {
        part = (LineRange){part.end, part_end(sizes, count, part.end, MIN(budget, balanced))};
        g_array_append_val(parts, part);
    }
    return parts;
}

char *generator_prompt(TextGenerator *generator, const PromptTrace *trace, LineRange part,
                       PromptKind kind, const char *session)
{
    char *(*make_prompt)(const PromptTrace *, LineRange) =
        kind == PROMPT_FOR_INTENTION ? intention_prompt : subgoals_prompt;
    if (!generator->server.url)
        return make_prompt(trace, part);
    StringTable *values = string_table_new();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(PromptLine));
    for (size_t i = part.first; i < part.end; i++) {
        PromptLine line = g_array_index(trace->lines, PromptLine, i);
        line.text = mask_with_placeholders(generator->masker, line.text, session, values);
        g_ptr_array_add(texts, line.text);
        g_array_append_val(lines, line);
    }
    g_autofree char *site = mask_with_placeholders(generator->masker, trace->site, "", values);
    g_autofree char *masked =
        make_prompt(&(PromptTrace){trace->format, site, lines, NULL}, (LineRange){0, lines->len});
    char *prompt = g_strconcat(values->count ? PLACEHOLDER_NOTICE : "", masked, NULL);
    g_hash_table_insert(generator->masked_values, prompt, values);
    return prompt;
}

typedef struct {
    const TextGenerator *generator;
    const GenerationRequest *request;
} ServerRequest;

/* Puts the masked values back into an answer, and passes it on. */
static bool restore_values(size_t index, const char *text, FinishReason finish, void *data,
                           GError **error)
{
    const ServerRequest *pending = data;
    const GenerationRequest *request = pending->request;
    const StringTable *values =
        g_hash_table_lookup(pending->generator->masked_values, request->prompts->pdata[index]);
    g_autofree char *restored = values->count ? placeholders_restore(text, values) : NULL;
    return request->on_completion(index, restored ? restored : text, finish, request->data, error);
}

bool generator_run(TextGenerator *generator, const GenerationRequest *request, Job *job,
                   GError **error)
{
    if (generator->model)
        return decoding_run(generator->model, request, generator->decoding, job, error);
    bool ok = chat_complete(&generator->server, request->prompts, restore_values,
                            &(ServerRequest){generator, request}, job, error);
    g_hash_table_remove_all(generator->masked_values);
    return ok;
}
