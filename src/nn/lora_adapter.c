#include "nn/lora_adapter.h"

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

/* The projection that a module adapts. */
static PeftModule describe_module(const LlmArchitecture *config, size_t module)
{
    StackKind kind = module_stack(config, module);
    size_t layer = module / PROJECTION_COUNT;
    if (kind == STACK_DECODER)
        layer -= config->layers[STACK_ENCODER];
    PackedWeights matrix = llm_projection_shape(config, module % PROJECTION_COUNT);
    return (PeftModule){llm_projection_name(config, kind, layer, module % PROJECTION_COUNT),
                        matrix.columns, matrix.rows};
}

/* Whether the model has the module's projection, and `file` (unless it is NULL) adapts it. */
static bool has_module(const LlmArchitecture *config, size_t module, const Safetensors *file)
{
    if (module % PROJECTION_COUNT >= llm_projection_count(config, module_stack(config, module)))
        return false;
    return !file || peft_has_module(file, describe_module(config, module));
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
        weights_declare_lora(adapter->weights, &adapter->modules[i], matrix.columns, matrix.rows,
                             rank, alpha);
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

bool adapter_check_weights(const LlmArchitecture *architecture, Json *config,
                           const Safetensors *file, GError **error)
{
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(PeftModule));
    for (size_t i = 0; i < module_count(architecture); i++)
        if (has_module(architecture, i, file))
            g_array_append_vals(modules, (PeftModule[]){describe_module(architecture, i)}, 1);
    return peft_check_modules((PeftAdapter){config, file}, modules, error);
}

LoraAdapter *adapter_read(const LlmWeights *model, Json *config, const Safetensors *file,
                          GError **error)
{
    PeftAdapter source = {config, file};
    LoraAdapter *adapter = declare(model, peft_rank(source), peft_alpha(source), file, error);
    Device *device = model->arena->device;
    for (size_t i = 0; adapter && i < module_count(&adapter->config); i++) {
        const Lora *module = &adapter->modules[i];
        if (!module->a.value.storage)
            continue;
        g_autofree float *a = peft_read_a(source, describe_module(&adapter->config, i));
        g_autofree float *b = peft_read_b(source, describe_module(&adapter->config, i));
        device->ops->write(device, module->a.value, a);
        device->ops->write(device, module->b.value, b);
    }
    return adapter;
}

char *adapter_config_text(const LoraAdapter *adapter, const char *base)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(g_free);
    for (LlmProjection projection = 0; projection < PROJECT_CROSS_QUERY; projection++) {
        SmallString name = llm_projection_name(&adapter->config, STACK_DECODER, 0, projection);
        g_ptr_array_add(targets, g_strdup(strrchr(name.text, '.') + 1));
    }
    return peft_config_text(is_t5(&adapter->config) ? "SEQ_2_SEQ_LM" : "CAUSAL_LM", base,
                            adapter->rank, adapter->alpha, targets);
}

GBytes *adapter_weights_file(const LoraAdapter *adapter, const char *const *metadata)
{
    g_autoptr(GBytes) weights = weights_read(adapter->weights);
    const float *values = g_bytes_get_data(weights, NULL);
    PeftWriter writer = peft_writer_new(adapter->rank, metadata);
    for (size_t i = 0; i < module_count(&adapter->config); i++) {
        Tensor a = adapter->modules[i].a.value;
        Tensor b = adapter->modules[i].b.value;
        if (a.storage)
            peft_writer_add(writer, describe_module(&adapter->config, i), values + a.offset,
                            values + b.offset, b.columns);
    }
    return peft_writer_finish(writer);
}
