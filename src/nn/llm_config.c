/* What a LanguageNet's config.json says: its sizes, its tensors' names, and how it tells positions.
 */
#include "nn/llm_weights.h"

#include <math.h>

enum { MAX_LAYERS = 256, MAX_COLUMNS = 1 << 17, MAX_IDS = 1 << 20, T5_POSITIONS = 2048 };

/* Newer files gather these under one key. */
static Json *rope_of(Json *config)
{
    return json_at(config, json_at(config, "rope_parameters") ? "rope_parameters" : "rope_scaling");
}

static const char *rope_type(Json *config)
{
    return json_string_at(rope_of(config), "rope_type",
                          json_string_at(rope_of(config), "type", "default"));
}

static bool read_llama(Json *config, LlmArchitecture *shape)
{
    size_t width = json_count_at(config, "hidden_size", 0);
    size_t heads = json_count_at(config, "num_attention_heads", 0);
    *shape =
        (LlmArchitecture){.layers[STACK_DECODER] = json_count_at(config, "num_hidden_layers", 0),
                          .width = width,
                          .ffn_width = json_count_at(config, "intermediate_size", 0),
                          .heads = heads,
                          .kv_heads = json_count_at(config, "num_key_value_heads", heads),
                          .head_dim = json_count_at(config, "head_dim", width / MAX(heads, 1)),
                          .max_positions = json_count_at(config, "max_position_embeddings", 0),
                          .sliding_window = json_string_equals(config, "model_type", "mistral")
                                                ? json_count_at(config, "sliding_window", INT32_MAX)
                                                : INT32_MAX,
                          .epsilon = (float)json_number_at(config, "rms_norm_eps", 1e-6),
                          .qkv_bias = json_string_equals(config, "model_type", "qwen2")};
    return g_str_equal(json_string_at(config, "hidden_act", "silu"), "silu") &&
           word_in_list(rope_type(config), "default llama3") &&
           json_number_at(rope_of(config), "partial_rotary_factor",
                          json_number_at(config, "partial_rotary_factor", 1)) == 1 &&
           !json_bool_at(config, "attention_bias", false) &&
           !json_bool_at(config, "mlp_bias", false) &&
           !json_bool_at(config, "use_sliding_window", false);
}

/* T5 1.1 and Flan-T5; the first T5 has no gate, and scales its last states. */
static bool read_t5(Json *config, LlmArchitecture *shape)
{
    size_t layers = json_count_at(config, "num_layers", 0);
    *shape = (LlmArchitecture){
        .layers = {layers, json_count_at(config, "num_decoder_layers", layers)},
        .width = json_count_at(config, "d_model", 0),
        .ffn_width = json_count_at(config, "d_ff", 0),
        .heads = json_count_at(config, "num_heads", 0),
        .kv_heads = json_count_at(config, "num_heads", 0),
        .head_dim = json_count_at(config, "d_kv", 0),
        .max_positions = T5_POSITIONS,
        .sliding_window = INT32_MAX,
        .epsilon = (float)json_number_at(config, "layer_norm_epsilon", 1e-6),
        .decoder_start_token = (uint32_t)json_count_at(config, "decoder_start_token_id", 0)};
    return layers > 0 && json_string_equals(config, "feed_forward_proj", "gated-gelu") &&
           !json_bool_at(config, "scale_decoder_outputs",
                         json_bool_at(config, "tie_word_embeddings", true));
}

static bool is_within(size_t size, size_t most)
{
    return size > 0 && size <= most;
}

bool llm_read_architecture(Json *config, LlmArchitecture *shape, GError **error)
{
    const char *type = json_string_at(config, "model_type", "");
    if (!word_in_list(type, LLM_MODEL_TYPES))
        return fail(
            error,
            "its model_type is \"%s\", and a language model must be llama, mistral, qwen2 or t5",
            text_excerpt(type).text);
    const char *architecture = model_architecture(config);
    if (!g_regex_match_simple("^$|(ForCausalLM|ForConditionalGeneration|LMHeadModel)$",
                              architecture, G_REGEX_RAW, 0))
        return fail(error, "it is a %s, which writes no text", text_excerpt(architecture).text);
    if (json_child(json_at(config, "auto_map"), 0))
        return fail(error, "it needs code of its own (auto_map), which actlex does not run");
    if (!(g_str_equal(type, "t5") ? read_t5 : read_llama)(config, shape) ||
        json_at(config, "quantization_config"))
        return fail(error, "it is quantised, or has an activation, biases or positions that actlex "
                           "does not compute");
    shape->vocab_size = json_count_at(config, "vocab_size", 0);
    return (is_within(shape->width, MAX_COLUMNS) && is_within(shape->ffn_width, MAX_COLUMNS) &&
            shape->layers[STACK_ENCODER] <= MAX_LAYERS &&
            is_within(shape->layers[STACK_DECODER], MAX_LAYERS) &&
            is_within(shape->kv_heads, shape->heads) && shape->heads % shape->kv_heads == 0 &&
            is_within(shape->heads * shape->head_dim, MAX_COLUMNS) && shape->head_dim % 2 == 0 &&
            shape->vocab_size <= MAX_IDS && shape->decoder_start_token < shape->vocab_size &&
            shape->max_positions > 0 && shape->sliding_window > 0) ||
           fail(error, "its config.json lacks a size, or has one that cannot be");
}

