#include "nn/bert.h"

#include "nn/layers.h"
#include "util/text.h"

enum { MIN_BATCH_TOKENS = 528, MAX_POSITIONS = 8192, MAX_LAYERS = 256 };

/* What one family of models calls its settings in config.json, and its layers' tensors. */
typedef struct {
    const char *type; /* config.json's model_type */
    const char *width, *layer_count, *heads, *ffn_width, *activation;
    const char *layer, *qkv[3], *out_proj, *attention_norm, *ffn_up, *ffn_down, *ffn_norm;
    bool has_token_types;
} BertVariant;

static const BertVariant variants[] = {
    {.type = "bert",
     .width = "hidden_size",
     .layer_count = "num_hidden_layers",
     .heads = "num_attention_heads",
     .ffn_width = "intermediate_size",
     .activation = "hidden_act",
     .layer = "encoder.layer",
     .qkv = {"attention.self.query", "attention.self.key", "attention.self.value"},
     .out_proj = "attention.output.dense",
     .attention_norm = "attention.output.LayerNorm",
     .ffn_up = "intermediate.dense",
     .ffn_down = "output.dense",
     .ffn_norm = "output.LayerNorm",
     .has_token_types = true},
    {.type = "distilbert",
     .width = "dim",
     .layer_count = "n_layers",
     .heads = "n_heads",
     .ffn_width = "hidden_dim",
     .activation = "activation",
     .layer = "transformer.layer",
     .qkv = {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
     .out_proj = "attention.out_lin",
     .attention_norm = "sa_layer_norm",
     .ffn_up = "ffn.lin1",
     .ffn_down = "ffn.lin2",
     .ffn_norm = "output_layer_norm"},
};

struct Bert {
    TensorArena *arena;
    BertConfig config;
    size_t heads, layer_count, ffn_width;
    /* These stay in the file, since a text needs few of their rows. DistilBERT has no types. */
    TensorView word_embeddings, position_embeddings, type_embeddings;
    ResidualLayerNorm embedding_norm;
    EncoderLayer *layers;
    /* Activations. There is no backward pass, so all layers share them. */
    Tensor states, normed, branch, qkv, attended, hidden, rstd;
    Tensor cu_seqlens, sequences, pooled;
    float *staged; /* on the host: room for `states`, and one row more */
};

static const BertVariant *variant_of(Json *json)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        if (g_str_equal(json_string_at(json, "model_type", ""), variants[i].type))
            return &variants[i];
    return NULL;
}

bool bert_read_config(Json *json, BertConfig *config, GError **error)
{
    const BertVariant *variant = variant_of(json);
    if (!variant)
        return fail(error, "its model_type is \"%s\", and an encoder must be bert or distilbert",
                    text_excerpt(json_string_at(json, "model_type", "")).text);
    const char *architecture = model_architecture(json);
    if (!g_regex_match_simple("^((Distil)?Bert(Model|ForMaskedLM|ForPreTraining))?$", architecture,
                              G_REGEX_RAW, 0))
        return fail(error,
                    "it is a %s, not a sentence encoder\n  the hidden states of a reranker, "
                    "classifier or tagger are no embeddings",
                    text_excerpt(architecture).text);
    if (json_bool_at(json, "is_decoder", false) || json_child(json_at(json, "auto_map"), 0))
        return fail(error, "an encoder cannot be a decoder, or need code of its own (auto_map)");
    if (!g_str_equal(json_string_at(json, variant->activation, "gelu"), "gelu") ||
        !g_str_equal(json_string_at(json, "position_embedding_type", "absolute"), "absolute"))
        return fail(error, "an encoder must have gelu and absolute positions");
    *config =
        (BertConfig){json_count_at(json, variant->width, 0), json_count_at(json, "vocab_size", 0),
                     json_count_at(json, "max_position_embeddings", 0), 0};
    config->max_tokens = MAX(config->max_positions, MIN_BATCH_TOKENS);
    size_t heads = json_count_at(json, variant->heads, 0);
    size_t layers = json_count_at(json, variant->layer_count, 0);
    return (config->width > 0 && heads > 0 && config->width % heads == 0 &&
            config->max_positions >= 2 && config->max_positions <= MAX_POSITIONS && layers > 0 &&
            layers <= MAX_LAYERS && json_count_at(json, variant->ffn_width, 0) > 0) ||
           fail(error, "its config.json lacks a size, or has one that cannot be");
}

