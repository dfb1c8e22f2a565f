#include "llm/encoder.h"

#include "hub/wordpiece.h"
#include "llm/encoder_config.h"
#include "nn/bert.h"
#include "tensor/device_select.h"
#include "util/text.h"

#include <math.h>

#define WEIGHTS_FILE "model.safetensors"
#define BYTES_PER_TOKEN 4

const ModelFiles encoder_files = {
    (const char *const[]){"config.json", "tokenizer.json", WEIGHTS_FILE, NULL},
    (const char *const[]){NULL}};

struct SentenceEncoder {
    char *weights_path, *fingerprint;
    Json *config;
    Device *device;
    Safetensors *weights;
    WordPiece *tokenizer;
    Bert *bert;
    BertConfig shape;
    SentenceEncoderConfig settings;
};

void encoder_free(SentenceEncoder *encoder)
{
    g_clear_pointer(&encoder->bert, bert_free);
    g_clear_pointer(&encoder->tokenizer, wordpiece_free);
    g_clear_pointer(&encoder->weights, safetensors_close);
    g_clear_pointer(&encoder->device, device_close);
    g_clear_pointer(&encoder->config, json_free);
    encoder_config_clear(&encoder->settings);
    g_free(encoder->weights_path);
    g_free(encoder->fingerprint);
    g_free(encoder);
}

static Json *read_config(const char *folder, const char *name, BertConfig *shape, GError **error)
{
    g_autoptr(Json) config = model_json_read(folder, "config.json", error);
    if (!config || bert_read_config(config, shape, error))
        return g_steal_pointer(&config);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

/* Fetches the small files first and checks each, so that an unsupported model is refused before
 * its weights are downloaded. */
static char *fetch_checked(const char *model, FetchPolicy policy, Job *job, GError **error)
{
    g_autofree char *folder = hub_model_folder(
        model, (ModelFiles){.required = FILE_LIST("config.json"), .optional = FILE_LIST(NULL)},
        policy, job, error);
    BertConfig shape = {0};
    g_autoptr(Json) config = folder ? read_config(folder, model, &shape, error) : NULL;
    g_auto(SentenceEncoderConfig) settings = {0};
    if (!config || !encoder_config_fetch(model, policy, job, error) ||
        !encoder_config_read(folder, &settings, error))
        return NULL;
    /* If the weights are cached, skip the slow check of the tokenizer: encoder_open() reads it. */
    char *whole = policy == FETCH_MISSING
                      ? hub_model_folder(model, encoder_files, FETCH_NEVER, job, NULL)
                      : NULL;
    if (whole)
        return whole;
    g_autofree char *with_tokenizer = hub_model_folder(
        model, (ModelFiles){.required = FILE_LIST("tokenizer.json"), .optional = FILE_LIST(NULL)},
        policy, job, error);
    g_autoptr(WordPiece) tokenizer =
        with_tokenizer ? wordpiece_read(folder, shape.vocab_size, error) : NULL;
    return tokenizer ? hub_model_folder(model, encoder_files, policy, job, error) : NULL;
}

char *encoder_fetch(const char *model, FetchPolicy policy, Job *job, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *folder = fetch_checked(model, policy, job, &cause);
    /* When the hub cannot be asked about an optional file, the cache may still have enough. */
    if (policy == FETCH_MISSING && error_is(cause, ERROR_NO_MODEL))
        folder = fetch_checked(model, FETCH_NEVER, job, NULL);
    if (!folder)
        g_propagate_error(error, g_steal_pointer(&cause));
    return folder;
}

static char *compute_fingerprint(const SentenceEncoder *encoder, const char *folder)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *path = g_build_filename(folder, encoder_files.required[i], NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_checksum_update(checksum, (const unsigned char *)text, -1);
    }
    const SentenceEncoderConfig *settings = &encoder->settings;
    SmallString modules =
        small_printf("%zu %d %d", settings->max_tokens, settings->pools_cls, settings->lowercases);
    g_checksum_update(checksum, (const unsigned char *)modules.text, -1);
    g_checksum_update(checksum, (const unsigned char *)settings->document_prompt, -1);
    safetensors_fingerprint(encoder->weights, checksum);
    return g_strndup(g_checksum_get_string(checksum), 16);
}

/* Loads the network on a device, replacing any earlier copy. */
static bool load_on_device(SentenceEncoder *encoder, DeviceSpec spec, GError **error)
{
    g_autoptr(Device) device = device_open(spec, error);
    Bert *bert = device ? bert_new(device, encoder->config, encoder->weights, error) : NULL;
    if (!bert)
        return false;
    g_clear_pointer(&encoder->bert, bert_free);
    g_clear_pointer(&encoder->device, device_close);
    encoder->device = g_steal_pointer(&device);
    encoder->bert = bert;
    encoder->shape = bert_config(bert);
    return true;
}

