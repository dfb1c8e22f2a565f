#include "nn/lora_adapter.h"

#include <math.h>

enum { MAX_RANK = 1024 };

/* The options of PEFT's LoraConfig that are implemented here, that only choose which matrices the
 * weights file has, or that have no effect on inference. Any other must be unset, so an option that
 * PEFT adds later is refused rather than ignored. */
#define HARMLESS_OPTIONS                                                                           \
    "peft_type peft_version r lora_alpha use_rslora base_model_name_or_path auto_mapping "         \
    "target_modules exclude_modules layers_to_transform layers_pattern lora_dropout "              \
    "inference_mode runtime_config eva_config megatron_core qalora_group_size ensure_weight_tying"

/* Modules are numbered as in LoraAdapter.modules. */
static size_t module_count(const LlmArchitecture *config)
{
    return (config->layers[STACK_ENCODER] + config->layers[STACK_DECODER]) * PROJECTION_COUNT;
}

static StackKind module_stack(const LlmArchitecture *config, size_t module)
{
    return module / PROJECTION_COUNT < config->layers[STACK_ENCODER] ? STACK_ENCODER
                                                                     : STACK_DECODER;
}

/* PEFT's name for a module's matrix 'A' or 'B'. The caller frees it. */
static char *tensor_name(const LlmArchitecture *config, size_t module, char matrix)
{
    StackKind kind = module_stack(config, module);
    size_t layer = module / PROJECTION_COUNT;
    if (kind == STACK_DECODER)
        layer -= config->layers[STACK_ENCODER];
    SmallString projection = llm_projection_name(config, kind, layer, module % PROJECTION_COUNT);
    return g_strdup_printf("base_model.model.%s.lora_%c.weight", projection.text, matrix);
}

/* Whether the model has the module's projection, and `file` (unless it is NULL) adapts it. */
static bool has_module(const LlmArchitecture *config, size_t module, const Safetensors *file)
{
    if (module % PROJECTION_COUNT >= llm_projection_count(config, module_stack(config, module)))
        return false;
    g_autofree char *name = tensor_name(config, module, 'A');
    return !file || safetensors_has(file, name);
}

/* An adapter of zeros, with the modules that has_module() accepts. */
static LoraAdapter *declare(const LlmWeights *model, size_t rank, double alpha,
                            const Safetensors *file, GError **error)
{
    const LlmArchitecture *config = &model->config;
    g_autoptr(LoraAdapter) adapter = g_new(LoraAdapter, 1);
    TensorArena *arena = arena_new(model->arena->device);
    *adapter = (LoraAdapter){
        arena, weights_new(arena), *config, rank, alpha, g_new0(Lora, module_count(config))};
    for (size_t i = 0; i < module_count(config); i++) {
        if (!has_module(config, i, file))
            continue;
        PackedWeights matrix = llm_projection_shape(config, i % PROJECTION_COUNT);
        Lora *module = &adapter->modules[i];
        module->scale = (float)(alpha / (double)rank);
        weights_declare(adapter->weights, &module->a, rank, matrix.columns,
                        (Initializer){.bound = 1 / sqrtf((float)matrix.columns)});
        weights_declare(adapter->weights, &module->b, rank, matrix.rows, (Initializer){0});
    }
    weights_allocate(adapter->weights);
    return arena_check(arena, error) ? g_steal_pointer(&adapter) : NULL;
}

LoraAdapter *adapter_new(const LlmWeights *model, size_t rank, double alpha, GError **error)
{
    return declare(model, rank, alpha, NULL, error);
}

void adapter_free(LoraAdapter *adapter)
{
    weights_free(adapter->weights);
    arena_free(adapter->arena);
    g_free(adapter->modules);
    g_free(adapter);
}

/* Our Lora.b is the transpose of PEFT's B. The caller frees the result. */
static float *transpose(const float *matrix, size_t rows, size_t columns)
{
    float *transposed = g_new(float, rows *columns);
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c++)
            transposed[c * rows + r] = matrix[r * columns + c];
    return transposed;
}

