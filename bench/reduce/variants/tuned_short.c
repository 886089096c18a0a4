/* `tuned` for short rows, which never leave a warp. A group of lanes takes a few rows at once, and
 * adds up each by passing values between its lanes. */
#include "bench/reduce/kernel.h"
#include "common/application/tuned.h"

#if HAS_PTX_KERNELS
/* A lane asks for `loads` of `width` elements from each of its `rows` before it adds any. */
struct share {
    int width, rows, loads;
};

enum { MORE = FEW_WARPS ? 2 : 1, MOST_ROWS = 4 * MORE, MOST_LOADS = 8 };

#define FOR_TINY {1, 4 * MORE, 4}
#define FOR_SMALL {VECTOR, 2 * MORE, 4}
#define FOR_MEDIUM {VECTOR, MORE, 8}

BEGIN_DECLARE_TARGET
/* A vector may start before its row and end after it. Loads past the row repeat its last. */
ALWAYS_INLINE void add_rows(struct share s, int64_t n, int columns, int shift, const real *x,
                            real *sums, int64_t first_row, int lane) {
    const int lanes = 1 << shift, groups = WARP_LANES >> shift, own = lane & (lanes - 1);
    const int64_t first = first_row * columns, base = first & -s.width;
    const int left = (int)smaller(n - base, INT32_MAX); /* From here on, places start at `base`. */
    int starts[MOST_ROWS], lengths[MOST_ROWS];
    real totals[MOST_ROWS] = {0};
    UNROLLED for (int r = 0; r < s.rows; r++) {
        starts[r] = (int)(first - base) + (r * groups + (lane >> shift)) * columns;
        lengths[r] = left - starts[r] < columns ? left - starts[r] : columns;
    }
    const int step = lanes * s.width, reach = columns + (columns % s.width ? s.width - 1 : 0);
    UNROLLED_BY(1) for (int done = 0; done < reach; done += s.loads * step) {
        const int i = done + own * s.width;
        real values[MOST_ROWS][MOST_LOADS][VECTOR];
        UNROLLED for (int at = 0; at < s.rows * s.loads; at++) {
            const int r = at / s.loads, wanted = starts[r] + i + at % s.loads * step;
            const int last = starts[r] + lengths[r] - 1;
            load_input(s.width, values[r][at % s.loads],
                       x + base + (unsigned)((wanted < last ? wanted : last) & -s.width));
        }
        issue_loads();
        UNROLLED for (int at = 0; at < s.rows * s.loads; at++) {
            const int r = at / s.loads;
            UNROLLED for (int e = 0; e < s.width; e++) {
                const int column = i + at % s.loads * step + e - (starts[r] & (s.width - 1));
                totals[r] +=
                    either((unsigned)column < (unsigned)lengths[r], values[r][at % s.loads][e], 0);
            }
        }
    }
    UNROLLED for (int r = 0; r < s.rows; r++) {

        const real total = sum_lanes(totals[r], lane, lanes);
        if (own == 0 && lengths[r] > 0) {
            sums[first_row + (r * groups + (lane >> shift))] = total;
        }
    }
}

/* A warp whose last vector could pass the array's end reads one element at a time. */
ALWAYS_INLINE void add_warps_rows(struct share s, int64_t n, int columns, int shift, const real *x,
                                  real *sums, int64_t warp, int lane) {
    const int groups = WARP_LANES >> shift;
    const int64_t first = warp * s.rows * groups, end = first + s.rows * groups;
    if (first * columns >= n) {
        return;
    }
    if (s.width == 1 || end * columns + s.width <= n) {
        add_rows(s, n, columns, shift, x, sums, first, lane);
        return;
    }
    const int64_t rows = smaller(end, divide_up(n, columns));
    UNROLLED_BY(1) for (int64_t row = first; row < rows; row += groups) {
        add_rows((struct share){1, 1, MOST_LOADS}, n, columns, shift, x, sums, row, lane);
    }
}
END_DECLARE_TARGET

// clang-format off
#define LAUNCHER(name, SHARE)                                                                      \
    BEGIN_DECLARE_TARGET                                                                           \
    LANE_FUNCTION void name##_lane(int64_t n, int columns, int shift, const real *x, real *sums,   \
                                   int64_t pieces, int64_t run, int64_t runs, int lane) {          \
        FOR_PIECES_OF_RUN(piece, pieces, run, runs) {                                              \
            add_warps_rows((struct share)SHARE, n, columns, shift, x, sums,                        \
                           piece * TEAM_WARPS + lane / WARP_LANES, lane % WARP_LANES);             \
        }                                                                                          \
    }                                                                                              \
    END_DECLARE_TARGET                                                                             \
    static void TYPED(name)(int64_t n, int columns, const real *x, real *sums, WHERE_TO_RUN) {     \
        const struct share s = SHARE;                                                              \
        int shift = 0;                                                                             \
        while (1 << shift < WARP_LANES && (s.loads * s.width) << shift < columns) {                \
            shift++;                                                                               \
        }                                                                                          \
        const int64_t pieces = divide_up(divide_up(n, columns), s.rows * (TEAM_LANES >> shift));   \
        const int64_t runs = count_runs(pieces);                                                   \
        TUNED_KERNEL(runs, is_device_ptr(x, sums)) {                                               \
            FOR_TUNED_LANES(run, runs, lane) {                                                     \
                name##_lane(n, columns, shift, x, sums, pieces, run, runs, lane);                  \
            }                                                                                      \
        }                                                                                          \
    }
// clang-format on

LAUNCHER(add_tiny, FOR_TINY)
LAUNCHER(add_small, FOR_SMALL)
LAUNCHER(add_medium, FOR_MEDIUM)

void TYPED(reduce_short_rows)(int64_t n, int64_t columns, const real *x, real *sums, WHERE_TO_RUN) {
    const int64_t bytes = columns * (int64_t)sizeof(real);
    (bytes < 32     ? TYPED(add_tiny)
     : bytes < 1024 ? TYPED(add_small)
                    : TYPED(add_medium))(n, (int)columns, x, sums, device, teams, threads, proof);
}
#endif
