/* A language model against what tests/reference/decoders.py got from transformers and PEFT. */
#pragma once

#include "tests/support/test.h"
#include "util/job.h"

/* Token ids, logits, the weighted loss and its gradient, and greedy tokens. */
void assert_decoder_agrees(const char *name, const char *adapter, const char *reference,
                           DeviceChoice device);