/* NULL on failure. The caller frees the result. */
static float *read_matrix(const Safetensors *file, const char *name, size_t rows, size_t columns,
                          GError **error)
{
    TensorView view;
    if (!safetensors_find(file, name, rows, columns, &view, error))
        return NULL;
    float *matrix = g_new(float, rows *columns);
    tensor_view_read(view, 0, rows, matrix);
    return matrix;
}

static bool read_module(const LoraAdapter *adapter, const Safetensors *file, size_t module,
                        GError **error)
{
    Tensor a = adapter->modules[module].a.value;
    Tensor b = adapter->modules[module].b.value;
    g_autofree char *a_name = tensor_name(&adapter->config, module, 'A');
    g_autofree char *b_name = tensor_name(&adapter->config, module, 'B');
    g_autofree float *peft_a = read_matrix(file, a_name, a.rows, a.columns, error);
    g_autofree float *peft_b = peft_a ? read_matrix(file, b_name, b.columns, b.rows, error) : NULL;
    if (!peft_b)
        return false;
    g_autofree float *our_b = transpose(peft_b, b.columns, b.rows);
    Device *device = adapter->arena->device;
    device->ops->write(device, a, peft_a);
    device->ops->write(device, b, our_b);
    return true;
}

static bool is_supported(const char *option, Json *value)
{
    const char *text = json_string_at(value, "", "");
    bool is_empty = value->items && !json_child(value, 0);
    if (word_in_list(option, HARMLESS_OPTIONS) || value->type == JSON_NULL ||
        !json_bool_at(value, "", true) || is_empty)
        return true;
    /* PiSSA, OLoRA, CorDA, LoftQ and their like also change the base model's weights. */
    if (g_str_equal(option, "init_lora_weights"))
        return json_bool_at(value, "", false) || word_in_list(text, "gaussian eva orthogonal nora");
    if (g_str_equal(option, "task_type"))
        return word_in_list(text, "CAUSAL_LM SEQ_2_SEQ_LM");
    return (g_str_equal(option, "bias") && g_str_equal(text, "none")) ||
           (g_str_equal(option, "revision") && g_str_equal(text, "main"));
}

bool adapter_check_config(Json *config, GError **error)
{
    size_t rank = json_count_at(config, "r", 0);
    if (!json_string_equals(config, "peft_type", "LORA") || rank == 0 || rank > MAX_RANK)
        return fail(error, "the adapter is not plain LoRA of a rank from 1 to %d", MAX_RANK);
    for (size_t i = 0; json_child(config, i); i++) {
        const char *option = json_child(config, i)->key;
        Json *value = json_child(config, i);
        if (!is_supported(option, value))
            return fail(error,
                        "the adapter is not plain LoRA: it sets %s%s%s\n  merge it into its model "
                        "with PEFT, and give that model's folder",
                        text_excerpt(option).text, json_string_at(value, "", NULL) ? " to " : "",
                        text_excerpt(json_string_at(value, "", "")).text);
    }
    return true;
}

bool adapter_check_weights(const LlmArchitecture *architecture, Json *config,
                           const Safetensors *file, GError **error)
{

    size_t rank = json_count_at(config, "r", 0);
    size_t found = 0;
    for (size_t i = 0; i < module_count(architecture); i++) {
        if (!has_module(architecture, i, file))
            continue;
        g_autofree char *a_name = tensor_name(architecture, i, 'A');
        g_autofree char *b_name = tensor_name(architecture, i, 'B');
        PackedWeights matrix = llm_projection_shape(architecture, i % PROJECTION_COUNT);
        if (!safetensors_find(file, a_name, rank, matrix.columns, &(TensorView){0}, error) ||
            !safetensors_find(file, b_name, matrix.rows, rank, &(TensorView){0}, error))
            return false;
        found += 2;
    }
    return (found > 0 && found == safetensors_count(file)) ||
           fail(error, "the adapter is not plain LoRA on the layers of this model");
}

