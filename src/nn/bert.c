#include "nn/bert.h"

#include "tensor/arena.h"
#include "util/text.h"

enum { MIN_ROOM = 528, MAX_POSITIONS = 8192, MAX_LAYERS = 256 };

/* What a family of models calls its sizes, and its layers' tensors. */
typedef struct {
    const char *type;
    const char *width, *layer_count, *heads, *hidden, *activation;
    const char *layer, *projections[3], *mix, *first_norm, *widen, *narrow, *second_norm;
} Dialect;

static const Dialect dialects[] = {
    {"bert",
     "hidden_size",
     "num_hidden_layers",
     "num_attention_heads",
     "intermediate_size",
     "hidden_act",
     "encoder.layer",
     {"attention.self.query", "attention.self.key", "attention.self.value"},
     "attention.output.dense",
     "attention.output.LayerNorm",
     "intermediate.dense",
     "output.dense",
     "output.LayerNorm"},
    {"distilbert",
     "dim",
     "n_layers",
     "n_heads",
     "hidden_dim",
     "activation",
     "transformer.layer",
     {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
     "attention.out_lin",
     "sa_layer_norm",
     "ffn.lin1",
     "ffn.lin2",
     "output_layer_norm"},
};

typedef struct {
    PackedLinear project, mix, widen, narrow;
    ResidualLayerNorm first_norm, second_norm;
} Layer;

struct Bert {
    TensorArena *tensors;
    BertConfig shape;
    size_t heads, layer_count;
    TensorView words, places, kinds; /* the last has no rows in DistilBERT */
    ResidualLayerNorm norm;
    Layer *layers;
    Tensor states, normed, branch, projected, attended, hidden, scales, starts, means;
    float *staged; /* room for `states`, and a row more */
};

static const Dialect *dialect_of(Json *config)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++)
        if (g_str_equal(json_string_at(config, "model_type", ""), dialects[i].type))
            return &dialects[i];
    return NULL;
}

bool bert_read_config(Json *config, BertConfig *shape, GError **error)
{
    const Dialect *dialect = dialect_of(config);
    if (!dialect)
        return fail(error, "its model_type is \"%s\", and an encoder must be bert or distilbert",
                    text_excerpt(json_string_at(config, "model_type", "")).text);
    const char *architecture = model_architecture(config);
    if (!g_regex_match_simple("^((Distil)?Bert(Model|ForMaskedLM|ForPreTraining))?$", architecture,
                              G_REGEX_RAW, 0))
        return fail(error,
                    "it is a %s, not a sentence encoder\n  the hidden states of a reranker, "
                    "classifier or tagger are no embeddings",
                    text_excerpt(architecture).text);
    if (json_bool_at(config, "is_decoder", false) || json_child(json_at(config, "auto_map"), 0))
        return fail(error, "an encoder cannot be a decoder, or need code of its own (auto_map)");
    if (!g_str_equal(json_string_at(config, dialect->activation, "gelu"), "gelu") ||
        !g_str_equal(json_string_at(config, "position_embedding_type", "absolute"), "absolute"))
        return fail(error, "an encoder must have gelu and absolute positions");
    *shape = (BertConfig){json_count_at(config, dialect->width, 0),
                          json_count_at(config, "vocab_size", 0),
                          json_count_at(config, "max_position_embeddings", 0), 0};
    shape->max_tokens = MAX(shape->max_positions, MIN_ROOM);
    size_t heads = json_count_at(config, dialect->heads, 0);
    size_t layers = json_count_at(config, dialect->layer_count, 0);
    return (shape->width > 0 && heads > 0 && shape->width % heads == 0 &&
            shape->max_positions >= 2 && shape->max_positions <= MAX_POSITIONS && layers > 0 &&
            layers <= MAX_LAYERS && json_count_at(config, dialect->hidden, 0) > 0) ||
           fail(error, "its config.json lacks a size, or has one that cannot be");
}

/* Once `error` is set, nothing more is read. */
typedef struct {
    Bert *bert;
    const Safetensors *file;
    const char *prefix; /* of every name */
    float epsilon;
    GError *error;
} Reader;

/* Older files call a norm's weight and bias gamma and beta. */
static TensorView find(Reader *reader, const char *part, const char *name, bool bias, size_t rows,
                       size_t columns)
{
    g_autofree char *usual =
        g_strconcat(reader->prefix, part, ".", name, bias ? ".bias" : ".weight", NULL);
    g_autofree char *older =
        g_strconcat(reader->prefix, part, ".", name, bias ? ".beta" : ".gamma", NULL);
    TensorView stored = {0};
    if (!reader->error)
        safetensors_find(reader->file, safetensors_has(reader->file, older) ? older : usual, rows,
                         columns, &stored, &reader->error);
    return stored;
}

