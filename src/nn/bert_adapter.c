#include "nn/bert_adapter.h"

#include "nn/bert_weights.h"

static size_t module_count(const BertAdapter *adapter)
{
    return adapter->config.layer_count * BERT_DENSE_LAYERS;
}

static size_t fused_count(size_t module)
{
    return bert_fused_projections[module % BERT_DENSE_LAYERS].count;
}

/* One of the fused_count() projections that a module adapts. */
static PeftModule projection_of(const BertAdapter *adapter, size_t module, size_t index)
{
    return bert_projection(&adapter->config, module / BERT_DENSE_LAYERS,
                           bert_fused_projections[module % BERT_DENSE_LAYERS].first + index);
}

BertAdapter *bert_adapter_new(Device *device, const BertConfig *config, size_t rank, double alpha,
                              GError **error)
{
    g_autoptr(BertAdapter) adapter = g_new(BertAdapter, 1);
    TensorArena *arena = arena_new(device);
    *adapter = (BertAdapter){arena, weights_new(arena), *config, rank, alpha, NULL};
    adapter->modules = g_new0(Lora, module_count(adapter));
    for (size_t i = 0; i < module_count(adapter); i++) {
        PeftModule first = projection_of(adapter, i, 0);
        weights_declare_lora(adapter->weights, &adapter->modules[i], first.in,
                             fused_count(i) * first.out, rank, alpha);
    }
    weights_allocate(adapter->weights);
    return arena_check(arena, error) ? g_steal_pointer(&adapter) : NULL;
}

/* Copies a module into the block of all the adapter's values. Returns false if `source` lacks one
 * of its projections, or they differ in A. */
static bool read_module(const BertAdapter *adapter, PeftAdapter source, size_t module,
                        float *values)
{
    Tensor a = adapter->modules[module].a.value;
    Tensor b = adapter->modules[module].b.value;
    for (size_t i = 0; i < fused_count(module); i++) {
        PeftModule projection = projection_of(adapter, module, i);
        if (!peft_has_module(source.file, projection))
            return false;
        g_autofree float *own_a = peft_read_a(source, projection);
        g_autofree float *own_b = peft_read_b(source, projection);
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): copies are equal in every bit
        if (i > 0 && memcmp(values + a.offset, own_a, tensor_size(a) * sizeof(float)) != 0)
            return false;
        memcpy(values + a.offset, own_a, tensor_size(a) * sizeof(float));
        for (size_t row = 0; row < b.rows; row++)
            memcpy(values + b.offset + row * b.columns + i * projection.out,
                   own_b + row * projection.out, projection.out * sizeof(float));
    }
    return true;
}

BertAdapter *bert_adapter_read(Device *device, const BertConfig *config, PeftAdapter source,
                               GError **error)
{
    g_autoptr(BertAdapter) adapter =
        bert_adapter_new(device, config, peft_rank(source), peft_alpha(source), error);
    if (!adapter)
        return NULL;
    g_autofree float *values = g_new0(float, adapter->weights->count);
    for (size_t i = 0; i < module_count(adapter); i++) {
        if (!read_module(adapter, source, i, values)) {
            fail(error, "only an adapter from `tune` can be tuned further\n  merge this one into "
                        "its model with PEFT, and give that model's folder");
            return NULL;
        }
    }
    device->ops->write(device, adapter->weights->all.value, values);
    return g_steal_pointer(&adapter);
}

void bert_adapter_free(BertAdapter *adapter)
{
    weights_free(adapter->weights);
    arena_free(adapter->arena);
    g_free(adapter->modules);
    g_free(adapter);
}

char *bert_adapter_config_text(const BertAdapter *adapter, const char *base)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (BertProjection projection = 0; projection < BERT_PROJECTIONS; projection++)
        g_ptr_array_add(targets, (char *)adapter->config.names->projections[projection]);
    return peft_config_text("FEATURE_EXTRACTION", base, adapter->rank, adapter->alpha, targets);
}

GBytes *bert_adapter_weights_file(const BertAdapter *adapter, const char *const *metadata)
{
    g_autoptr(GBytes) weights = weights_read(adapter->weights);
    const float *values = g_bytes_get_data(weights, NULL);
    PeftWriter writer = peft_writer_new(adapter->rank, metadata);
    for (size_t module = 0; module < module_count(adapter); module++) {
        Tensor a = adapter->modules[module].a.value;
        Tensor b = adapter->modules[module].b.value;
        for (size_t i = 0; i < fused_count(module); i++) {
            PeftModule projection = projection_of(adapter, module, i);
            peft_writer_add(writer, projection, values + a.offset,
                            values + b.offset + i * projection.out, b.columns);
        }
    }
    return peft_writer_finish(writer);
}
