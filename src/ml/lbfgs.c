#include "ml/lbfgs.h"

#include <cblas.h>
#include <math.h>

enum { MEMORY = 10, MAX_HALVINGS = 30 };

/* The last few steps, and how each changed the gradient. */
typedef struct {
    double *steps, *changes;  /* MEMORY rows each, used as a ring */
    double curvature[MEMORY]; /* step · change */
    size_t count;             /* of steps taken */
    size_t size;              /* of a row */
} History;

static double dot(const double *a, const double *b, size_t size)
{
    return cblas_ddot((int)size, a, 1, b, 1);
}

static void add_scaled(double *to, double scale, const double *from, size_t size)
{
    cblas_daxpy((int)size, scale, from, 1, to, 1);
}

/* Of the first estimate of the inverse Hessian, from the last step. The first step has unit
 * length. */
static double initial_scale(const History *history, const double *gradient)
{
    size_t size = history->size;
    if (history->count == 0)
        return 1 / sqrt(dot(gradient, gradient, size));
    size_t newest = (history->count - 1) % MEMORY;
    const double *change = history->changes + newest * size;
    return history->curvature[newest] / dot(change, change, size);
}

/* The two-loop recursion: the negative gradient times an estimate of the inverse Hessian. */
static void find_direction(const History *history, const double *gradient, double *direction)
{
    size_t size = history->size;
    size_t oldest = history->count - MIN(history->count, MEMORY);
    for (size_t i = 0; i < size; i++)
        direction[i] = -gradient[i];
    double alpha[MEMORY] = {0};
    for (size_t k = history->count; k-- > oldest;) {
        size_t row = k % MEMORY;
        alpha[row] = dot(history->steps + row * size, direction, size) / history->curvature[row];
        add_scaled(direction, -alpha[row], history->changes + row * size, size);
    }
    cblas_dscal((int)size, initial_scale(history, gradient), direction, 1);
    for (size_t k = oldest; k < history->count; k++) {
        size_t row = k % MEMORY;
        double beta = dot(history->changes + row * size, direction, size) / history->curvature[row];
        add_scaled(direction, alpha[row] - beta, history->steps + row * size, size);
    }
}

static double steepest(const double *gradient, size_t size)
{
    return size > 0 ? fabs(gradient[cblas_idamax((int)size, gradient, 1)]) : 0;
}

bool lbfgs_minimise(LbfgsProblem problem, double *point, size_t size, double tolerance,
                    size_t max_steps, const Job *job, GError **error)
{
    g_autofree double *memory = g_new0(double, (2 * MEMORY + 4) * size);
    History history = {
        .steps = memory + 4 * size, .changes = memory + (4 + MEMORY) * size, .size = size};
    double *gradient = memory;
    double *direction = memory + size;
    double *trial = memory + 2 * size;
    double *trial_gradient = memory + 3 * size;
    double value = problem.objective(point, gradient, problem.data);
    while (history.count < max_steps && steepest(gradient, size) > tolerance) {
        if (!job_check(job, error))
            return false;
        find_direction(&history, gradient, direction);
        double slope = dot(gradient, direction, size);
        double trial_value = INFINITY;
        for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
            double length = ldexp(1, -halvings);
            memcpy(trial, point, size * sizeof *trial);
            add_scaled(trial, length, direction, size);
            trial_value = problem.objective(trial, trial_gradient, problem.data);
            if (trial_value <= value + 1e-4 * length * slope)
                break;
        }
        size_t row = history.count++ % MEMORY;
        for (size_t i = 0; i < size; i++) {
            history.steps[row * size + i] = trial[i] - point[i];
            history.changes[row * size + i] = trial_gradient[i] - gradient[i];
        }
        history.curvature[row] =
            dot(history.steps + row * size, history.changes + row * size, size);
        if (!(trial_value < value && history.curvature[row] > 0))
            break;
        value = trial_value;
        memcpy(point, trial, size * sizeof *point);
        memcpy(gradient, trial_gradient, size * sizeof *gradient);
    }
    return true;
}
