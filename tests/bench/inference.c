/* Sets the CPU's main operations for embedding and summarising beside the processor's peak, on one
 * thread. Build and run it with `make tests/bench-inference && tests/bench-inference`.
 *
 * The peaks of arithmetic are loops of nothing but multiply-adds in registers, so they need AVX-512
 * with VNNI. That of memory is a loop that only reads. Each figure is the best of several rounds,
 * in the thread's CPU time. */
#include "tensor/arena.h"
#include "tensor/cpu/cpu.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#ifdef __x86_64__
#include <immintrin.h>

#define VNNI __attribute__((target("avx512f,avx512bw,avx512vnni")))

enum {
    ROUNDS = 9,
    PEAK_STEPS = 100000,
    PEAK_SUMS = 16,             /* independent ones, enough to hide an instruction's latency */
    UNCACHED_BYTES = 128 << 20, /* as much as a step of Flan-T5-base's decoder reads */
};
#define ROUND_SECONDS 0.02

typedef void Work(void *data);

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Billions of units a second, where one call does `units`. */
static double best_rate(Work *work, void *data, size_t units)
{
    double best = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        double start = thread_seconds();
        size_t calls = 0;
        for (; thread_seconds() - start < ROUND_SECONDS; calls++)
            work(data);
        best = fmax(best, 1e-9 * (double)(calls * units) / (thread_seconds() - start));
    }
    return best;
}

#define PEAK_LOOP(name, instruction)                                                               \
    VNNI static void name(void *data UNUSED)                                                       \
    {                                                                                              \
        __m512 sums[PEAK_SUMS] = {0};                                                              \
        for (size_t step = 0; step < PEAK_STEPS; step++) {                                         \
            _Pragma("GCC unroll 16") for (size_t i = 0; i < PEAK_SUMS; i++) __asm__ volatile(      \
                instruction " %1, %1, %0" : "+v"(sums[i]) : "v"(_mm512_set1_ps(1e-3F)));           \
        }                                                                                          \
    }
PEAK_LOOP(float_peak, "vfmadd231ps")
PEAK_LOOP(int16_peak, "vpdpwssd")
PEAK_LOOP(int8_peak, "vpdpbusd")

VNNI static void read_memory(void *data)
{
    for (size_t at = 0; at < UNCACHED_BYTES; at += sizeof(__m512))
        __asm__ volatile("" : : "v"(_mm512_load_ps((const char *)data + at)));
}

/* Billions of multiply-adds, and of bytes, a second. */
typedef struct {
    double floats, int16, int8, memory;
} Peaks;

static Tensor filled(TensorArena *arena, size_t rows, size_t columns)
{
    Tensor tensor = arena_tensor(arena, rows, columns);
    g_autofree float *values = g_new(float, rows *columns);
    for (size_t i = 0; i < rows * columns; i++)
        values[i] = (float)(i % 97) / 97 - 0.5F;
    arena->device->ops->write(arena->device, tensor, values);
    return tensor;
}

static void report(const char *name, double rate, const char *unit, double peak)
{
    printf("%-58s %6.1f %-6s %3.0f%% of the peak\n", name, rate, unit, 100 * rate / peak);
}

typedef struct {
    const char *name;
    size_t rows, in, out;
    WeightFormat format;
    bool gelu;
    bool uncached; /* the weights come from memory */
} Product;

static const Product products[] = {
    {"MiniLM, QKV", 192, 384, 1152, WEIGHTS_INT8, false, false},
    {"MiniLM, feed-forward up, with GELU", 192, 384, 1536, WEIGHTS_INT8, true, false},
    {"MiniLM, feed-forward down", 192, 1536, 384, WEIGHTS_INT8, false, false},
    {"Flan-T5, encoding", 256, 768, 2048, WEIGHTS_INT8, false, true},
    {"Flan-T5, decoding 64 beams", 64, 768, 2048, WEIGHTS_INT8, false, true},
    {"Flan-T5, decoding 1 beam", 1, 768, 2048, WEIGHTS_INT8, false, true},
    {"Flan-T5, tuning", 256, 768, 2048, WEIGHTS_BF16, false, true},
};

typedef struct {
    Device *device;
    PackedLinear *ops;
    size_t count;
} Layers;

static void run_layers(void *data)
{
    const Layers *layers = data;
    for (size_t i = 0; i < layers->count; i++)
        layers->device->ops->packed_linear(layers->device, &layers->ops[i]);
}