/* Loads tensors onto the device. Errors are sticky: once `error` is set, nothing more is read. */
typedef struct {
    Bert *bert;
    const Safetensors *file;
    const char *prefix; /* of every tensor's name */
    float epsilon;
    GError *error;
} WeightLoader;

/* The weight or bias of `scope`.`name`. Older files call a norm's weight and bias gamma and beta.
 */
static TensorView find_tensor(WeightLoader *loader, const char *scope, const char *name, bool bias,
                              size_t rows, size_t columns)
{
    g_autofree char *current =
        g_strconcat(loader->prefix, scope, ".", name, bias ? ".bias" : ".weight", NULL);
    g_autofree char *older =
        g_strconcat(loader->prefix, scope, ".", name, bias ? ".beta" : ".gamma", NULL);
    TensorView view = {0};
    if (!loader->error)
        safetensors_find(loader->file, safetensors_has(loader->file, older) ? older : current, rows,
                         columns, &view, &loader->error);
    return view;
}

static bool loader_ok(WeightLoader *loader)
{
    return !loader->error && arena_check(loader->bert->arena, &loader->error);
}

static Tensor new_tensor(WeightLoader *loader, size_t rows, size_t columns)
{
    return loader->error ? (Tensor){0} : arena_tensor(loader->bert->arena, rows, columns);
}

static void write_row(WeightLoader *loader, TensorView view, Tensor row)
{
    if (!loader_ok(loader))
        return;
    g_autofree float *data = g_new(float, view.columns);
    tensor_view_read(view, 0, 1, data);
    Device *device = loader->bert->arena->device;
    device->ops->write(device, row, data);
}

/* Fuses `count` dense layers that have the same input into one, with their outputs side by side.
 * The weights are converted in chunks, which need no more memory than the activations do. */
static PackedLinear read_linear(WeightLoader *loader, const char *scope, const char *const *names,
                                size_t count, size_t in, size_t out)
{
    PackedLinear linear = {0};
    Device *device = loader->bert->arena->device;
    for (size_t i = 0; i < count; i++) {
        TensorView weight = find_tensor(loader, scope, names[i], false, out, in);
        if (i == 0 && !loader->error)
            linear = (PackedLinear){
                .weight = arena_packed(loader->bert->arena,
                                       (PackedWeights){.rows = count * out, .columns = in}),
                .bias = new_tensor(loader, 1, count * out)};
        write_row(loader, find_tensor(loader, scope, names[i], true, 1, out),
                  (Tensor){linear.bias.storage, i * out, 1, out});
        size_t chunk_rows =
            MAX(loader->bert->config.max_tokens * loader->bert->config.width / in / 64 * 64, 1);
        g_autofree float *data = loader_ok(loader) ? g_new(float, chunk_rows *in) : NULL;
        for (size_t first = 0; data && first < out; first += chunk_rows) {
            tensor_view_read(weight, first, MIN(out - first, chunk_rows), data);
            device->ops->write_packed(device, linear.weight, i * out + first,
                                      MIN(out - first, chunk_rows), data);
        }
    }
    return linear;
}

static ResidualLayerNorm read_norm(WeightLoader *loader, const char *scope, const char *name)
{
    size_t width = loader->bert->config.width;
    ResidualLayerNorm norm = {.epsilon = loader->epsilon};
    norm.weight.value = new_tensor(loader, 1, width);
    norm.bias.value = new_tensor(loader, 1, width);
    write_row(loader, find_tensor(loader, scope, name, false, 1, width), norm.weight.value);
    write_row(loader, find_tensor(loader, scope, name, true, 1, width), norm.bias.value);
    return norm;
}

