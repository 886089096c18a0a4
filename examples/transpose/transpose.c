/* Transposes an n x n matrix. Neighbouring threads can't both read and write neighbouring elements,
 * so the order in which they take the elements decides the speed. */
#include <offbench.h>

enum { TILE = 8 }; /* doubles in a cache line of 64 bytes */

/* A variant and its control are set up at once, so each keeps its arrays in its own c->data. */
struct matrices {
    double *in, *out, *expected;
};

static void by_rows(struct bench_case *c) {
    const struct matrices *matrices = c->data;
    const int64_t n = c->size.n;
    double *in = matrices->in, *out = matrices->out;
    struct proof *proof = &c->proof;
#pragma omp target teams distribute parallel for collapse(2) device(c->device.number)              \
    map(to : in[ : n * n]) map(from : out[ : n * n]) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) {
            if (i == 0 && j == 0) {
                RECORD_PROOF(proof);
            }
            out[j * n + i] = in[i * n + j];
        }
    }
}

/* Neighbouring threads share a tile, so they use whole cache lines of both matrices. */
static void by_tiles(struct bench_case *c) {
    const struct matrices *matrices = c->data;
    const int64_t n = c->size.n, tiles = (n + TILE - 1) / TILE;
    double *in = matrices->in, *out = matrices->out;
    struct proof *proof = &c->proof;
#pragma omp target teams distribute parallel for collapse(3) device(c->device.number)              \
    map(to : in[ : n * n]) map(from : out[ : n * n]) map(proof[ : 1])
    for (int64_t down = 0; down < tiles; down++) {
        for (int64_t across = 0; across < tiles; across++) {
            for (int64_t k = 0; k < TILE * TILE; k++) {
                const int64_t i = down * TILE + k / TILE, j = across * TILE + k % TILE;
                if (i == 0 && j == 0) {
                    RECORD_PROOF(proof);
                }
                if (i < n && j < n) {
                    out[j * n + i] = in[i * n + j];
                }
            }
        }
    }
}

static void set_up(struct bench_case *c) {
    struct matrices *matrices = c->data;
    const int64_t n = c->size.n;
    matrices->in = case_array(c, ARRAY_INPUT, n * n); /* random */
    matrices->out = case_array(c, ARRAY_OUTPUT, n * n);
    matrices->expected = case_array(c, ARRAY_ON_HOST, n * n);
    for (int64_t k = 0; k < n * n; k++) {
        matrices->expected[k] = matrices->in[k % n * n + k / n];
    }
}

/* Nothing is computed, so there is no tolerance. */
static struct check check(struct bench_case *c) {
    const struct matrices *matrices = c->data;
    return check_close(F64, matrices->out, matrices->expected, c->size.n * c->size.n, 0);
}

static double bytes(const struct bench_case *c) {
    return 2.0 * sizeof(double) * (double)c->size.n * (double)c->size.n;
}

static const struct variant variants[] = {
    {.name = "rows", .summary = "row by row", .launch = by_rows, .role = ROLE_PLAIN},
    {.name = "tiles", .summary = "tile by tile", .launch = by_tiles, .role = ROLE_STANDARD},
    {0},
};
static const struct metric metrics[] = {METRIC_GBPS(bytes), {0}};

static const struct benchmark transpose = {
    .name = "transpose",
    .purpose = "Transposes an n x n matrix.",
    .default_sizes = "1024",
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct matrices),
    .set_up = set_up,
    .check = check,
    .control = "rows", /* sampled in turns with `tiles`, so that noise slows both alike */
};

int main(int argc, char **argv) {
    return offbench_main(&transpose, argc, argv);
}
