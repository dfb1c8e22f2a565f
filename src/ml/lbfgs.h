/* Minimises a smooth convex function by L-BFGS with a backtracking line search. */
#pragma once

#include "util/job.h"

/* Returns the function's value at `point`, and fills in its gradient there. */
typedef double LbfgsObjective(const double *point, double *gradient, void *data);

/* Moves `point` until no part of the gradient exceeds `tolerance`, nothing more is gained, or
 * `most_steps` are taken. Fails only if `job` is cancelled. */
bool lbfgs_minimise(LbfgsObjective *objective, void *data, double *point, size_t size,
                    double tolerance, size_t max_steps, const Job *job, GError **error);
