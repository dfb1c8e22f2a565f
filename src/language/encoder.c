#include "language/encoder.h"

#include "base/text.h"
#include "compute/devices.h"
#include "models/wordpiece.h"
#include "nets/bert.h"

#include <math.h>

#define MODULES_FILE "modules.json"
#define LIMITS_FILE "sentence_bert_config.json"
#define POOLING_FILE "1_Pooling/config.json"
#define WEIGHTS_FILE "model.safetensors"
#define BYTES_IN_A_TOKEN 4

const ModelFiles encoder_files = {
    (const char *const[]){"config.json", "tokenizer.json", WEIGHTS_FILE, NULL},
    (const char *const[]){MODULES_FILE, LIMITS_FILE, POOLING_FILE, NULL}};

struct Encoder {
    char *weights_path, *identity;
    Config *config;
    Device *device;
    Safetensors *weights;
    WordPiece *tokenizer;
    Bert *bert;
    BertShape shape;
    size_t longest; /* input, in tokens */
    bool of_first;  /* a text's vector is its first token's, not the mean */
    bool lowers;    /* the text, before the tokenizer has it */
};

void encoder_free(Encoder *encoder)
{
    g_clear_pointer(&encoder->bert, bert_free);
    g_clear_pointer(&encoder->tokenizer, wordpiece_free);
    g_clear_pointer(&encoder->weights, safetensors_close);
    g_clear_pointer(&encoder->device, device_close);
    g_clear_pointer(&encoder->config, yajl_tree_free);
    g_free(encoder->weights_path);
    g_free(encoder->identity);
    g_free(encoder);
}

static Config *read_config(const char *folder, const char *name, BertShape *shape, GError **error)
{
    g_autoptr(Config) config = config_read(folder, "config.json", error);
    if (!config || bert_shape(config, shape, error))
        return g_steal_pointer(&config);
    g_prefix_error(error, "%s: ", name);
    return NULL;
}

char *encoder_fetch(const char *model, HubEffort effort, Job *job, GError **error)
{
    ModelFiles first = {(const char *const[]){"config.json", NULL}, encoder_files.optional};
    g_autofree char *folder = hub_folder(model, first, effort, job, error);
    g_autoptr(Config) config = folder ? read_config(folder, model, &(BertShape){0}, error) : NULL;
    return config ? hub_folder(model, encoder_files, effort, job, error) : NULL;
}

/* What sentence-transformers does around the network. */
static bool read_modules(Encoder *encoder, const char *folder, GError **error)
{
    g_autoptr(Config) modules = config_read_optional(folder, MODULES_FILE, error);
    g_autoptr(Config) limits = modules ? config_read_optional(folder, LIMITS_FILE, error) : NULL;
    g_autoptr(Config) pooling = limits ? config_read_optional(folder, POOLING_FILE, error) : NULL;
    if (!pooling)
        return false;
    for (size_t i = 0; config_item(modules, i); i++) {
        const char *type = config_text(config_item(modules, i), "type", "");
        const char *last = strrchr(type, '.') ? strrchr(type, '.') + 1 : type;
        if (!text_among(last, "Transformer Pooling Normalize"))
            return fail(error, "%s: an encoder cannot have a module \"%s\"", folder,
                        text_excerpt(last).text);
    }
    size_t longest = config_count(limits, "max_seq_length", SIZE_MAX);
    encoder->longest = CLAMP(longest, 2, encoder->shape.positions);
    encoder->lowers = config_flag(limits, "do_lower_case", false);
    const char *mode = config_text(pooling, "pooling_mode", NULL);
    encoder->of_first =
        mode ? g_str_equal(mode, "cls") : config_flag(pooling, "pooling_mode_cls_token", false);
    bool of_mean = mode ? g_str_equal(mode, "mean")
                        : config_flag(pooling, "pooling_mode_mean_tokens", !encoder->of_first);
    return (encoder->of_first != of_mean &&
            !config_flag(pooling, "pooling_mode_max_tokens", false)) ||
           fail(error, "%s: an encoder must pool by the mean or by the first token", folder);
}

