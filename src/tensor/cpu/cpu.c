/* Turns each operation's tensors into arrays for the kernels, and shares the large ones out. */
#include "tensor/cpu/cpu.h"

#include "tensor/cpu/blas.h"
#include "tensor/cpu/gemm.h"
#include "tensor/cpu/llm_ops.h"
#include "tensor/cpu/packed.h"
#include "util/random.h"

#include <math.h>
#include <stdio.h>

enum {
    ROWS_AT_ONCE = 256, /* so that what a layer makes is still in the cache for the next */
    NORM_CELLS = 16384, /* that are worth another thread */
};

static Storage *allocate(Device *device UNUSED, size_t cells)
{
    void *memory = NULL;
    size_t bytes = MAX(cells, 1) * sizeof(float);
    return posix_memalign(&memory, CPU_ALIGNMENT, bytes) == 0 ? memset(memory, 0, bytes) : NULL;
}

static void release(Device *device UNUSED, Storage *storage)
{
    free(storage);
}

static void write_cells(Device *device UNUSED, Tensor tensor, const void *cells)
{
    memcpy(floats(tensor), cells, tensor_size(tensor) * sizeof(float));
}

static void read_cells(Device *device UNUSED, Tensor tensor, void *cells)
{
    memcpy(cells, floats(tensor), tensor_size(tensor) * sizeof(float));
}

static void clear(Device *device UNUSED, Tensor tensor)
{
    memset(floats(tensor), 0, tensor_size(tensor) * sizeof(float));
}

static void gather(Device *device, const Gather *op)
{
    size_t width = op->out.columns;
    for (size_t r = 0; r < op->out.rows; r++)
        kernels_of(device)->add_scaled(floats(op->out) + r * width, op->add,
                                       floats(op->table.value) + index_at(op->indices, r) * width,
                                       1, width);
}

static void gather_backward(Device *device, const Gather *op, Tensor of_out)
{
    size_t width = op->out.columns;
    for (size_t r = 0; r < op->out.rows; r++)
        kernels_of(device)->add_scaled(floats(op->table.gradient) +
                                           index_at(op->indices, r) * width,
                                       true, floats(of_out) + r * width, 1, width);
}

static StridedMatrix plain(Tensor tensor)
{
    return (StridedMatrix){floats(tensor), tensor.columns, 1};
}

static StridedMatrix transposed(Tensor tensor)
{
    return (StridedMatrix){floats(tensor), 1, tensor.columns};
}

static void multiply(Device *device, StridedMatrix a, StridedMatrix b, size_t depth, Tensor out,
                     Epilogue finish)
{
    Gemm product = {a, b, floats(out), out.columns, out.rows, out.columns, depth, finish};
    gemm_run(kernels_of(device), ((CpuDevice *)device)->pool, &product);
}

static void linear(Device *device, const Linear *op)
{
    multiply(device, plain(op->in), transposed(op->weight.value), op->in.columns, op->out,
             (Epilogue){false, floats(op->bias.value), op->relu, dropout_mask(op->dropout)});
}

static void linear_backward(Device *device, const Linear *op, Tensor of_out, Tensor of_in, bool add)
{
    kernels_of(device)->bias_relu_backward(floats(of_out), op->relu ? floats(op->out) : NULL,
                                           dropout_mask(op->dropout).scale, of_out.rows,
                                           of_out.columns, floats(op->bias.gradient));
    multiply(device, transposed(of_out), plain(op->in), of_out.rows, op->weight.gradient,
             (Epilogue){.add = true});
    if (of_in.storage)
        multiply(device, plain(of_out), plain(op->weight.value), of_out.columns, of_in,
                 (Epilogue){.add = add});
}

static void low_rank(Device *device, const Lora *op)
{
    multiply(device, plain(op->in), transposed(op->a.value), op->in.columns, op->hidden,
             (Epilogue){0});
    kernels_of(device)->add_scaled(floats(op->hidden), false, floats(op->hidden), op->scale,
                                   tensor_size(op->hidden));
    multiply(device, plain(op->hidden), plain(op->b.value), op->hidden.columns, op->out,
             (Epilogue){.add = true});
}

static void low_rank_backward(Device *device, const Lora *op, Tensor of_out, Tensor of_in)
{
    Epilogue add = {.add = true};
    multiply(device, transposed(op->hidden), plain(of_out), of_out.rows, op->b.gradient, add);
    multiply(device, plain(of_out), transposed(op->b.value), of_out.columns, op->hidden,
             (Epilogue){0});
    kernels_of(device)->add_scaled(floats(op->hidden), false, floats(op->hidden), op->scale,
                                   tensor_size(op->hidden));
    multiply(device, transposed(op->hidden), plain(op->in), op->in.rows, op->a.gradient, add);
    if (of_in.storage)
        multiply(device, plain(op->hidden), plain(op->a.value), op->hidden.columns, of_in, add);
}

