/* Reads a language model's config.json, and derives its matrices' shapes and names, and how it
 * encodes positions. The declarations are in llm_weights.h. */
#include "nn/llm_weights.h"

#include <math.h>

enum { MAX_LAYERS = 256, MAX_COLUMNS = 1 << 17, MAX_VOCAB_SIZE = 1 << 20, T5_POSITIONS = 2048 };

/* The settings of RoPE, which newer files keep under another key. */
static Json *rope_of(Json *json)
{
    return json_at(json, json_at(json, "rope_parameters") ? "rope_parameters" : "rope_scaling");
}

static const char *rope_type(Json *json)
{
    return json_string_at(rope_of(json), "rope_type",
                          json_string_at(rope_of(json), "type", "default"));
}

/* This and read_t5() return false if the model uses something that actlex does not implement. */
static bool read_llama(Json *json, LlmArchitecture *config)
{
    size_t width = json_count_at(json, "hidden_size", 0);
    size_t heads = json_count_at(json, "num_attention_heads", 0);
    *config =
        (LlmArchitecture){.layers[STACK_DECODER] = json_count_at(json, "num_hidden_layers", 0),
                          .width = width,
                          .ffn_width = json_count_at(json, "intermediate_size", 0),
                          .heads = heads,
                          .kv_heads = json_count_at(json, "num_key_value_heads", heads),
                          .head_dim = json_count_at(json, "head_dim", width / MAX(heads, 1)),
                          .max_positions = json_count_at(json, "max_position_embeddings", 0),
                          .sliding_window = json_string_equals(json, "model_type", "mistral")
                                                ? json_count_at(json, "sliding_window", INT32_MAX)
                                                : INT32_MAX,
                          .epsilon = (float)json_number_at(json, "rms_norm_eps", 1e-6),
                          .qkv_bias = json_string_equals(json, "model_type", "qwen2")};
    return g_str_equal(json_string_at(json, "hidden_act", "silu"), "silu") &&
           word_in_list(rope_type(json), "default llama3") &&
           json_number_at(rope_of(json), "partial_rotary_factor",
                          json_number_at(json, "partial_rotary_factor", 1)) == 1 &&
           !json_bool_at(json, "attention_bias", false) && !json_bool_at(json, "mlp_bias", false) &&
           !json_bool_at(json, "use_sliding_window", false);
}

/* T5 1.1 and Flan-T5. The original T5 is refused: it has no gate, and scales its last states. */
static bool read_t5(Json *json, LlmArchitecture *config)
{
    size_t layers = json_count_at(json, "num_layers", 0);
    *config = (LlmArchitecture){
        .layers = {layers, json_count_at(json, "num_decoder_layers", layers)},
        .width = json_count_at(json, "d_model", 0),
        .ffn_width = json_count_at(json, "d_ff", 0),
        .heads = json_count_at(json, "num_heads", 0),
        .kv_heads = json_count_at(json, "num_heads", 0),
        .head_dim = json_count_at(json, "d_kv", 0),
        .max_positions = T5_POSITIONS,
        .sliding_window = INT32_MAX,
        .epsilon = (float)json_number_at(json, "layer_norm_epsilon", 1e-6),
        .decoder_start_token = (uint32_t)json_count_at(json, "decoder_start_token_id", 0)};
    return layers > 0 && json_string_equals(json, "feed_forward_proj", "gated-gelu") &&
           !json_bool_at(json, "scale_decoder_outputs",
                         json_bool_at(json, "tie_word_embeddings", true));
}

static bool is_within(size_t size, size_t limit)
{
    return size > 0 && size <= limit;
}

bool llm_read_architecture(Json *json, LlmArchitecture *config, GError **error)
{
    const char *type = json_string_at(json, "model_type", "");
    if (!word_in_list(type, LLM_MODEL_TYPES))
        return fail(
            error,
            "its model_type is \"%s\", and a language model must be llama, mistral, qwen2 or t5",
            text_excerpt(type).text);
    const char *architecture = model_architecture(json);
    if (!g_regex_match_simple("^$|(ForCausalLM|ForConditionalGeneration|LMHeadModel)$",
                              architecture, G_REGEX_RAW, 0))
        return fail(error, "it is a %s, which writes no text", text_excerpt(architecture).text);
    if (json_child(json_at(json, "auto_map"), 0))
        return fail(error, "it needs code of its own (auto_map), which actlex does not run");
    if (!(g_str_equal(type, "t5") ? read_t5 : read_llama)(json, config) ||
        json_at(json, "quantization_config"))
        return fail(error, "it is quantised, or has an activation, biases or positions that actlex "
                           "does not compute");
    config->vocab_size = json_count_at(json, "vocab_size", 0);
    return (is_within(config->width, MAX_COLUMNS) && is_within(config->ffn_width, MAX_COLUMNS) &&
            config->layers[STACK_ENCODER] <= MAX_LAYERS &&
            is_within(config->layers[STACK_DECODER], MAX_LAYERS) &&
            is_within(config->kv_heads, config->heads) && config->heads % config->kv_heads == 0 &&
            is_within(config->heads * config->head_dim, MAX_COLUMNS) && config->head_dim % 2 == 0 &&
            config->vocab_size <= MAX_VOCAB_SIZE &&
            config->decoder_start_token < config->vocab_size && config->max_positions > 0 &&
            config->sliding_window > 0) ||
           fail(error, "its config.json lacks a size, or has one that cannot be");
}