static bool is_reading(Reader *reader)
{
    return !reader->error && arena_check(reader->bert->tensors, &reader->error);
}

static Tensor add(Reader *reader, size_t rows, size_t columns)
{
    return reader->error ? (Tensor){0} : arena_tensor(reader->bert->tensors, rows, columns);
}

static void write_row(Reader *reader, TensorView stored, Tensor row)
{
    if (!is_reading(reader))
        return;
    g_autofree float *cells = g_new(float, stored.columns);
    tensor_view_read(stored, 0, 1, cells);
    Device *device = reader->bert->tensors->device;
    device->ops->write(device, row, cells);
}

/* One layer out of `count` that have the same input. */
static PackedLinear read_linear(Reader *reader, const char *part, const char *const *names,
                                size_t count, size_t in, size_t out)
{
    PackedLinear linear = {0};
    Device *device = reader->bert->tensors->device;
    for (size_t i = 0; i < count; i++) {
        TensorView weight = find(reader, part, names[i], false, out, in);
        if (i == 0 && !reader->error)
            linear = (PackedLinear){
                .weight = arena_packed(reader->bert->tensors,
                                       (PackedWeights){.rows = count * out, .columns = in}),
                .bias = add(reader, 1, count * out)};
        write_row(reader, find(reader, part, names[i], true, 1, out),
                  (Tensor){linear.bias.storage, i * out, 1, out});
        size_t at_once =
            MAX(reader->bert->shape.max_tokens * reader->bert->shape.width / in / 64 * 64, 1);
        g_autofree float *cells = is_reading(reader) ? g_new(float, at_once *in) : NULL;
        for (size_t first = 0; cells && first < out; first += at_once) {
            tensor_view_read(weight, first, MIN(out - first, at_once), cells);
            device->ops->write_packed(device, linear.weight, i * out + first,
                                      MIN(out - first, at_once), cells);
        }
    }
    return linear;
}

static ResidualLayerNorm read_norm(Reader *reader, const char *part, const char *name)
{
    size_t width = reader->bert->shape.width;
    ResidualLayerNorm norm = {.epsilon = reader->epsilon};
    norm.weight.value = add(reader, 1, width);
    norm.bias.value = add(reader, 1, width);
    write_row(reader, find(reader, part, name, false, 1, width), norm.weight.value);
    write_row(reader, find(reader, part, name, true, 1, width), norm.bias.value);
    return norm;
}

static void read_layer(Reader *reader, const Dialect *dialect, size_t index, size_t hidden)
{
    SmallString part = small_printf("%s.%zu", dialect->layer, index);
    size_t width = reader->bert->shape.width;
    Layer *layer = &reader->bert->layers[index];
    layer->project = read_linear(reader, part.text, dialect->projections, 3, width, width);
    layer->mix = read_linear(reader, part.text, &dialect->mix, 1, width, width);
    layer->first_norm = read_norm(reader, part.text, dialect->first_norm);
    layer->widen = read_linear(reader, part.text, &dialect->widen, 1, width, hidden);
    layer->widen.gelu = true;
    layer->narrow = read_linear(reader, part.text, &dialect->narrow, 1, hidden, width);
    layer->second_norm = read_norm(reader, part.text, dialect->second_norm);
}

Bert *bert_new(Device *device, Json *config, const Safetensors *weights, GError **error)
{
    BertConfig shape = {0};
    const Dialect *dialect = dialect_of(config);
    if (!bert_read_config(config, &shape, error))
        return NULL;
    shape.max_tokens = MAX(shape.max_tokens, device->micro_batch_rows);
    g_autoptr(Bert) bert = g_new(Bert, 1);
    *bert = (Bert){.tensors = arena_new(device),
                   .shape = shape,
                   .heads = json_count_at(config, dialect->heads, 0),
                   .layer_count = json_count_at(config, dialect->layer_count, 0)};
    bert->layers = g_new0(Layer, bert->layer_count);
    SmallString prefix = small_printf("%s.", dialect->type);
    bool prefixed = safetensors_has(
        weights, small_printf("%sembeddings.word_embeddings.weight", prefix.text).text);
    Reader reader = {bert, weights, prefixed ? prefix.text : "",
                     (float)json_number_at(config, "layer_norm_eps", 1e-12), NULL};
    bert->words =
        find(&reader, "embeddings", "word_embeddings", false, shape.vocab_size, shape.width);
    bert->places =
        find(&reader, "embeddings", "position_embeddings", false, shape.max_positions, shape.width);
    if (dialect == dialects)
        bert->kinds = find(&reader, "embeddings", "token_type_embeddings", false,
                           MAX(json_count_at(config, "type_vocab_size", 2), 1), shape.width);
    bert->norm = read_norm(&reader, "embeddings", "LayerNorm");
    size_t hidden = json_count_at(config, dialect->hidden, 0);
    for (size_t i = 0; i < bert->layer_count; i++)
        read_layer(&reader, dialect, i, hidden);
    Tensor *narrow[] = {&bert->states, &bert->normed, &bert->branch, &bert->attended, &bert->means};
    for (size_t i = 0; i < G_N_ELEMENTS(narrow); i++)
        *narrow[i] = add(&reader, shape.max_tokens, shape.width);
    bert->projected = add(&reader, shape.max_tokens, 3 * shape.width);
    bert->hidden = add(&reader, shape.max_tokens, hidden);
    bert->scales = add(&reader, shape.max_tokens, 1);
    bert->starts = add(&reader, shape.max_tokens + 1, 1);
    if (!is_reading(&reader)) {
        g_propagate_error(error, reader.error);
        return NULL;
    }
    bert->staged = g_new0(float, (shape.max_tokens + 1) * shape.width);
    return g_steal_pointer(&bert);
}

