/* Encoders, against what sentence-transformers makes of the same texts (see
 * tests/reference/encoders.py). */
#pragma once

#include "tests/support/test.h"
#include "util/job.h"

/* The path of a file or folder in tests/reference. */
const char *reference_path(const char *name);
/* The option that makes a command use a tiny encoder. */
const char *with_model(void);
/* Token ids must be equal, and vectors have a cosine of 0.9999. */
void assert_encoder_agrees(const char *folder, const char *reference, size_t longest,
                           DeviceChoice device);
