/* `tuned` under Clang where C has few rows or few columns. Square tiles would be mostly padding,
 * and what counts is to read the large matrix once, at the memory's speed. See tuned/thin.h. */
#include "bench/matmul/kernel.h"

#if HAS_BARE_KERNELS
#include "bench/matmul/tuned/thin.h"
#include "common/device/bare.h"
#include "common/device/resources.h"

enum {
    THREADS = 128,
    WARPS_A_MULTIPROCESSOR = 16, /* as many as fit, with 128 registers a lane */
    LEAST_DEPTH = 256,           /* of a part: a shorter one costs more to add up than it saves */
    LONG = 4,                    /* a patch's blocks along the long side of C */
    WIDE_DOWN = REAL_BITS == 64 ? 2 : LONG, /* with two across: more would pass 128 registers */
    VECTORS = 2,
};

BEGIN_DECLARE_TARGET
ALWAYS_INLINE void run_warps(struct patch p, int64_t m, int64_t n, int64_t k, const real *a,
                             const real *b, real *c, struct partial_sums all, unsigned patches,
                             unsigned parts, struct proof *proof) {
    RECORD_BARE_PROOF(proof, WARP_LANES)
    const unsigned warps = (unsigned)thread_count() / WARP_LANES,
                   warp = (unsigned)thread_number() / WARP_LANES;
    if (!RUNS_BARE_CODE || warp >= warps) {
        return;
    }
    for (unsigned piece = team_number() * warps + warp; piece < patches * parts;
         piece += team_count() * warps) {
        const bool is_tall = n < m; /* neighbouring warps read along the large matrix's rows */
        multiply_part(p, m, n, k, a, b, c, all, is_tall ? piece / parts : piece % patches,
                      (int)(is_tall ? piece % parts : piece / patches), (int)parts,
                      (int)((unsigned)thread_number() % WARP_LANES));
    }
}
END_DECLARE_TARGET

// clang-format off
#define LAUNCHER(name, ...)                                                                        \
    static MATMUL_KERNEL(name, real) {                                                             \
        const struct patch p = {__VA_ARGS__};                                                      \
        const int patches = (int)(divide_up(m, patch_rows(p)) * divide_up(n, patch_columns(p)));   \
        const int wanted = device_numbered(device)->gpu.multiprocessors * WARPS_A_MULTIPROCESSOR;  \
        const int parts = chosen_or((int)smaller(wanted / patches, k / LEAST_DEPTH), 1);           \
        const size_t places = parts > 1 ? (size_t)patches * meeting_places(parts) : 1;             \
        real *sums = device_workspace(device, places * lane_sums(p) * WARP_LANES * sizeof *sums);  \
        int *arrived = device_counters(device, places * sizeof *arrived);                          \
        teams = chosen_or(teams, divide_up(patches * parts, THREADS / WARP_LANES));                \
        threads = (int)smaller(chosen_or(threads, THREADS), THREADS);                              \
        BARE_KERNEL(teams, threads,                                                                \
                    device(device) is_device_ptr(a, b, c, sums, arrived) map(proof[:1])) {         \
            run_warps((struct patch){__VA_ARGS__}, m, n, k, a, b, c,                               \
                      (struct partial_sums){sums, arrived}, patches, parts, proof);                     \
        }                                                                                          \
    }
// clang-format on

LAUNCHER(TYPED(dots), 0)
LAUNCHER(TYPED(rows_8_aligned), 1, LONG, VECTORS, true)
LAUNCHER(TYPED(rows_8), 1, LONG, VECTORS, false)
LAUNCHER(TYPED(rows_16_aligned), 2, LONG, VECTORS, true)
LAUNCHER(TYPED(rows_16), 2, LONG, VECTORS, false)
LAUNCHER(TYPED(columns_8_aligned), LONG, 1, 2 * VECTORS, true)
LAUNCHER(TYPED(columns_8), LONG, 1, VECTORS, false)
LAUNCHER(TYPED(columns_16_aligned), WIDE_DOWN, 2, LONG / WIDE_DOWN * VECTORS, true)
LAUNCHER(TYPED(columns_16), LONG, 2, VECTORS, false)
LAUNCHER(TYPED(both_8), 1, 1, 2 * VECTORS, false)
LAUNCHER(TYPED(both_16), 2, 2, VECTORS, false)

typedef MATMUL_KERNEL(launcher, real);

static launcher *launcher_for(int64_t m, int64_t n, int64_t k, const real *a, const real *b) {
    const int64_t longer = m < n ? n : m;
    const bool is_narrow = smaller(m, n) <= BLOCK;
    if (n == 1 || longer <= DOT_ROWS) {
        return TYPED(dots);
    }
    if (longer <= 2 * BLOCK) {
        return longer <= BLOCK ? TYPED(both_8) : TYPED(both_16);
    }
    if (n < m && rows_are_aligned(a, k)) {
        return is_narrow ? TYPED(columns_8_aligned) : TYPED(columns_16_aligned);
    }
    if (n < m) {
        return is_narrow ? TYPED(columns_8) : TYPED(columns_16);
    }
    if (rows_are_aligned(a, k) && rows_are_aligned(b, n)) {
        return is_narrow ? TYPED(rows_8_aligned) : TYPED(rows_16_aligned);
    }
    return is_narrow ? TYPED(rows_8) : TYPED(rows_16);
}

/* Its pointers are the device's. */
MATMUL_KERNEL(TYPED(matmul_thin), real) {
    launcher_for(m, n, k, a, b)(m, n, k, a, b, c, device, teams, threads, proof);
}
#endif
