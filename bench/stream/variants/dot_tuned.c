/* The dot product, with each lane summing its own part of a tile before the reduction. */
#include "bench/stream/lane.h"

#if COMPILER_IS_GCC
#include "common/device/copies.h"

/* A reduction over teams would make each of them retry a compare-and-swap, so the host adds those.
 */
static STREAM_KERNEL(TYPED(dot_in_teams_of_one_warp), real) {
    const int64_t groups = lane_groups(tuned_lanes(n * (int64_t)sizeof(real)));
    const int64_t parts = smaller(groups, WARPS_WITH_KEPT_STACKS);
    real *sums = device_workspace(device, (size_t)parts * sizeof *sums),
         fetched[WARPS_WITH_KEPT_STACKS];
    TEAMS_KERNEL(parts, is_device_ptr(a, b, sums) map(proof[:1]))
    FOR_TEAM_PIECES(part, parts) {
        real sum = 0;
        for (int64_t group = part; group < groups; group += parts) {
            FOR_LANES(lane, group, reduction(+ : sum)) {
                sum += lane_part(DOT, lane, n, a, b, NULL);
            }
        }
        sums[part] = sum;
        RECORD_TEAM_PROOF(part, proof)
    }
    device_fetch(fetched, sums, (size_t)parts * sizeof *sums, device);
    *c = 0;
    for (int64_t part = 0; part < parts; part++) {
        *c += fetched[part];
    }
}
#endif

STREAM_KERNEL(TYPED(stream_dot_tuned), real) {
#if COMPILER_IS_GCC
    if (has_teams_of_one_warp(device)) {
        TYPED(dot_in_teams_of_one_warp)(n, a, b, c, device, teams, threads, proof);
        return;
    }
#endif
    const int64_t groups = lane_groups(tuned_lanes(n * (int64_t)sizeof(real)));
    real sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) device(device)                 \
    num_teams(teams) thread_limit(threads) is_device_ptr(a, b) map(sum) map(proof[ : 1])
    for (int64_t group = 0; group < groups; group++) {
        FOR_LANES(lane, group, reduction(+ : sum)) {
            sum += lane_part(DOT, lane, n, a, b, NULL);
        }
        if (group == 0) {
            RECORD_PROOF(proof);
        }
    }
    *c = sum;
}
