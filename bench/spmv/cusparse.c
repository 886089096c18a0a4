#include "bench/spmv/cusparse.h"

#include <limits.h>
#include <math.h>

#include "common/device/copies.h"
#include "common/driver/obstacles.h"
#include "common/vendor/library.h"

/* Values of cusparseStatus_t, cusparseOperation_t, cusparseIndexType_t, cusparseIndexBase_t and
 * cusparseSpMVAlg_t. cudaDataType numbers the real types as `enum element` does. */
enum { SUCCESS = 0, NOT_TRANSPOSED = 0, INDEX_32 = 2, FROM_ZERO = 0, FIRST_CSR_METHOD = 2 };
enum { METHODS = 2, TRIES = 3 };

/* Finding the buffer's size, analysing and multiplying all take these. */
typedef int step(void *handle, int operation, const void *alpha, void *matrix, void *x,
                 const void *beta, void *y, int type, int method, void *buffer_or_size);

static struct {
    struct library library;
    int (*create)(void **handle);
    int (*describe_matrix)(void **matrix, int64_t rows, int64_t columns, int64_t entries,
                           const void *starts, const void *indices, const void *values,
                           int start_type, int index_type, int base, int type);
    int (*describe_vector)(void **vector, int64_t length, void *values, int type);
    int (*destroy)(void *handle), (*destroy_matrix)(void *matrix), (*destroy_vector)(void *vector);
    const char *(*error_text)(int status);
    step *buffer_size, *analyse, *multiply;
} cusparse;

/* Of the one case that is under way. */
static struct {
    void *handle, *x, *y, *matrices[METHODS], *buffers[METHODS];
    int method;
} plan;

const char *obstacle_to_cusparse(const struct bench_case *c) {
    static char reason[300];
    if (!c->device.context) {
        return obstacle_unless_nvidia(c);
    }
    if (!cusparse.library.tried) {
        const struct symbol symbols[] = {
            {"cusparseCreate", (void *)&cusparse.create, false},
            {"cusparseCreateCsr", (void *)&cusparse.describe_matrix, false},
            {"cusparseCreateDnVec", (void *)&cusparse.describe_vector, false},
            {"cusparseDestroy", (void *)&cusparse.destroy, false},
            {"cusparseDestroySpMat", (void *)&cusparse.destroy_matrix, false},
            {"cusparseDestroyDnVec", (void *)&cusparse.destroy_vector, false},
            {"cusparseGetErrorString", (void *)&cusparse.error_text, false},
            {"cusparseSpMV_bufferSize", (void *)&cusparse.buffer_size, false},
            {"cusparseSpMV_preprocess", (void *)&cusparse.analyse, true},
            {"cusparseSpMV", (void *)&cusparse.multiply, false},
        };
        char in_home[PATH_MAX];
        snprintf(in_home, sizeof in_home, "%s/lib64/libcusparse.so", cuda_home());
        const char *const files[] = {"libcusparse.so.12", "libcusparse.so.11", "libcusparse.so",
                                     in_home, NULL};
        library_load(&cusparse.library, files, symbols, COUNT_OF(symbols));
    }
    snprintf(reason, sizeof reason, "needs cuSPARSE: %s", cusparse.library.problem);
    return cusparse.library.handle ? NULL : reason;
}

static int take(step *function, enum element type, int method, void *last) {
    return function(plan.handle, NOT_TRANSPOSED, element_one(type), plan.matrices[method], plan.x,
                    element_zero(), plan.y, (int)type, FIRST_CSR_METHOD + method, last);
}

static int multiply(enum element type, int method) {
    const int status = take(cusparse.multiply, type, method, plan.buffers[method]);
    driver_wait();
    return status;
}

static int prepare_method(const struct bench_case *c, const struct csr *a, int method) {
    size_t bytes = 0;
    int status = cusparse.describe_matrix(&plan.matrices[method], a->rows, a->columns, a->entries,
                                          a->starts, a->indices, a->values, INDEX_32, INDEX_32,
                                          FROM_ZERO, (int)c->type);
    status = status == SUCCESS ? take(cusparse.buffer_size, c->type, method, &bytes) : status;
    plan.buffers[method] = device_allocate(bytes + 1, c->device.number);
    return status == SUCCESS && cusparse.analyse
               ? take(cusparse.analyse, c->type, method, plan.buffers[method])
               : status;
}

static int prepare(const struct bench_case *c, const struct csr *a, void *x, void *y) {
    int status = cusparse.create(&plan.handle);
    status =
        status == SUCCESS ? cusparse.describe_vector(&plan.x, a->columns, x, (int)c->type) : status;
    status =
        status == SUCCESS ? cusparse.describe_vector(&plan.y, a->rows, y, (int)c->type) : status;
    double least = INFINITY;
    for (int method = 0; method < METHODS && status == SUCCESS; method++) {
        status = prepare_method(c, a, method);
        for (int attempt = 0; attempt < TRIES && status == SUCCESS; attempt++) {
            const double start = clock_now();
            status = multiply(c->type, method);
            const double seconds = clock_now() - start;
            plan.method = seconds < least ? method : plan.method;
            least = fmin(least, seconds);
        }
    }
    return status;
}

void cusparse_multiply(struct bench_case *c, const struct csr *a, void *x, void *y) {
    cuda_enter(c->device.context);
    const int unprepared = plan.handle ? SUCCESS : prepare(c, a, x, y);
    const int status = unprepared ? unprepared : multiply(c->type, plan.method);
    cuda_leave();
    if (status != SUCCESS) {
        case_stop(c, unprepared ? SKIPPED : CRASHED, "cuSPARSE failed: %s",
                  cusparse.error_text(status));
    }
}

static void destroy(int (*function)(void *), void *object) {
    if (object) {
        function(object);
    }
}

void cusparse_release(const struct bench_case *c) {
    cuda_enter(c->device.context);
    for (int method = 0; method < METHODS; method++) {
        destroy(cusparse.destroy_matrix, plan.matrices[method]);
        omp_target_free(plan.buffers[method], c->device.number);
    }
    destroy(cusparse.destroy_vector, plan.x);
    destroy(cusparse.destroy_vector, plan.y);
    destroy(cusparse.destroy, plan.handle);
    cuda_leave();
    plan = (__typeof__(plan)){0};
}
