/* A lane takes a block of rows and planes, and of each row the widest aligned pack that nx allows.
 * Lanes that pass the end of a row go on in later rows, so none is idle at a ragged size. */
#include "common/application/tuned.h"
#include "bench/stencil/kernel.h"

#if HAS_PTX_KERNELS
/* A team's lanes lie `across` along x, and the rest along y, where they share the cache. */
struct block {
    int width, rows, planes, across;
};

/* Each keeps 32 to 64 bytes on their way for a lane, and more where the warps are few. */
#if FEW_WARPS
#define OF_16_BYTES {VECTOR, 2, 4, TEAM_LANES}
#define OF_8_BYTES {VECTOR / 2, 8, 2, TEAM_LANES}
#define OF_4_BYTES {1, 4, 4, TEAM_LANES}
#else
#define OF_16_BYTES {VECTOR, 2, 2, 64}
#define OF_8_BYTES {VECTOR / 2, REAL_BITS == 32 ? 2 : 3, REAL_BITS == 32 ? 3 : 2, 64}
#define OF_4_BYTES {1, 4, 2, 128}
#endif

enum { MOST_ROWS = 8, MOST_PLANES = 8 };
enum { MOST_IN_PLANE = 1 << 30 }; /* so that a place in one has 32 bits */

BEGIN_DECLARE_TARGET
ALWAYS_INLINE int band_rows(struct block b) {
    return TEAM_LANES / b.across * b.rows;
}

/* A lane does too little to afford a division. These are exact below 2^31. */
static inline uint64_t reciprocal(int64_t divisor) {
    return (UINT64_MAX / 2) / (uint64_t)divisor + 1;
}

ALWAYS_INLINE unsigned quotient(unsigned dividend, uint64_t by) {
    return (unsigned)((dividend * (by >> 32) + (dividend * (by & UINT32_MAX) >> 32)) >> 31);
}

/* Past a face, this is that face again. So no load has to test for it. */
ALWAYS_INLINE int inside(int first, int step, int count) {
    return step < 0 ? (first > 0 ? first - 1 : 0)
                    : first + (step < count - first ? step : count - 1 - first);
}

/* `near` has the packs to the north, the south, below and above, and `sides` the cells to the west
 * and east. */
ALWAYS_INLINE void update_pack(int width, const real *own, const real *const near[4],
                               const real sides[2], bool is_inner, bool has_west, bool has_east,
                               real *to) {
    real next[VECTOR];
    UNROLLED for (int e = 0; e < width; e++) {
        const real around = (e == 0 ? sides[0] : own[e - (e > 0)]) +
                            (e == width - 1 ? sides[1] : own[(e + 1) % VECTOR]) + near[0][e] +
                            near[1][e] + near[2][e] + near[3][e];
        const bool moves = is_inner & (e > 0 || has_west) & (e < width - 1 || has_east);
        next[e] = either(moves, OWN_WEIGHT * own[e] + NEIGHBOUR_WEIGHT * around, own[e]);
    }
    store_output(width, to, next);
}