static char *identify(const Encoder *encoder, const char *folder)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (size_t i = 0; i < 2; i++) {
        g_autofree char *path = g_build_filename(folder, encoder_files.needed[i], NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_checksum_update(checksum, (const unsigned char *)text, -1);
    }
    Short modules = text_short("%zu %d %d", encoder->longest, encoder->of_first, encoder->lowers);
    g_checksum_update(checksum, (const unsigned char *)modules.text, -1);
    safetensors_sample(encoder->weights, checksum);
    return g_strndup(g_checksum_get_string(checksum), 16);
}

/* Puts the network there, in place of where it was. */
static bool settle(Encoder *encoder, Venue venue, GError **error)
{
    g_autoptr(Device) device = venue_open(venue, error);
    Bert *bert = device ? bert_new(device, encoder->config, encoder->weights, error) : NULL;
    if (!bert)
        return false;
    g_clear_pointer(&encoder->bert, bert_free);
    g_clear_pointer(&encoder->device, device_close);
    encoder->device = g_steal_pointer(&device);
    encoder->bert = bert;
    encoder->shape = bert_shape_of(bert);
    return true;
}

Encoder *encoder_open(const char *folder, Job *job, GError **error)
{
    g_autoptr(Encoder) encoder = g_new(Encoder, 1);
    *encoder = (Encoder){.weights_path = g_build_filename(folder, WEIGHTS_FILE, NULL)};
    encoder->config = read_config(folder, folder, &encoder->shape, error);
    if (!encoder->config || !read_modules(encoder, folder, error))
        return NULL;
    encoder->tokenizer = wordpiece_read(folder, encoder->shape.ids, error);
    encoder->weights = encoder->tokenizer ? safetensors_open(encoder->weights_path, error) : NULL;
    Venue venue;
    if (!encoder->weights || !venue_choose(job, 0, &venue, error) || !settle(encoder, venue, error))
        return NULL;
    encoder->identity = identify(encoder, folder);
    return g_steal_pointer(&encoder);
}

bool encoder_expect(Encoder *encoder, size_t bytes, Job *job, GError **error)
{
    Venue venue;
    return venue_choose(job, bert_work(encoder->bert) * (double)bytes / BYTES_IN_A_TOKEN, &venue,
                        error) &&
           (!venue.card || encoder->device->is_card || settle(encoder, venue, error));
}

size_t encoder_width(const Encoder *encoder)
{
    return encoder->shape.width;
}

const char *encoder_identity(const Encoder *encoder)
{
    return encoder->identity;
}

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

static void tokenise(const Encoder *encoder, const char *text, GArray *ids)
{
    g_autofree char *valid = encoder->lowers ? g_utf8_make_valid(text, -1) : NULL;
    g_autofree char *lower = valid ? g_utf8_strdown(valid, -1) : NULL;
    wordpiece_encode(encoder->tokenizer, lower ? lower : text, encoder->longest, ids);
}

bool encoder_embed(Encoder *encoder, const char *const *texts, size_t count, float *vectors,
                   Job *job, GError **error)
{
    size_t width = encoder->shape.width;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
    g_autofree uint32_t *starts = g_new0(uint32_t, encoder->shape.room + 1);
    for (size_t done = 0, read = 0; done < count && !job_cancelled(job);) {
        /* The text that overflows one batch stays, to open the next. */
        size_t taken = 0;
        for (; done + taken < count; starts[++taken] = ids->len) {
            if (read == done + taken)
                tokenise(encoder, texts[read++], ids);
            if (ids->len > encoder->shape.room)
                break;
        }
        bert_run(encoder->bert, &g_array_index(ids, uint32_t, 0), starts, taken, encoder->of_first,
                 vectors + done * width);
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
