/* Student's t distribution. Degrees of freedom need not be whole, and INFINITY gives the normal
 * distribution. */
#ifndef HARNESS_STATS_DISTRIBUTION_H
#define HARNESS_STATS_DISTRIBUTION_H

/* The probability of a value above t. It keeps its relative precision far into the tail. */
double stats_t_tail(double t, double freedom);
/* The inverse: the value that is exceeded with that probability, which lies between 0 and 1. */
double stats_t_critical(double tail, double freedom);

#endif
