/* Shared tiles as before, but each thread keeps a block of C in registers, so that one read of team
 * memory feeds many sums. The next tiles are fetched while the current ones are multiplied. This is
 * as far as standard OpenMP goes. */
#include <stdbool.h>

#include "bench/matmul/kernel.h"
#include "common/device/vector.h"

enum {
    /* A thread's block: 128 registers of sums in either type, or half that on a small stack. */
    ROWS = 8,
    COLUMNS = (KERNEL_STACK_IS_SMALL ? 2 : 4) * VECTOR,
    THREADS_DOWN = 16, /* four warps a team, so that two teams fit a multiprocessor's registers */
    THREADS_ACROSS = 8,
    THREADS = THREADS_DOWN * THREADS_ACROSS,
    TILE_M = ROWS * THREADS_DOWN,
    TILE_N = COLUMNS * THREADS_ACROSS,
    TILE_K = 8,
    A_VECTORS = TILE_M * TILE_K / VECTOR / THREADS, /* that each thread copies */
    B_VECTORS = TILE_K * TILE_N / VECTOR / THREADS,
};

/* Given all the steps at once in f64, the assembler runs out of registers, and puts off the fetch.
 */
#if REAL_BITS == 32
#define STEPS_UNROLLED UNROLLED_ON_GPU
#else
#define STEPS_UNROLLED UNROLLED_BY(2)
#endif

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

BEGIN_DECLARE_TARGET
/* Reads the vector at (row, column) of a matrix with `rows` x `columns` left, and zeroes beyond. */
ALWAYS_INLINE struct vector read_vector(const real *matrix, int64_t stride, unsigned row,
                                        unsigned column, int rows, int columns, bool whole) {
    const real *from = matrix + row * stride + column;
    if (whole) {
        return *(const struct vector *)from;
    }
    struct vector vector;
    UNROLLED for (int e = 0; e < VECTOR; e++) {
        vector.at[e] = (int)row < rows && (int)column + e < columns ? from[e] : 0;
    }
    return vector;
}

ALWAYS_INLINE struct share fetch(struct view v, unsigned thread, int64_t depth, bool whole) {
    const int steps = (int)smaller(v.k - depth, TILE_K);
    struct share share;
    UNROLLED for (unsigned r = 0; r < A_VECTORS; r++) {
        const unsigned e = (thread + r * THREADS) * VECTOR;
        share.a[r] = read_vector(v.a + depth, v.k, e / TILE_K, e % TILE_K, v.rows, steps, whole);
    }
    UNROLLED for (unsigned r = 0; r < B_VECTORS; r++) {
        const unsigned e = (thread + r * THREADS) * VECTOR;
        share.b[r] =
            read_vector(v.b + depth * v.n, v.n, e / TILE_N, e % TILE_N, steps, v.columns, whole);
    }
    return share;
}

ALWAYS_INLINE void deposit(struct tiles *tiles, unsigned thread, struct share share) {
    UNROLLED for (unsigned r = 0; r < A_VECTORS; r++) {
        UNROLLED for (unsigned l = 0; l < VECTOR; l++) {
            const unsigned e = (thread + r * THREADS) * VECTOR;
            tiles->a[e % TILE_K + l][e / TILE_K] = share.a[r].at[l];
        }
    }
    UNROLLED for (unsigned r = 0; r < B_VECTORS; r++) {
        const unsigned e = (thread + r * THREADS) * VECTOR;
        tiles->b[e / TILE_N][e % TILE_N / VECTOR] = share.b[r];
    }
}

/* Where element `index` of a thread's rows or columns lies: its vectors interleave with the
 * others'.
 */
ALWAYS_INLINE int spread(int index, int position, int positions) {
    return (index / VECTOR * positions + position) * VECTOR + index % VECTOR;
}

/* Computes the block of thread `role`. With a full team, `me` is `role` and `team_size` is THREADS.
 */
ALWAYS_INLINE void multiply_block(struct view v, struct tiles tiles[2], unsigned role, unsigned me,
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
        STEPS_UNROLLED for (int l = 0; l < TILE_K; l++) {
            /* Down one column and up the next: each product shares a register with the last. */
            UNROLLED for (int j = 0; j < COLUMNS; j++) {
                UNROLLED for (int along = 0; along < ROWS; along++) {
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
    UNROLLED for (int i = 0; i < ROWS; i++) {
        UNROLLED for (int j = 0; j < COLUMNS; j++) {
            const int y = spread(i, down, THREADS_DOWN), x = spread(j, across, THREADS_ACROSS);
            if (role < THREADS && y < v.rows && x < v.columns) {
                v.c[y * v.n + x] = sum[i][j];
            }
        }
    }
}
END_DECLARE_TARGET

void TYPED(matmul_blocked)(int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c,
                           int device, int teams, int threads, struct proof *proof) {
    const int64_t across = divide_up(n, TILE_N), count = divide_up(m, TILE_M) * across;
    teams = chosen_or(teams, count);
    threads = (int)smaller(chosen_or(threads, THREADS), THREADS);
#pragma omp target teams device(device) num_teams(teams) thread_limit(threads)                     \
    map(to : a[ : m * k], b[ : k * n]) map(from : c[ : m * n]) map(proof[ : 1])
    {
        struct tiles tiles[2];
        IN_TEAM_MEMORY(tiles)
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
            if (me == 0 && omp_get_team_num() == 0) {
                RECORD_PROOF(proof);
            }
        }
    }
}
