#include "llm/encoder.h"

#include "llm/encoder_model.h"
#include "tensor/data_parallel.h"

#include <math.h>
#include <stdatomic.h>

#define BYTES_PER_TOKEN 4

const ModelFiles encoder_files = {
    (const char *const[]){"config.json", "tokenizer.json", ENCODER_WEIGHTS_FILE, NULL},
    (const char *const[]){NULL}};

/* The network on one device. */
typedef struct {
    Device *device;
    BertWeights *weights;
    GPtrArray *runners; /* of BertRunner, for each of the device's workers */
} LoadedNetwork;

struct SentenceEncoder {
    EncoderModel *model;
    char *fingerprint;
    LoadedNetwork network;
};

static void loaded_network_clear(LoadedNetwork *network)
{
    g_clear_pointer(&network->runners, g_ptr_array_unref);
    g_clear_pointer(&network->weights, bert_weights_free);
    g_clear_pointer(&network->device, device_close);
}

void encoder_free(SentenceEncoder *encoder)
{
    loaded_network_clear(&encoder->network);
    g_clear_pointer(&encoder->model, encoder_model_free);
    g_free(encoder->fingerprint);
    g_free(encoder);
}

const char *encoder_purpose_name(EncoderPurpose purpose)
{
    return (const char *[ENCODER_PURPOSES]){"sentences", "search", "goals"}[purpose];
}

bool encoder_choose(const char *name, EncoderPurpose purpose, EncoderChoice *choice, GError **error)
{
    bool is_built_in = g_str_equal(name, BUILT_IN_ADAPTER);
    if (!adapter_exists(name) || (is_built_in && purpose == ENCODER_FOR_SENTENCES)) {
        choice->base = g_strdup(is_built_in ? DEFAULT_ENCODER : name);
        return true;
    }
    const char *wanted = encoder_purpose_name(purpose);
    g_autoptr(AdapterFiles) adapter = adapter_files_open_for(name, wanted, error);
    if (!adapter)
        return false;
    choice->base = g_strdup(adapter->base);
    if (purpose == ENCODER_FOR_SENTENCES)
        return true;
    const char *tuned_for = safetensors_metadata(adapter->weights, "for", wanted);
    if (!g_str_equal(tuned_for, wanted))
        return fail(error, "%s was tuned for %s\n  `tune --for %s` makes the adapter needed here",
                    name, text_excerpt(tuned_for).text, wanted);
    choice->adapter = g_steal_pointer(&adapter);
    return true;
}

void encoder_choice_clear(EncoderChoice *choice)
{
    g_free(choice->base);
    g_clear_pointer(&choice->adapter, adapter_files_free);
}

/* Fetches the small files first and checks each, so that an unsupported model is refused before
 * its weights are downloaded. */
static char *fetch_checked(const char *model, FetchPolicy policy, Job *job, GError **error)
{
    g_autofree char *folder = hub_model_folder(
        model, (ModelFiles){.required = FILE_LIST("config.json"), .optional = FILE_LIST(NULL)},
        policy, job, error);
    BertConfig shape = {0};
    g_autoptr(Json) config =
        folder ? encoder_model_read_config(folder, model, &shape, error) : NULL;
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
    g_autoptr(EncoderTokenizer) tokenizer =
        with_tokenizer ? encoder_tokenizer_read(folder, shape.vocab_size, error) : NULL;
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

static char *compute_fingerprint(const EncoderModel *model, const char *folder)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *path = g_build_filename(folder, encoder_files.required[i], NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_checksum_update(checksum, (const unsigned char *)text, -1);
    }
    const SentenceEncoderConfig *settings = &model->settings;
    SmallString modules =
        small_printf("%zu %d %d", settings->max_tokens, settings->pools_cls, settings->lowercases);
    g_checksum_update(checksum, (const unsigned char *)modules.text, -1);
    g_checksum_update(checksum, (const unsigned char *)settings->document_prompt, -1);
    safetensors_fingerprint(model->weights, checksum);
    PeftAdapter adapter = encoder_model_adapter(model);
    if (adapter.file) {
        double alpha = peft_alpha(adapter);
        g_checksum_update(checksum, (const unsigned char *)&alpha, sizeof alpha);
        safetensors_fingerprint(adapter.file, checksum);
    }
    return g_strndup(g_checksum_get_string(checksum), 16);
}

static bool add_runners(LoadedNetwork *network, const SentenceEncoderConfig *settings,
                        GError **error)
{
    network->runners = g_ptr_array_new_with_free_func((GDestroyNotify)bert_runner_free);
    for (size_t i = 0; i < device_worker_count(network->device); i++) {
        BertRunner *runner =
            bert_runner_new(device_worker(network->device, i), network->weights, NULL,
                            settings->max_tokens, settings->pools_cls, error);
        if (!runner)
            return false;
        g_ptr_array_add(network->runners, runner);
    }
    return true;
}

/* Loads the network on a device, replacing any earlier copy. */
static bool load_on_device(SentenceEncoder *encoder, DeviceSpec spec, GError **error)
{
    const EncoderModel *model = encoder->model;
    BertSource source = {model->json, model->weights, .adapter = encoder_model_adapter(model)};
    LoadedNetwork network = {.device = device_open(spec, error)};
    if (network.device)
        network.weights = bert_weights_new(network.device, source, error);
    if (!network.weights || !add_runners(&network, &model->settings, error)) {
        loaded_network_clear(&network);
        return false;
    }
    loaded_network_clear(&encoder->network);
    encoder->network = network;
    return true;
}