SentenceEncoder *encoder_open(const char *folder, Job *job, GError **error)
{
    g_autoptr(SentenceEncoder) encoder = g_new(SentenceEncoder, 1);
    *encoder = (SentenceEncoder){.weights_path = g_build_filename(folder, WEIGHTS_FILE, NULL)};
    encoder->config = read_config(folder, folder, &encoder->shape, error);
    if (!encoder->config || !encoder_config_read(folder, &encoder->settings, error))
        return NULL;
    encoder->settings.max_tokens =
        CLAMP(encoder->settings.max_tokens, 2, encoder->shape.max_positions);
    encoder->tokenizer = wordpiece_read(folder, encoder->shape.vocab_size, error);
    encoder->weights = encoder->tokenizer ? safetensors_open(encoder->weights_path, error) : NULL;
    DeviceSpec spec;
    if (!encoder->weights || !device_select(job, 0, &spec, error) ||
        !load_on_device(encoder, spec, error))
        return NULL;
    encoder->fingerprint = compute_fingerprint(encoder, folder);
    return g_steal_pointer(&encoder);
}

bool encoder_select_device(SentenceEncoder *encoder, size_t bytes, Job *job, GError **error)
{
    DeviceSpec spec;
    return device_select(job, bert_flops(encoder->bert) * (double)bytes / BYTES_PER_TOKEN, &spec,
                         error) &&
           (!spec.gpu || encoder->device->is_gpu || load_on_device(encoder, spec, error));
}

size_t encoder_dimensions(const SentenceEncoder *encoder)
{
    return encoder->shape.width;
}

const char *encoder_fingerprint(const SentenceEncoder *encoder)
{
    return encoder->fingerprint;
}

/* Scales the vector to unit length. Returns false if it is zero or not finite. */
static bool normalise(float *vector, size_t width)
{
    double squares = 0;
    for (size_t i = 0; i < width; i++)
        squares += (double)vector[i] * vector[i];
    float scale = squares > 0 ? (float)(1 / sqrt(squares)) : 0;
    for (size_t i = 0; i < width; i++)
        vector[i] *= scale;
    return isfinite(squares) && squares > 0;
}

static void tokenise(const SentenceEncoder *encoder, const char *prompt, const char *text,
                     GArray *ids)
{
    g_autofree char *whole = g_strconcat(prompt, text, NULL);
    g_autofree char *valid = encoder->settings.lowercases ? g_utf8_make_valid(whole, -1) : NULL;
    g_autofree char *lower = valid ? g_utf8_strdown(valid, -1) : NULL;
    wordpiece_encode(encoder->tokenizer, lower ? lower : whole, encoder->settings.max_tokens, ids);
}

/* Packs as many texts into each batch as the network takes, without padding. */
static bool embed(SentenceEncoder *encoder, const char *prompt, const char *const *texts,
                  size_t count, float *vectors, Job *job, GError **error)
{
    size_t width = encoder->shape.width;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *starts = g_new0(uint32_t, encoder->shape.max_tokens + 1);
    for (size_t done = 0, read = 0; done < count && !job_cancelled(job);) {
        /* The text that overflows one batch stays in `ids`, and starts the next. */
        size_t taken = 0;
        for (; done + taken < count; starts[++taken] = ids->len) {
            if (read == done + taken)
                tokenise(encoder, prompt, texts[read++], ids);
            if (ids->len > encoder->shape.max_tokens)
                break;
        }
        bert_encode(encoder->bert, &g_array_index(ids, uint32_t, 0), starts, taken,
                    encoder->settings.pools_cls, vectors + done * width);
        if (!device_check(encoder->device, error))
            return false;
        g_array_remove_range(ids, 0, starts[taken]);
        job_advance(job, taken);
        for (; taken > 0; taken--)
            if (!normalise(vectors + done++ * width, width))
                return model_file_damaged(encoder->weights_path, error,
                                          "its weights do not give numbers");
    }
    return job_check(job, error);
}

bool encoder_embed(SentenceEncoder *encoder, const char *const *texts, size_t count, float *vectors,
                   Job *job, GError **error)
{
    return embed(encoder, encoder->settings.document_prompt, texts, count, vectors, job, error);
}

bool encoder_embed_query(SentenceEncoder *encoder, const char *text, float *vector, Job *job,
                         GError **error)
{
    return embed(encoder, encoder->settings.query_prompt, &text, 1, vector, job, error);
}
