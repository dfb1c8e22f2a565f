/* What a LanguageNet's config.json says: its sizes, its tensors' names, and how it tells positions.
 */
#include "nets/language_net.h"

#include <math.h>

enum { MOST_LAYERS = 256, MOST_COLUMNS = 1 << 17, MOST_IDS = 1 << 20, T5_POSITIONS = 2048 };

/* Newer files gather these under one key. */
static Config *rope_of(Config *config)
{
    return config_at(config,
                     config_at(config, "rope_parameters") ? "rope_parameters" : "rope_scaling");
}

static const char *rope_type(Config *config)
{
    return config_text(rope_of(config), "rope_type",
                       config_text(rope_of(config), "type", "default"));
}

static bool read_llama(Config *config, NetShape *shape)
{
    size_t width = config_count(config, "hidden_size", 0);
    size_t heads = config_count(config, "num_attention_heads", 0);
    *shape = (NetShape){.layers[DECODER] = config_count(config, "num_hidden_layers", 0),
                        .width = width,
                        .hidden = config_count(config, "intermediate_size", 0),
                        .heads = heads,
                        .key_heads = config_count(config, "num_key_value_heads", heads),
                        .head_width = config_count(config, "head_dim", width / MAX(heads, 1)),
                        .positions = config_count(config, "max_position_embeddings", 0),
                        .window = config_says(config, "model_type", "mistral")
                                      ? config_count(config, "sliding_window", INT32_MAX)
                                      : INT32_MAX,
                        .epsilon = (float)config_number(config, "rms_norm_eps", 1e-6),
                        .biased = config_says(config, "model_type", "qwen2")};
    return g_str_equal(config_text(config, "hidden_act", "silu"), "silu") &&
           text_among(rope_type(config), "default llama3") &&
           config_number(rope_of(config), "partial_rotary_factor",
                         config_number(config, "partial_rotary_factor", 1)) == 1 &&
           !config_flag(config, "attention_bias", false) &&
           !config_flag(config, "mlp_bias", false) &&
           !config_flag(config, "use_sliding_window", false);
}

/* T5 1.1 and Flan-T5; the first T5 has no gate, and scales its last states. */
static bool read_t5(Config *config, NetShape *shape)
{
    size_t layers = config_count(config, "num_layers", 0);
    *shape = (NetShape){.layers = {layers, config_count(config, "num_decoder_layers", layers)},
                        .width = config_count(config, "d_model", 0),
                        .hidden = config_count(config, "d_ff", 0),
                        .heads = config_count(config, "num_heads", 0),
                        .key_heads = config_count(config, "num_heads", 0),
                        .head_width = config_count(config, "d_kv", 0),
                        .positions = T5_POSITIONS,
                        .window = INT32_MAX,
                        .epsilon = (float)config_number(config, "layer_norm_epsilon", 1e-6),
                        .start = (uint32_t)config_count(config, "decoder_start_token_id", 0)};
    return layers > 0 && config_says(config, "feed_forward_proj", "gated-gelu") &&
           !config_flag(config, "scale_decoder_outputs",
                        config_flag(config, "tie_word_embeddings", true));
}

static bool is_within(size_t size, size_t most)
{
    return size > 0 && size <= most;
}

bool net_shape(Config *config, NetShape *shape, GError **error)
{
    const char *type = config_text(config, "model_type", "");
    if (!text_among(type, LANGUAGE_NET_TYPES))
        return fail(
            error,
            "its model_type is \"%s\", and a language model must be llama, mistral, qwen2 or t5",
            text_excerpt(type).text);
    const char *architecture = config_architecture(config);
    if (!g_regex_match_simple("^$|(ForCausalLM|ForConditionalGeneration|LMHeadModel)$",
                              architecture, G_REGEX_RAW, 0))
        return fail(error, "it is a %s, which writes no text", text_excerpt(architecture).text);
    if (config_item(config_at(config, "auto_map"), 0))
        return fail(error, "it needs code of its own (auto_map), which actlex does not run");
    if (!(g_str_equal(type, "t5") ? read_t5 : read_llama)(config, shape) ||
        config_at(config, "quantization_config"))
        return fail(error, "it is quantised, or has an activation, biases or positions that actlex "
                           "does not compute");
    shape->ids = config_count(config, "vocab_size", 0);
    return (is_within(shape->width, MOST_COLUMNS) && is_within(shape->hidden, MOST_COLUMNS) &&
            shape->layers[ENCODER] <= MOST_LAYERS &&
            is_within(shape->layers[DECODER], MOST_LAYERS) &&
            is_within(shape->key_heads, shape->heads) && shape->heads % shape->key_heads == 0 &&
            is_within(shape->heads * shape->head_width, MOST_COLUMNS) &&
            shape->head_width % 2 == 0 && shape->ids <= MOST_IDS && shape->start < shape->ids &&
            shape->positions > 0 && shape->window > 0) ||
           fail(error, "its config.json lacks a size, or has one that cannot be");
}

