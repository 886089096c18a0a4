/* Writing one tuned kernel whose lanes work together, for every compiler.
 *
 *     TEAMS_KERNEL(pieces, is_device_ptr(x))
 *     FOR_TEAM_PIECES(piece, pieces) {
 *         FOR_TEAM_LANES(lane) { ... }
 *     }
 *
 * Under Clang the lanes are the threads of a `parallel`, and fewer threads play several each. Under
 * GCC a team is one warp, whose lanes are those of a `simd` loop. It has no `parallel`, and its
 * `teams` no `thread_limit`: for either, libgomp would call the GPU's malloc in every team. */
#ifndef COMMON_TEAM_H
#define COMMON_TEAM_H

#include "common/base/integers.h"
#include "common/device/geometry.h"
#include "common/device/lanes.h"
#include "common/device/proof.h"

/* A file may choose the size of its teams, where they are not one warp. */
#ifndef WANTED_LANES
#define WANTED_LANES 256
#endif

enum { TEAM_LANES = FEW_WARPS ? WARP_LANES : WANTED_LANES, TEAM_WARPS = TEAM_LANES / WARP_LANES };

#if COMPILER_IS_GCC
#define FOR_TEAM_PIECES(piece, pieces)                                                             \
    PRAGMA(omp distribute dist_schedule(static, 1))                                                \
    for (int64_t piece = 0; piece < (pieces); piece++)
#define FOR_TEAM_LANES(lane) PRAGMA(omp simd) for (int lane = 0; lane < TEAM_LANES; lane++)
#define IS_FIRST_THREAD 1
#else
#define FOR_TEAM_PIECES(piece, pieces)                                                             \
    PRAGMA(omp parallel)                                                                           \
    for (int64_t piece = omp_get_team_num(); piece < (pieces); piece += omp_get_num_teams())
#define FOR_TEAM_LANES(lane)                                                                       \
    UNROLLED_BY(1)                                                                                 \
    for (int lane = omp_get_thread_num(); lane < TEAM_LANES; lane += omp_get_num_threads())
#define IS_FIRST_THREAD (omp_get_thread_num() == 0)
#endif

/* It takes `device`, `teams` and `threads` from the function that it is in. With a team for each
 * piece, the GPU hands them out as others finish. */
#define TEAMS_KERNEL(pieces, clauses)                                                              \
    teams =                                                                                        \
        teams_for(teams, FEW_WARPS ? smaller(pieces, WARPS_WITH_KEPT_STACKS) : (pieces), device);  \
    threads = threads_for(threads, FEW_WARPS ? 1 : TEAM_LANES, device);                            \
    TARGET_TEAMS(teams, threads, device(device) clauses)

/* For a lane's function that has arrays. Inlined into `simd`, GCC would keep them in memory. Called
 * from there, a function has 128 bytes of stack, so all of them must be optimised into registers.
 */
#if COMPILER_IS_GCC && defined(__OPTIMIZE__)
#define LANE_FUNCTION static __attribute__((noinline, unused))
#else
#define LANE_FUNCTION ALWAYS_INLINE
#endif

#define RECORD_TEAM_PROOF(piece, proof)                                                            \
    if ((piece) == 0 && IS_FIRST_THREAD) {                                                         \
        RECORD_PROOF(proof);                                                                       \
    }

#endif