LoraAdapter *adapter_read(const LlmWeights *model, Json *config, const Safetensors *file,
                          GError **error)
{
    size_t rank = json_count_at(config, "r", 0);
    double alpha = json_number_at(config, "lora_alpha", 8);
    if (json_bool_at(config, "use_rslora",
                     false)) /* rank-stabilised LoRA scales by alpha / sqrt(rank) */
        alpha *= sqrt((double)rank);
    g_autoptr(LoraAdapter) adapter = declare(model, rank, alpha, file, error);
    if (!adapter)
        return NULL;
    for (size_t i = 0; i < module_count(&adapter->config); i++)
        if (adapter->modules[i].a.value.storage && !read_module(adapter, file, i, error))
            return NULL;
    return g_steal_pointer(&adapter);
}

char *adapter_config_text(const LoraAdapter *adapter, const char *base)
{
    GString *json = g_string_new(NULL);
    g_string_printf(
        json,
        "{\n  \"peft_type\": \"LORA\",\n  \"task_type\": \"%s\",\n  \"base_model_name_or_path\": ",
        is_t5(&adapter->config) ? "SEQ_2_SEQ_LM" : "CAUSAL_LM");
    json_append_string(json, base);
    char alpha[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(json, ",\n  \"r\": %zu,\n  \"lora_alpha\": %s,\n  \"target_modules\": [",
                           adapter->rank, g_ascii_dtostr(alpha, sizeof alpha, adapter->alpha));
    for (LlmProjection projection = 0; projection < PROJECT_CROSS_QUERY; projection++) {
        SmallString name = llm_projection_name(&adapter->config, STACK_DECODER, 0, projection);
        g_string_append_printf(json, "%s\"%s\"", projection ? ", " : "",
                               strrchr(name.text, '.') + 1);
    }
    return g_string_free(g_string_append(json, "]\n}\n"), false);
}

/* Rounds to the nearest, and ties to even. */
static uint16_t to_bfloat16(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* The two parts of a safetensors file that is being written. */
typedef struct {
    GString *header; /* a JSON object that is still open */
    GString *data;
} SafetensorsWriter;

static void append_tensor(SafetensorsWriter writer, const char *name, const float *values,
                          size_t rows, size_t columns)
{
    size_t start = writer.data->len;
    for (size_t i = 0; i < rows * columns; i++) {
        uint16_t half = to_bfloat16(values[i]);
        g_string_append_len(writer.data, (const char *)&half, sizeof half);
    }
    g_string_append_printf(
        writer.header,
        ",\"%s\":{\"dtype\":\"BF16\",\"shape\":[%zu,%zu],\"data_offsets\":[%zu,%zu]}", name, rows,
        columns, start, writer.data->len);
}

GBytes *adapter_weights_file(const LoraAdapter *adapter, const char *const *metadata)
{
    g_autoptr(GBytes) weights = weights_read(adapter->weights);
    const float *values = g_bytes_get_data(weights, NULL);
    g_autoptr(GString) data = g_string_new(NULL);
    GString *file = g_string_new("{\"__metadata__\":{\"format\":\"pt\"");
    for (size_t i = 0; metadata[i]; i++)
        json_append_string(g_string_append_c(file, i % 2 ? ':' : ','), metadata[i]);
    g_string_append_c(file, '}');
    SafetensorsWriter writer = {file, data};
    for (size_t i = 0; i < module_count(&adapter->config); i++) {
        Tensor a = adapter->modules[i].a.value;
        Tensor b = adapter->modules[i].b.value;
        if (!a.storage)
            continue;
        g_autofree char *a_name = tensor_name(&adapter->config, i, 'A');
        g_autofree char *b_name = tensor_name(&adapter->config, i, 'B');
        g_autofree float *peft_b = transpose(values + b.offset, b.rows, b.columns);
        append_tensor(writer, a_name, values + a.offset, a.rows, a.columns);
        append_tensor(writer, b_name, peft_b, b.columns, b.rows);
    }
    /* The file is the header's length, the header padded to a multiple of 8 bytes, and the data. */
    g_string_append_printf(file, "}%*s", (int)(7 - file->len % 8), "");
    uint64_t length = file->len;
    g_string_prepend_len(file, (const char *)&length, sizeof length);
    g_string_append_len(file, data->str, (gssize)data->len);
    return g_string_free_to_bytes(file);
}