static LayerNormRows norm_rows(const ResidualLayerNorm *op)
{
    return (LayerNormRows){op->out.rows,       op->out.columns,  floats(op->weight.value),
                           floats(op->branch), floats(op->rstd), dropout_mask(op->dropout)};
}

typedef struct {
    const CpuKernels *kernels;
    const ResidualLayerNorm *op;
    size_t rows; /* of a piece */
} Norms;

static void add_norm_piece(size_t index, size_t thread UNUSED, void *data)
{
    const Norms *norms = data;
    const ResidualLayerNorm *op = norms->op;
    LayerNormRows rows = norm_rows(op);
    size_t first = index * norms->rows;
    size_t at = first * rows.width;
    rows.rows = MIN(rows.rows - first, norms->rows);
    rows.normalised += at;
    rows.rstd += first;
    rows.mask.seed += (uint32_t)at;
    norms->kernels->layer_norm(&rows, floats(op->in) + at, floats(op->bias.value), op->epsilon,
                               floats(op->out) + at);
}

static void add_norm(Device *device, const ResidualLayerNorm *op)
{
    Norms norms = {kernels_of(device), op, ceil_div(NORM_CELLS, op->out.columns)};
    thread_pool_run(((CpuDevice *)device)->pool, ceil_div(op->out.rows, norms.rows), add_norm_piece,
                    &norms);
}

static void add_norm_backward(Device *device, const ResidualLayerNorm *op, Tensor of_out,
                              Tensor of_branch)
{
    LayerNormRows rows = norm_rows(op);
    kernels_of(device)->layer_norm_backward(&rows, floats(of_out), floats(of_branch),
                                            floats(op->weight.gradient), floats(op->bias.gradient));
}

typedef struct {
    CpuDevice *cpu;
    const Attention *op;
    Tensor of_out, of_in; /* absent going forward */
} Heads;

static void run_head(size_t index, size_t thread, void *data)
{
    const Heads *heads = data;
    const Attention *op = heads->op;
    size_t width = op->out.columns;
    size_t start = index_at(op->cu_seqlens, index / op->heads);
    size_t column = index % op->heads * (width / op->heads);
    size_t in = start * 3 * width + column;
    size_t out = start * width + column;
    AttentionHead head = {floats(op->in) + in,
                          floats(op->in) + in + width,
                          floats(op->in) + in + 2 * width,
                          3 * width,
                          width,
                          index_at(op->cu_seqlens, index / op->heads + 1) - start,
                          width / op->heads,
                          dropout_mask(op->dropout),
                          cpu_scratch(heads->cpu, thread)};
    head.mask.seed = (uint32_t)random_mix((uint64_t)head.mask.seed << 32 | index);
    if (heads->of_in.storage)
        heads->cpu->kernels->attend_backward(&head, floats(heads->of_out) + out,
                                             floats(heads->of_in) + in);
    else
        heads->cpu->kernels->attend(&head, floats(op->out) + out);
}

static void run_heads(Device *device, const Attention *op, Tensor of_out, Tensor of_in)
{
    CpuDevice *cpu = (CpuDevice *)device;
    cpu_reserve_scratch(cpu, head_scratch(op->max_keys, op->out.columns / op->heads));
    thread_pool_run(cpu->pool, (tensor_size(op->cu_seqlens) - 1) * op->heads, run_head,
                    &(Heads){cpu, op, of_out, of_in});
}

static void attention(Device *device, const Attention *op)
{
    run_heads(device, op, (Tensor){0}, (Tensor){0});
}

static void mean(Device *device, const MeanPool *op)
{
    size_t width = op->out.columns;
    memset(floats(op->out), 0, tensor_size(op->out) * sizeof(float));
    for (size_t s = 0; s < op->out.rows; s++) {
        size_t start = index_at(op->cu_seqlens, s);
        size_t end = index_at(op->cu_seqlens, s + 1);
        for (size_t r = start; r < end; r++)
            kernels_of(device)->add_scaled(floats(op->out) + s * width, true,
                                           floats(op->in) + r * width, 1 / (float)(end - start),
                                           width);
    }
}

static void mean_backward(Device *device, const MeanPool *op, Tensor of_out, Tensor of_in)
{
    size_t width = op->out.columns;
    for (size_t s = 0; s < op->out.rows; s++) {
        size_t start = index_at(op->cu_seqlens, s);
        size_t end = index_at(op->cu_seqlens, s + 1);
        for (size_t r = start; r < end; r++)
            kernels_of(device)->add_scaled(floats(of_in) + r * width, false,
                                           floats(of_out) + s * width, 1 / (float)(end - start),
                                           width);
    }
}

static void softmax(Device *device, Tensor rows)
{
    for (size_t r = 0; r < rows.rows; r++)
        kernels_of(device)->softmax(floats(rows) + r * rows.columns, rows.columns, 1, 0,
                                    &(float){0});
}