Frozen net_projection(const NetShape *shape, Projection projection)
{
    size_t queries = shape->heads * shape->head_width;
    size_t keys = shape->key_heads * shape->head_width;
    const size_t rows[] = {queries,       keys,          keys,        shape->width,
                           shape->hidden, shape->hidden, shape->width};
    const size_t columns[] = {shape->width, shape->width, shape->width, queries,
                              shape->width, shape->width, shape->hidden};
    return (Frozen){.rows = rows[projection % CROSS_QUERY],
                    .columns = columns[projection % CROSS_QUERY]};
}

Short net_projection_name(const NetShape *shape, Side side, size_t layer, Projection projection)
{
    static const char *const of_llama[] = {"q", "k", "v", "o", "gate", "up", "down"};
    static const char *const of_t5[] = {"q", "k", "v", "o", "wi_0", "wi_1", "wo"};
    bool feeds = projection >= PROJECT_GATE && projection <= PROJECT_DOWN;
    if (!is_t5(shape))
        return text_short("model.layers.%zu.%s.%s_proj", layer, feeds ? "mlp" : "self_attn",
                          of_llama[projection % CROSS_QUERY]);
    const char *branch = projection >= CROSS_QUERY ? "1.EncDecAttention"
                         : !feeds                  ? "0.SelfAttention"
                         : side == ENCODER         ? "1.DenseReluDense"
                                                   : "2.DenseReluDense";
    return text_short("%s.block.%zu.layer.%s.%s", side == ENCODER ? "encoder" : "decoder", layer,
                      branch, of_t5[projection % CROSS_QUERY]);
}

/* Adds up a measure of each of its matrices. */
static uint64_t over_matrices(const NetShape *shape, bool trainable, uint64_t (*measure)(Frozen))
{
    uint64_t sum = measure((Frozen){NULL, shape->ids, shape->width, trainable, true});
    for (Side side = 0; side < STACKS; side++) {
        for (Projection projection = 0; projection < projections_of(shape, side); projection++) {
            Frozen matrix = net_projection(shape, projection);
            sum += shape->layers[side] *
                   measure((Frozen){NULL, matrix.rows, matrix.columns, trainable, true});
        }
    }
    return sum;
}

uint64_t net_bytes(const Device *device, const NetShape *shape, bool trainable)
{
    return over_matrices(shape, trainable, device->run->frozen_bytes);
}

static uint64_t cells_in(Frozen matrix)
{
    return matrix.rows * matrix.columns;
}

double net_work(const NetShape *shape)
{
    return 2 * (double)over_matrices(shape, false, cells_in);
}

/* Llama 3 slows the slow rotations, to reach further than it was first trained to. */
static float stretched(float frequency, Config *rope)
{
    double low = config_number(rope, "low_freq_factor", 1);
    double turns =
        config_number(rope, "original_max_position_embeddings", 8192) * frequency / (2 * G_PI);
    double kept =
        fmin(fmax((turns - low) / (config_number(rope, "high_freq_factor", 4) - low), 0), 1);
    return (float)(frequency * (kept + (1 - kept) / config_number(rope, "factor", 1)));
}

float *net_frequencies(Config *config, size_t head_width)
{
    double base =
        config_number(rope_of(config), "rope_theta", config_number(config, "rope_theta", 10000));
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
size_t net_bucket(Config *config, Side side, int distance, size_t count)
{
    size_t each_way = side == ENCODER ? count / 2 : count;
    size_t size = (size_t)(side == ENCODER ? abs(distance) : MAX(distance, 0));
    size_t exact = each_way / 2;
    double furthest = config_number(config, "relative_attention_max_distance", 128);
    double share = log((double)size / (double)exact) / log(furthest / (double)exact);
    size_t bucket = size < exact
                        ? size
                        : exact + (size_t)fmax(fmin(share * (double)(each_way - exact) + 1e-6,
                                                    (double)(each_way - exact) - 1),
                                               0);
    return bucket + (side == ENCODER && distance < 0 ? each_way : 0);
}
