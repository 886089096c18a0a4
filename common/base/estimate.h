/* The median of some samples, and how sure it is. */
#ifndef COMMON_ESTIMATE_H
#define COMMON_ESTIMATE_H

/* A median and its 95% interval. Under six samples there is no such interval: it is their range. */
struct estimate {
    double median, low, high;
    int samples;
};

/* Sorts `values`, of which there is at least one. */
struct estimate estimate_of(double *values, int count);

struct estimate estimate_rate(struct estimate seconds, double work); /* work / seconds */
struct estimate estimate_scaled(struct estimate estimate, double factor);

#endif
