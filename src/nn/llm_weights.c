#include "nn/llm_weights.h"

#include "nn/relative_bias.h"
#include "nn/weight_packing.h"

static const char *const t5_stack_names[STACK_COUNT] = {"encoder", "decoder"};

/* Loads tensors onto the device. Errors are sticky: once `error` is set, nothing more is read. */
typedef struct {
    TensorArena *arena;
    const WeightFiles *file;
    bool trainable;
    GArray *matrices; /* of MatrixSource: those that are allocated, and still to be packed */
    GError *error;
} WeightLoader;

/* A tensor of the file, converted to floats; NULL after a failure. The caller frees it. */
static float *read_floats(WeightLoader *loader, const char *name, size_t rows, size_t columns)
{
    TensorView view;
    if (loader->error ||
        !weight_files_find(loader->file, name, rows, columns, &view, &loader->error))
        return NULL;
    float *data = g_try_new(float, rows *columns);
    if (!data) {
        fail(&loader->error, "there is not enough memory to read %s", name);
        return NULL;
    }
    tensor_view_read(view, 0, rows, data);
    tensor_view_evict(view);
    return data;
}

static Tensor read_row(WeightLoader *loader, const char *name, size_t width)
{
    g_autofree float *data = read_floats(loader, name, 1, width);
    Tensor row = data ? arena_tensor(loader->arena, 1, width) : (Tensor){0};
    if (data && arena_check(loader->arena, &loader->error))
        loader->arena->device->ops->write(loader->arena->device, row, data);
    return row;
}

/* Allocates a matrix, and lists it for packing. `name` lacks ".weight". */
static PackedWeights read_matrix(WeightLoader *loader, SmallString name, PackedWeights shape)
{
    MatrixSource matrix = {.part_count = 1, .names = {name}};
    if (loader->error ||
        !weight_files_find(loader->file, small_printf("%s.weight", name.text).text, shape.rows,
                           shape.columns, matrix.parts, &loader->error))
        return shape;
    matrix.packed = arena_packed(loader->arena, llm_packed_shape(shape, loader->trainable));
    if (arena_check(loader->arena, &loader->error))
        g_array_append_val(loader->matrices, matrix);
    return matrix.packed;
}

static void read_llama_norms(WeightLoader *loader, size_t width, size_t index,
                             LlmLayerWeights *layer)
{
    layer->attention_norm = read_row(
        loader, small_printf("model.layers.%zu.input_layernorm.weight", index).text, width);
    layer->ffn_norm = read_row(
        loader, small_printf("model.layers.%zu.post_attention_layernorm.weight", index).text,
        width);
}

/* T5 numbers the blocks of a layer, and only its decoder has cross-attention. */
static void read_t5_norms(WeightLoader *loader, size_t width, StackKind kind, size_t index,
                          LlmLayerWeights *layer)
{
    Tensor *norms[3] = {&layer->attention_norm};
    size_t count = 1;
    if (kind == STACK_DECODER)
        norms[count++] = &layer->cross_attention_norm;
    norms[count++] = &layer->ffn_norm;
    for (size_t i = 0; i < count; i++) {
        SmallString name = small_printf("%s.block.%zu.layer.%zu.layer_norm.weight",
                                        t5_stack_names[kind], index, i);
        *norms[i] = read_row(loader, name.text, width);
    }
}

static void read_layer(WeightLoader *loader, const LlmArchitecture *config, StackKind kind,
                       size_t index, LlmLayerWeights *layer)
{
    if (is_t5(config))
        read_t5_norms(loader, config->width, kind, index, layer);
    else
        read_llama_norms(loader, config->width, index, layer);
    for (LlmProjection projection = 0; projection < llm_projection_count(config, kind);
         projection++) {
        SmallString name = llm_projection_name(config, kind, index, projection);
        PackedLinear *linear = &layer->projections[projection];
        linear->weight = read_matrix(loader, name, llm_projection_shape(config, projection));
        if (config->qkv_bias && projection <= PROJECT_VALUE)
            linear->bias =
                read_row(loader, small_printf("%s.bias", name.text).text, linear->weight.rows);
    }
}

static Tensor read_relative_bias(WeightLoader *loader, Json *json, size_t heads, StackKind kind)
{
    g_autofree char *name =
        g_strconcat(t5_stack_names[kind],
                    ".block.0.layer.0.SelfAttention.relative_attention_bias.weight", NULL);
    g_autofree float *by_bucket = read_floats(loader, name, relative_bias_buckets(json), heads);
    return by_bucket
               ? relative_bias_new(loader->arena, json, by_bucket, heads, kind == STACK_ENCODER)
               : (Tensor){0};
}

static void read_stack(WeightLoader *loader, Json *json, LlmWeights *model, StackKind kind)
{
    const LlmArchitecture *config = &model->config;
    LlmStackWeights *stack = &model->stacks[kind];
    stack->layers = g_new0(LlmLayerWeights, config->layers[kind]);
    stack->final_norm = read_row(
        loader,
        is_t5(config) ? small_printf("%s.final_layer_norm.weight", t5_stack_names[kind]).text
                      : "model.norm.weight",
        config->width);
    if (is_t5(config))
        stack->relative_bias = read_relative_bias(loader, json, config->heads, kind);
    for (size_t i = 0; i < config->layers[kind] && !loader->error; i++)
        read_layer(loader, config, kind, i, &stack->layers[i]);
}

LlmWeights *llm_weights_new(Device *device, LlmSource source, Job *job, GError **error)
{
    Json *json = source.config;
    g_autoptr(LlmWeights) model = g_new(LlmWeights, 1);
    *model = (LlmWeights){.arena = arena_new(device)};
    const LlmArchitecture *config = &model->config;
    if (!llm_read_architecture(json, &model->config, error))
        return NULL;
    const char *embeddings = is_t5(config) ? "shared" : "model.embed_tokens";
    if (!weight_files_find(source.files, small_printf("%s.weight", embeddings).text,
                           config->vocab_size, config->width, &model->embeddings, error))
        return NULL;
    model->rope_frequencies = is_t5(config) ? NULL : llm_rope_frequencies(json, config->head_dim);
    g_autoptr(GArray) matrices = g_array_new(false, false, sizeof(MatrixSource));
    WeightLoader loader = {model->arena, source.files, source.trainable, matrices, NULL};
    job_begin_stage(job, llm_weight_count(config), "loading the language model");
    bool tied = json_bool_at(json, "tie_word_embeddings", false) &&
                !weight_files_have(source.files, "lm_head.weight");
    model->lm_head =
        read_matrix(&loader, small_printf("%s", tied ? embeddings : "lm_head"),
                    (PackedWeights){.rows = config->vocab_size, .columns = config->width});
    for (StackKind kind = is_t5(config) ? STACK_ENCODER : STACK_DECODER; kind < STACK_COUNT; kind++)
        read_stack(&loader, json, model, kind);
    if (loader.error) {
        g_propagate_error(error, loader.error);
        return NULL;
    }
    pack_matrices(device, matrices, source.adapter, job);
    return job_check(job, error) ? g_steal_pointer(&model) : NULL;
}

void llm_weights_free(LlmWeights *model)
{
    arena_free(model->arena);
    g_free(model->stacks[STACK_ENCODER].layers);
    g_free(model->stacks[STACK_DECODER].layers);
    g_free(model->rope_frequencies);
    g_free(model);
}
