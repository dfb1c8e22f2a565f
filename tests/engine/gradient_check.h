/* An operation's backward pass against finite differences of its forward one. */
#pragma once

#include "tests/engine/test_device.h"

enum { MAX_INPUTS = 4 };

/* One operation, made ready. */
typedef struct GradientCheck GradientCheck;
struct GradientCheck {
    TestDevice *rig;
    Parameter inputs[MAX_INPUTS];
    Tensor out;
    bool has_kinks; /* a probe that moves an output to or from zero is passed over */
    void (*forward)(GradientCheck *self);
    void (*backward)(GradientCheck *self, Tensor of_out);
    union {
        Gather gather;
        Linear linear;
        ResidualLayerNorm norm;
        Attention attention;
        MeanPool mean;
        CrossEntropy entropy;
        Lora low_rank;
        RmsNorm rms;
        Glu gate;
        Rope rotation;
        CachedAttention causal;
    };
};

void copy(const TestDevice *rig, Tensor to, Tensor from);
void check(GradientCheck *self, const char *name);
