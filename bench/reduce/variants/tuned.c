/* One bare kernel. The team that finishes last combines the others' results, which saves a launch.
 */
#define BARE_TEAM HAS_BARE_KERNELS
#include "bench/reduce/rows.h"

#if HAS_BARE_KERNELS
#include "common/application/tuned.h"

#define LAUNCHER(name, largest)                                                                    \
    static void name(int64_t n, const real *x, void *out, WHERE_TO_RUN) {                          \
        const int64_t length = chunk_length(n, TEAM_LANES * LANE_ITEMS, MOST_CHUNKS),              \
                      count = divide_up(n, length);                                                \
        const int shift = row_shift(TEAM_LANES * LANE_ITEMS);                                      \
        struct chunks *chunks = device_workspace(device, sizeof *chunks);                          \
        int *finished = device_counters(device, sizeof *finished);                                 \
        TUNED_KERNEL(count, is_device_ptr(x, out, chunks, finished)) {                             \
            struct partials partials;                                                              \
            IN_TEAM_MEMORY(partials)                                                               \
            if (tuned_team_starts(proof)) {                                                        \
                reduce_rows(largest, n, length, shift, x, NULL, chunks->values, chunks->places,    \
                            team_number(), &partials);                                             \
                if (is_last_team(finished)) {                                                      \
                    reduce_rows(largest, count, count, shift, chunks->values, chunks->places,      \
                                (largest) ? chunks->values : out, out, 0, &partials);              \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

LAUNCHER(TYPED(sum_all), false)
LAUNCHER(TYPED(search_all), true)

REDUCE_KERNEL(TYPED(reduce_tuned), real) {
    if (reduction != ROWS) {
        (reduction == SUM ? TYPED(sum_all) : TYPED(search_all))(n, x, out, device, teams, threads,
                                                                proof);
        return;
    }
    const int64_t pieces = count_pieces(n, columns);
    const int shift = row_shift(columns);
    TUNED_KERNEL(pieces, is_device_ptr(x, out)) {
        struct partials partials;
        IN_TEAM_MEMORY(partials)
        if (tuned_team_starts(proof)) {
            reduce_rows(false, n, columns, shift, x, NULL, out, NULL, team_number(), &partials);
        }
    }
}
#endif
