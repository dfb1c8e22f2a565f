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

static size_t part_count(const LoraAdapter *adapter)
{
    return (adapter->config.layers[STACK_ENCODER] + adapter->config.layers[STACK_DECODER]) *
           PROJECTION_COUNT;
}

static StackKind side_of(const LoraAdapter *adapter, size_t part)
{
    return part / PROJECTION_COUNT < adapter->config.layers[STACK_ENCODER] ? STACK_ENCODER
                                                                           : STACK_DECODER;
}

/* PEFT's A is our `down`, and its B the transpose of our `up`. The caller frees it. */
static char *tensor_name(const LoraAdapter *adapter, size_t part, bool up)
{
    StackKind side = side_of(adapter, part);
    size_t layer = part / PROJECTION_COUNT -
                   (side == STACK_DECODER ? adapter->config.layers[STACK_ENCODER] : 0);
    return g_strdup_printf(
        "base_model.model.%s.lora_%c.weight",
        llm_projection_name(&adapter->config, side, layer, part % PROJECTION_COUNT).text,
        up ? 'B' : 'A');
}

/* With a `file`, only for the matrices that it has. */
static LoraAdapter *declare(const LlmWeights *net, size_t rank, double alpha,
                            const Safetensors *file, GError **error)
{
    g_autoptr(LoraAdapter) adapter = g_new(LoraAdapter, 1);
    TensorArena *tensors = arena_new(net->arena->device);
    *adapter = (LoraAdapter){tensors, weights_new(tensors), net->config, rank, alpha, NULL};
    adapter->modules = g_new0(Lora, part_count(adapter));
    for (size_t i = 0; i < part_count(adapter); i++) {
        PackedWeights matrix = llm_projection_shape(&net->config, i % PROJECTION_COUNT);
        Lora *part = &adapter->modules[i];
        g_autofree char *name = tensor_name(adapter, i, false);
        if (i % PROJECTION_COUNT >= llm_projection_count(&net->config, side_of(adapter, i)) ||
            (file && !safetensors_has(file, name)))
            continue;
        part->scale = (float)(alpha / (double)rank);
        weights_declare(adapter->weights, &part->a, rank, matrix.columns,
                        (Initializer){.bound = 1 / sqrtf((float)matrix.columns)});
        weights_declare(adapter->weights, &part->b, rank, matrix.rows, (Initializer){0});
    }
    weights_allocate(adapter->weights);
    return arena_check(tensors, error) ? g_steal_pointer(&adapter) : NULL;
}

LoraAdapter *adapter_new(const LlmWeights *net, size_t rank, double alpha, GError **error)
{
    return declare(net, rank, alpha, NULL, error);
}

void adapter_free(LoraAdapter *adapter)
{
    weights_free(adapter->weights);
    arena_free(adapter->arena);
    g_free(adapter->modules);
    g_free(adapter);
}

