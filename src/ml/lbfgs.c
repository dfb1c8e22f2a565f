#include "ml/lbfgs.h"

#include <cblas.h>
#include <math.h>

enum { MEMORY = 10, MAX_HALVINGS = 30 };

/* The last few steps, and how each changed the gradient. */
typedef struct {
    double *steps, *changes;  /* MEMORY rows each, used as a ring */
    double *scratch;          /* one row */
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

/* Of the preconditioner, from the last step. The first step has unit length in its metric. */
static double initial_scale(LbfgsProblem problem, const History *history, const double *gradient)
{
    size_t size = history->size;
    size_t newest = (history->count + MEMORY - 1) % MEMORY;
    const double *vector = history->count ? history->changes + newest * size : gradient;
    const double *image = vector;
    if (problem.precondition) {
        image = memcpy(history->scratch, vector, size * sizeof *vector);
        problem.precondition(history->scratch, problem.data);
    }
    double squared = dot(vector, image, size);
    return history->count ? history->curvature[newest] / squared : 1 / sqrt(squared);
}

/* The two-loop recursion: the negative gradient times an estimate of the inverse Hessian. */
static void find_direction(LbfgsProblem problem, const History *history, const double *gradient,
                           double *direction)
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
    if (problem.precondition)
        problem.precondition(direction, problem.data);
    cblas_dscal((int)size, initial_scale(problem, history, gradient), direction, 1);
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
    g_autofree double *memory = g_new0(double, (2 * MEMORY + 5) * size);
    History history = {.steps = memory + 4 * size,
                       .changes = memory + (4 + MEMORY) * size,
                       .scratch = memory + (4 + 2 * MEMORY) * size,
                       .size = size};
    double *gradient = memory;
    double *direction = memory + size;
    double *trial = memory + 2 * size;
    double *trial_gradient = memory + 3 * size;
    double value = problem.objective(point, gradient, problem.data);
    double first_slope = steepest(gradient, size);
    while (history.count < max_steps) {
        double steepness = steepest(gradient, size);
        if (!(steepness > tolerance))
            break;
        if (!job_check(job, error))
            return false;
        /* Convergence is linear, so the logarithm of the gradient falls about evenly. */
        progress_report(problem.progress,
                        fmax(log(first_slope / steepness) / log(first_slope / tolerance),
                             (double)history.count / (double)max_steps));
        find_direction(problem, &history, gradient, direction);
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
