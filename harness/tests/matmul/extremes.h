/* Inputs that a product with fewer bits or a narrower range would get wrong. For typed files. */
#include <math.h>

#include "bench/matmul/product/product.h"
#include "common/base/random.h"
#include "common/base/real.h"

/* Terms span 2^80 within a sum. Some of A is subnormal, and some of A and B is infinite or NaN. */
static void make_extreme(const struct product *p) {
    const struct shape s = p->shape;
    real *a = p->a, *b = p->b;
    for (int64_t e = 0; e < s.m * s.k; e++) {
        const int spread = (int)(random_bits(1, (uint64_t)e) % 41);
        a[e] = (real)ldexp(a[e], e % s.k % 3 ? spread : spread - 140);
    }
    for (int64_t e = 0; e < s.k * s.n; e++) {
        const int spread = (int)(random_bits(2, (uint64_t)e) % 41);
        b[e] = (real)ldexp(b[e], e / s.n % 3 ? -spread : 125 - spread);
    }
    a[s.k - 1] = INFINITY, a[(s.m - 1) * s.k] = NAN;
    b[(s.k - 1) * s.n + 1] = -INFINITY, b[s.n - 1] = 0;
}

/* The worst error in epsilons of the sum of the terms' sizes. It is infinite unless every element
 * that should be infinite or NaN is so, and no other. */
static double worst_extreme_error(const struct product *p) {
    const struct shape s = p->shape;
    const real *a = p->a, *b = p->b, *c = p->c;
    double worst = 0;
    for (int64_t e = 0; e < s.m * s.n; e++) {
        long double sum = 0, size = 0;
        for (int64_t l = 0; l < s.k; l++) {
            const long double term = (long double)a[e / s.n * s.k + l] * b[l * s.n + e % s.n];
            sum += term, size += fabsl(term);
        }
        const bool is_alike = isnan(sum) ? isnan(c[e]) : isinf(sum) ? c[e] == sum : isfinite(c[e]);
        const double error = isfinite(sum) ? (double)(fabsl(c[e] - sum) / size) : 0;
        worst = is_alike ? fmax(worst, error / element_epsilon(p->type)) : INFINITY;
    }
    return worst;
}
