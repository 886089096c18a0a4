/* `wrong FAULT|all [mended]`: a fault in mapping, or its cure. A comment marks the line to be
 * named. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1000 };
static int mended;
static double fixed[N];

#pragma omp declare target
double weights[N];
#pragma omp end declare target

struct field {
    int count;
    double *unused, *cells;
};

static double sum_of(const double *a) {
    double sum = 0;
    for (int i = 0; i < N; i++) {
        sum += a[i];
    }
    return sum;
}

static void copy(double *to, const double *from) {
    // copy
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) {
        to[i] = from[i] + 1;
    }
}

static double argument(double *a, double *b) {
#pragma omp target enter data map(to : a[ : N]) if (mended)
#pragma omp target data map(from : b[ : N])
    copy(b, a);
    return sum_of(b);
}

static double member(double *a, double *b) {
    struct field f = {N, b, a};
#pragma omp target enter data map(to : f)
#pragma omp target enter data map(to : f.cells[ : N]) if (mended)
    double sum = 0;
    // member
#pragma omp target map(sum)
    for (int i = 0; i < f.count; i++) {
        sum += f.cells[i];
    }
#pragma omp target exit data map(release : f.cells[ : N]) if (mended)
#pragma omp target exit data map(delete : f)
    return sum;
}

static double private_member(double *a, double *b) {
    struct field f = {N, b, a};
    double sum = 0;
#pragma omp target data map(to : a[ : N]) use_device_ptr(a)
    {
        f.cells = mended ? a : f.cells;
        // private member
#pragma omp target map(sum) firstprivate(f)
        for (int i = 0; i < f.count; i++) {
            sum += f.cells[i];
        }
    }
    return sum;
}

static double unsent(double *a, double *b) {
#pragma omp target data map(to : a[ : N]) map(from : b[ : N])
    for (int step = 0; step < 3; step++) {
        a[N / 2] = step;
#pragma omp target update to(a[N / 2 : 1]) if (mended)
        copy(b, a);
    }
    return sum_of(b);
}

static double declared(double *a, double *b) {
    memcpy(weights, a, sizeof weights);
#pragma omp target update to(weights) if (mended)
    // declared
#pragma omp target map(from : b[ : N])
    for (int i = 0; i < N; i++) {
        b[i] = weights[i];
    }
    return sum_of(b);
}

static double unfetched(double *a, double *b) {
    double early = 0;
#pragma omp target data map(to : a[ : N]) map(from : b[ : N])
    {
        copy(b, a);
#pragma omp target update from(b[ : N]) if (mended)
        early = b[1];
    }
    return early + sum_of(b);
}

static double dropped(double *a, double *b) {
#pragma omp target enter data map(to : a[ : N], b[ : N])
    copy(b, a);
#pragma omp target update from(b[ : N]) if (mended)
    // dropped
#pragma omp target exit data map(delete : a[ : N], b[ : N])
    return sum_of(b);
}

static double scalar(double *a, double *b) {
    double last = b[0];
#pragma omp target data map(to : a[ : N]) map(last)
    if (mended) {
#pragma omp target map(last)
        last = a[N - 1];
    } else {
        // scalar
#pragma omp target
        last = a[N - 1];
    }
    return last;
}

static double unset(double *a, double *b) {
#pragma omp target data map(alloc : a[ : N]) map(from : b[ : N])
    {
#pragma omp target update to(a[ : mended ? N : N - 1])
        copy(b, a);
    }
    return sum_of(b);
}

static double overwritten(double *a, double *b) {
    const int count = mended ? N : N - 2;
    // overwritten
#pragma omp target map(from : a[ : N])
    for (int i = 0; i < count; i++) {
        a[i] = 2;
    }
    return sum_of(a) + b[0];
}

static double long_section(double *a, double *b) {
    double sum = b[0];
    // long section
#pragma omp target map(to : a[ : mended ? N : N + 1]) map(sum)
    sum += a[1];
    return sum;
}

static double long_static(double *a, double *b) {
    double sum = a[1] + b[0], *c = fixed;
    // long static
#pragma omp target map(to : c[1 : mended ? N - 1 : N]) map(sum)
    sum += c[1] + 1;
    return sum;
}

static double reads_past(double *a, double *b) {
#pragma omp target data map(to : a[ : mended ? N : N - 1]) map(from : b[ : N])
    copy(b, a);
    return sum_of(b);
}

static double writes_past(double *a, double *b) {
#pragma omp target data map(to : a[ : N]) map(b[ : mended ? N : N - 100])
    copy(b, a);
    return sum_of(b);
}

static double writes_before(double *a, double *b) {
    const int first = !mended;
    // writes before
#pragma omp target map(a[first : N - first])
    for (int i = 0; i < N; i++) {
        a[i] = 2;
    }
    return sum_of(a) + b[0];
}

static double partly_present(double *a, double *b) {
    // half
#pragma omp target enter data map(to : a[ : mended ? N : N / 2])
    // whole
#pragma omp target data map(to : a[ : N]) map(from : b[ : N])
    copy(b, a);
    return sum_of(b);
}

static double far_index(double *a, double *b) {
    const long far = mended ? 0 : 1L << 44;
#pragma omp target data map(to : a[ : N]) map(from : b[ : N])
    {
        copy(b, a);
        // far
#pragma omp target
        b[far] = 1;
    }
    return sum_of(b);
}

static double on_host(double *a, double *b) {
    // before the host
#pragma omp target data map(to : a[ : N]) map(from : b[ : N])
    copy(b, a);
    if (!mended) {
        abort();
    }
    return sum_of(b);
}

#define FAULT(name) {#name, name}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        double (*run)(double *a, double *b);
    } faults[] = {FAULT(argument),    FAULT(member),         FAULT(private_member),
                  FAULT(unsent),      FAULT(declared),       FAULT(unfetched),
                  FAULT(dropped),     FAULT(scalar),         FAULT(unset),
                  FAULT(overwritten), FAULT(long_section),   FAULT(long_static),
                  FAULT(reads_past),  FAULT(writes_past),    FAULT(writes_before),
                  FAULT(far_index),   FAULT(partly_present), FAULT(on_host)};
    double *a = malloc(N * sizeof *a), *b = calloc(N, sizeof *b);
    mended = argc > 2;
    for (size_t i = 0; argc > 1 && i < sizeof faults / sizeof *faults; i++) {
        for (int at = 0; at < N; at++) {
            a[at] = at + 0.5;
        }
        if (strcmp(argv[1], faults[i].name) == 0 || strcmp(argv[1], "all") == 0) {
            printf("%s %.3f\n", faults[i].name, faults[i].run(a, b));
#pragma omp target exit data map(delete : a[ : 1])
        }
    }
    free(a);
    free(b);
    return 0;
}