static void read_layer(WeightLoader *loader, const BertVariant *variant, size_t index)
{
    SmallString name = small_printf("%s.%zu", variant->layer, index);
    const char *scope = name.text;
    size_t width = loader->bert->config.width;
    size_t ffn_width = loader->bert->ffn_width;
    EncoderLayer *layer = &loader->bert->layers[index];
    layer->qkv.frozen = read_linear(loader, scope, variant->qkv, 3, width, width);
    layer->out_proj.frozen = read_linear(loader, scope, &variant->out_proj, 1, width, width);
    layer->attention_norm = read_norm(loader, scope, variant->attention_norm);
    layer->ffn_up.frozen = read_linear(loader, scope, &variant->ffn_up, 1, width, ffn_width);
    layer->ffn_up.frozen.gelu = true;
    layer->ffn_down.frozen = read_linear(loader, scope, &variant->ffn_down, 1, ffn_width, width);
    layer->ffn_norm = read_norm(loader, scope, variant->ffn_norm);
}

static void read_embeddings(WeightLoader *loader, const BertVariant *variant, Json *json)
{
    Bert *bert = loader->bert;
    BertConfig config = bert->config;
    bert->word_embeddings = find_tensor(loader, "embeddings", "word_embeddings", false,
                                        config.vocab_size, config.width);
    bert->position_embeddings = find_tensor(loader, "embeddings", "position_embeddings", false,
                                            config.max_positions, config.width);
    if (variant->has_token_types)
        bert->type_embeddings =
            find_tensor(loader, "embeddings", "token_type_embeddings", false,
                        MAX(json_count_at(json, "type_vocab_size", 2), 1), config.width);
    bert->embedding_norm = read_norm(loader, "embeddings", "LayerNorm");
}

/* Allocates the activations, and points every layer's outputs to them. */
static void allocate_activations(WeightLoader *loader)
{
    Bert *bert = loader->bert;
    size_t rows = bert->config.max_tokens;
    size_t width = bert->config.width;
    bert->states = new_tensor(loader, rows, width);
    bert->normed = new_tensor(loader, rows, width);
    bert->branch = new_tensor(loader, rows, width);
    bert->qkv = new_tensor(loader, rows, 3 * width);
    bert->attended = new_tensor(loader, rows, width);
    bert->hidden = new_tensor(loader, rows, bert->ffn_width);
    bert->rstd = new_tensor(loader, rows, 1);
    bert->cu_seqlens = new_tensor(loader, rows + 1, 1);
    bert->sequences = new_tensor(loader, rows, ATTENTION_SEQUENCE_COLUMNS);
    bert->pooled = new_tensor(loader, rows, width);
    bert->embedding_norm.out = bert->states;
    bert->embedding_norm.rstd = bert->rstd;
    for (EncoderLayer *layer = bert->layers; layer < bert->layers + bert->layer_count; layer++) {
        layer->qkv.frozen.out = bert->qkv;
        layer->attention = (Attention){
            .out = bert->attended, .heads = bert->heads, .max_keys = bert->config.max_positions};
        layer->out_proj.frozen.out = layer->ffn_down.frozen.out = bert->branch;
        layer->attention_norm.out = bert->normed;
        layer->ffn_up.frozen.out = bert->hidden;
        layer->ffn_norm.out = bert->states;
        layer->attention_norm.rstd = layer->ffn_norm.rstd = bert->rstd;
    }
}

