#include "nn/bert_config.h"

enum { MAX_POSITIONS = 8192, MAX_LAYERS = 256 };

/* What a model calls its settings in config.json. */
typedef struct {
    const char *width, *layer_count, *heads, *ffn_width, *activation;
} ConfigKeys;

static const ConfigKeys bert_keys = {"hidden_size", "num_hidden_layers", "num_attention_heads",
                                     "intermediate_size", "hidden_act"};
static const ConfigKeys distilbert_keys = {"dim", "n_layers", "n_heads", "hidden_dim",
                                           "activation"};

static const BertNames bert_names = {"encoder.layer",
                                     {"attention.self.query", "attention.self.key",
                                      "attention.self.value", "attention.output.dense",
                                      "intermediate.dense", "output.dense"},
                                     "attention.output.LayerNorm",
                                     "output.LayerNorm"};
static const BertNames distilbert_names = {"transformer.layer",
                                           {"attention.q_lin", "attention.k_lin", "attention.v_lin",
                                            "attention.out_lin", "ffn.lin1", "ffn.lin2"},
                                           "sa_layer_norm",
                                           "output_layer_norm"};
static const BertNames mpnet_names = {"encoder.layer",
                                      {"attention.attn.q", "attention.attn.k", "attention.attn.v",
                                       "attention.attn.o", "intermediate.dense", "output.dense"},
                                      "attention.LayerNorm",
                                      "output.LayerNorm"};

typedef struct {
    const char *type; /* config.json's model_type */
    const char *head_prefix;
    const ConfigKeys *keys;
    const BertNames *names;
    bool has_token_types, has_relative_bias;
    bool counts_from_padding; /* positions start after the padding token's id */
} BertVariant;

static const BertVariant variants[] = {
    {"bert", "bert.", &bert_keys, &bert_names, .has_token_types = true},
    {"distilbert", "distilbert.", &distilbert_keys, .names = &distilbert_names},
    {"roberta", "roberta.", &bert_keys, &bert_names, .has_token_types = true,
     .counts_from_padding = true},
    {"xlm-roberta", "roberta.", &bert_keys, &bert_names, .has_token_types = true,
     .counts_from_padding = true},
    {"mpnet", "mpnet.", &bert_keys, &mpnet_names, .has_relative_bias = true,
     .counts_from_padding = true},
};

static const BertVariant *find_variant(Json *json, GError **error)
{
    const char *type = json_string_at(json, "model_type", "");
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        if (g_str_equal(type, variants[i].type))
            return &variants[i];
    fail(error,
         "its model_type is \"%s\", and an encoder must be bert, distilbert, roberta, xlm-roberta "
         "or mpnet",
         text_excerpt(type).text);
    return NULL;
}

static bool check_supported(Json *json, const BertVariant *variant, GError **error)
{
    if (json_bool_at(json, "is_decoder", false) || json_child(json_at(json, "auto_map"), 0))
        return fail(error, "an encoder cannot be a decoder, or need code of its own (auto_map)");
    return (g_str_equal(json_string_at(json, variant->keys->activation, "gelu"), "gelu") &&
            g_str_equal(json_string_at(json, "position_embedding_type", "absolute"), "absolute")) ||
           fail(error, "an encoder must have gelu and absolute positions");
}

bool bert_read_config(Json *json, BertConfig *config, GError **error)
{
    const BertVariant *variant = find_variant(json, error);
    if (!variant || !check_supported(json, variant, error))
        return false;
    size_t positions = json_count_at(json, "max_position_embeddings", 0);
    size_t padding_id = MIN(json_count_at(json, "pad_token_id", 1), MAX_POSITIONS);
    size_t first_position = variant->counts_from_padding ? padding_id + 1 : 0;
    size_t token_types = MAX(json_count_at(json, "type_vocab_size", 2), 1);
    *config = (BertConfig){.names = variant->names,
                           .head_prefix = variant->head_prefix,
                           .width = json_count_at(json, variant->keys->width, 0),
                           .ffn_width = json_count_at(json, variant->keys->ffn_width, 0),
                           .heads = json_count_at(json, variant->keys->heads, 0),
                           .layer_count = json_count_at(json, variant->keys->layer_count, 0),
                           .vocab_size = json_count_at(json, "vocab_size", 0),
                           .token_types = variant->has_token_types ? token_types : 0,
                           .first_position = first_position,
                           .max_length = positions - MIN(first_position, positions),
                           .epsilon = (float)json_number_at(json, "layer_norm_eps", 1e-12),
                           .has_relative_bias = variant->has_relative_bias};
    return (config->width > 0 && config->heads > 0 && config->width % config->heads == 0 &&
            config->max_length >= 2 && config->max_length <= MAX_POSITIONS &&
            config->layer_count > 0 && config->layer_count <= MAX_LAYERS &&
            config->ffn_width > 0) ||
           fail(error, "its config.json lacks a size, or has one that cannot be");
}

double bert_flops(const BertConfig *config)
{
    size_t each = 4 * config->width + 2 * config->ffn_width;
    return 2 * (double)(config->layer_count * config->width * each);
}

PeftModule bert_projection(const BertConfig *config, size_t layer, BertProjection projection)
{
    const BertNames *names = config->names;
    return (PeftModule){
        small_printf("%s.%zu.%s", names->layer, layer, names->projections[projection]),
        projection == BERT_FFN_DOWN ? config->ffn_width : config->width,
        projection == BERT_FFN_UP ? config->ffn_width : config->width};
}

bool bert_check_adapter(const BertConfig *config, PeftAdapter adapter, GError **error)
{
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(PeftModule));
    for (size_t i = 0; i < config->layer_count * BERT_PROJECTIONS; i++) {
        PeftModule module = bert_projection(config, i / BERT_PROJECTIONS, i % BERT_PROJECTIONS);
        if (peft_has_module(adapter.file, module))
            g_array_append_val(modules, module);
    }
    /* PEFT's "all-linear" also adapts BERT's pooler, which sentence embeddings do not use. */
    PeftModule pooler = {{"pooler.dense"}, config->width, config->width};
    if (peft_has_module(adapter.file, pooler))
        g_array_append_val(modules, pooler);
    return peft_check_modules(adapter, modules, error);
}