static bool read_tensor(const LoraAdapter *adapter, const Safetensors *file, size_t part, bool up,
                        GError **error)
{
    Tensor tensor = up ? adapter->modules[part].b.value : adapter->modules[part].a.value;
    TensorView stored;
    g_autofree char *name = tensor_name(adapter, part, up);
    if (!safetensors_find(file, name, up ? tensor.columns : tensor.rows,
                          up ? tensor.rows : tensor.columns, &stored, error))
        return false;
    size_t count = tensor_size(tensor);
    g_autofree float *cells = g_new(float, 2 * count);
    tensor_view_read(stored, 0, stored.rows, cells);
    for (size_t i = 0; up && i < count; i++)
        cells[count + i % tensor.rows * tensor.columns + i / tensor.rows] = cells[i];
    adapter->arena->device->ops->write(adapter->arena->device, tensor, cells + (up ? count : 0));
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

bool adapter_check_weights(const LlmArchitecture *shape, Json *config, const Safetensors *file,
                           GError **error)
{
    const LoraAdapter layout = {.config = *shape};
    size_t rank = json_count_at(config, "r", 0);
    size_t found = 0;
    for (size_t i = 0; i < part_count(&layout); i++) {
        g_autofree char *down = tensor_name(&layout, i, false);
        g_autofree char *up = tensor_name(&layout, i, true);
        if (i % PROJECTION_COUNT >= llm_projection_count(shape, side_of(&layout, i)) ||
            !safetensors_has(file, down))
            continue;
        PackedWeights matrix = llm_projection_shape(shape, i % PROJECTION_COUNT);
        if (!safetensors_find(file, down, rank, matrix.columns, &(TensorView){0}, error) ||
            !safetensors_find(file, up, matrix.rows, rank, &(TensorView){0}, error))
            return false;
        found += 2;
    }
    return (found > 0 && found == safetensors_count(file)) ||
           fail(error, "the adapter is not plain LoRA on the layers of this model");
}

LoraAdapter *adapter_read(const LlmWeights *net, Json *config, const Safetensors *file,
                          GError **error)
{
    size_t rank = json_count_at(config, "r", 0);
    double alpha = json_number_at(config, "lora_alpha", 8) *
                   (json_bool_at(config, "use_rslora", false) ? sqrt((double)rank) : 1);
    g_autoptr(LoraAdapter) adapter = declare(net, rank, alpha, file, error);
    if (!adapter)
        return NULL;
    for (size_t i = 0; i < part_count(adapter); i++)
        if (adapter->modules[i].a.value.storage && !(read_tensor(adapter, file, i, false, error) &&
                                                     read_tensor(adapter, file, i, true, error)))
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
    for (LlmProjection projection = 0; projection < PROJECT_CROSS_QUERY; projection++)
        g_string_append_printf(
            json, "%s\"%s\"", projection ? ", " : "",
            strrchr(llm_projection_name(&adapter->config, STACK_DECODER, 0, projection).text, '.') +
                1);
    return g_string_free(g_string_append(json, "]\n}\n"), false);
}

static uint16_t to_bfloat16(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

GBytes *adapter_weights_file(const LoraAdapter *adapter, const char *const *remarks)
{
    g_autoptr(GBytes) read = weights_read(adapter->weights);
    const float *values = g_bytes_get_data(read, NULL);
    g_autofree uint16_t *halves = g_new(uint16_t, adapter->weights->count);
    GString *file = g_string_new("{\"__metadata__\":{\"format\":\"pt\"");
    for (size_t i = 0; remarks[i]; i++)
        json_append_string(g_string_append_c(file, i % 2 ? ':' : ','), remarks[i]);
    g_string_append_c(file, '}');
    for (size_t i = 0; i < 2 * part_count(adapter); i++) {
        bool up = i % 2;
        Tensor tensor = up ? adapter->modules[i / 2].b.value : adapter->modules[i / 2].a.value;
        if (!tensor.storage)
            continue;
        g_autofree char *name = tensor_name(adapter, i / 2, up);
        for (size_t k = 0; k < tensor_size(tensor); k++)
            halves[tensor.offset + k] =
                to_bfloat16(values[tensor.offset +
                                   (up ? k % tensor.rows * tensor.columns + k / tensor.rows : k)]);
        g_string_append_printf(
            file, ",\"%s\":{\"dtype\":\"BF16\",\"shape\":[%zu,%zu],\"data_offsets\":[%zu,%zu]}",
            name, up ? tensor.columns : tensor.rows, up ? tensor.rows : tensor.columns,
            2 * tensor.offset, 2 * (tensor.offset + tensor_size(tensor)));
    }
    g_string_append_printf(file, "}%*s", (int)(7 - file->len % 8), "");
    uint64_t length = file->len;
    g_string_prepend_len(file, (const char *)&length, sizeof length);
    g_string_append_len(file, (const char *)halves,
                        (gssize)(adapter->weights->count * sizeof(uint16_t)));
    return g_string_free_to_bytes(file);
}