Bert *bert_new(Device *device, Json *json, const Safetensors *weights, GError **error)
{
    BertConfig config = {0};
    const BertVariant *variant = variant_of(json);
    if (!bert_read_config(json, &config, error))
        return NULL;
    config.max_tokens = MAX(config.max_tokens, device->micro_batch_rows);
    g_autoptr(Bert) bert = g_new(Bert, 1);
    *bert = (Bert){.arena = arena_new(device),
                   .config = config,
                   .heads = json_count_at(json, variant->heads, 0),
                   .layer_count = json_count_at(json, variant->layer_count, 0),
                   .ffn_width = json_count_at(json, variant->ffn_width, 0)};
    bert->layers = g_new0(EncoderLayer, bert->layer_count);
    /* A model that was saved with a head has its type before every name. */
    SmallString prefix = small_printf("%s.", variant->type);
    bool prefixed = safetensors_has(
        weights, small_printf("%sembeddings.word_embeddings.weight", prefix.text).text);
    WeightLoader loader = {.bert = bert,
                           .file = weights,
                           .prefix = prefixed ? prefix.text : "",
                           .epsilon = (float)json_number_at(json, "layer_norm_eps", 1e-12)};
    read_embeddings(&loader, variant, json);
    for (size_t i = 0; i < bert->layer_count; i++)
        read_layer(&loader, variant, i);
    allocate_activations(&loader);
    if (!loader_ok(&loader)) {
        g_propagate_error(error, loader.error);
        return NULL;
    }
    bert->staged = g_new0(float, (config.max_tokens + 1) * config.width);
    return g_steal_pointer(&bert);
}

void bert_free(Bert *bert)
{
    arena_free(bert->arena);
    g_free(bert->layers);
    g_free(bert->staged);
    g_free(bert);
}

BertConfig bert_config(const Bert *bert)
{
    return bert->config;
}

double bert_flops(const Bert *bert)
{
    size_t each = 4 * bert->config.width + 2 * bert->ffn_width;
    return 2 * (double)(bert->layer_count * bert->config.width * each);
}

/* LayerNorm(word + token type 0 + position), into `states`. */
static Tensor embed(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count)
{
    Device *device = bert->arena->device;
    size_t width = bert->config.width;
    Tensor words = tensor_first_rows(bert->normed, starts[count]);
    Tensor positions = tensor_first_rows(bert->branch, starts[count]);
    float *token_type = bert->staged + bert->config.max_tokens * width; /* zeros if there is none */
    if (bert->type_embeddings.rows > 0)
        tensor_view_read(bert->type_embeddings, 0, 1, token_type);
    for (size_t token = 0; token < words.rows; token++) {
        float *row = bert->staged + token * width;
        tensor_view_read(bert->word_embeddings, ids[token], 1, row);
        for (size_t i = 0; i < width; i++)
            row[i] += token_type[i];
    }
    device->ops->write(device, words, bert->staged);
    for (size_t s = 0; s < count; s++)
        tensor_view_read(bert->position_embeddings, 0, starts[s + 1] - starts[s],
                         bert->staged + starts[s] * width);
    device->ops->write(device, positions, bert->staged);
    return layer_norm_forward(device, &bert->embedding_norm, words, positions, NULL);
}

void bert_encode(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count,
                 bool cls_pooling, float *embeddings)
{
    Device *device = bert->arena->device;
    Tensor states = embed(bert, ids, starts, count);
    Tensor sequences = encoder_write_sequences(device, bert->sequences, starts, count);
    for (size_t i = 0; i < bert->layer_count; i++)
        states = encoder_layer_forward(device, &bert->layers[i], states, sequences, NULL);
    Tensor cu_seqlens = tensor_first_rows(bert->cu_seqlens, count + 1);
    Tensor pooled = tensor_first_rows(bert->pooled, count);
    device->ops->write(device, cu_seqlens, starts);
    if (cls_pooling)
        device->ops->gather(device, &(Gather){.table.value = states,
                                              .indices = tensor_first_rows(cu_seqlens, count),
                                              .out = pooled});
    else
        device->ops->mean_pool(device, &(MeanPool){states, cu_seqlens, pooled});
    device->ops->read(device, pooled, embeddings);
}
