#include "daemon/classify/logistic.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "daemon/classify/learner.h"

/* The loss grows by half of this times each coefficient's squared distance from the guess. */
constexpr double RIDGE = 2.0;

constexpr int PASS_LIMIT = 40;

/* The fit ends when a full step promises to lower the loss by less than this. */
constexpr double TOLERANCE = 1e-3;

typedef struct {
    const Dataset *data;
    const double *inputs;
    size_t width, size; /* the number of weights, and that of all coefficients */
    const double *guess;
    double *gradient;
    double *hessian; /* its lower triangle */
} Problem;

void logistic_predict(const double *coefficients, const double *inputs, size_t width,
                      size_t class_count, double *probabilities)
{
    for (size_t label = 0; label < class_count; label++) {
        probabilities[label] = coefficients[width + label];
        for (size_t i = 0; i < width; i++)
            probabilities[label] += coefficients[i] * inputs[label * width + i];
    }
    probabilities_from_logs(probabilities, class_count);
}

static void add_square(double *matrix, size_t stride, const double *vector, size_t count,
                       double factor)
{
    for (size_t row = 0; row < count; row++)
        for (size_t column = 0; column <= row; column++)
            matrix[row * stride + column] += factor * vector[row] * vector[column];
}

/* The gradient is the inputs' mean under the model less those of the true class, and the Hessian
 * is their covariance. An intercept's input is 1 for its own class. */
static void add_derivatives(const Problem *problem, const double *inputs, size_t actual,
                            const double *probabilities, double *mean)
{
    size_t width = problem->width, size = problem->size;
    memset(mean, 0, width * sizeof *mean);
    for (size_t label = 0; label < problem->data->class_count; label++) {
        const double *own = inputs + label * width;
        double share = probabilities[label], *row = problem->hessian + (width + label) * size;
        add_square(problem->hessian, size, own, width, share);
        for (size_t i = 0; i < width; i++) {
            mean[i] += share * own[i];
            row[i] += share * own[i];
        }
        mean[width + label] = share;
        row[width + label] += share;
    }
    add_square(problem->hessian, size, mean, size, -1);
    for (size_t i = 0; i < size; i++)
        problem->gradient[i] += mean[i] - (i < width ? inputs[actual * width + i] : 0);
    problem->gradient[width + actual]--;
}

/* Returns the loss, and leaves its derivatives in the problem. */
static double survey(const Problem *problem, const double *coefficients)
{
    const Dataset *data = problem->data;
    double loss = 0;
    memset(problem->hessian, 0, problem->size * problem->size * sizeof(double));
    for (size_t i = 0; i < problem->size; i++) {
        double distance = coefficients[i] - problem->guess[i];
        loss += RIDGE * distance * distance / 2;
        problem->gradient[i] = RIDGE * distance;
        problem->hessian[i * problem->size + i] = RIDGE;
    }
    g_autofree double *probabilities = g_new0(double, data->class_count);
    g_autofree double *mean = g_new0(double, problem->size);
    for (size_t i = 0; i < data->example_count; i++) {
        const double *inputs = problem->inputs + i * data->class_count * problem->width;
        logistic_predict(coefficients, inputs, problem->width, data->class_count, probabilities);
        loss -= log(probabilities[data->examples[i].label] + DBL_MIN);
        add_derivatives(problem, inputs, data->examples[i].label, probabilities, mean);
    }
    return loss;
}

/* Cholesky's factor, in place. */
static void factorise(double *matrix, size_t size)
{
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column <= row; column++) {
            double rest = matrix[row * size + column];
            for (size_t i = 0; i < column; i++)
                rest -= matrix[row * size + i] * matrix[column * size + i];
            matrix[row * size + column] =
                row == column ? sqrt(rest) : rest / matrix[column * size + column];
        }
    }
}

/* Solves for Newton's step, and returns the fall in loss that it promises. */
static double find_step(const Problem *problem, double *step)
{
    size_t size = problem->size;
    const double *factor = problem->hessian;
    factorise(problem->hessian, size);
    double promised = 0;
    for (size_t row = 0; row < size; row++) {
        step[row] = -problem->gradient[row];
        for (size_t i = 0; i < row; i++)
            step[row] -= factor[row * size + i] * step[i];
        step[row] /= factor[row * size + row];
        promised += step[row] * step[row] / 2;
    }
    for (size_t row = size; row-- > 0;) {
        for (size_t i = row + 1; i < size; i++)
            step[row] -= factor[i * size + row] * step[i];
        step[row] /= factor[row * size + row];
    }
    return promised;
}

void logistic_fit(const Dataset *data, const double *inputs, size_t width, const atomic_bool *stop,
                  double *coefficients)
{
    size_t size = width + data->class_count, bytes = size * sizeof(double);
    g_autofree double *guess = g_memdup2(coefficients, bytes);
    g_autofree double *gradient = g_new0(double, size);
    g_autofree double *hessian = g_new0(double, size *size);
    g_autofree double *step = g_new0(double, size);
    g_autofree double *trial = g_new0(double, size);
    Problem problem = {data, inputs, width, size, guess, gradient, hessian};
    double least = INFINITY, length = 1;
    for (size_t pass = 0; pass < PASS_LIMIT && !is_stopped(stop); pass++) {
        for (size_t i = 0; i < size; i++)
            trial[i] = coefficients[i] + length * step[i];
        double loss = survey(&problem, trial);
        if (!(loss < least)) {
            length /= 2;
            continue;
        }
        least = loss;
        length = 1;
        memcpy(coefficients, trial, bytes);
        if (find_step(&problem, step) < TOLERANCE)
            break;
    }
}
