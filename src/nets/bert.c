#include "nets/bert.h"

#include "base/text.h"
#include "compute/tensors.h"

enum { LEAST_ROOM = 528, MOST_POSITIONS = 8192, MOST_LAYERS = 256 };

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
    FrozenLinear project, mix, widen, narrow;
    AddNorm first_norm, second_norm;
} Layer;

struct Bert {
    Tensors *tensors;
    BertShape shape;
    size_t heads, layer_count;
    Stored words, places, kinds; /* the last has no rows in DistilBERT */
    AddNorm norm;
    Layer *layers;
    Tensor states, normed, branch, projected, attended, hidden, scales, starts, means;
    float *staged; /* room for `states`, and a row more */
};

static const Dialect *dialect_of(Config *config)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++)
        if (g_str_equal(config_text(config, "model_type", ""), dialects[i].type))
            return &dialects[i];
    return NULL;
}

bool bert_shape(Config *config, BertShape *shape, GError **error)
{
    const Dialect *dialect = dialect_of(config);
    if (!dialect)
        return fail(error, "its model_type is \"%s\", and an encoder must be bert or distilbert",
                    text_excerpt(config_text(config, "model_type", "")).text);
    const char *architecture = config_architecture(config);
    if (!g_regex_match_simple("^((Distil)?Bert(Model|ForMaskedLM|ForPreTraining))?$", architecture,
                              G_REGEX_RAW, 0))
        return fail(error,
                    "it is a %s, not a sentence encoder\n  the hidden states of a reranker, "
                    "classifier or tagger are no embeddings",
                    text_excerpt(architecture).text);
    if (config_flag(config, "is_decoder", false) || config_item(config_at(config, "auto_map"), 0))
        return fail(error, "an encoder cannot be a decoder, or need code of its own (auto_map)");
    if (!g_str_equal(config_text(config, dialect->activation, "gelu"), "gelu") ||
        !g_str_equal(config_text(config, "position_embedding_type", "absolute"), "absolute"))
        return fail(error, "an encoder must have gelu and absolute positions");
    *shape =
        (BertShape){config_count(config, dialect->width, 0), config_count(config, "vocab_size", 0),
                    config_count(config, "max_position_embeddings", 0), 0};
    shape->room = MAX(shape->positions, LEAST_ROOM);
    size_t heads = config_count(config, dialect->heads, 0);
    size_t layers = config_count(config, dialect->layer_count, 0);
    return (shape->width > 0 && heads > 0 && shape->width % heads == 0 && shape->positions >= 2 &&
            shape->positions <= MOST_POSITIONS && layers > 0 && layers <= MOST_LAYERS &&
            config_count(config, dialect->hidden, 0) > 0) ||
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
static Stored find(Reader *reader, const char *part, const char *name, bool bias, size_t rows,
                   size_t columns)
{
    g_autofree char *usual =
        g_strconcat(reader->prefix, part, ".", name, bias ? ".bias" : ".weight", NULL);
    g_autofree char *older =
        g_strconcat(reader->prefix, part, ".", name, bias ? ".beta" : ".gamma", NULL);
    Stored stored = {0};
    if (!reader->error)
        safetensors_find(reader->file, safetensors_has(reader->file, older) ? older : usual, rows,
                         columns, &stored, &reader->error);
    return stored;
}

static bool is_reading(Reader *reader)
{
    return !reader->error && tensors_check(reader->bert->tensors, &reader->error);
}

static Tensor add(Reader *reader, size_t rows, size_t columns)
{
    return reader->error ? (Tensor){0} : tensors_add(reader->bert->tensors, rows, columns);
}

static void write_row(Reader *reader, Stored stored, Tensor row)
{
    if (!is_reading(reader))
        return;
    g_autofree float *cells = g_new(float, stored.columns);
    stored_read(stored, 0, 1, cells);
    Device *device = reader->bert->tensors->device;
    device->run->write(device, row, cells);
}

/* One layer out of `count` that have the same input. */
static FrozenLinear read_linear(Reader *reader, const char *part, const char *const *names,
                                size_t count, size_t in, size_t out)
{
    FrozenLinear linear = {0};
    Device *device = reader->bert->tensors->device;
    for (size_t i = 0; i < count; i++) {
        Stored weight = find(reader, part, names[i], false, out, in);
        if (i == 0 && !reader->error)
            linear = (FrozenLinear){
                .weight = tensors_add_frozen(reader->bert->tensors,
                                             (Frozen){.rows = count * out, .columns = in}),
                .bias = add(reader, 1, count * out)};
        write_row(reader, find(reader, part, names[i], true, 1, out),
                  (Tensor){linear.bias.storage, i * out, 1, out});
        size_t at_once =
            MAX(reader->bert->shape.room * reader->bert->shape.width / in / 64 * 64, 1);
        g_autofree float *cells = is_reading(reader) ? g_new(float, at_once *in) : NULL;
        for (size_t first = 0; cells && first < out; first += at_once) {
            stored_read(weight, first, MIN(out - first, at_once), cells);
            device->run->write_frozen(device, linear.weight, i * out + first,
                                      MIN(out - first, at_once), cells);
        }
    }
    return linear;
}

static AddNorm read_norm(Reader *reader, const char *part, const char *name)
{
    size_t width = reader->bert->shape.width;
    AddNorm norm = {.epsilon = reader->epsilon};
    norm.gain.value = add(reader, 1, width);
    norm.bias.value = add(reader, 1, width);
    write_row(reader, find(reader, part, name, false, 1, width), norm.gain.value);
    write_row(reader, find(reader, part, name, true, 1, width), norm.bias.value);
    return norm;
}

static void read_layer(Reader *reader, const Dialect *dialect, size_t index, size_t hidden)
{
    Short part = text_short("%s.%zu", dialect->layer, index);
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

Bert *bert_new(Device *device, Config *config, const Safetensors *weights, GError **error)
{
    BertShape shape = {0};
    const Dialect *dialect = dialect_of(config);
    if (!bert_shape(config, &shape, error))
        return NULL;
    shape.room = MAX(shape.room, device->rows_at_once);
    g_autoptr(Bert) bert = g_new(Bert, 1);
    *bert = (Bert){.tensors = tensors_new(device),
                   .shape = shape,
                   .heads = config_count(config, dialect->heads, 0),
                   .layer_count = config_count(config, dialect->layer_count, 0)};
    bert->layers = g_new0(Layer, bert->layer_count);
    Short prefix = text_short("%s.", dialect->type);
    bool prefixed = safetensors_has(
        weights, text_short("%sembeddings.word_embeddings.weight", prefix.text).text);
    Reader reader = {bert, weights, prefixed ? prefix.text : "",
                     (float)config_number(config, "layer_norm_eps", 1e-12), NULL};
    bert->words = find(&reader, "embeddings", "word_embeddings", false, shape.ids, shape.width);
    bert->places =
        find(&reader, "embeddings", "position_embeddings", false, shape.positions, shape.width);
    if (dialect == dialects)
        bert->kinds = find(&reader, "embeddings", "token_type_embeddings", false,
                           MAX(config_count(config, "type_vocab_size", 2), 1), shape.width);
    bert->norm = read_norm(&reader, "embeddings", "LayerNorm");
    size_t hidden = config_count(config, dialect->hidden, 0);
    for (size_t i = 0; i < bert->layer_count; i++)
        read_layer(&reader, dialect, i, hidden);
    Tensor *narrow[] = {&bert->states, &bert->normed, &bert->branch, &bert->attended, &bert->means};
    for (size_t i = 0; i < G_N_ELEMENTS(narrow); i++)
        *narrow[i] = add(&reader, shape.room, shape.width);
    bert->projected = add(&reader, shape.room, 3 * shape.width);
    bert->hidden = add(&reader, shape.room, hidden);
    bert->scales = add(&reader, shape.room, 1);
    bert->starts = add(&reader, shape.room + 1, 1);
    if (!is_reading(&reader)) {
        g_propagate_error(error, reader.error);
        return NULL;
    }
    bert->staged = g_new0(float, (shape.room + 1) * shape.width);
    return g_steal_pointer(&bert);
}

void bert_free(Bert *bert)
{
    tensors_free(bert->tensors);
    g_free(bert->layers);
    g_free(bert->staged);
    g_free(bert);
}

BertShape bert_shape_of(const Bert *bert)
{
    return bert->shape;
}

double bert_work(const Bert *bert)
{
    size_t each = 4 * bert->shape.width + 2 * bert->hidden.columns;
    return 2 * (double)(bert->layer_count * bert->shape.width * each);
}

static Tensor run_linear(Device *device, FrozenLinear linear, Tensor in, Tensor out)
{
    linear.in = in;
    linear.out = tensor_top(out, in.rows);
    device->run->frozen_linear(device, &linear);
    return linear.out;
}

static Tensor run_norm(const Bert *bert, AddNorm norm, Tensor in, Tensor branch, Tensor out)
{
    norm.in = in;
    norm.branch = branch;
    norm.out = tensor_top(out, in.rows);
    norm.scales = tensor_top(bert->scales, in.rows);
    bert->tensors->device->run->add_norm(bert->tensors->device, &norm);
    return norm.out;
}

/* The tables of embeddings stay in the file, since a text needs few of their rows. */
static Tensor embed(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count)
{
    Device *device = bert->tensors->device;
    size_t width = bert->shape.width;
    Tensor words = tensor_top(bert->normed, starts[count]);
    Tensor places = tensor_top(bert->branch, starts[count]);
    float *kind = bert->staged + bert->shape.room * width;
    if (bert->kinds.rows > 0)
        stored_read(bert->kinds, 0, 1, kind);
    for (size_t token = 0; token < words.rows; token++) {
        float *row = bert->staged + token * width;
        stored_read(bert->words, ids[token], 1, row);
        for (size_t i = 0; i < width; i++)
            row[i] += kind[i];
    }
    device->run->write(device, words, bert->staged);
    for (size_t s = 0; s < count; s++)
        stored_read(bert->places, 0, starts[s + 1] - starts[s], bert->staged + starts[s] * width);
    device->run->write(device, places, bert->staged);
    return run_norm(bert, bert->norm, words, places, bert->states);
}

void bert_run(Bert *bert, const uint32_t *ids, const uint32_t *starts, size_t count, bool of_first,
              float *rows)
{
    Device *device = bert->tensors->device;
    Tensor states = embed(bert, ids, starts, count);
    Attention attention = {.starts = tensor_top(bert->starts, count + 1),
                           .out = tensor_top(bert->attended, states.rows),
                           .heads = bert->heads,
                           .longest = bert->shape.positions};
    device->run->write(device, attention.starts, starts);
    for (const Layer *layer = bert->layers; layer < bert->layers + bert->layer_count; layer++) {
        attention.in = run_linear(device, layer->project, states, bert->projected);
        device->run->attention(device, &attention);
        Tensor normed =
            run_norm(bert, layer->first_norm, states,
                     run_linear(device, layer->mix, attention.out, bert->branch), bert->normed);
        Tensor hidden = run_linear(device, layer->widen, normed, bert->hidden);
        run_norm(bert, layer->second_norm, normed,
                 run_linear(device, layer->narrow, hidden, bert->branch), states);
    }
    Tensor out = tensor_top(bert->means, count);
    if (of_first)
        device->run->gather(device,
                            &(Gather){{states, {0}}, tensor_top(bert->starts, count), out, false});
    else
        device->run->mean(device, &(Mean){states, attention.starts, out});
    device->run->read(device, out, rows);
}
