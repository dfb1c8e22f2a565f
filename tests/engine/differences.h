/* An operation's backward pass against finite differences of its forward one. */
#pragma once

#include "tests/engine/rig.h"

enum { MOST_INPUTS = 4 };

/* One operation, made ready. */
typedef struct Case Case;
struct Case {
    Rig *rig;
    Parameter inputs[MOST_INPUTS];
    Tensor out;
    bool has_kinks; /* a probe that moves an output to or from zero is passed over */
    void (*forward)(Case *self);
    void (*backward)(Case *self, Tensor of_out);
    union {
        Gather gather;
        Linear linear;
        AddNorm norm;
        Attention attention;
        Mean mean;
        CrossEntropy entropy;
        LowRank low_rank;
        RmsNorm rms;
        Gate gate;
        Rotation rotation;
        StrandAttention causal;
    };
};

void copy(const Rig *rig, Tensor to, Tensor from);
void check(Case *self, const char *name);