PackedWeights llm_projection_shape(const LlmArchitecture *config, LlmProjection projection)
{
    size_t queries = config->heads * config->head_dim;
    size_t keys = config->kv_heads * config->head_dim;
    size_t width = config->width;
    const PackedWeights shapes[] = {
        [PROJECT_QUERY] = {.rows = queries, .columns = width},
        [PROJECT_KEY] = {.rows = keys, .columns = width},
        [PROJECT_VALUE] = {.rows = keys, .columns = width},
        [PROJECT_OUT] = {.rows = width, .columns = queries},
        [PROJECT_GATE] = {.rows = config->ffn_width, .columns = width},
        [PROJECT_UP] = {.rows = config->ffn_width, .columns = width},
        [PROJECT_DOWN] = {.rows = width, .columns = config->ffn_width},
    };
    return shapes[projection %
                  PROJECT_CROSS_QUERY]; /* cross-attention has self-attention's shapes */
}

SmallString llm_projection_name(const LlmArchitecture *config, StackKind kind, size_t layer,
                                LlmProjection projection)
{
    static const char *const llama_names[] = {"q", "k", "v", "o", "gate", "up", "down"};
    static const char *const t5_names[] = {"q", "k", "v", "o", "wi_0", "wi_1", "wo"};
    bool is_ffn = projection >= PROJECT_GATE && projection <= PROJECT_DOWN;
    if (!is_t5(config))
        return small_printf("model.layers.%zu.%s.%s_proj", layer, is_ffn ? "mlp" : "self_attn",
                            llama_names[projection % PROJECT_CROSS_QUERY]);
    const char *block = "0.SelfAttention";
    if (projection >= PROJECT_CROSS_QUERY)
        block = "1.EncDecAttention";
    else if (is_ffn)
        block = kind == STACK_ENCODER ? "1.DenseReluDense" : "2.DenseReluDense";
    return small_printf("%s.block.%zu.layer.%s.%s", kind == STACK_ENCODER ? "encoder" : "decoder",
                        layer, block, t5_names[projection % PROJECT_CROSS_QUERY]);
}

PackedWeights llm_packed_shape(PackedWeights shape, bool trainable)
{
    shape.format = trainable ? WEIGHTS_BF16 : WEIGHTS_INT8;
    shape.has_backward = trainable;
    return shape;
}

/* Adds up `measure` over all the model's packed matrices. */
static uint64_t sum_over_matrices(const LlmArchitecture *config, bool trainable,
                                  uint64_t (*measure)(PackedWeights))
{
    PackedWeights lm_head = {.rows = config->vocab_size, .columns = config->width};
    uint64_t sum = measure(llm_packed_shape(lm_head, trainable));
    for (StackKind kind = 0; kind < STACK_COUNT; kind++)
        for (LlmProjection projection = 0; projection < llm_projection_count(config, kind);
             projection++)
            sum += config->layers[kind] *
                   measure(llm_packed_shape(llm_projection_shape(config, projection), trainable));
    return sum;
}

uint64_t llm_weights_bytes(const Device *device, const LlmArchitecture *config, bool trainable)
{
    return sum_over_matrices(config, trainable, device->ops->packed_bytes);
}

static uint64_t element_count(PackedWeights matrix)
{
    return matrix.rows * matrix.columns;
}

uint64_t llm_weight_count(const LlmArchitecture *config)
{
    return sum_over_matrices(config, false, element_count);
}

double llm_flops(const LlmArchitecture *config)
{
    return 2 * (double)llm_weight_count(config);
}

/* Llama 3 lowers RoPE's low frequencies, to reach a longer context than it was first trained on. */
static float llama3_rope_scaling(float frequency, Json *rope)
{
    double low = json_number_at(rope, "low_freq_factor", 1);
    double turns =
        json_number_at(rope, "original_max_position_embeddings", 8192) * frequency / (2 * G_PI);
    double kept =
        fmin(fmax((turns - low) / (json_number_at(rope, "high_freq_factor", 4) - low), 0), 1);
    return (float)(frequency * (kept + (1 - kept) / json_number_at(rope, "factor", 1)));
}

float *llm_rope_frequencies(Json *json, size_t head_dim)
{
    double base =
        json_number_at(rope_of(json), "rope_theta", json_number_at(json, "rope_theta", 10000));
    float *frequencies = g_new(float, head_dim / 2);
    for (size_t i = 0; i < head_dim / 2; i++) {
        frequencies[i] = (float)pow(base, -2 * (double)i / (double)head_dim);
        if (g_str_equal(rope_type(json), "llama3"))
            frequencies[i] = llama3_rope_scaling(frequencies[i], rope_of(json));
    }
    return frequencies;
}
