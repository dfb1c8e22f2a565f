/* The CPU's operations for language models; device.h says what each does. */
#pragma once

#include "tensor/cpu/cpu_device.h"

void decoder_rms_norm(Device *device, const RmsNorm *norm);
void decoder_rms_norm_backward(Device *device, const RmsNorm *norm, Tensor of_out, Tensor of_in);
void decoder_gate(Device *device, const Glu *gate);
void decoder_gate_backward(Device *device, const Glu *gate, Tensor of_out);
void decoder_rotate(Device *device, const Rope *rotation);
void decoder_scatter(Device *device, const Scatter *scatter);
void decoder_attention(Device *device, const CachedAttention *attention);
void decoder_attention_backward(Device *device, const CachedAttention *attention, Tensor of_out);
