/* The CPU's operations for language models; device.h says what each does. */
#pragma once

#include "compute/cpu/state.h"

void decoder_rms_norm(Device *device, const RmsNorm *norm);
void decoder_rms_norm_backward(Device *device, const RmsNorm *norm, Tensor of_out, Tensor of_in);
void decoder_gate(Device *device, const Gate *gate);
void decoder_gate_backward(Device *device, const Gate *gate, Tensor of_out);
void decoder_rotate(Device *device, const Rotation *rotation);
void decoder_scatter(Device *device, const Scatter *scatter);
void decoder_attention(Device *device, const StrandAttention *attention);
void decoder_attention_backward(Device *device, const StrandAttention *attention, Tensor of_out);
