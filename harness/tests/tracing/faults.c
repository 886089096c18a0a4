/* `faults NAME [mended]` has one of the faults that the trace finds, or its cure.
 * Tests find a construct by the comment on the line before it. */
#include <dlfcn.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { N = 1 << 18, STEPS = 10, SIDE = 512, PRIVATE = 5000, LARGE = 8 << 20, ROUNDS = 100000 };

enum { UPLOADS = 24 }; /* which take a good share of a run, even with the time to open a GPU */

static bool mended;

static void add(double *to, const double *from, int device) {
    // add
#pragma omp target teams distribute parallel for simd map(to : from[ : N]) map(tofrom : to[ : N])  \
    device(device)
    for (int i = 0; i < N; i++) {
        to[i] += from[i] + 1;
    }
}

static void fallback(double *a, double *b) {
    add(a, b, mended ? 0 : omp_get_initial_device());
    b[0] = a[0] = -1;
    add(a, b, 0);
}

static void steps(double *a, double *b) {
    for (int step = 0; step < STEPS; step++) {
        add(a, b, 0);
    }
}

static void repeats(double *a, double *b) {
    if (!mended) {
        steps(a, b);
        return;
    }
    // around
#pragma omp target data map(to : b[ : N]) map(tofrom : a[ : N])
    steps(a, b);
}

static double *pinned(size_t bytes) {
    void *memory = NULL;
    int (*allocate)(void **, size_t) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAllocHost_v2");
    if (!allocate || allocate(&memory, bytes) != 0) {
        abort();
    }
    return memset(memory, 0, bytes);
}

static void pageable(double *a, double *b) {
    add(a, b, 0);
    double *large = mended ? pinned(LARGE * sizeof *large) : calloc(LARGE, sizeof *large);
#pragma omp target data map(alloc : large[ : LARGE])
    for (int step = 0; step < UPLOADS; step++) {
        large[step] = 1;
        // upload
#pragma omp target update to(large[ : LARGE])
    }
}

static void with_private_row(const double *x, double *y, int device) {
    // private
#pragma omp target teams distribute parallel for simd map(to : x[ : N]) map(from : y[ : N])        \
    device(device)
    for (int cell = 0; cell < N; cell++) {
        double row[PRIVATE], sum = 0;
        for (int k = 0; k < SIDE; k++) {
            row[(cell + k) % PRIVATE] = x[cell / SIDE * SIDE + k];
        }
        for (int k = 0; k < SIDE; k++) {
            sum += row[(cell + k) % PRIVATE] * x[k * SIDE + cell % SIDE];
        }
        y[cell] = sum;
    }
}

static void with_no_row(const double *x, double *y, int device) {
#pragma omp target teams distribute parallel for simd map(to : x[ : N]) map(from : y[ : N])        \
    device(device)
    for (int cell = 0; cell < N; cell++) {
        double sum = 0;
        for (int k = 0; k < SIDE; k++) {
            sum += x[cell / SIDE * SIDE + k] * x[k * SIDE + cell % SIDE];
        }
        y[cell] = sum;
    }
}

static void matmul(double *a, double *b) {
    (mended ? with_no_row : with_private_row)(a, b, omp_get_num_devices() - 1);
}

/* Each rank of a job takes the device of its number. */
static void early_map(double *a, double *b) {
    const char *given = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("SLURM_PROCID");
    int rank = (int)strtol(given ? given : "1", NULL, 10);
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    const int device = rank % omp_get_num_devices();
    const int first = mended ? device : omp_get_default_device();
    omp_set_default_device(first);
    // early
#pragma omp target enter data map(to : b[ : N])
    omp_set_default_device(device);
    add(a, b, device);
#pragma omp target exit data map(delete : b[ : N]) device(first)
#ifdef WITH_MPI
    MPI_Finalize();
#endif
}

/* Work enough for a launch of milliseconds. */
static double settled(double x) {
    for (int round = 0; round < ROUNDS; round++) {
        x = 0.5 * x + 1;
    }
    return x;
}

static void settle(double *a) {
#pragma omp target teams distribute parallel for simd map(tofrom : a[ : N])
    for (int i = 0; i < N; i++) {
        a[i] = settled(a[i]);
    }
}

static void narrow(double *a, double *b) {
    (void)b;
    if (mended) {
        settle(a);
        return;
    }
    // narrow
#pragma omp target teams distribute parallel for simd num_teams(2) map(tofrom : a[ : N])
    for (int i = 0; i < N; i++) {
        a[i] = settled(a[i]);
    }
}

static void no_simd(double *a, double *b) {
    (void)b;
    if (mended) {
        settle(a);
        return;
    }
    // no simd
#pragma omp target teams distribute parallel for map(tofrom : a[ : N])
    for (int i = 0; i < N; i++) {
        a[i] = settled(a[i]);
    }
}

static void growing(double *a, double *b) {
    (void)a;
    double *kept = calloc((size_t)STEPS * N, sizeof *kept);
#pragma omp target data map(to : b[ : N])
    for (int step = 0; step < STEPS; step++) {
        double *part = kept + (size_t)step * N;
        // each step
#pragma omp target enter data map(to : part[ : N])
        add(part, b, 0);
        if (mended) {
#pragma omp target exit data map(release : part[ : N])
        }
    }
    free(kept);
}

static void unfreed(double *a, double *b) {
    for (int step = 0; step < STEPS; step++) {
        memset(a, step, N * sizeof *a);
        memset(b, step, N * sizeof *b);
        // unfreed
        void *memory = omp_target_alloc(N, 0);
        // by hand
        omp_target_memcpy(memory, b, N, 0, 0, 0, omp_get_initial_device());
        add(a, b, 0);
        if (mended) {
            omp_target_free(memory, 0);
        }
    }
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*run)(double *a, double *b);
    } faults[] = {{"fallback", fallback}, {"repeats", repeats},     {"pageable", pageable},
                  {"matmul", matmul},     {"early-map", early_map}, {"narrow", narrow},
                  {"no-simd", no_simd},   {"growing", growing},     {"unfreed", unfreed}};
    mended = argc > 2;
    static double a[N], b[N];
    for (size_t i = 0; argc > 1 && i < sizeof faults / sizeof *faults; i++) {
        if (strcmp(argv[1], faults[i].name) == 0) {
            faults[i].run(a, b);
            return 0;
        }
    }
    return 2;
}
