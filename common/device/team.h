/* Writing one kernel whose lanes work together, in standard OpenMP, for every compiler.
 *
 *     TEAMS_KERNEL(pieces, is_device_ptr(x)) {
 *         real memory[TEAM_LANES];
 *         IN_TEAM_MEMORY(memory)
 *         FOR_TEAM_PIECES(piece, pieces) {
 *             FOR_TEAM_LANES(lane) { memory[lane] = ...; }
 *             TEAM_BARRIER
 *             FOR_TEAM_LANES(lane) { ... }
 *         }
 *     }
 *
 * Under Clang the lanes are the threads of a `parallel`, and fewer threads play several each. Under
 * GCC a team is one warp, whose lanes are those of a `simd` loop. It has no `parallel`, and its
 * `teams` no `thread_limit`: for either, libgomp would call the GPU's malloc in every team.
 *
 * Where BARE_TEAM is 1, or in CUDA, the same lines are a bare kernel's: see bare.h. */
#ifndef COMMON_TEAM_H
#define COMMON_TEAM_H

#include "common/base/integers.h"
#include "common/device/lanes.h"
#include "common/device/proof.h"

#ifndef BARE_TEAM
#define BARE_TEAM 0
#endif

/* Whether this file's lanes may run inline PTX. A file for GCC sets it as it would BARE_TEAM. */
#ifdef __CUDACC__
#define PTX_IN_LANES 1
#elif !defined(PTX_IN_LANES)
#define PTX_IN_LANES BARE_TEAM
#endif

enum { TEAM_LANES = COMPILER_IS_GCC ? WARP_LANES : 256, TEAM_WARPS = TEAM_LANES / WARP_LANES };

#if BARE_TEAM || defined(__CUDACC__)
#include "common/device/bare.h"
#define FOR_TEAM_LANES(lane) for (int lane = thread_number(), once = 1; once; once = 0)
#define TEAM_BARRIER team_barrier();
#elif COMPILER_IS_GCC
#define FOR_TEAM_PIECES(piece, pieces)                                                             \
    PRAGMA(omp distribute dist_schedule(static, 1))                                                \
    for (int64_t piece = 0; piece < (pieces); piece++)
#define FOR_TEAM_LANES(lane) PRAGMA(omp simd) for (int lane = 0; lane < TEAM_LANES; lane++)
#define TEAM_BARRIER
#define IS_FIRST_THREAD 1
#else
#define FOR_TEAM_PIECES(piece, pieces)                                                             \
    PRAGMA(omp parallel)                                                                           \
    for (int64_t piece = omp_get_team_num(); piece < (pieces); piece += omp_get_num_teams())
#define FOR_TEAM_LANES(lane)                                                                       \
    UNROLLED_BY(1)                                                                                 \
    for (int lane = omp_get_thread_num(); lane < TEAM_LANES; lane += omp_get_num_threads())
#define TEAM_BARRIER PRAGMA(omp barrier)
#define IS_FIRST_THREAD (omp_get_thread_num() == 0)
#endif

/* It takes `device`, `teams` and `threads` from the function that it is in. */
#define TEAMS_KERNEL(pieces, clauses)                                                              \
    teams = teams_for(teams, pieces, device);                                                      \
    threads = threads_for(threads, device);                                                        \
    TARGET_TEAMS(teams, threads, device(device) clauses)

/* For a lane's function that has arrays. Inlined into `simd`, GCC would keep them in memory. Called
 * from there, a function has 128 bytes of stack, so all of them must be optimised into registers.
 */
#if COMPILER_IS_GCC && defined(__OPTIMIZE__)
#define LANE_FUNCTION static __attribute__((noinline, unused))
#else
#define LANE_FUNCTION ALWAYS_INLINE
#endif

#ifdef __CUDACC__
#define ATOMIC_ADD(target, value) atomicAdd(&(target), value)
#else
#define ATOMIC_ADD(target, value) PRAGMA(omp atomic)(target) += (value)
#endif

#define RECORD_TEAM_PROOF(piece, proof)                                                            \
    if ((piece) == 0 && IS_FIRST_THREAD) {                                                         \
        RECORD_PROOF(proof);                                                                       \
    }

/* For num_teams and thread_limit: the caller's number or, where that is 0, one that suits. */
int teams_for(int chosen, int64_t pieces, int device);
int threads_for(int chosen, int device);

#endif
