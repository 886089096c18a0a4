/* No reduction clause: lanes combine their results in team memory, and teams in a second launch. */
#include "bench/reduce/rows.h"

/* A kernel for each, so that a sum has no branches for the other. */
#define LAUNCHER(name, largest)                                                                    \
    static void name(int64_t n, int64_t columns, const real *x, const int32_t *origins,            \
                     real *values, int32_t *places, WHERE_TO_RUN) {                                \
        const int64_t pieces = count_pieces(n, columns);                                           \
        const int shift = row_shift(columns);                                                      \
        TEAMS_KERNEL(pieces, is_device_ptr(x, origins, values, places) map(proof[:1])) {           \
            struct partials partials;                                                              \
            IN_TEAM_MEMORY(partials)                                                               \
            FOR_TEAM_PIECES(piece, pieces) {                                                       \
                reduce_rows(largest, n, columns, shift, x, origins, values, places, piece,         \
                            &partials);                                                            \
                RECORD_TEAM_PROOF(origins ? 1 : piece, proof)                                      \
            }                                                                                      \
        }                                                                                          \
    }

LAUNCHER(TYPED(sum_rows), false)
LAUNCHER(TYPED(search_rows), true)

REDUCE_KERNEL(TYPED(reduce_standard), real) {
    if (reduction == ROWS) {
        TYPED(sum_rows)(n, columns, x, NULL, out, NULL, device, teams, threads, proof);
        return;
    }
    const int64_t length = chunk_length(n, TEAM_LANES * LANE_ITEMS, MOST_CHUNKS),
                  count = divide_up(n, length);
    struct chunks *chunks = device_workspace(device, sizeof *chunks);
    __typeof__(TYPED(sum_rows)) *rows = reduction == SUM ? TYPED(sum_rows) : TYPED(search_rows);
    rows(n, length, x, NULL, chunks->values, chunks->places, device, teams, threads, proof);
    rows(count, count, chunks->values, chunks->places, reduction == SUM ? out : chunks->values, out,
         device, 1, threads, proof);
}
