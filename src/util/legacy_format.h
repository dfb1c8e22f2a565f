/* Reads what releases up to 0.3.0 saved: tuples without names, and the memory of structs on a
 * little-endian machine, with no version. Each function translates one kind into the fields of
 * layout 1 (see serialize.h), which the caller checks as it does any others, and frees. NULL means
 * that the blob is damaged.
 *
 * The old offsets and the orders of the old enums are spelt out here, and never change. */
#pragma once

#include "data/value.h"

GVariant *legacy_read_recogniser(Value blob);
GVariant *legacy_read_predictor(Value blob);
GVariant *legacy_read_shard(Value blob);
/* A checkpoint does not say how many weights it has. If `weight_count` does not fit its size, the
 * result has only the field "run", which tells whether it is of another run or damaged. */
GVariant *legacy_read_checkpoint(Value blob, size_t weight_count);