static void measure_product(Device *device, Product product, Peaks peaks)
{
    g_autoptr(TensorArena) arena = arena_new(device);
    size_t weights = product.in * product.out;
    size_t count = product.uncached ? UNCACHED_BYTES / weights : 1;
    g_autofree PackedLinear *ops = g_new(PackedLinear, count);
    PackedLinear shared = {.weight = {NULL, product.out, product.in, product.format, false},
                           .in = filled(arena, product.rows, product.in),
                           .out = filled(arena, product.rows, product.out),
                           .gelu = product.gelu};
    for (size_t i = 0; i < count; i++) {
        ops[i] = shared;
        ops[i].weight = arena_packed(arena, shared.weight);
    }
    Tensor values = filled(arena, product.out, product.in);
    for (size_t i = 0; i < count; i++)
        device->ops->write_packed(device, ops[i].weight, 0, product.out, (float *)values.storage);
    double rate =
        best_rate(run_layers, &(Layers){device, ops, count}, count * product.rows * weights);
    g_autofree char *name = g_strdup_printf("%s (%zu x %zu x %zu)", product.name, product.rows,
                                            product.in, product.out);
    if (product.rows == 1)
        report(name, rate, "GB/s", peaks.memory);
    else
        report(name, rate, "GMAC/s", product.format == WEIGHTS_INT8 ? peaks.int8 : peaks.int16);
}

typedef struct {
    Device *device;
    Attention op;
} AttentionRun;

static void run_attention(void *data)
{
    const AttentionRun *run = data;
    run->device->ops->attention(run->device, &run->op);
}

/* Of 12 heads. Returns billions of multiply-adds a second. */
static double attention_rate(Device *device, uint32_t count, uint32_t queries, uint32_t keys,
                             size_t head_dim)
{
    g_autoptr(TensorArena) arena = arena_new(device);
    size_t width = 12 * head_dim;
    Attention op = {.queries = filled(arena, (size_t)count * queries, width),
                    .keys = filled(arena, (size_t)count * keys, width),
                    .values = filled(arena, (size_t)count * keys, width),
                    .out = filled(arena, (size_t)count * queries, width),
                    .sequences = arena_tensor(arena, count, ATTENTION_SEQUENCE_COLUMNS),
                    .heads = 12,
                    .kv_heads = 12,
                    .head_dim = head_dim,
                    .max_keys = keys,
                    .scale = 1,
                    .single_queries = queries == 1};
    g_autofree AttentionSequence *sequences = g_new(AttentionSequence, count);
    for (uint32_t i = 0; i < count; i++)
        sequences[i] = (AttentionSequence){{i * queries, queries}, {{i * keys, keys}}};
    device->ops->write(device, op.sequences, sequences);
    return best_rate(run_attention, &(AttentionRun){device, op},
                     2 * width * count * queries * keys);
}

static Peaks measure_peaks(Device *device)
{
    g_autoptr(TensorArena) arena = arena_new(device);
    size_t instructions = (size_t)PEAK_STEPS * PEAK_SUMS;
    Tensor memory = filled(arena, 1, UNCACHED_BYTES / sizeof(float));
    return (Peaks){best_rate(float_peak, NULL, 16 * instructions),
                   best_rate(int16_peak, NULL, 32 * instructions),
                   best_rate(int8_peak, NULL, 64 * instructions),
                   best_rate(read_memory, memory.storage, UNCACHED_BYTES)};
}

static void measure(void)
{
    Device *device = cpu_open(cpu_kernels(0), 1);
    Peaks peaks = measure_peaks(device);
    printf("peaks: floats %.0f, 16-bit %.0f and 8-bit %.0f GMAC/s; memory %.1f GB/s\n",
           peaks.floats, peaks.int16, peaks.int8, peaks.memory);
    for (size_t i = 0; i < COUNT_OF(products); i++)
        measure_product(device, products[i], peaks);
    report("MiniLM, attention among 24 tokens", attention_rate(device, 8, 24, 24, 32), "GMAC/s",
           peaks.floats);
    report("Flan-T5, attention among 96 tokens", attention_rate(device, 3, 96, 96, 64), "GMAC/s",
           peaks.floats);
    report("Flan-T5, attention of 1 token to 96",
           sizeof(float) * attention_rate(device, 256, 1, 96, 64), "GB/s", peaks.memory);
    device_close(device);
}
#endif

int main(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni")) {
        measure();
        return 0;
    }
#endif
    (void)fputs("this processor lacks AVX-512 VNNI\n", stderr);
    return 1;
}
