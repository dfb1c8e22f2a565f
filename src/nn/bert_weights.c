#include "nn/bert_weights.h"

#include "nn/relative_bias.h"
#include "nn/weight_packing.h"

const FusedProjections bert_fused_projections[BERT_DENSE_LAYERS] = {
    {BERT_QUERY, 3}, {BERT_OUT_PROJ, 1}, {BERT_FFN_UP, 1}, {BERT_FFN_DOWN, 1}};

/* Loads tensors onto the device. Errors are sticky: once `error` is set, nothing more is read. */
typedef struct {
    BertWeights *weights;
    BertSource source;
    const char *prefix; /* of every tensor's name */
    GArray *matrices;   /* of MatrixSource: those that are allocated, and still to be packed */
    GError *error;
} WeightLoader;

/* A layer's weight or bias. Older files call a norm's weight and bias gamma and beta. */
static TensorView find_tensor(WeightLoader *loader, const char *layer, bool bias, size_t rows,
                              size_t columns)
{
    const Safetensors *file = loader->source.file;
    g_autofree char *current = g_strconcat(loader->prefix, layer, bias ? ".bias" : ".weight", NULL);
    g_autofree char *older = g_strconcat(loader->prefix, layer, bias ? ".beta" : ".gamma", NULL);
    TensorView view = {0};
    if (!loader->error)
        safetensors_find(file, safetensors_has(file, older) ? older : current, rows, columns, &view,
                         &loader->error);
    return view;
}

static bool loader_ok(WeightLoader *loader)
{
    return !loader->error && arena_check(loader->weights->arena, &loader->error);
}

/* The caller frees the values. NULL after any error. */
static float *read_values(WeightLoader *loader, TensorView view)
{
    if (!loader_ok(loader))
        return NULL;
    float *values = g_new(float, view.rows *view.columns);
    tensor_view_read(view, 0, view.rows, values);
    return values;
}

static void write_row(WeightLoader *loader, TensorView view, Tensor row)
{
    g_autofree float *values = read_values(loader, view);
    Device *device = loader->weights->arena->device;
    if (values)
        device->ops->write(device, row, values);
}

static PackedLinear read_linear(WeightLoader *loader, size_t layer, FusedProjections fused)
{
    TensorArena *arena = loader->weights->arena;
    const BertConfig *config = &loader->weights->config;
    bool has_backward = loader->source.has_backward;
    PackedLinear linear = {0};
    MatrixSource matrix = {.part_count = fused.count};
    for (size_t i = 0; i < fused.count; i++) {
        PeftModule module = bert_projection(config, layer, fused.first + i);
        matrix.names[i] = module.name;
        matrix.parts[i] = find_tensor(loader, module.name.text, false, module.out, module.in);
        if (i == 0 && !loader->error) {
            PackedWeights shape = {.rows = fused.count * module.out,
                                   .columns = module.in,
                                   .format = has_backward ? WEIGHTS_PRECISE : WEIGHTS_INT8,
                                   .has_backward = has_backward};
            matrix.packed = linear.weight = arena_packed(arena, shape);
            linear.bias = arena_tensor(arena, 1, shape.rows);
        }
        write_row(loader, find_tensor(loader, module.name.text, true, 1, module.out),
                  (Tensor){linear.bias.storage, i * module.out, 1, module.out});
    }
    g_array_append_val(loader->matrices, matrix);
    return linear;
}

static ResidualLayerNorm read_norm(WeightLoader *loader, const char *name)
{
    TensorArena *arena = loader->weights->arena;
    size_t width = loader->weights->config.width;
    ResidualLayerNorm norm = {.epsilon = loader->weights->config.epsilon};
    TensorView weight = find_tensor(loader, name, false, 1, width);
    TensorView bias = find_tensor(loader, name, true, 1, width);
    if (loader->error)
        return norm;
    norm.weight.value = arena_tensor(arena, 1, width);
    norm.bias.value = arena_tensor(arena, 1, width);
    write_row(loader, weight, norm.weight.value);
    write_row(loader, bias, norm.bias.value);
    return norm;
}

