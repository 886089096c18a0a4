/* C (m x n) = A (m x k) B (k x n), row-major. The pointers are the host's.
 *
 *     for each i, j and l
 *         c[i][j] += a[i][l] * b[l][j];
 *
 * Shared tiles as before, but each thread keeps a block of C in registers, so that one read of team
 * memory feeds many sums. The next tiles are fetched while the current ones are multiplied. This is
 * as far as standard OpenMP goes. */
#include <stdbool.h>

#include "offbench_kernel.h"

/* GCC gives a kernel 1 KiB of stack, which a body that spills many registers overruns. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER)
#define STACK_IS_SMALL 1
#else
#define STACK_IS_SMALL 0
#endif

enum {
    VECTOR = 16 / sizeof(real), /* the most that a thread moves in one access */
    /* A thread's block: 128 registers of sums in either type, or half that on a small stack. */
    ROWS = 8,
    COLUMNS = (STACK_IS_SMALL ? 2 : 4) * VECTOR,
    THREADS_DOWN = 16, /* four warps a team, so that two teams fit a multiprocessor's registers */
    THREADS_ACROSS = 8,
    THREADS = THREADS_DOWN * THREADS_ACROSS,
    TILE_M = ROWS * THREADS_DOWN,
    TILE_N = COLUMNS * THREADS_ACROSS,
    TILE_K = 8,
    A_VECTORS = TILE_M * TILE_K / VECTOR / THREADS, /* that each thread copies */
    B_VECTORS = TILE_K * TILE_N / VECTOR / THREADS,
    /* Given all of a tile's steps at once in f64, the assembler runs out of registers. */
    STEPS = sizeof(real) == 4 ? TILE_K : 2,
};

struct vector {
    _Alignas(16) real at[VECTOR];
};

/* A is kept transposed, so that a thread's rows are neighbours. Padding spreads it over the banks.
 */
struct tiles {
    _Alignas(16) real a[TILE_K][TILE_M + VECTOR];
    struct vector b[TILE_K][TILE_N / VECTOR];
};

struct share {
    struct vector a[A_VECTORS], b[B_VECTORS];
};

/* The operands as seen from a tile's corner, and how much of the tile lies inside C. */
struct view {
    const real *a, *b;
    real *c;
    int64_t n, k;
    int rows, columns;
};

/* Reads the vector at (row, column) of a matrix with `rows` x `columns` left, and zeroes beyond. */
static inline __attribute__((always_inline)) struct vector read_vector(const real *matrix,
                                                                       int64_t stride, unsigned row,
                                                                       unsigned column, int rows,
                                                                       int columns, bool whole) {
    const real *from = matrix + row * stride + column;
    if (whole) {
        return *(const struct vector *)from;
    }
    struct vector vector;
#pragma GCC unroll 16
    for (int e = 0; e < VECTOR; e++) {
        vector.at[e] = (int)row < rows && (int)column + e < columns ? from[e] : 0;
    }
    return vector;
}

static inline __attribute__((always_inline)) struct share fetch(struct view v, unsigned thread,
                                                                int64_t depth, bool whole) {
    const int steps = (int)smaller(v.k - depth, TILE_K);
    struct share share;
#pragma GCC unroll 16
    for (unsigned r = 0; r < A_VECTORS; r++) {
        const unsigned e = (thread + r * THREADS) * VECTOR;
        share.a[r] = read_vector(v.a + depth, v.k, e / TILE_K, e % TILE_K, v.rows, steps, whole);
    }
#pragma GCC unroll 16
    for (unsigned r = 0; r < B_VECTORS; r++) {
        const unsigned e = (thread + r * THREADS) * VECTOR;
        share.b[r] =
            read_vector(v.b + depth * v.n, v.n, e / TILE_N, e % TILE_N, steps, v.columns, whole);
    }
    return share;
}

static inline __attribute__((always_inline)) void deposit(struct tiles *tiles, unsigned thread,
                                                          struct share share) {
#pragma GCC unroll 16
    for (unsigned r = 0; r < A_VECTORS; r++) {
#pragma GCC unroll 16
        for (unsigned l = 0; l < VECTOR; l++) {
            const unsigned e = (thread + r * THREADS) * VECTOR;
            tiles->a[e % TILE_K + l][e / TILE_K] = share.a[r].at[l];
        }
    }
#pragma GCC unroll 16
    for (unsigned r = 0; r < B_VECTORS; r++) {
        const unsigned e = (thread + r * THREADS) * VECTOR;
        tiles->b[e / TILE_N][e % TILE_N / VECTOR] = share.b[r];
    }
}

