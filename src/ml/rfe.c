#include "ml/rfe.h"

#include "data/value.h"
#include "ml/lbfgs.h"
#include "tensor/arena.h"
#include "tensor/device_select.h"

#define KEPT_FRACTION 0.7
#define MAX_Z_SCORE                                                                                \
    4.0F /* standardised values are clipped here, so that outliers cannot dominate */

/* The ranking of the columns settles long before the weights do, and each round starts from the
 * weights of the last. */
enum { STEPS_PER_ROUND = 12, BATCH_ROWS = 2048 };

static void standardise(DenseMatrix features)
{
    g_autofree double *sums = g_new0(double, 2 * features.columns);
    double *squares = sums + features.columns;
    for (size_t row = 0; row < features.rows; row++) {
        for (size_t c = 0; c < features.columns; c++) {
            sums[c] += dense_row(features, row)[c];
            squares[c] += (double)dense_row(features, row)[c] * dense_row(features, row)[c];
        }
    }
    for (size_t c = 0; c < features.columns; c++) {
        sums[c] /= (double)features.rows;
        double variance = squares[c] / (double)features.rows - sums[c] * sums[c];
        squares[c] = variance > 1e-12 * (1 + sums[c] * sums[c]) ? 1 / sqrt(variance) : 0;
    }
    for (size_t row = 0; row < features.rows; row++) {
        for (size_t c = 0; c < features.columns; c++) {
            float value = (float)((dense_row(features, row)[c] - sums[c]) * squares[c]);
            dense_row(features, row)[c] = CLAMP(value, -MAX_Z_SCORE, MAX_Z_SCORE);
        }
    }
}

/* The parameters are a row of weights for each class, and then the biases. */
typedef struct {
    Device *device;
    Tensor features, labels, logits, loss;
    Parameter all;
    size_t classes;
    float *staged; /* host memory for transfers to and from the device */
} Problem;

static Tensor rows_of(Tensor tensor, size_t first, size_t count)
{
    return (Tensor){tensor.storage, first * tensor.columns, count, tensor.columns};
}

/* An LbfgsObjective: the mean cross-entropy and the L2 penalty. */
static double mean_loss(const double *weights, double *gradient, void *data)
{
    const Problem *problem = data;
    Device *device = problem->device;
    size_t rows = problem->features.rows;
    size_t penalised = problem->classes * problem->features.columns;
    size_t size = penalised + problem->classes;
    Linear layer = {
        {{problem->all.value.storage, 0, problem->classes, problem->features.columns},
         {problem->all.gradient.storage, 0, problem->classes, problem->features.columns}},
        .bias = {{problem->all.value.storage, penalised, 1, problem->classes},
                 {problem->all.gradient.storage, penalised, 1, problem->classes}}};
    memset(problem->staged, 0, size * sizeof(float));
    device->ops->write(device, tensor_first_rows(problem->all.gradient, size), problem->staged);
    device->ops->write(device, problem->loss, problem->staged);
    for (size_t i = 0; i < size; i++)
        problem->staged[i] = (float)weights[i];
    device->ops->write(device, tensor_first_rows(problem->all.value, size), problem->staged);
    for (size_t first = 0; first < rows; first += BATCH_ROWS) {
        size_t count = MIN(rows - first, BATCH_ROWS);
        layer.in = rows_of(problem->features, first, count);
        layer.out = tensor_first_rows(problem->logits, count);
        device->ops->linear(device, &layer);
        device->ops->cross_entropy(device, &(CrossEntropy){layer.out,
                                                           rows_of(problem->labels, first, count),
                                                           problem->loss,
                                                           0,
                                                           1 / (float)rows,
                                                           {0}});
        device->ops->linear_backward(device, &layer, layer.out, (Tensor){0}, false);
    }
    device->ops->read(device, problem->loss, problem->staged);
    double loss = *problem->staged;
    device->ops->read(device, tensor_first_rows(problem->all.gradient, size), problem->staged);
    for (size_t i = 0; i < size; i++) {
        double penalty = i < penalised ? weights[i] / (double)rows : 0;
        gradient[i] = problem->staged[i] + penalty;
        loss += penalty * weights[i] / 2;
    }
    return loss;
}

