/* What a kernel needs to run in a program of its own. Each bench/NAME/alone/main.c follows a
 * `plain` or `standard` kernel's text and this, and is given these macros:
 *
 *     CALLED    the kernel's name
 *     SIZES     its sides, such as 512, 512, 512
 *     IS_...    a macro for its variant, such as IS_STANDARD, and one for each flag's value
 */
#include <dlfcn.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAUNCHES = 11 };
#define WARM_UP_SECONDS 0.05

static const int64_t sizes[] = {SIZES};
static double seconds[LAUNCHES];

/* As in the suite, the host polls for an NVIDIA GPU. Asleep, it would add to each time. */
static void poll_while_waiting(void) {
    enum { CU_CTX_SCHED_SPIN = 1 };
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    int (*set_flags)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuCtxSetFlags") : NULL;
    if (set_flags) {
        set_flags(CU_CTX_SCHED_SPIN);
    }
}

/* A warm-up loads the code, and then raises the clocks. */
#define TIMED(call)                                                                                \
    {                                                                                              \
        call;                                                                                      \
        poll_while_waiting();                                                                      \
        for (const double start = omp_get_wtime(); omp_get_wtime() - start < WARM_UP_SECONDS;) {   \
            call;                                                                                  \
        }                                                                                          \
        for (int launch = 0; launch < LAUNCHES; launch++) {                                        \
            const double start = omp_get_wtime();                                                  \
            call;                                                                                  \
            seconds[launch] = omp_get_wtime() - start;                                             \
        }                                                                                          \
    }

static inline void *required(void *memory) {
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

static inline real *reals(int64_t count) {
    return required(calloc((size_t)count + 1, sizeof(real)));
}

/* In [0, 1). */
static inline double fraction(uint64_t index) {
    index = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    index = (index ^ index >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return (double)(index >> 40) / (1 << 24);
}

/* Small whole numbers of either sign, which add up exactly in any order. */
static inline real *whole_numbers(int64_t count, uint64_t seed) {
    real *array = reals(count);
    for (int64_t i = 0; i < count; i++) {
        array[i] = (real)((int)(8 * fraction((seed << 40) + (uint64_t)i)) * 2 - 7);
    }
    return array;
}

static inline void *on_device(const void *array, int64_t count, size_t size) {
    const int device = omp_get_default_device();
    void *there = required(omp_target_alloc(((size_t)count + 1) * size, device));
    omp_target_memcpy(there, (void *)array, (size_t)count * size, 0, 0, device,
                      omp_get_initial_device());
    return there;
}

/* On the device, with NaN in every element. */
static inline real *unset(int64_t count) {
    real *array = reals(count);
    for (int64_t i = 0; i < count; i++) {
        array[i] = NAN;
    }
    real *there = on_device(array, count, sizeof *array);
    free(array);
    return there;
}

static inline void *fetched(void *there, int64_t count, size_t size) {
    void *array = required(calloc((size_t)count, size));
    omp_target_memcpy(array, there, (size_t)count * size, 0, 0, omp_get_initial_device(),
                      omp_get_default_device());
    return array;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Prints the median time only if nothing was wrong. Returns the exit code. */
static int conclude(int64_t wrong) {
    int on_host = 1;
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    if (wrong) {
        printf("wrong: %lld of the results differ from the host's\n", (long long)wrong);
        return 1;
    }
    qsort(seconds, LAUNCHES, sizeof *seconds, by_value);
    printf("ok: %.1f us on %s\n", 1e6 * seconds[LAUNCHES / 2], on_host ? "the host" : "a device");
    return 0;
}
