#include "harness/stats/distribution.h"

#include <math.h>

/* Beyond this, t and the normal distribution agree to more digits than lgamma would leave. */
static const double normal_from_freedom = 1e7;

static double away_from_zero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The continued fraction of the incomplete beta function, by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
    double numerator = 1;
    double denominator = 1 / away_from_zero(1 - (a + b) * x / (a + 1));
    double result = denominator;
    for (int term = 2; term < 20000; term++) {
        int half = term / 2;
        double m = half;
        double coefficient = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                                      : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        denominator = 1 / away_from_zero(1 + coefficient * denominator);
        numerator = away_from_zero(1 + coefficient / numerator);
        result *= numerator * denominator;
        if (term % 2 && fabs(numerator * denominator - 1) < 1e-14)
            break;
    }
    return result;
}

static double log_density(double t, double freedom)
{
    if (freedom > normal_from_freedom)
        return -t * t / 2 - log(2 * M_PI) / 2;
    int sign;
    return lgamma_r((freedom + 1) / 2, &sign) - lgamma_r(freedom / 2, &sign) -
           log(freedom * M_PI) / 2 - (freedom + 1) / 2 * log1p(t * t / freedom);
}

static double positive_tail(double t, double freedom)
{
    if (freedom > normal_from_freedom || isinf(t * t))
        return erfc(t / M_SQRT2) / 2;
    double a = freedom / 2;
    double x = freedom / (freedom + t * t);
    double front = t * exp(log_density(t, freedom));
    /* Each form converges quickly on its own side of the beta distribution's bulk. */
    if (x < (a + 1) / (a + 2.5))
        return front * beta_fraction(a, 0.5, x) / freedom;
    return 0.5 - front * beta_fraction(0.5, a, t * t / (freedom + t * t));
}

double stats_t_tail(double t, double freedom)
{
    if (isnan(t) || !(freedom > 0))
        return NAN;
    return t < 0 ? 1 - positive_tail(-t, freedom) : positive_tail(t, freedom);
}

/* The normal quantile by Abramowitz and Stegun's 26.2.22, then two terms of their 26.7.5. */
static double first_guess(double tail, double freedom)
{
    double u = sqrt(-2 * log(tail));
    double z = fmax(u - (2.30753 + 0.27061 * u) / (1 + (0.99229 + 0.04481 * u) * u), 0.01);
    double square = z * z;
    return z * (1 + (square + 1) / (4 * freedom) +
                ((5 * square + 16) * square + 3) / (96 * freedom * freedom));
}

/* Newton's method on log(tail) against log(t), which is concave: from any start it overshoots at
 * most once, and then closes in from above. */
static double positive_critical(double tail, double freedom)
{
    double t = first_guess(tail, freedom);
    for (int round = 0; round < 200; round++) {
        double found = positive_tail(t, freedom);
        if (found <= 0) {
            t *= 0.75;
            continue;
        }
        double step = log(found / tail) * found / (t * exp(log_density(t, freedom)));
        t *= exp(fmin(step, 1));
        if (fabs(step) < 1e-6)
            break;
    }
    return t;
}

double stats_t_critical(double tail, double freedom)
{
    if (!(tail > 0 && tail < 1 && freedom > 0))
        return NAN;
    if (tail == 0.5)
        return 0;
    return tail > 0.5 ? -positive_critical(1 - tail, freedom) : positive_critical(tail, freedom);
}
