/* The CPU's fast matmul, after Goto and van de Geijn. A and B are packed into strips in the order
 * in which a micro-kernel reads them. A strip of A then stays in the L1 cache while it meets a
 * block of B in L2, and the sums stay in vector registers. */
#include <stdlib.h>
#include <string.h>

#include "bench/matmul/host/micro_kernels.h"
#include "common/base/allocate.h"

enum {
    PANEL_ROWS = 4096,  /* of A, packed at a time and shared by all threads: 8 MiB, for the L3 */
    TASKS_A_THREAD = 4, /* so that a slow core holds the others up for little */
};

/* Copies `count` rows of A into a strip, column by column, and pads it with zeroes. */
static void pack_a(const real *a, int64_t k, int64_t count, int64_t depth, real *strip) {
    for (int64_t l = 0; l < depth; l++) {
        UNROLLED for (int i = 0; i < MOST_ROWS; i++) {
            strip[l * MOST_ROWS + i] = i < count ? a[i * k + l] : 0;
        }
    }
}

/* Copies `width` columns of B into strips of `columns`, and pads the last with zeroes. */
static void pack_b(const real *b, int64_t n, int64_t width, int64_t depth, int columns,
                   real *block) {
    enum { VECTOR = 32 / sizeof(real) }; /* divides every strip, and is copied without a call */
    for (int64_t l = 0; l < depth; l++) {
        for (int64_t first = 0; first < width; first += columns) {
            const real *from = b + l * n + first;
            real *to = block + first * depth + l * columns;
            if (first + columns <= width) {
                for (int j = 0; j < columns; j += VECTOR) {
                    memcpy(to + j, from + j, VECTOR * sizeof(real));
                }
            } else {
                memset(to, 0, (size_t)columns * sizeof(real));
                memcpy(to, from, (size_t)(width - first) * sizeof(real));
            }
        }
    }
}

/* Multiplies packed strips into `height` x `width` of C. A piece at an edge goes through a buffer.
 */
static void multiply_packed(struct micro_kernel kernel, int64_t height, int64_t width,
                            int64_t depth, const real *a, const real *b, real *c, int64_t n,
                            bool add) {
    for (int64_t i = 0; i < height; i += kernel.rows) {
        for (int64_t j = 0; j < width; j += kernel.columns) {
            if (i + kernel.rows <= height && j + kernel.columns <= width) {
                kernel.run(depth, a + i * depth, b + j * depth, c + i * n + j, n, add);
                continue;
            }
            real piece[MOST_ROWS][MOST_COLUMNS];
            kernel.run(depth, a + i * depth, b + j * depth, piece[0], MOST_COLUMNS, false);
            for (int64_t y = 0; y < smaller(height - i, kernel.rows); y++) {
                for (int64_t x = 0; x < smaller(width - j, kernel.columns); x++) {
                    real *out = &c[(i + y) * n + j + x];
                    *out = add ? *out + piece[y][x] : piece[y][x];
                }
            }
        }
    }
}

/* The whole team runs this. A task is a block of B times a band of the panel's rows. */
static void multiply_panel(struct micro_kernel kernel, int64_t height, int64_t n, int64_t depth,
                           const real *panel, const real *b, real *block, real *c, bool add) {
    const int64_t blocks = divide_up(n, kernel.width), strips = divide_up(height, kernel.rows);
    const int64_t wanted = divide_up((int64_t)TASKS_A_THREAD * omp_get_num_threads(), blocks);
    const int64_t band = divide_up(strips, wanted) * kernel.rows, bands = divide_up(height, band);
    int64_t packed = -1;
#pragma omp for schedule(guided)
    for (int64_t task = 0; task < blocks * bands; task++) {
        const int64_t column = task / bands * kernel.width, row = task % bands * band;
        const int64_t width = smaller(n - column, kernel.width);
        if (packed != column) {
            pack_b(b + column, n, width, depth, kernel.columns, block);
            packed = column;
        }
        multiply_packed(kernel, smaller(height - row, band), width, depth, panel + row * depth,
                        block, c + row * n + column, n, add);
    }
}

void TYPED(matmul_host_tuned)(int64_t m, int64_t n, int64_t k, const real *a, const real *b,
                              real *c, int device, int teams, int threads, struct proof *proof) {
    (void)device, (void)teams;
    const struct micro_kernel kernel = micro_kernel_for(cpu_instruction_set());
    const int64_t deepest = smaller(k, kernel.depth);
    real *panel =
        allocate_aligned((size_t)((smaller(m, PANEL_ROWS) + kernel.rows) * deepest), sizeof(real));
#pragma omp parallel num_threads(chosen_or(threads, omp_get_max_threads()))
    {
        real *block = allocate_aligned((size_t)(kernel.width * deepest), sizeof(real));
        for (int64_t row = 0; row < m; row += PANEL_ROWS) {
            for (int64_t l = 0; l < k; l += kernel.depth) {
                const int64_t height = smaller(m - row, PANEL_ROWS),
                              depth = smaller(k - l, kernel.depth);
#pragma omp for
                for (int64_t i = 0; i < height; i += kernel.rows) {
                    pack_a(a + (row + i) * k + l, k, height - i, depth, panel + i * depth);
                }
                multiply_panel(kernel, height, n, depth, panel, b + l * n, block, c + row * n,
                               l > 0);
            }
        }
        free(block);
        if (omp_get_thread_num() == 0) {
            RECORD_PROOF(proof);
        }
    }
    free(panel);
}
