#include "ml/dense.h"

#include <math.h>

/* Four floats at any address. Several sums of them run side by side, to hide the adder's latency.
 */
typedef float Quad __attribute__((vector_size(4 * sizeof(float)), aligned(4), may_alias));

float dense_dot(const float *a, const float *b, size_t size)
{
    const Quad *x = (const Quad *)a;
    const Quad *y = (const Quad *)b;
    Quad sums[4] = {{0}};
    for (size_t block = 0; block < size / 16; block++, x += 4, y += 4) {
        sums[0] += x[0] * y[0];
        sums[1] += x[1] * y[1];
        sums[2] += x[2] * y[2];
        sums[3] += x[3] * y[3];
    }
    Quad all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    float sum = (all[0] + all[1]) + (all[2] + all[3]);
    for (size_t i = size - size % 16; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

void dense_add_scaled(float *sum, const float *vector, float factor, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum[i] += factor * vector[i];
}

void dense_scale(float *vector, float factor, size_t size)
{
    for (size_t i = 0; i < size; i++)
        vector[i] *= factor;
}

void dense_set_length(float *vector, float length, size_t size)
{
    float own = sqrtf(dense_dot(vector, vector, size));
    if (own > 1e-6F)
        dense_scale(vector, length / own, size);
}
