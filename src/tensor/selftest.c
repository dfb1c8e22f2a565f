#include "tensor/selftest.h"

#include <math.h>
#include <stdio.h>

enum {
    GUARD = 37
}; /* elements on either side of a tensor; odd, so that a kernel cannot rely on alignment */
#define GUARD_BYTE 0xff /* four of them are a NaN */

static Tensor with_guards(Tensor tensor)
{
    return (Tensor){tensor.storage, 0, 1, GUARD + tensor_size(tensor) + GUARD};
}

static float *new_guarded_buffer(Tensor tensor)
{
    size_t bytes = tensor_size(with_guards(tensor)) * sizeof(float);
    return memset(abort_if_null(malloc(bytes)), GUARD_BYTE, bytes);
}

Tensor fixture_tensor(SelftestFixture *fixture, size_t rows, size_t columns, const void *data)
{
    Tensor tensor = {NULL, GUARD, rows, columns};
    if (fixture->count < MAX_FIXTURE_TENSORS)
        tensor.storage = fixture->ops->allocate(fixture->device, tensor_size(with_guards(tensor)));
    fixture->out_of_memory |= !tensor.storage;
    if (!tensor.storage)
        return tensor;
    float *all = new_guarded_buffer(tensor);
    memcpy(all + GUARD, data, tensor_size(tensor) * sizeof(float));
    fixture->ops->write(fixture->device, with_guards(tensor), all);
    free(all);
    return fixture->tensors[fixture->count++] = tensor;
}

Tensor fixture_random(SelftestFixture *fixture, size_t rows, size_t columns)
{
    float *data = abort_if_null(calloc(rows * columns + 1, sizeof(float)));
    for (size_t i = 0; i < rows * columns; i++)
        data[i] = (float)(2 * random_unit(&fixture->random) - 1);
    Tensor tensor = fixture_tensor(fixture, rows, columns, data);
    free(data);
    return tensor;
}

static float *read_with_guards(const SelftestFixture *fixture, size_t index)
{
    float *all = new_guarded_buffer(fixture->tensors[index]);
    fixture->ops->read(fixture->device, with_guards(fixture->tensors[index]), all);
    return all;
}

static bool is_guard(const float *element)
{
    uint32_t bits = 0;
    memcpy(&bits, element, sizeof bits);
    return bits == UINT32_MAX;
}

/* Compares the tensor `index` of the reference's fixture with that of the device under test. */
static bool tensor_agrees(const SelftestCase *test, const SelftestFixture fixtures[2], size_t index,
                          FixedMessage *difference)
{
    ptrdiff_t size = (ptrdiff_t)tensor_size(fixtures->tensors[index]);
    float *all[] = {read_with_guards(&fixtures[0], index), read_with_guards(&fixtures[1], index)};
    const float *expected = all[0] + GUARD;
    const float *found = all[1] + GUARD;
    float largest = 1;
    for (ptrdiff_t i = 0; i < size; i++)
        largest = fmaxf(largest, fabsf(expected[i]));
    ptrdiff_t at = -GUARD;
    for (; at < size + GUARD; at++) {
        bool inside = at >= 0 && at < size;
        bool same = inside ? fabsf(found[at] - expected[at]) <= test->tolerance * largest
                           : is_guard(expected + at) && is_guard(found + at);
        if (!same)
            break;
    }
    if (at < size + GUARD)
        (void)snprintf(difference->text, sizeof difference->text,
                       "%s: element %td of %td in tensor %zu is %g, not %g", test->name, at, size,
                       index, (double)found[at], (double)expected[at]);
    free(all[0]);
    free(all[1]);
    return at == size + GUARD;
}

bool selftest_compare(const SelftestCase *test, Device *reference, Device *device,
                      FixedMessage *difference)
{
    SelftestFixture fixtures[] = {
        {.device = reference, .ops = reference->ops, .random = {test->rows}},
        {.device = device, .ops = device->ops, .random = {test->rows}}};
    test->run(&fixtures[0], test);
    test->run(&fixtures[1], test);
    const char *problem = device->ops->sync_error(device);
    if (!problem && (fixtures[0].out_of_memory || fixtures[1].out_of_memory))
        problem = "there is not enough free memory";
    if (problem)
        (void)snprintf(difference->text, sizeof difference->text, "%s: %s", test->name, problem);
    bool agrees = !problem;
    for (size_t i = 0; agrees && i < fixtures->count; i++)
        agrees = tensor_agrees(test, fixtures, i, difference);
    for (const SelftestFixture *fixture = fixtures; fixture < fixtures + COUNT_OF(fixtures);
         fixture++)
        for (size_t i = 0; i < fixture->count; i++)
            fixture->ops->release(fixture->device, fixture->tensors[i].storage);
    return agrees;
}
