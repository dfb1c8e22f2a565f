#include "learn/elimination.h"

#include "base/value.h"
#include "compute/devices.h"
#include "compute/tensors.h"
#include "learn/lbfgs.h"

#define KEPT_SHARE 0.7
#define FURTHEST 4.0F /* deviations: a glance off the screen is no more than that */

/* A ranking of columns settles long before the weights do, and each round goes on from the last. */
enum { STEPS_IN_A_ROUND = 12, ROWS_AT_ONCE = 2048 };

static void standardise(Dense features)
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
            dense_row(features, row)[c] = CLAMP(value, -FURTHEST, FURTHEST);
        }
    }
}

/* The parameters are a row of weights for each class, and then the biases. */
typedef struct {
    Device *device;
    Tensor features, labels, logits, loss;
    Parameter all;
    size_t classes;
    float *staged;
} Problem;

static Tensor rows_of(Tensor tensor, size_t first, size_t count)
{
    return (Tensor){tensor.storage, first * tensor.columns, count, tensor.columns};
}

static double mean_loss(const double *point, double *gradient, void *data)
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
    device->run->write(device, tensor_top(problem->all.gradient, size), problem->staged);
    device->run->write(device, problem->loss, problem->staged);
    for (size_t i = 0; i < size; i++)
        problem->staged[i] = (float)point[i];
    device->run->write(device, tensor_top(problem->all.value, size), problem->staged);
    for (size_t first = 0; first < rows; first += ROWS_AT_ONCE) {
        size_t count = MIN(rows - first, ROWS_AT_ONCE);
        layer.in = rows_of(problem->features, first, count);
        layer.out = tensor_top(problem->logits, count);
        device->run->linear(device, &layer);
        device->run->cross_entropy(device, &(CrossEntropy){layer.out,
                                                           rows_of(problem->labels, first, count),
                                                           problem->loss,
                                                           0,
                                                           1 / (float)rows,
                                                           {0}});
        device->run->linear_backward(device, &layer, layer.out, (Tensor){0}, false);
    }
    device->run->read(device, problem->loss, problem->staged);
    double loss = *problem->staged;
    device->run->read(device, tensor_top(problem->all.gradient, size), problem->staged);
    for (size_t i = 0; i < size; i++) {
        double pull = i < penalised ? point[i] / (double)rows : 0;
        gradient[i] = problem->staged[i] + pull;
        loss += pull * point[i] / 2;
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

/* Closes up the features, the weights and `columns`. */
static void keep_heaviest(Dense *features, double *point, size_t classes, GArray *columns,
                          size_t keep)
{
    size_t width = features->columns;
    g_autofree double *importance = g_new0(double, width);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t c = 0; c < width; c++) {
        for (size_t k = 0; k < classes; k++)
            importance[c] += point[k * width + c] * point[k * width + c];
        g_array_append_val(order, c);
    }
    g_array_sort_with_data(order, compare_importance, importance);
    g_array_sort(g_array_set_size(order, (unsigned)keep), compare_numbers);
    const uint32_t *kept = &g_array_index(order, uint32_t, 0);
    for (size_t row = 0; row < features->rows; row++)
        for (size_t c = 0; c < keep; c++)
            features->cells[row * keep + c] = features->cells[row * width + kept[c]];
    for (size_t k = 0; k < classes; k++)
        for (size_t c = 0; c < keep; c++)
            point[k * keep + c] = point[k * width + kept[c]];
    memmove(point + classes * keep, point + classes * width, classes * sizeof(double));
    for (size_t c = 0; c < keep; c++)
        g_array_index(columns, uint32_t, c) = g_array_index(columns, uint32_t, kept[c]);
    g_array_set_size(columns, (unsigned)keep);
    features->columns = keep;
}

GArray *eliminate_features(Dense features, const uint32_t *labels, size_t classes, size_t keep,
                           Job *job, GError **error)
{
    double work = 4.0 * STEPS_IN_A_ROUND / (1 - KEPT_SHARE) * (double)features.rows *
                  (double)(features.columns * classes);
    g_autoptr(Device) device = device_open(job, work, error);
    if (!device)
        return NULL;
    g_autoptr(Tensors) tensors = tensors_new(device);
    size_t size = classes * (features.columns + 1);
    g_autofree float *staged = g_new(float, size);
    g_autofree double *point = g_new0(double, size);
    Problem problem = {.device = device, .classes = classes, .staged = staged};
    problem.features = tensors_add(tensors, features.rows, features.columns);
    problem.labels = tensors_add(tensors, features.rows, 1);
    problem.logits = tensors_add(tensors, ROWS_AT_ONCE, classes);
    problem.loss = tensors_add(tensors, 1, 1);
    problem.all.value = tensors_add(tensors, size, 1);
    problem.all.gradient = tensors_add(tensors, size, 1);
    if (!tensors_check(tensors, error))
        return NULL;
    device->run->write(device, problem.labels, labels);
    standardise(features);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t c = 0; c < features.columns; c++)
        g_array_append_val(columns, c);
    while (features.columns > keep) {
        problem.features.columns = features.columns;
        device->run->write(device, problem.features, features.cells);
        if (!lbfgs_minimise(mean_loss, &problem, point, classes * (features.columns + 1), 1e-4,
                            STEPS_IN_A_ROUND, job, error) ||
            !device_check(device, error))
            return NULL;
        keep_heaviest(&features, point, classes, columns,
                      MAX((size_t)(KEPT_SHARE * (double)features.columns), keep));
    }
    return g_steal_pointer(&columns);
}