/* Where element `index` of a thread's rows or columns lies: its vectors interleave with the
 * others'.
 */
static inline __attribute__((always_inline)) int spread(int index, int position, int positions) {
    return (index / VECTOR * positions + position) * VECTOR + index % VECTOR;
}

/* Computes the block of thread `role`. With a full team, `me` is `role` and `team_size` is THREADS.
 */
static inline __attribute__((always_inline)) void multiply_block(struct view v,
                                                                 struct tiles tiles[2],
                                                                 unsigned role, unsigned me,
                                                                 unsigned team_size, bool whole) {
    const int down = role / THREADS_ACROSS % THREADS_DOWN, across = role % THREADS_ACROSS;
    real sum[ROWS][COLUMNS] = {{0}};
    for (unsigned thread = me; thread < THREADS; thread += team_size) {
        deposit(&tiles[0], thread, fetch(v, thread, 0, whole));
    }
    int now = 0;
    for (int64_t depth = 0; depth < v.k; depth += TILE_K, now = !now) {
#pragma omp barrier
        const int64_t next =
            depth + TILE_K < v.k ? depth + TILE_K : depth; /* a branch costs more */
        const struct share share = fetch(v, me, next, whole);
#pragma GCC unroll STEPS
        for (int l = 0; l < TILE_K; l++) {
            /* Down one column and up the next: each product shares a register with the last. */
#pragma GCC unroll 16
            for (int j = 0; j < COLUMNS; j++) {
#pragma GCC unroll 16
                for (int along = 0; along < ROWS; along++) {
                    const int i = j % 2 ? ROWS - 1 - along : along;
                    sum[i][j] +=
                        tiles[now].a[l][spread(i, down, THREADS_DOWN)] *
                        tiles[now].b[l][j / VECTOR * THREADS_ACROSS + across].at[j % VECTOR];
                }
            }
        }
        deposit(&tiles[!now], me, share);
        for (unsigned absent = me + team_size; absent < THREADS; absent += team_size) {
            deposit(&tiles[!now], absent, fetch(v, absent, next, whole));
        }
    }
#pragma omp barrier
#pragma GCC unroll 16
    for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 16
        for (int j = 0; j < COLUMNS; j++) {
            const int y = spread(i, down, THREADS_DOWN), x = spread(j, across, THREADS_ACROSS);
            if (role < THREADS && y < v.rows && x < v.columns) {
                v.c[y * v.n + x] = sum[i][j];
            }
        }
    }
}

KERNEL(matmul_blocked, int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c) {
    const int64_t across = divide_up(n, TILE_N), count = divide_up(m, TILE_M) * across;
#pragma omp target teams map(to : a[ : m * k], b[ : k * n]) map(from : c[ : m * n])                \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(count))                                                    \
    thread_limit(smaller(SUITE_THREADS(THREADS), THREADS))
    {
        struct tiles tiles[2]; /* Declared here, on the chip. */
#pragma omp parallel
        {
            const unsigned me = omp_get_thread_num(), team_size = omp_get_num_threads();
            const bool aligned = ((uintptr_t)a | (uintptr_t)b) % sizeof(struct vector) == 0 &&
                                 n % VECTOR == 0 && k % TILE_K == 0;
            for (int64_t tile = omp_get_team_num(); tile < count; tile += omp_get_num_teams()) {
                const int64_t row = tile / across * TILE_M, column = tile % across * TILE_N;
                const struct view view = {a + row * k,
                                          b + column,
                                          c + row * n + column,
                                          n,
                                          k,
                                          (int)smaller(m - row, TILE_M),
                                          (int)smaller(n - column, TILE_N)};
                if (team_size == THREADS && aligned && view.rows == TILE_M &&
                    view.columns == TILE_N) {
                    multiply_block(view, tiles, me % THREADS, me % THREADS, THREADS, true);
                    continue;
                }
                /* One pass, unless the runtime granted fewer threads: then each plays several
                 * roles. */
                for (unsigned first = 0; first < THREADS; first += team_size) {
                    multiply_block(view, tiles, first + me, me, team_size, false);
                }
            }
            SUITE_PROOF(me == 0 && omp_get_team_num() == 0);
        }
    }
}
