#include "hub/encoder_tokenizer.h"

#include "hub/tokenizer.h"
#include "hub/wordpiece.h"

/* Far more than any text averages. What lies beyond cannot be among the tokens that are kept. */
enum { MAX_BYTES_PER_TOKEN = 64 };

struct EncoderTokenizer {
    Json *file;           /* kept only for `wordpiece`, which borrows its strings */
    WordPiece *wordpiece; /* exactly one of these two */
    Tokenizer *subwords;
    GMutex subwords_lock; /* that tokenizer keeps a cache */
    uint32_t opening_id, closing_id;
};

void encoder_tokenizer_free(EncoderTokenizer *tokenizer)
{
    g_clear_pointer(&tokenizer->wordpiece, wordpiece_free);
    g_clear_pointer(&tokenizer->subwords, tokenizer_free);
    g_mutex_clear(&tokenizer->subwords_lock);
    json_free(tokenizer->file);
    g_free(tokenizer);
}

/* The id of an item of a TemplateProcessing's "single", or SIZE_MAX unless it is a special token.
 */
static size_t template_id(Json *processor, size_t index)
{
    const char *name =
        json_string_at(json_child(json_at(processor, "single"), index), "SpecialToken/id", "");
    Json *tokens = json_at(processor, "special_tokens");
    for (size_t i = 0; json_is(tokens, JSON_OBJECT) && json_child(tokens, i); i++)
        if (g_str_equal(json_child(tokens, i)->key, name))
            return json_count_at(json_child(json_at(json_child(tokens, i), "ids"), 0), "",
                                 SIZE_MAX);
    return SIZE_MAX;
}

/* The post-processor is a template, or BERT's or RoBERTa's, which list a name and an id. */
static bool read_special_ids(EncoderTokenizer *tokenizer, size_t vocab_size)
{
    Json *step = NULL;
    for (size_t i = 0; (step = tokenizer_step(tokenizer->file, "post_processor", "processors", i));
         i++) {
        size_t opening =
            json_count_at(json_child(json_at(step, "cls"), 1), "", template_id(step, 0));
        size_t closing =
            json_count_at(json_child(json_at(step, "sep"), 1), "", template_id(step, 2));
        if (opening < vocab_size && closing < vocab_size) {
            tokenizer->opening_id = (uint32_t)opening;
            tokenizer->closing_id = (uint32_t)closing;
            return true;
        }
    }
    return false;
}

EncoderTokenizer *encoder_tokenizer_read(const char *folder, size_t vocab_size, GError **error)
{
    g_autoptr(EncoderTokenizer) tokenizer = g_new0(EncoderTokenizer, 1);
    g_mutex_init(&tokenizer->subwords_lock);
    Json *file = tokenizer->file = model_json_read(folder, "tokenizer.json", error);
    if (!file)
        return NULL;
    if (g_str_equal(tokenizer_model_type(file), "WordPiece"))
        tokenizer->wordpiece = wordpiece_new(file, vocab_size);
    else
        tokenizer->subwords = tokenizer_new(file, vocab_size);
    g_autofree char *path = g_build_filename(folder, "tokenizer.json", NULL);
    if ((!tokenizer->wordpiece && !tokenizer->subwords) ||
        !read_special_ids(tokenizer, vocab_size)) {
        model_file_damaged(path, error,
                           "it does not fit the model, or is not BERT's WordPiece, byte-level BPE "
                           "or Unigram with a special token at each end");
        return NULL;
    }
    if (tokenizer->subwords)
        g_clear_pointer(&tokenizer->file, json_free);
    return g_steal_pointer(&tokenizer);
}

static void append_subwords(EncoderTokenizer *tokenizer, const char *text, size_t max_tokens,
                            GArray *ids)
{
    size_t max_bytes = MIN(max_tokens, UINT32_MAX) * MAX_BYTES_PER_TOKEN;
    g_autofree char *start = g_strndup(text, strnlen(text, max_bytes));
    g_autoptr(GArray) own = token_ids_new();
    g_mutex_lock(&tokenizer->subwords_lock);
    tokenizer_encode(tokenizer->subwords, start, own);
    g_mutex_unlock(&tokenizer->subwords_lock);
    /* With a template, BPE has added the opening token itself. */
    unsigned first = own->len > 0 && g_array_index(own, uint32_t, 0) == tokenizer->opening_id;
    g_array_append_vals(ids, &g_array_index(own, uint32_t, first), own->len - first);
}

void encoder_tokenize(EncoderTokenizer *tokenizer, const char *text, size_t max_tokens, GArray *ids)
{
    size_t max_length = ids->len + max_tokens - 1;
    g_array_append_val(ids, tokenizer->opening_id);
    if (tokenizer->wordpiece)
        wordpiece_encode(tokenizer->wordpiece, text, max_length, ids);
    else
        append_subwords(tokenizer, text, max_tokens, ids);
    g_array_set_size(ids, (unsigned)MIN(ids->len, max_length));
    g_array_append_val(ids, tokenizer->closing_id);
}
