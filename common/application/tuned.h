/* What the `tuned` application kernels share. Each is a function that every lane of a team runs, as
 * in CUDA:
 *
 *     TUNED_KERNEL(pieces, is_device_ptr(x)) {
 *         TEAM_MEMORY(struct tile, memory)
 *         FOR_TUNED_LANES(piece, pieces, lane) { work(x, piece, lane, memory); }
 *     }
 *
 * Under Clang that is a bare kernel with a team for each piece. Under GCC it is team.h's. */
#ifndef COMMON_APPLICATION_TUNED_H
#define COMMON_APPLICATION_TUNED_H

#include "common/application/kernel.h"

#if HAS_PTX_KERNELS
#include "common/device/ptx_memory.h"
#include "common/device/resources.h"
#include "common/device/team.h"
#include "common/device/vector.h"
#include "common/device/warp.h"

#if HAS_BARE_KERNELS
#include "common/device/bare.h"
#include "common/device/team_memory.h"

#define TUNED_KERNEL(pieces, clauses)                                                              \
    (void)teams, (void)threads;                                                                    \
    BARE_KERNEL((int)(pieces), TEAM_LANES, device(device) map(proof[:1]) clauses)
#define TEAM_MEMORY(type, name)                                                                    \
    type name[1];                                                                                  \
    IN_TEAM_MEMORY(name)
#define FOR_TUNED_LANES(piece, pieces, lane)                                                       \
    for (int piece = team_number(), lane = (int)((unsigned)thread_number() % TEAM_LANES),          \
             is_due = tuned_team_starts(proof);                                                    \
         is_due; is_due = 0)

BEGIN_DECLARE_TARGET
/* Records the proof, and says whether the kernel got the threads that it needs. */
ALWAYS_INLINE bool tuned_team_starts(struct proof *proof) {
    RECORD_BARE_PROOF(proof, TEAM_LANES)
    return RUNS_BARE_CODE && thread_count() == TEAM_LANES;
}
END_DECLARE_TARGET
#else
#define TUNED_KERNEL(pieces, clauses) TEAMS_KERNEL(pieces, map(proof[:1]) clauses)
#define TEAM_MEMORY(type, name)                                                                    \
    type *name = NULL;                                                                             \
    POINT_TO_TEAM_MEMORY(name, sizeof(type));
#define FOR_TUNED_LANES(piece, pieces, lane)                                                       \
    FOR_TEAM_PIECES(piece, pieces)                                                                 \
    if (tuned_piece_starts(piece, proof))                                                          \
    FOR_TEAM_LANES(lane)
#define team_barrier warp_barrier

BEGIN_DECLARE_TARGET
ALWAYS_INLINE bool tuned_piece_starts(int64_t piece, struct proof *proof) {
    RECORD_TEAM_PROOF(piece, proof)
    return IS_GPU_CODE;
}
END_DECLARE_TARGET
#endif

/* That many for each multiprocessor, or all the warps that GCC runs well. */
static inline int resident_teams(int each, int device) {
    const int multiprocessors = device_numbered(device)->gpu.multiprocessors;
    return FEW_WARPS ? WARPS_WITH_KEPT_STACKS : each * chosen_or(multiprocessors, 1);
}

/* Under GCC each call of a lane's function saves a hundred registers. So a kernel with many short
 * pieces launches `runs` of them, and that function goes through the pieces of its run. */
static inline int64_t count_runs(int64_t pieces) {
    return FEW_WARPS ? smaller(pieces, WARPS_WITH_KEPT_STACKS) : pieces;
}

#define FOR_PIECES_OF_RUN(piece, pieces, run, runs)                                                \
    for (int64_t piece = (run), end = FEW_WARPS ? (pieces) : piece + 1; piece < end;               \
         piece += FEW_WARPS ? (runs) : 1)

BEGIN_DECLARE_TARGET
/* Where the warps are few, no load may be held back past this. All lanes must call it. */
ALWAYS_INLINE void issue_loads(void) {
    if (FEW_WARPS) {
        warp_barrier();
    }
}

/* True in the last of `count` callers, which then sees all that the others wrote before. The
 * counter starts as 0, and is left so. */
ALWAYS_INLINE bool arrives_last(unsigned *counter, unsigned count) {
    const bool is_last = count_up_to(counter, count - 1) == count - 1;
    if (is_last) {
        device_fence();
    }
    return is_last;
}

/* The same for a whole warp. */
ALWAYS_INLINE bool warp_arrives_last(unsigned *counter, unsigned count, int lane) {
    warp_barrier();
    const bool is_last = lane == 0 && arrives_last(counter, count);
    warp_barrier();
    return word_of_lane(is_last, 0);
}

/* The same for a whole team. */
ALWAYS_INLINE bool team_arrives_last(unsigned *counter, unsigned count, int lane) {
#if HAS_BARE_KERNELS
    team_barrier();
    return any_in_team(lane == 0 && arrives_last(counter, count));
#else
    return warp_arrives_last(counter, count, lane);
#endif
}

/* Reads what another team of this kernel has written. */
ALWAYS_INLINE real load_fresh(const real *from) {
    return *(const volatile real *)from;
}
END_DECLARE_TARGET

#endif
#endif
