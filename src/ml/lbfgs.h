/* Minimises a smooth convex function by L-BFGS with a backtracking (Armijo) line search. It needs
 * memory for 24 copies of the point. */
#pragma once

#include "util/job.h"

/* Returns the function's value at `point`, and fills in its gradient there. */
typedef double LbfgsObjective(const double *point, double *gradient, void *data);

typedef struct {
    LbfgsObjective *objective;
    void *data;
} LbfgsProblem;

/* Moves `point` until no component of the gradient exceeds `tolerance`, the value stops falling, or
 * `max_steps` have been taken. Fails only if `job` is cancelled. */
bool lbfgs_minimise(LbfgsProblem problem, double *point, size_t size, double tolerance,
                    size_t max_steps, const Job *job, GError **error);
