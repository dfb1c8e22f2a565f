/* Gradient checking: compares an operation's backward pass with finite differences of its forward
 * pass. */
#pragma once

#include "tests/engine/test_device.h"

enum { MAX_INPUTS = 4 };

/* One operation with its tensors. `inputs` are all those that have a gradient. */
typedef struct GradientCheck GradientCheck;
struct GradientCheck {
    TestDevice *test;
    Parameter inputs[MAX_INPUTS];
    Tensor out;
    bool has_kinks; /* as ReLU has: a probe that moves an output to or from zero is skipped */
    void (*forward)(GradientCheck *self);
    void (*backward)(GradientCheck *self, Tensor d_out);
    union {
        Gather gather;
        Linear linear;
        ResidualLayerNorm norm;
        Attention attention;
        MeanPool mean;
        CrossEntropy entropy;
        Lora lora;
        RmsNorm rms;
        Gelu gelu;
        Glu gate;
        Rope rope;
    };
};

void copy(const TestDevice *test, Tensor to, Tensor from);
/* Fails the test unless the gradients agree, at a sample of each input's elements. */
void check(GradientCheck *self, const char *name);