static void read_layer(WeightLoader *loader, size_t index, Tensor relative_bias)
{
    const BertConfig *config = &loader->weights->config;
    const BertNames *names = config->names;
    EncoderLayer *layer = &loader->weights->layers[index];
    for (size_t i = 0; i < BERT_DENSE_LAYERS; i++)
        bert_dense_layer(layer, i)->frozen = read_linear(loader, index, bert_fused_projections[i]);
    layer->attention = (Attention){
        .heads = config->heads, .max_keys = config->max_length, .relative_bias = relative_bias};
    layer->attention_norm = read_norm(
        loader, small_printf("%s.%zu.%s", names->layer, index, names->attention_norm).text);
    layer->ffn_norm =
        read_norm(loader, small_printf("%s.%zu.%s", names->layer, index, names->ffn_norm).text);
}

/* The `rows` rows of an embedding table that follow its first `skipped`. */
static Tensor read_table(WeightLoader *loader, const char *name, size_t skipped, size_t rows)
{
    TensorArena *arena = loader->weights->arena;
    size_t width = loader->weights->config.width;
    TensorView view = find_tensor(loader, name, false, skipped + rows, width);
    Tensor table = loader->error ? (Tensor){0} : arena_tensor(arena, rows, width);
    g_autofree float *values = read_values(loader, view);
    if (values)
        arena->device->ops->write(arena->device, table, values + skipped * width);
    return table;
}

static void read_embeddings(WeightLoader *loader)
{
    BertWeights *weights = loader->weights;
    BertConfig config = weights->config;
    weights->word_embeddings =
        find_tensor(loader, "embeddings.word_embeddings", false, config.vocab_size, config.width);
    weights->position_embeddings = read_table(loader, "embeddings.position_embeddings",
                                              config.first_position, config.max_length);
    if (config.token_types > 0)
        weights->type_embeddings =
            read_table(loader, "embeddings.token_type_embeddings", 0, config.token_types);
    weights->embedding_norm = read_norm(loader, "embeddings.LayerNorm");
}

/* All the layers share it. Absent if the model has none. */
static Tensor read_relative_bias(WeightLoader *loader)
{
    const BertConfig *config = &loader->weights->config;
    Json *json = loader->source.config;
    if (!config->has_relative_bias)
        return (Tensor){0};
    g_autofree float *by_bucket =
        read_values(loader, find_tensor(loader, "encoder.relative_attention_bias", false,
                                        relative_bias_buckets(json), config->heads));
    return by_bucket
               ? relative_bias_new(loader->weights->arena, json, by_bucket, config->heads, true)
               : (Tensor){0};
}

BertWeights *bert_weights_new(Device *device, BertSource source, GError **error)
{
    BertConfig config = {0};
    if (!bert_read_config(source.config, &config, error))
        return NULL;
    g_autoptr(BertWeights) weights = g_new(BertWeights, 1);
    *weights = (BertWeights){.arena = arena_new(device),
                             .config = config,
                             .layers = g_new0(EncoderLayer, config.layer_count)};
    bool has_head = safetensors_has(
        source.file, small_printf("%sembeddings.word_embeddings.weight", config.head_prefix).text);
    g_autoptr(GArray) matrices = g_array_new(false, false, sizeof(MatrixSource));
    WeightLoader loader = {weights, source, has_head ? config.head_prefix : "", matrices, NULL};
    read_embeddings(&loader);
    Tensor relative_bias = read_relative_bias(&loader);
    for (size_t i = 0; i < config.layer_count; i++)
        read_layer(&loader, i, relative_bias);
    if (!loader_ok(&loader)) {
        g_propagate_error(error, loader.error);
        return NULL;
    }
    pack_matrices(device, matrices, source.adapter, NULL);
    return g_steal_pointer(&weights);
}

void bert_weights_free(BertWeights *weights)
{
    arena_free(weights->arena);
    g_free(weights->layers);
    g_free(weights);
}
