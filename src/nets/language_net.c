#include "nets/language_net.h"

enum { FURTHEST = 4096 }; /* distance that has a bias of its own */

static const char *const t5_sides[STACKS] = {"encoder", "decoder"};

/* Once `error` is set, nothing more is read. */
typedef struct {
    Tensors *tensors;
    const Shards *file;
    bool trainable;
    GError *error;
} Reader;

/* NULL after a failure. The caller frees it. */
static float *read_cells(Reader *reader, const char *name, size_t rows, size_t columns)
{
    Stored stored;
    if (reader->error || !shards_find(reader->file, name, rows, columns, &stored, &reader->error))
        return NULL;
    float *cells = g_try_new(float, rows *columns);
    if (!cells) {
        fail(&reader->error, "there is not enough memory to read %s", name);
        return NULL;
    }
    stored_read(stored, 0, rows, cells);
    stored_release(stored);
    return cells;
}

static Tensor read_row(Reader *reader, const char *name, size_t width)
{
    g_autofree float *cells = read_cells(reader, name, 1, width);
    Tensor row = cells ? tensors_add(reader->tensors, 1, width) : (Tensor){0};
    if (cells && tensors_check(reader->tensors, &reader->error))
        reader->tensors->device->run->write(reader->tensors->device, row, cells);
    return row;
}

static Frozen read_matrix(Reader *reader, const char *name, Frozen shape)
{
    g_autofree float *cells = read_cells(reader, name, shape.rows, shape.columns);
    shape.reversible = reader->trainable;
    shape.coarse = true;
    Frozen matrix = cells ? tensors_add_frozen(reader->tensors, shape) : shape;
    if (cells && tensors_check(reader->tensors, &reader->error))
        reader->tensors->device->run->write_frozen(reader->tensors->device, matrix, 0, shape.rows,
                                                   cells);
    return matrix;
}

static void read_layer(Reader *reader, const NetShape *shape, Side side, size_t index,
                       NetLayer *layer)
{
    Tensor *gains[] = {&layer->attention_gain,
                       side == DECODER && is_t5(shape) ? &layer->cross_gain : &layer->feeding_gain,
                       &layer->feeding_gain};
    for (size_t i = 0; i < (side == DECODER && is_t5(shape) ? 3 : 2); i++) {
        Short name = is_t5(shape) ? text_short("%s.block.%zu.layer.%zu.layer_norm.weight",
                                               t5_sides[side], index, i)
                                  : text_short("model.layers.%zu.%s_layernorm.weight", index,
                                               i ? "post_attention" : "input");
        *gains[i] = read_row(reader, name.text, shape->width);
    }
    for (Projection projection = 0; projection < projections_of(shape, side); projection++) {
        Short name = net_projection_name(shape, side, index, projection);
        FrozenLinear *linear = &layer->projections[projection];
        linear->weight = read_matrix(reader, text_short("%s.weight", name.text).text,
                                     net_projection(shape, projection));
        if (shape->biased && projection <= PROJECT_VALUE)
            linear->bias =
                read_row(reader, text_short("%s.bias", name.text).text, linear->weight.rows);
    }
}

static Tensor read_distances(Reader *reader, Config *config, size_t heads, Side side)
{
    size_t buckets = MAX(config_count(config, "relative_attention_num_buckets", 32), 4);
    size_t reach = MIN(config_count(config, "relative_attention_max_distance", 128), FURTHEST);
    g_autofree char *name = g_strconcat(
        t5_sides[side], ".block.0.layer.0.SelfAttention.relative_attention_bias.weight", NULL);
    g_autofree float *by_bucket = read_cells(reader, name, buckets, heads);
    Tensor distances = by_bucket ? tensors_add(reader->tensors, heads, 2 * reach + 1) : (Tensor){0};
    if (!by_bucket || !tensors_check(reader->tensors, &reader->error))
        return distances;
    g_autofree float *cells = g_new(float, tensor_cells(distances));
    for (size_t i = 0; i < tensor_cells(distances); i++)
        cells[i] =
            by_bucket[net_bucket(config, side, (int)(i % distances.columns) - (int)reach, buckets) *
                          heads +
                      i / distances.columns];
    reader->tensors->device->run->write(reader->tensors->device, distances, cells);
    return distances;
}

static void read_stack(Reader *reader, Config *config, LanguageNet *net, Side side, Job *job)
{
    const NetShape *shape = &net->shape;
    NetStack *stack = &net->stacks[side];
    stack->layers = g_new0(NetLayer, shape->layers[side]);
    stack->last_gain =
        read_row(reader,
                 is_t5(shape) ? text_short("%s.final_layer_norm.weight", t5_sides[side]).text
                              : "model.norm.weight",
                 shape->width);
    if (is_t5(shape))
        stack->distances = read_distances(reader, config, shape->heads, side);
    for (size_t i = 0; i < shape->layers[side] && !reader->error && job_check(job, &reader->error);
         i++) {
        read_layer(reader, shape, side, i, &stack->layers[i]);
        job_advance(job, 1);
    }
}

LanguageNet *net_new(Device *device, Config *config, const Shards *weights, bool trainable,
                     Job *job, GError **error)
{
    g_autoptr(LanguageNet) net = g_new(LanguageNet, 1);
    *net = (LanguageNet){.tensors = tensors_new(device)};
    const NetShape *shape = &net->shape;
    if (!net_shape(config, &net->shape, error))
        return NULL;
    const char *embeddings = is_t5(shape) ? "shared.weight" : "model.embed_tokens.weight";
    if (!shards_find(weights, embeddings, shape->ids, shape->width, &net->embeddings, error))
        return NULL;
    net->frequencies = is_t5(shape) ? NULL : net_frequencies(config, shape->head_width);
    Reader reader = {net->tensors, weights, trainable, NULL};
    job_stage(job, shape->layers[ENCODER] + shape->layers[DECODER], "loading the language model");
    bool tied = config_flag(config, "tie_word_embeddings", false) &&
                !shards_have(weights, "lm_head.weight");
    net->head = read_matrix(&reader, tied ? embeddings : "lm_head.weight",
                            (Frozen){.rows = shape->ids, .columns = shape->width});
    for (Side side = is_t5(shape) ? ENCODER : DECODER; side < STACKS; side++)
        read_stack(&reader, config, net, side, job);
    if (!reader.error)
        return g_steal_pointer(&net);
    g_propagate_error(error, reader.error);
    return NULL;
}

void net_free(LanguageNet *net)
{
    tensors_free(net->tensors);
    g_free(net->stacks[ENCODER].layers);
    g_free(net->stacks[DECODER].layers);
    g_free(net->frequencies);
    g_free(net);
}
