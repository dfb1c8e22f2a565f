#include "nn/peft.h"

#include <cblas.h>
#include <math.h>

enum { MAX_RANK = 1024 };

/* The options of PEFT's LoraConfig that are implemented here, that only choose which matrices the
 * weights file has, or that have no effect on inference. Any other must be unset, so an option that
 * PEFT adds later is refused rather than ignored. */
#define HARMLESS_OPTIONS                                                                           \
    "peft_type peft_version r lora_alpha use_rslora base_model_name_or_path auto_mapping "         \
    "target_modules exclude_modules layers_to_transform layers_pattern lora_dropout "              \
    "inference_mode runtime_config eva_config megatron_core qalora_group_size ensure_weight_tying"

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
        return word_in_list(text, "CAUSAL_LM SEQ_2_SEQ_LM FEATURE_EXTRACTION");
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

size_t peft_rank(PeftAdapter adapter)
{
    return json_count_at(adapter.config, "r", 0);
}

double peft_alpha(PeftAdapter adapter)
{
    double alpha = json_number_at(adapter.config, "lora_alpha", 8);
    /* Rank-stabilised LoRA scales by alpha / sqrt(rank). */
    return json_bool_at(adapter.config, "use_rslora", false)
               ? alpha * sqrt((double)peft_rank(adapter))
               : alpha;
}

/* PEFT's name for a module's matrix 'A' or 'B'. The caller frees it. */
static char *tensor_name(PeftModule module, char matrix)
{
    return g_strdup_printf("base_model.model.%s.lora_%c.weight", module.name.text, matrix);
}

bool peft_has_module(const Safetensors *file, PeftModule module)
{
    g_autofree char *name = tensor_name(module, 'A');
    return safetensors_has(file, name);
}

static bool find_matrix(PeftAdapter adapter, PeftModule module, char matrix, TensorView *view,
                        GError **error)
{
    g_autofree char *name = tensor_name(module, matrix);
    size_t rank = peft_rank(adapter);
    return matrix == 'A' ? safetensors_find(adapter.file, name, rank, module.in, view, error)
                         : safetensors_find(adapter.file, name, module.out, rank, view, error);
}

bool peft_check_modules(PeftAdapter adapter, const GArray *modules, GError **error)
{
    for (size_t i = 0; i < modules->len; i++) {
        PeftModule module = g_array_index(modules, PeftModule, i);
        if (!find_matrix(adapter, module, 'A', &(TensorView){0}, error) ||
            !find_matrix(adapter, module, 'B', &(TensorView){0}, error))
            return false;
    }
    return (modules->len > 0 && 2 * (size_t)modules->len == safetensors_count(adapter.file)) ||
           fail(error, "the adapter is not plain LoRA on the layers of this model");
}

/* In PEFT's layout. The caller frees the result. */
static float *read_matrix(PeftAdapter adapter, PeftModule module, char matrix)
{
    TensorView view = {0};
    find_matrix(adapter, module, matrix, &view, NULL);
    float *values = g_new(float, view.rows *view.columns);
    tensor_view_read(view, 0, view.rows, values);
    return values;
}

/* `stride` is the distance between the rows of `matrix`. The caller frees the result. */
static float *transpose(const float *matrix, size_t rows, size_t columns, size_t stride)
{
    float *transposed = g_new0(float, rows *columns);
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c++)
            transposed[c * rows + r] = matrix[r * stride + c];
    return transposed;
}

float *peft_read_a(PeftAdapter adapter, PeftModule module)
{
    return read_matrix(adapter, module, 'A');
}

float *peft_read_b(PeftAdapter adapter, PeftModule module)
{
    g_autofree float *b = read_matrix(adapter, module, 'B');
    return transpose(b, module.out, peft_rank(adapter), peft_rank(adapter));
}

PeftUpdate peft_read_update(PeftAdapter adapter, PeftModule module)
{
    if (!adapter.file || !peft_has_module(adapter.file, module))
        return (PeftUpdate){0};
    size_t rank = peft_rank(adapter);
    return (PeftUpdate){read_matrix(adapter, module, 'A'), read_matrix(adapter, module, 'B'), rank,
                        module.in, (float)(peft_alpha(adapter) / (double)rank)};
}

void peft_update_clear(PeftUpdate *update)
{
    g_free(update->a);
    g_free(update->b);
}

void peft_merge(const PeftUpdate *update, size_t first, size_t rows, float *weights)
{
    int rank = (int)update->rank;
    int in = (int)update->in;
    if (update->a)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)rows, in, rank, update->scale,
                    update->b + first * update->rank, rank, update->a, in, 1, weights, in);
}

char *peft_config_text(const char *task_type, const char *base, size_t rank, double alpha,
                       const GPtrArray *target_modules)
{
    GString *json = g_string_new(NULL);
    g_string_printf(
        json,
        "{\n  \"peft_type\": \"LORA\",\n  \"task_type\": \"%s\",\n  \"base_model_name_or_path\": ",
        task_type);
    json_append_string(json, base);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(json, ",\n  \"r\": %zu,\n  \"lora_alpha\": %s,\n  \"target_modules\": [",
                           rank, g_ascii_dtostr(number, sizeof number, alpha));
    for (size_t i = 0; i < target_modules->len; i++)
        json_append_string(g_string_append(json, i > 0 ? ", " : ""), target_modules->pdata[i]);
    return g_string_free(g_string_append(json, "]\n}\n"), false);
}

PeftWriter peft_writer_new(size_t rank, const char *const *metadata)
{
    GString *header = g_string_new("{\"__metadata__\":{\"format\":\"pt\"");
    for (size_t i = 0; metadata[i]; i++)
        json_append_string(g_string_append_c(header, i % 2 ? ':' : ','), metadata[i]);
    return (PeftWriter){g_string_append_c(header, '}'), g_string_new(NULL), rank};
}

/* Rounds to the nearest, and ties to even. */
static uint16_t to_bfloat16(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static void append_tensor(PeftWriter writer, const char *name, const float *values, size_t rows,
                          size_t columns)
{
    size_t start = writer.data->len;
    for (size_t i = 0; i < rows * columns; i++) {
        uint16_t half = to_bfloat16(values[i]);
        g_string_append_len(writer.data, (const char *)&half, sizeof half);
    }
    g_string_append_printf(
        writer.header,
        ",\"%s\":{\"dtype\":\"BF16\",\"shape\":[%zu,%zu],\"data_offsets\":[%zu,%zu]}", name, rows,
        columns, start, writer.data->len);
}

void peft_writer_add(PeftWriter writer, PeftModule module, const float *a, const float *b,
                     size_t b_stride)
{
    g_autofree char *a_name = tensor_name(module, 'A');
    g_autofree char *b_name = tensor_name(module, 'B');
    g_autofree float *peft_b = transpose(b, writer.rank, module.out, b_stride);
    append_tensor(writer, a_name, a, writer.rank, module.in);
    append_tensor(writer, b_name, peft_b, module.out, writer.rank);
}

/* The file is the header's length, the header padded to a multiple of 8 bytes, and the data. */
GBytes *peft_writer_finish(PeftWriter writer)
{
    GString *file = writer.header;
    g_autoptr(GString) data = writer.data;
    g_string_append_printf(file, "}%*s", (int)(7 - file->len % 8), "");
    uint64_t length = file->len;
    g_string_prepend_len(file, (const char *)&length, sizeof length);
    g_string_append_len(file, data->str, (gssize)data->len);
    return g_string_free_to_bytes(file);
}
