/* The elementwise loops, still in standard OpenMP, with more bytes on their way at once. */
#include "bench/stream/lane.h"

#define EACH_GROUP(operation)                                                                      \
    for (int64_t group = 0; group < groups; group++) {                                             \
        FOR_LANES(lane, group, ) {                                                                 \
            lane_part(operation, lane, n, a, b, c);                                                \
        }                                                                                          \
        if (group == 0) {                                                                          \
            RECORD_PROOF(proof);                                                                   \
        }                                                                                          \
    }

#if COMPILER_IS_GCC
#define IN_TEAMS_OF_ONE_WARP(operation)                                                            \
    if (has_teams_of_one_warp(device)) {                                                           \
        TEAMS_KERNEL(groups, is_device_ptr(a, b, c) map(proof[:1]))                                \
        PRAGMA(omp distribute dist_schedule(static, 1))                                            \
        EACH_GROUP(operation)                                                                      \
        return;                                                                                    \
    }
#else
#define IN_TEAMS_OF_ONE_WARP(operation)
#endif

#define TUNED(name, operation)                                                                     \
    STREAM_KERNEL(name, real) {                                                                    \
        const int64_t groups = lane_groups(tuned_lanes(n * (int64_t)sizeof(real)));                \
        IN_TEAMS_OF_ONE_WARP(operation)                                                            \
        PRAGMA(omp target teams distribute parallel for device(device) num_teams(teams)            \
               thread_limit(threads) is_device_ptr(a, b, c) map(proof[:1]))                        \
        EACH_GROUP(operation)                                                                      \
    }

TUNED(TYPED(stream_copy_tuned), COPY)
TUNED(TYPED(stream_scale_tuned), SCALE)
TUNED(TYPED(stream_add_tuned), ADD)
TUNED(TYPED(stream_triad_tuned), TRIAD)