static void cross_entropy(Device *device, const CrossEntropy *op)
{
    size_t classes = op->logits.columns;
    float each = op->label_smoothing / (float)classes;
    double loss = 0;
    for (size_t r = 0; r < op->logits.rows; r++) {
        float *row = floats(op->logits) + r * classes;
        float *own = row + index_at(op->labels, r);
        float weight = op->weight * (op->row_weights.storage ? floats(op->row_weights)[r] : 1);
        float sum = 0;
        double cost = -(1 - op->label_smoothing) * *own;
        cost += kernels_of(device)->softmax(row, classes, weight, weight * each, &sum);
        loss += weight * (cost - (each > 0 ? each * sum : 0));
        *own -= weight * (1 - op->label_smoothing);
    }
    *floats(op->loss) += (float)loss;
}

static void adamw(Device *device, const AdamW *op)
{
    kernels_of(device)->adamw(op, floats(op->parameter.value), floats(op->parameter.gradient),
                              floats(op->first_moment), floats(op->second_moment),
                              tensor_size(op->first_moment));
}

/* The number after `key` in one of the kernel's files, or infinity. */
static double kernel_figure(const char *path, const char *key)
{
    char text[256] = ""; /* both figures are near the start */
    FILE *file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        (void)fclose(file);
    }
    const char *found = strstr(text, key);
    double figure = found ? (double)strtoull(found + strlen(key), NULL, 10) : 0;
    return figure > 0 ? figure : INFINITY;
}

static uint64_t free_bytes(Device *device UNUSED)
{
    return (uint64_t)fmin(fmin(1024 * kernel_figure("/proc/meminfo", "MemAvailable:"),
                               kernel_figure("/sys/fs/cgroup/memory.max", "")),
                          0x1p62);
}

static const char *fault(Device *device UNUSED)
{
    return NULL;
}

static FixedMessage describe(Device *device)
{
    size_t threads = thread_pool_size(((CpuDevice *)device)->pool);
    FixedMessage words;
    (void)snprintf(words.text, sizeof words.text, "cpu, %zu thread%s; %s kernels; OpenBLAS %s%s",
                   threads, threads == 1 ? "" : "s", kernels_of(device)->name,
                   blas_kernel() ? "with kernels for " : "is not installed",
                   blas_kernel() ? blas_kernel() : "");
    return words;
}

static void close_cpu(Device *device)
{
    CpuDevice *cpu = (CpuDevice *)device;
    thread_pool_free(cpu->pool);
    free(cpu->scratch);
    free(cpu);
}

const CpuKernels *cpu_kernels(size_t index)
{
    const CpuKernels *usable[4] = {0};
    size_t count = 0;
#ifdef __x86_64__
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    if (avx512 && __builtin_cpu_supports("avx512vnni"))
        usable[count++] = &avx512_vnni_kernels;
    if (avx512)
        usable[count++] = &avx512_kernels;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        usable[count++] = &avx2_kernels;
#endif
    usable[count++] = &portable_kernels;
    return index < count ? usable[index] : NULL;
}

Device *cpu_open(const CpuKernels *kernels, size_t threads)
{
    static const BackendOps operations = {
        .allocate = allocate,
        .release = release,
        .write = write_cells,
        .read = read_cells,
        .clear = clear,
        .allocate_packed = frozen_allocate,
        .write_packed = frozen_write,
        .packed_linear = frozen_linear,
        .packed_linear_backward = frozen_linear_backward,
        .lora = low_rank,
        .lora_backward = low_rank_backward,
        .rms_norm = decoder_rms_norm,
        .rms_norm_backward = decoder_rms_norm_backward,
        .glu = decoder_gate,
        .glu_backward = decoder_gate_backward,
        .rope = decoder_rotate,
        .scatter = decoder_scatter,
        .cached_attention = decoder_attention,
        .cached_attention_backward = decoder_attention_backward,
        .gather = gather,
        .gather_backward = gather_backward,
        .linear = linear,
        .linear_backward = linear_backward,
        .layer_norm = add_norm,
        .layer_norm_backward = add_norm_backward,
        .attention = attention,
        .attention_backward = run_heads,
        .mean_pool = mean,
        .mean_pool_backward = mean_backward,
        .softmax = softmax,
        .cross_entropy = cross_entropy,
        .adamw = adamw,
        .free_bytes = free_bytes,
        .packed_bytes = frozen_bytes,
        .sync_error = fault,
        .describe = describe,
        .close = close_cpu,
    };
    CpuDevice *cpu = abort_if_null(malloc(sizeof(CpuDevice)));
    *cpu = (CpuDevice){.device = {&operations, ROWS_AT_ONCE, false},
                       .kernels = kernels,
                       .pool = thread_pool_new(threads)};
    return &cpu->device;
}