PackedWeights llm_projection_shape(const LlmArchitecture *shape, LlmProjection projection)
{
    size_t queries = shape->heads * shape->head_dim;
    size_t keys = shape->kv_heads * shape->head_dim;
    const size_t rows[] = {queries,          keys,        keys, shape->width, shape->ffn_width,
                           shape->ffn_width, shape->width};
    const size_t columns[] = {shape->width, shape->width, shape->width,    queries,
                              shape->width, shape->width, shape->ffn_width};
    return (PackedWeights){.rows = rows[projection % PROJECT_CROSS_QUERY],
                           .columns = columns[projection % PROJECT_CROSS_QUERY]};
}

SmallString llm_projection_name(const LlmArchitecture *shape, StackKind side, size_t layer,
                                LlmProjection projection)
{
    static const char *const of_llama[] = {"q", "k", "v", "o", "gate", "up", "down"};
    static const char *const of_t5[] = {"q", "k", "v", "o", "wi_0", "wi_1", "wo"};
    bool feeds = projection >= PROJECT_GATE && projection <= PROJECT_DOWN;
    if (!is_t5(shape))
        return small_printf("model.layers.%zu.%s.%s_proj", layer, feeds ? "mlp" : "self_attn",
                            of_llama[projection % PROJECT_CROSS_QUERY]);
    const char *branch = projection >= PROJECT_CROSS_QUERY ? "1.EncDecAttention"
                         : !feeds                          ? "0.SelfAttention"
                         : side == STACK_ENCODER           ? "1.DenseReluDense"
                                                           : "2.DenseReluDense";
    return small_printf("%s.block.%zu.layer.%s.%s", side == STACK_ENCODER ? "encoder" : "decoder",
                        layer, branch, of_t5[projection % PROJECT_CROSS_QUERY]);
}

/* Adds up a measure of each of its matrices. */
static uint64_t over_matrices(const LlmArchitecture *shape, bool trainable,
                              uint64_t (*measure)(PackedWeights))
{
    uint64_t sum = measure((PackedWeights){NULL, shape->vocab_size, shape->width, trainable, true});
    for (StackKind side = 0; side < STACK_COUNT; side++) {
        for (LlmProjection projection = 0; projection < llm_projection_count(shape, side);
             projection++) {
            PackedWeights matrix = llm_projection_shape(shape, projection);
            sum += shape->layers[side] *
                   measure((PackedWeights){NULL, matrix.rows, matrix.columns, trainable, true});
        }
    }
    return sum;
}

uint64_t llm_weights_bytes(const Device *device, const LlmArchitecture *shape, bool trainable)
{
    return over_matrices(shape, trainable, device->ops->packed_bytes);
}

static uint64_t cells_in(PackedWeights matrix)
{
    return matrix.rows * matrix.columns;
}

double llm_flops(const LlmArchitecture *shape)
{
    return 2 * (double)over_matrices(shape, false, cells_in);
}

/* Llama 3 slows the slow rotations, to reach further than it was first trained to. */
static float stretched(float frequency, Json *rope)
{
    double low = json_number_at(rope, "low_freq_factor", 1);
    double turns =
        json_number_at(rope, "original_max_position_embeddings", 8192) * frequency / (2 * G_PI);
    double kept =
        fmin(fmax((turns - low) / (json_number_at(rope, "high_freq_factor", 4) - low), 0), 1);
    return (float)(frequency * (kept + (1 - kept) / json_number_at(rope, "factor", 1)));
}

float *llm_rope_frequencies(Json *config, size_t head_width)
{
    double base =
        json_number_at(rope_of(config), "rope_theta", json_number_at(config, "rope_theta", 10000));
    float *frequencies = g_new(float, head_width / 2);
    for (size_t i = 0; i < head_width / 2; i++) {
        frequencies[i] = (float)pow(base, -2 * (double)i / (double)head_width);
        if (g_str_equal(rope_type(config), "llama3"))
            frequencies[i] = stretched(frequencies[i], rope_of(config));
    }
    return frequencies;
}

/* Near distances have a bucket each, and far ones share them ever more widely. An encoder gives
 * half of its buckets to the keys that come later. */
size_t t5_relative_position_bucket(Json *config, StackKind side, int distance, size_t count)
{
    size_t each_way = side == STACK_ENCODER ? count / 2 : count;
    size_t size = (size_t)(side == STACK_ENCODER ? abs(distance) : MAX(distance, 0));
    size_t exact = each_way / 2;
    double furthest = json_number_at(config, "relative_attention_max_distance", 128);
    double share = log((double)size / (double)exact) / log(furthest / (double)exact);
    size_t bucket = size < exact
                        ? size
                        : exact + (size_t)fmax(fmin(share * (double)(each_way - exact) + 1e-6,
                                                    (double)(each_way - exact) - 1),
                                               0);
    return bucket + (side == STACK_ENCODER && distance < 0 ? each_way : 0);
}