SentenceEncoder *encoder_open_adapted(const char *folder, AdapterFiles *adapter, Job *job,
                                      GError **error)
{
    g_autoptr(SentenceEncoder) encoder = g_new0(SentenceEncoder, 1);
    encoder->model = encoder_model_open(folder, adapter, error);
    DeviceSpec spec;
    if (!encoder->model || !device_select(job, 0, &spec, error) ||
        !load_on_device(encoder, spec, error))
        return NULL;
    encoder->fingerprint = compute_fingerprint(encoder->model, folder);
    return g_steal_pointer(&encoder);
}

SentenceEncoder *encoder_open(const char *folder, Job *job, GError **error)
{
    return encoder_open_adapted(folder, NULL, job, error);
}

bool encoder_select_device(SentenceEncoder *encoder, size_t bytes, Job *job, GError **error)
{
    double flops = bert_flops(&encoder->model->network) * (double)bytes / BYTES_PER_TOKEN;
    DeviceSpec spec;
    return device_select(job, flops, &spec, error) &&
           (!spec.gpu || encoder->network.device->is_gpu || load_on_device(encoder, spec, error));
}

bool encoder_is_on_gpu(const SentenceEncoder *encoder)
{
    return encoder->network.device->is_gpu;
}

size_t encoder_dimensions(const SentenceEncoder *encoder)
{
    return encoder->model->network.width;
}

const AdapterFiles *encoder_adapter(const SentenceEncoder *encoder)
{
    return encoder->model->adapter;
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

/* A GPU rounds a text's vector according to its batch, so there the batches must not depend on
 * timing: each share of the work is a range of this many texts. */
enum { GPU_SHARE_TEXTS = 340 };

/* Texts from which workers take the next one whenever they have room for it. */
typedef struct {
    atomic_size_t next;
    size_t end;
} TextRange;

/* Texts that are being embedded. */
typedef struct {
    const SentenceEncoder *encoder;
    const char *prompt;
    const char *const *texts;
    float *vectors;
    Job *job;
    bool advances_job;
    TextRange all;       /* which the shares on the CPU have in common */
    atomic_bool damaged; /* a vector was not finite */
} Embedding;

/* Embeds the texts whose numbers are `indices`, in one batch. */
static void embed_batch(Embedding *embedding, BertRunner *runner, TokenBatch batch,
                        const size_t *indices)
{
    size_t width = encoder_dimensions(embedding->encoder);
    g_autofree float *vectors = g_new(float, batch.count *width);
    bert_forward(runner, batch, NULL, vectors);
    for (size_t i = 0; i < batch.count; i++) {
        if (!normalise(vectors + i * width, width))
            embedding->damaged = true;
        memcpy(embedding->vectors + indices[i] * width, vectors + i * width, width * sizeof(float));
    }
    for (size_t i = 0; embedding->advances_job && i < batch.count; i++)
        job_advance(embedding->job, strlen(embedding->texts[indices[i]]));
}

/* One share of the work. It packs as many texts into each batch as its runner takes, without
 * padding.
 */
static void embed_share(size_t index, size_t worker, void *data)
{
    Embedding *embedding = data;
    BertRunner *runner = embedding->encoder->network.runners->pdata[worker];
    TextRange own = {index * GPU_SHARE_TEXTS,
                     MIN((index + 1) * GPU_SHARE_TEXTS, embedding->all.end)};
    TextRange *range = embedding->encoder->network.device->is_gpu ? &own : &embedding->all;
    g_auto(PackedTexts) packed = packed_texts_new();
    g_autoptr(GArray) indices = g_array_new(false, false, sizeof(size_t));
    for (size_t done = 0; !job_cancelled(embedding->job) && !embedding->damaged;) {
        size_t next = range->next++;
        if (next < range->end) {
            packed_texts_add(packed, embedding->encoder->model, embedding->prompt,
                             embedding->texts[next]);
            g_array_append_val(indices, next);
            if (bert_runner_takes(runner, packed_texts_batch(packed), done))
                continue;
        }
        if (done == indices->len)
            return;
        TokenBatch batch = bert_runner_slice(runner, packed_texts_batch(packed), done);
        embed_batch(embedding, runner, batch, &g_array_index(indices, size_t, done));
        done += batch.count;
    }
}

static bool embed(Embedding *embedding, GError **error)
{
    const SentenceEncoder *encoder = embedding->encoder;
    Device *device = encoder->network.device;
    size_t count = embedding->all.end;
    size_t shares =
        device->is_gpu ? ceil_div(count, GPU_SHARE_TEXTS) : MIN(device_worker_count(device), count);
    device_parallel(device, shares, embed_share, embedding);
    if (!device_check(device, error))
        return false;
    if (embedding->damaged)
        return model_file_damaged(encoder->model->weights_path, error,
                                  "its weights do not give numbers");
    return job_check(embedding->job, error);
}

bool encoder_embed(SentenceEncoder *encoder, const char *const *texts, size_t count, float *vectors,
                   Job *job, GError **error)
{
    Embedding embedding = {encoder,
                           encoder->model->settings.document_prompt,
                           texts,
                           .job = job,
                           .advances_job = true,
                           .all = {0, count}};
    embedding.vectors = vectors;
    return embed(&embedding, error);
}

bool encoder_embed_query(SentenceEncoder *encoder, const char *text, float *vector, Job *job,
                         GError **error)
{
    Embedding embedding = {encoder, encoder->model->settings.query_prompt, &text, .job = job,
                           .all = {0, 1}};
    embedding.vectors = vector;
    return embed(&embedding, error);
}