/* A cell past a face is stored as that face's, with the same value. */
ALWAYS_INLINE void update_block(struct block b, int nx, int ny, int nz, const real *in, real *out,
                                unsigned in_layer, uint64_t by_layer, uint64_t by_row,
                                unsigned piece, unsigned lane) {
    const unsigned layer = quotient(piece, by_layer),
                   column = (piece - layer * in_layer) * b.across + lane % b.across;
    const unsigned packs = (unsigned)nx / b.width, band = quotient(column, by_row);
    const unsigned x = (column - band * packs) * b.width, plane = (unsigned)(nx * ny);
    const int wanted = (int)(band * band_rows(b) + lane / b.across * b.rows);
    const int top = wanted < ny ? wanted : ny - 1, front = (int)layer * b.planes;
    unsigned rows[MOST_ROWS + 2];
    int64_t planes[MOST_PLANES + 2];
    UNROLLED for (int r = 0; r < b.rows + 2; r++) {
        rows[r] = (unsigned)(inside(top, r - 1, ny) * nx) + x;
    }
    real cells[MOST_PLANES + 2][MOST_ROWS + 2][VECTOR];
    UNROLLED for (int p = 0; p < b.planes + 2; p++) {
        planes[p] = (int64_t)((uint64_t)(unsigned)inside(front, p - 1, nz) * plane);
        const bool is_halo = p == 0 || p == b.planes + 1;
        UNROLLED for (int r = 0; r < b.rows + 2; r++) {
            if (!is_halo || (r > 0 && r <= b.rows)) {
                load_input(b.width, cells[p][r], in + planes[p] + rows[r]);
            }
        }
    }
    const bool has_west = x > 0, has_east = (int)x < nx - b.width;
    real sides[MOST_PLANES + 1][MOST_ROWS + 1][2];
    UNROLLED for (int p = 1; p <= b.planes; p++) {
        UNROLLED for (int r = 1; r <= b.rows; r++) {
            sides[p][r][0] = load_input_if(has_west, in + planes[p] + rows[r] - 1);
            sides[p][r][1] = load_input_if(has_east, in + planes[p] + rows[r] + b.width);
        }
    }
    if (FEW_WARPS) {
        issue_loads();
    } else {
        keep_loads_above(nx);
    }
    UNROLLED for (int p = 1; p <= b.planes; p++) {
        UNROLLED for (int r = 1; r <= b.rows; r++) {
            const real *const near[] = {cells[p][r - 1], cells[p][r + 1], cells[p - 1][r],
                                        cells[p + 1][r]};
            const bool is_inner =
                (r > 1 || top > 0) & (r < ny - top) & (p > 1 || front > 0) & (p < nz - front);

            update_pack(b.width, cells[p][r], near, sides[p][r], is_inner, has_west, has_east,
                        out + planes[p] + rows[r]);
        }
    }
}
END_DECLARE_TARGET

/* Each width is a kernel of its own, so that each gets the registers that it needs. */
// clang-format off
#define LAUNCHER(name, BLOCK)                                                                      \
    BEGIN_DECLARE_TARGET                                                                           \
    LANE_FUNCTION void name##_lane(int nx, int ny, int nz, const real *in, real *out,              \
                                   unsigned in_layer, uint64_t by_layer, uint64_t by_row,          \
                                   int64_t pieces, int64_t run, int64_t runs, unsigned lane) {     \
        FOR_PIECES_OF_RUN(piece, pieces, run, runs) {                                              \
            update_block((struct block)BLOCK, nx, ny, nz, in, out, in_layer, by_layer, by_row,     \
                         (unsigned)piece, lane);                                                   \
        }                                                                                          \
    }                                                                                              \
    END_DECLARE_TARGET                                                                             \
    static STENCIL_KERNEL(TYPED(name), real) {                                                     \
        const struct block b = BLOCK;                                                              \
        const int64_t in_layer = divide_up(nx / b.width * divide_up(ny, band_rows(b)), b.across);  \
        const int64_t pieces = in_layer * divide_up(nz, b.planes), runs = count_runs(pieces);      \
        const uint64_t by_layer = reciprocal(in_layer), by_row = reciprocal(nx / b.width);         \
        TUNED_KERNEL(runs, is_device_ptr(in, out)) {                                               \
            FOR_TUNED_LANES(run, runs, lane) {                                                     \
                name##_lane((int)nx, (int)ny, (int)nz, in, out, (unsigned)in_layer, by_layer,      \
                            by_row, pieces, run, runs, (unsigned)lane);                            \
            }                                                                                      \
        }                                                                                          \
    }
// clang-format on

LAUNCHER(by_16_bytes, OF_16_BYTES)
LAUNCHER(by_8_bytes, OF_8_BYTES)
#if REAL_BITS == 32
LAUNCHER(by_4_bytes, OF_4_BYTES)
#endif

STENCIL_KERNEL(TYPED(stencil_standard), real);

STENCIL_KERNEL(TYPED(stencil_tuned), real) {
    __typeof__(TYPED(stencil_tuned)) *launch = nx % VECTOR ? TYPED(by_8_bytes) : TYPED(by_16_bytes);
#if REAL_BITS == 32
    launch = nx % 2 ? TYPED(by_4_bytes) : launch;
#endif
    launch = nx * ny > MOST_IN_PLANE ? TYPED(stencil_standard) : launch;
    launch(nx, ny, nz, in, out, device, teams, threads, proof);
}
#endif
