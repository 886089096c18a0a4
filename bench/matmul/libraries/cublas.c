#include "bench/matmul/libraries/cublas.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/message.h"
#include "common/base/text.h"
#include "common/vendor/library.h"

/* Values of cublasStatus_t, cublasOperation_t and cublasMath_t. */
enum { SUCCESS = 0, NOT_TRANSPOSED = 0, DEFAULT_MATH = 0 };
enum { MAJOR, MINOR, PATCH, VERSION_PARTS }; /* libraryPropertyType */
enum { FILE_COUNT = 5, TRIAL_SIDE = 8 };

typedef struct cublas_handle *handle;
typedef int gemm(handle, int, int, int m, int n, int k, const void *alpha, const void *a, int lda,
                 const void *b, int ldb, const void *beta, void *c, int ldc);
typedef int batched_gemm(handle, int, int, int m, int n, int k, const void *alpha, const void *a,
                         int lda, long long a_stride, const void *b, int ldb, long long b_stride,
                         const void *beta, void *c, int ldc, long long c_stride, int count);

/* One of the files that may hold a cuBLAS. It stays loaded: a node's GPUs may need different ones.
 */
struct release {
    struct library library;
    int version[VERSION_PARTS];
    int (*create)(handle *);
    int (*destroy)(handle);
    int (*property)(int, int *);
    int (*set_math_mode)(handle, int);
    gemm *multiply[ELEMENT_COUNT];
    batched_gemm *multiply_batch[ELEMENT_COUNT];
};
static struct release releases[FILE_COUNT];

/* What works in one context. One choice is kept, since cases run device by device. */
static struct {
    cuda_context context;
    const struct release *release; /* NULL if none does, and then `problem` says why */
    handle handle;
    char problem[400];
} chosen;

static void load(struct release *release, const char *file) {
    /* These would let cuBLAS round its inputs or emulate a precision, whatever its math mode. */
    setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
    setenv("CUBLAS_EMULATE_SINGLE_PRECISION", "0", 1);
    setenv("CUBLAS_EMULATE_DOUBLE_PRECISION", "0", 1);

    const struct symbol symbols[] = {
        {"cublasCreate_v2", (void *)&release->create, false},
        {"cublasDestroy_v2", (void *)&release->destroy, false},
        {"cublasGetProperty", (void *)&release->property, false},
        {"cublasSetMathMode", (void *)&release->set_math_mode, false},
        {"cublasSgemm_v2", (void *)&release->multiply[F32], false},
        {"cublasDgemm_v2", (void *)&release->multiply[F64], false},
        {"cublasSgemmStridedBatched", (void *)&release->multiply_batch[F32], true},
        {"cublasDgemmStridedBatched", (void *)&release->multiply_batch[F64], true},
    };
    if (library_load(&release->library, (const char *const[]){file, NULL}, symbols,
                     COUNT_OF(symbols))) {
        for (int part = 0; part < VERSION_PARTS; part++) {
            release->property(part, &release->version[part]);
        }
    }
}

/* The release in that place of the search, newest first, or NULL if it does not load. */
static const struct release *release_at(int index) {
    struct release *release = &releases[index];
    if (!release->library.tried) {
        char in_home[PATH_MAX];
        snprintf(in_home, sizeof in_home, "%s/lib64/libcublas.so", cuda_home());
        const char *const files[FILE_COUNT] = {"libcublas.so.13", "libcublas.so.12",
                                               "libcublas.so.11", "libcublas.so", in_home};
        load(release, files[index]);
    }
    return release->library.handle ? release : NULL;
}

static const struct release *current_release(void) {
    const struct release *release = chosen.release;
    for (int i = 0; i < FILE_COUNT && !release; i++) {
        release = release_at(i);
    }
    return release;
}

const char *cublas_problem(void) {
    if (current_release()) {
        return NULL;
    }
    for (int i = 0; i < FILE_COUNT; i++) { /* a library that is there but unfit says the most */
        if (strstr(releases[i].library.problem, "undefined symbol")) {
            return releases[i].library.problem;
        }
    }
    return releases[0].library.problem;
}

static struct short_text name_of(const struct release *release) {
    const int *version = release ? release->version : (const int[VERSION_PARTS]){0};
    return format_short("cuBLAS %d.%d.%d", version[MAJOR], version[MINOR], version[PATCH]);
}

const char *cublas_version(void) {
    static struct short_text name;
    name = name_of(current_release());
    return name.text;
}

static int multiply(const struct release *release, handle in, enum element type, int m, int n,
                    int k, const void *a, const void *b, void *c) {
    /* cuBLAS is column-major, so it sees each matrix transposed: C' = B' A'. */
    return release->multiply[type](in, NOT_TRANSPOSED, NOT_TRANSPOSED, n, m, k, element_one(type),
                                   b, n, a, k, element_zero(), c, n);
}