void bert_free(Bert *bert)
{
    arena_free(bert->tensors);
    g_free(bert->layers);
    g_free(bert->staged);
    g_free(bert);
}

BertConfig bert_config(const Bert *bert)
{
    return bert->shape;
}

double bert_flops(const Bert *bert)
{
    size_t each = 4 * bert->shape.width + 2 * bert->hidden.columns;
    return 2 * (double)(bert->layer_count * bert->shape.width * each);
}

static Tensor run_linear(Device *device, PackedLinear linear, Tensor in, Tensor out)
{
    linear.in = in;
    linear.out = tensor_first_rows(out, in.rows);
    device->ops->packed_linear(device, &linear);
    return linear.out;
}

static Tensor run_norm(const Bert *bert, ResidualLayerNorm norm, Tensor in, Tensor branch,
                       Tensor out)
{
    norm.in = in;
    norm.branch = branch;
    norm.out = tensor_first_rows(out, in.rows);
    norm.rstd = tensor_first_rows(bert->scales, in.rows);
    bert->tensors->device->ops->layer_norm(bert->tensors->device, &norm);
    return norm.out;
}

/* The tables of embeddings stay in the file, since a text needs few of their rows. */
static Tensor embed(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count)
{
    Device *device = bert->tensors->device;
    size_t width = bert->shape.width;
    Tensor words = tensor_first_rows(bert->normed, starts[count]);
    Tensor places = tensor_first_rows(bert->branch, starts[count]);
    float *kind = bert->staged + bert->shape.max_tokens * width;
    if (bert->kinds.rows > 0)
        tensor_view_read(bert->kinds, 0, 1, kind);
    for (size_t token = 0; token < words.rows; token++) {
        float *row = bert->staged + token * width;
        tensor_view_read(bert->words, ids[token], 1, row);
        for (size_t i = 0; i < width; i++)
            row[i] += kind[i];
    }
    device->ops->write(device, words, bert->staged);
    for (size_t s = 0; s < count; s++)
        tensor_view_read(bert->places, 0, starts[s + 1] - starts[s],
                         bert->staged + starts[s] * width);
    device->ops->write(device, places, bert->staged);
    return run_norm(bert, bert->norm, words, places, bert->states);
}

void bert_encode(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count,
                 bool of_first, float *rows)
{
    Device *device = bert->tensors->device;
    Tensor states = embed(bert, ids, starts, count);
    Attention attention = {.cu_seqlens = tensor_first_rows(bert->starts, count + 1),
                           .out = tensor_first_rows(bert->attended, states.rows),
                           .heads = bert->heads,
                           .max_keys = bert->shape.max_positions};
    device->ops->write(device, attention.cu_seqlens, starts);
    for (const Layer *layer = bert->layers; layer < bert->layers + bert->layer_count; layer++) {
        attention.in = run_linear(device, layer->project, states, bert->projected);
        device->ops->attention(device, &attention);
        Tensor normed =
            run_norm(bert, layer->first_norm, states,
                     run_linear(device, layer->mix, attention.out, bert->branch), bert->normed);
        Tensor hidden = run_linear(device, layer->widen, normed, bert->hidden);
        run_norm(bert, layer->second_norm, normed,
                 run_linear(device, layer->narrow, hidden, bert->branch), states);
    }
    Tensor out = tensor_first_rows(bert->means, count);
    if (of_first)
        device->ops->gather(
            device, &(Gather){{states, {0}}, tensor_first_rows(bert->starts, count), out, false});
    else
        device->ops->mean_pool(device, &(MeanPool){states, attention.cu_seqlens, out});
    device->ops->read(device, out, rows);
}
