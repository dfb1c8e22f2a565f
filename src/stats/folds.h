/* Grouped k-fold cross-validation: all of a participant's data lies in one fold. */
#pragma once

#include "util/error.h"

/* Sorts the distinct participants by name and assigns them to folds in turn. `*fold_count` is the
 * number of folds wanted, and is lowered if there are fewer participants. Returns the fold of each
 * of the `count` names, which may repeat. The caller frees the result. */
uint32_t *folds_by_participant(const char *const *participants, size_t count, size_t *fold_count);
