#include "compute/comparison.h"

#include <math.h>
#include <stdio.h>

enum { GUARD = 37 }; /* cells on either side; odd, since nothing may count on alignment */
#define GUARD_BYTE 0xff

static Tensor with_guards(Tensor tensor)
{
    return (Tensor){tensor.storage, 0, 1, GUARD + tensor_cells(tensor) + GUARD};
}

static float *guards_for(Tensor tensor)
{
    size_t bytes = tensor_cells(with_guards(tensor)) * sizeof(float);
    return memset(must_have(malloc(bytes)), GUARD_BYTE, bytes);
}

Tensor stage_given(Stage *stage, size_t rows, size_t columns, const void *cells)
{
    Tensor tensor = {NULL, GUARD, rows, columns};
    if (stage->count < MOST_PROPS)
        tensor.storage = stage->run->allocate(stage->device, tensor_cells(with_guards(tensor)));
    stage->starved |= !tensor.storage;
    if (!tensor.storage)
        return tensor;
    float *all = guards_for(tensor);
    memcpy(all + GUARD, cells, tensor_cells(tensor) * sizeof(float));
    stage->run->write(stage->device, with_guards(tensor), all);
    free(all);
    return stage->props[stage->count++] = tensor;
}

Tensor stage_random(Stage *stage, size_t rows, size_t columns)
{
    float *cells = must_have(calloc(rows * columns + 1, sizeof(float)));
    for (size_t i = 0; i < rows * columns; i++)
        cells[i] = (float)(2 * random_unit(&stage->random) - 1);
    Tensor tensor = stage_given(stage, rows, columns, cells);
    free(cells);
    return tensor;
}

static float *read_prop(const Stage *stage, size_t index)
{
    float *all = guards_for(stage->props[index]);
    stage->run->read(stage->device, with_guards(stage->props[index]), all);
    return all;
}

static bool is_guard(const float *cell)
{
    uint32_t bits = 0;
    memcpy(&bits, cell, sizeof bits);
    return bits == UINT32_MAX;
}

static bool prop_agrees(const Case *c, const Stage stages[2], size_t index, Words *difference)
{
    ptrdiff_t cells = (ptrdiff_t)tensor_cells(stages->props[index]);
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

bool case_agrees(const Case *c, Device *reference, Device *device, Words *difference)
{
    Stage stages[] = {{.device = reference, .run = reference->run, .random = {c->rows}},
                      {.device = device, .run = device->run, .random = {c->rows}}};
    c->run(&stages[0], c);
    c->run(&stages[1], c);
    const char *trouble = device->run->fault(device);
    if (!trouble && (stages[0].starved || stages[1].starved))
        trouble = "there is not enough free memory";
    if (trouble)
        (void)snprintf(difference->text, sizeof difference->text, "%s: %s", c->name, trouble);
    bool agrees = !trouble;
    for (size_t i = 0; agrees && i < stages->count; i++)
        agrees = prop_agrees(c, stages, i, difference);
    for (const Stage *stage = stages; stage < stages + COUNT_OF(stages); stage++)
        for (size_t i = 0; i < stage->count; i++)
            stage->run->release(stage->device, stage->props[i].storage);
    return agrees;
}