/* A cuBLAS with no code for the GPU may start, and fail only when it multiplies. */
static int try_products(const struct release *release, handle in) {
    int (*allocate_on_gpu)(double **, size_t) = cuda_symbol("cuMemAlloc_v2");
    int (*free_on_gpu)(double *) = cuda_symbol("cuMemFree_v2");
    const int side = TRIAL_SIDE, count = side * side;
    double *block = NULL;
    if (allocate_on_gpu(&block, 2 * sizeof *block * count) != CUDA_OK) {
        return SUCCESS; /* a full GPU says nothing against the library */
    }
    int status = multiply(release, in, F32, side, side, side, block, block, block + count);
    if (status == SUCCESS) {
        status = multiply(release, in, F64, side, side, side, block, block, block + count);
    }
    cuda_require(cuda_driver()->CtxSynchronize(), "trying cuBLAS");
    free_on_gpu(block);
    return status;
}

/* CUDA 13 dropped Maxwell, Pascal and Volta, and CUDA 12 Kepler. */
static int oldest_architecture(const struct release *release) {
    return release->version[MAJOR] >= 13 ? 75 : release->version[MAJOR] == 12 ? 50 : 0;
}

/* Makes it the chosen one in the current context, or else says why it can't be. */
static struct short_text try_release(const struct release *release, const struct gpu *gpu) {
    if (gpu->architecture < oldest_architecture(release)) {
        return format_short("%s needs sm_%d", name_of(release).text, oldest_architecture(release));
    }
    handle started = NULL;
    int status = release->create(&started);
    if (status != SUCCESS) {
        return format_short("%s did not start (status %d)", name_of(release).text, status);
    }
    status = release->set_math_mode(started, DEFAULT_MATH);
    status = status == SUCCESS ? try_products(release, started) : status;
    if (status != SUCCESS) {
        release->destroy(started);
        return format_short("%s did not multiply (status %d)", name_of(release).text, status);
    }
    chosen.release = release;
    chosen.handle = started;
    return (struct short_text){""};
}

static void choose(cuda_context context, const struct gpu *gpu) {
    if (chosen.release) {
        cuda_enter(chosen.context);
        chosen.release->destroy(chosen.handle);
        cuda_leave();
    }
    chosen.context = context;
    chosen.release = NULL;
    char reasons[256] = "";
    cuda_enter(context);
    for (int i = 0; i < FILE_COUNT && !chosen.release; i++) {
        const struct release *release = release_at(i);
        if (release && !strstr(reasons, name_of(release).text)) { /* one may have several names */
            append_item(reasons, sizeof reasons, "; ", try_release(release, gpu).text);
        }
    }
    cuda_leave();
    snprintf(chosen.problem, sizeof chosen.problem,
             "no cuBLAS works on this sm_%d GPU: %s. Put one that suits the GPU and its driver on "
             "LD_LIBRARY_PATH",
             gpu->architecture, reasons[0] ? reasons : "none loads");
}

const char *cublas_problem_on(cuda_context context, const struct gpu *gpu) {
    if (context != chosen.context) {
        choose(context, gpu);
    }
    return chosen.release ? NULL : chosen.problem;
}

static void enter_context_of(const void *c) {
    int ordinal = 0;
    cuda_context context = NULL;
    if (!cuda_owner(c, &ordinal, &context)) {
        fail(EXIT_FAILED, "cuBLAS was given matrices that are not in a GPU's memory.");
    }
    if (context != chosen.context) { /* only for a caller that did not ask cublas_problem_on */
        struct gpu gpu;
        cuda_describe(ordinal, &gpu);
        choose(context, &gpu);
    }
    if (!chosen.release) {
        fail(EXIT_FAILED, "%s.", chosen.problem);
    }
    cuda_enter(context);
}

static void wait_and_leave(int status) {
    if (status != SUCCESS) {
        fail(EXIT_FAILED,
             "%s failed with status %d while multiplying. Check that the driver is as new as it.",
             cublas_version(), status);
    }
    cuda_require(cuda_driver()->CtxSynchronize(), "waiting for cuBLAS");
    cuda_leave();
}

void cublas_multiply(enum element type, int64_t m, int64_t n, int64_t k, const void *a,
                     const void *b, void *c) {
    enter_context_of(c);
    wait_and_leave(multiply(chosen.release, chosen.handle, type, (int)m, (int)n, (int)k, a, b, c));
}

void cublas_multiply_batch(enum element type, int64_t count, int side, const void *a, const void *b,
                           void *c) {
    enter_context_of(c);
    batched_gemm *multiply_batch = chosen.release->multiply_batch[type];
    if (!multiply_batch) {
        fail(EXIT_FAILED, "%s has no strided batches.", cublas_version());
    }
    const long long stride = (long long)side * side;
    wait_and_leave(multiply_batch(chosen.handle, NOT_TRANSPOSED, NOT_TRANSPOSED, side, side, side,
                                  element_one(type), b, side, stride, a, side, stride,
                                  element_zero(), c, side, stride, (int)count));
}
