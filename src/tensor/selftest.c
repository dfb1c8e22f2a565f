#include "tensor/selftest.h"

#include <math.h>
#include <stdio.h>

enum { GUARD = 37 }; /* cells on either side; odd, since nothing may count on alignment */
#define GUARD_BYTE 0xff

static Tensor with_guards(Tensor tensor)
{
    return (Tensor){tensor.storage, 0, 1, GUARD + tensor_size(tensor) + GUARD};
}

static float *guards_for(Tensor tensor)
{
    size_t bytes = tensor_size(with_guards(tensor)) * sizeof(float);
    return memset(abort_if_null(malloc(bytes)), GUARD_BYTE, bytes);
}

Tensor fixture_tensor(SelftestFixture *stage, size_t rows, size_t columns, const void *cells)
{
    Tensor tensor = {NULL, GUARD, rows, columns};
    if (stage->count < MAX_FIXTURE_TENSORS)
        tensor.storage = stage->ops->allocate(stage->device, tensor_size(with_guards(tensor)));
    stage->out_of_memory |= !tensor.storage;
    if (!tensor.storage)
        return tensor;
    float *all = guards_for(tensor);
    memcpy(all + GUARD, cells, tensor_size(tensor) * sizeof(float));
    stage->ops->write(stage->device, with_guards(tensor), all);
    free(all);
    return stage->tensors[stage->count++] = tensor;
}

Tensor fixture_random(SelftestFixture *stage, size_t rows, size_t columns)
{
    float *cells = abort_if_null(calloc(rows * columns + 1, sizeof(float)));
    for (size_t i = 0; i < rows * columns; i++)
        cells[i] = (float)(2 * random_unit(&stage->random) - 1);
    Tensor tensor = fixture_tensor(stage, rows, columns, cells);
    free(cells);
    return tensor;
}

static float *read_prop(const SelftestFixture *stage, size_t index)
{
    float *all = guards_for(stage->tensors[index]);
    stage->ops->read(stage->device, with_guards(stage->tensors[index]), all);
    return all;
}

static bool is_guard(const float *cell)
{
    uint32_t bits = 0;
    memcpy(&bits, cell, sizeof bits);
    return bits == UINT32_MAX;
}

static bool prop_agrees(const SelftestCase *c, const SelftestFixture stages[2], size_t index,
                        FixedMessage *difference)
{
    ptrdiff_t cells = (ptrdiff_t)tensor_size(stages->tensors[index]);
    float *all[] = {read_prop(&stages[0], index), read_prop(&stages[1], index)};
    const float *expected = all[0] + GUARD;
    const float *found = all[1] + GUARD;
    float largest = 1;
    for (ptrdiff_t i = 0; i < cells; i++)
        largest = fmaxf(largest, fabsf(expected[i]));
    ptrdiff_t at = -GUARD;
    while (at < cells + GUARD &&
           (at < 0 || at >= cells ? is_guard(expected + at) && is_guard(found + at)
                                  : fabsf(found[at] - expected[at]) <= c->tolerance * largest))
        at++;
    if (at < cells + GUARD)
        (void)snprintf(difference->text, sizeof difference->text,
                       "%s: cell %td of %td in tensor %zu is %g, not %g", c->name, at, cells, index,
                       (double)found[at], (double)expected[at]);
    free(all[0]);
    free(all[1]);
    return at == cells + GUARD;
}

bool selftest_compare(const SelftestCase *c, Device *reference, Device *device,
                      FixedMessage *difference)
{
    SelftestFixture stages[] = {{.device = reference, .ops = reference->ops, .random = {c->rows}},
                                {.device = device, .ops = device->ops, .random = {c->rows}}};
    c->run(&stages[0], c);
    c->run(&stages[1], c);
    const char *trouble = device->ops->sync_error(device);
    if (!trouble && (stages[0].out_of_memory || stages[1].out_of_memory))
        trouble = "there is not enough free memory";
    if (trouble)
        (void)snprintf(difference->text, sizeof difference->text, "%s: %s", c->name, trouble);
    bool agrees = !trouble;
    for (size_t i = 0; agrees && i < stages->count; i++)
        agrees = prop_agrees(c, stages, i, difference);
    for (const SelftestFixture *stage = stages; stage < stages + COUNT_OF(stages); stage++)
        for (size_t i = 0; i < stage->count; i++)
            stage->ops->release(stage->device, stage->tensors[i].storage);
    return agrees;
}