static int compare_importance(const void *a, const void *b, void *data)
{
    const double *importance = data;
    return ORDER(importance[*(const uint32_t *)b], importance[*(const uint32_t *)a]);
}

static int compare_numbers(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Drops all but the `keep` most important columns from the features, the weights and `columns`. */
static void keep_heaviest(DenseMatrix *features, double *weights, size_t classes, GArray *columns,
                          size_t keep)
{
    size_t width = features->columns;
    g_autofree double *importance = g_new0(double, width);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t c = 0; c < width; c++) {
        for (size_t k = 0; k < classes; k++)
            importance[c] += weights[k * width + c] * weights[k * width + c];
        g_array_append_val(order, c);
    }
    g_array_sort_with_data(order, compare_importance, importance);
    g_array_sort(g_array_set_size(order, (unsigned)keep), compare_numbers);
    const uint32_t *kept = &g_array_index(order, uint32_t, 0);
    for (size_t row = 0; row < features->rows; row++)
        for (size_t c = 0; c < keep; c++)
            features->values[row * keep + c] = features->values[row * width + kept[c]];
    for (size_t k = 0; k < classes; k++)
        for (size_t c = 0; c < keep; c++)
            weights[k * keep + c] = weights[k * width + kept[c]];
    memmove(weights + classes * keep, weights + classes * width, classes * sizeof(double));
    for (size_t c = 0; c < keep; c++)
        g_array_index(columns, uint32_t, c) = g_array_index(columns, uint32_t, kept[c]);
    g_array_set_size(columns, (unsigned)keep);
    features->columns = keep;
}

double rfe_flops(size_t rows, size_t columns, size_t classes)
{
    /* A step is a forward and a backward product, and the rounds shrink as a geometric series. */
    return 4.0 * STEPS_PER_ROUND / (1 - KEPT_FRACTION) * (double)rows * (double)(columns * classes);
}

GArray *rfe_select(DenseMatrix features, const uint32_t *labels, size_t classes, size_t keep,
                   Job *job, GError **error)
{
    double flops = rfe_flops(features.rows, features.columns, classes);
    g_autoptr(Device) device = device_select_and_open(job, flops, error);
    if (!device)
        return NULL;
    g_autoptr(TensorArena) tensors = arena_new(device);
    size_t size = classes * (features.columns + 1);
    g_autofree float *staged = g_new(float, size);
    g_autofree double *weights = g_new0(double, size);
    Problem problem = {.device = device, .classes = classes, .staged = staged};
    problem.features = arena_tensor(tensors, features.rows, features.columns);
    problem.labels = arena_tensor(tensors, features.rows, 1);
    problem.logits = arena_tensor(tensors, BATCH_ROWS, classes);
    problem.loss = arena_tensor(tensors, 1, 1);
    problem.all.value = arena_tensor(tensors, size, 1);
    problem.all.gradient = arena_tensor(tensors, size, 1);
    if (!arena_check(tensors, error))
        return NULL;
    device->ops->write(device, problem.labels, labels);
    standardise(features);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t c = 0; c < features.columns; c++)
        g_array_append_val(columns, c);
    while (features.columns > keep) {
        problem.features.columns = features.columns;
        device->ops->write(device, problem.features, features.values);
        if (!lbfgs_minimise((LbfgsProblem){.objective = mean_loss, .data = &problem}, weights,
                            classes * (features.columns + 1), 1e-4, STEPS_PER_ROUND, job, error) ||
            !device_check(device, error))
            return NULL;
        keep_heaviest(&features, weights, classes, columns,
                      MAX((size_t)(KEPT_FRACTION * (double)features.columns), keep));
    }
    return g_steal_pointer(&columns);
}
