/* Reads what releases up to 0.3.0 saved: tuples without names, and the memory of structs on a
 * little-endian machine, with no version. Each function translates one kind into the fields of
 * layout 1 (see packing.h), which the caller checks as it does any others, and frees. NULL means
 * that the blob is damaged.
 *
 * The old offsets and the orders of the old enums are spelt out here, and never change. */
#pragma once

#include "base/value.h"

GVariant *unversioned_recogniser(Value blob);
GVariant *unversioned_predictor(Value blob);
GVariant *unversioned_shard(Value blob);
/* A checkpoint does not say how many weights it has. If `weight_count` does not fit its size, the
 * result has only the field "run", which tells whether it is of another run or damaged. */
GVariant *unversioned_checkpoint(Value blob, size_t weight_count);
