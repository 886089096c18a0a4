// The assignment step of k-means: finds the nearest of 16 centres for each of n points.
#include <offbench.h>

constexpr int CENTRES = 16, DIMENSIONS = 8;

// The same points lie in memory twice: point after point, and dimension after dimension.
enum Layout { BY_POINT, BY_DIMENSION };

static struct {
    double *points[2], *centres;
    int32_t *nearest, *expected;
} arrays;

// With BY_DIMENSION, neighbouring threads read neighbouring elements.
template <Layout layout> static void assign(bench_case *c) {
    const int64_t n = c->size.n;
    double *points = arrays.points[layout], *centres = arrays.centres;
    int32_t *nearest = arrays.nearest;
    auto *proof = &c->proof;
#pragma omp target teams distribute parallel for device(c->device.number) map(proof[ : 1])         \
    map(to : points[ : n * DIMENSIONS], centres[ : CENTRES * DIMENSIONS])                          \
    map(from : nearest[ : n])
    for (int64_t i = 0; i < n; i++) {
        if (i == 0) {
            RECORD_PROOF(proof);
        }
        double least = 0;
        int32_t best = 0;
        for (int k = 0; k < CENTRES; k++) {
            double distance = 0;
            for (int d = 0; d < DIMENSIONS; d++) {
                const double x = points[layout == BY_POINT ? i * DIMENSIONS + d : d * n + i];
                const double step = x - centres[k * DIMENSIONS + d];
                distance += step * step;
            }
            if (k == 0 || distance < least) {
                least = distance;
                best = k;
            }
        }
        nearest[i] = best;
    }
}

template <typename T>
static T *array_of(bench_case *c, array_role role, element type, int64_t count) {
    return static_cast<T *>(case_array_of(c, role, type, count));
}

// Each point is put close to a known centre, which is then the right answer.
static void set_up(bench_case *c) {
    const int64_t n = c->size.n;
    arrays.centres = array_of<double>(c, ARRAY_INPUT, F64, CENTRES * DIMENSIONS); // random
    arrays.points[BY_POINT] = array_of<double>(c, ARRAY_INPUT, F64, n * DIMENSIONS);
    arrays.points[BY_DIMENSION] = array_of<double>(c, ARRAY_INPUT, F64, n * DIMENSIONS);
    arrays.nearest = array_of<int32_t>(c, ARRAY_OUTPUT, ELEMENT_INT32, n);
    arrays.expected = array_of<int32_t>(c, ARRAY_ON_HOST, ELEMENT_INT32, n);
    for (int64_t i = 0; i < n; i++) {
        const int32_t k = arrays.expected[i] = random_bits(c->seed, i) % CENTRES;
        for (int d = 0; d < DIMENSIONS; d++) {
            double &x = arrays.points[BY_POINT][i * DIMENSIONS + d];
            x = arrays.centres[k * DIMENSIONS + d] + x / 1000;
            arrays.points[BY_DIMENSION][d * n + i] = x;
        }
    }
}

static check compare(bench_case *c) {
    return check_close(ELEMENT_INT32, arrays.nearest, arrays.expected, c->size.n, 0);
}

// A subtraction, a multiplication and an addition for each term.
static double operations(const bench_case *c) {
    return 3.0 * CENTRES * DIMENSIONS * c->size.n;
}

static const variant variants[] = {
    {.name = "by-point", .summary = "an array of structures", .launch = assign<BY_POINT>},
    {.name = "by-dimension", .summary = "a structure of arrays", .launch = assign<BY_DIMENSION>},
    {},
};
static const metric metrics[] = {METRIC_GFLOPS(operations), {}};

static const benchmark kmeans = {
    .name = "kmeans",
    .purpose = "Finds the nearest of 16 centres for each of n points in 8 dimensions.",
    .default_sizes = "100000",
    .variants = variants,
    .metrics = metrics,
    .set_up = set_up,
    .check = compare,
};

int main(int argc, char **argv) {
    return offbench_main(&kmeans, argc, argv);
}
