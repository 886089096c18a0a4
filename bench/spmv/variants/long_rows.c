/* The second launch of `standard` and `tuned`, for a matrix that has rows longer than a block. */
#include "bench/spmv/block.h"

void TYPED(spmv_join_long_rows)(const struct csr *a, const real *parts, real *y, int device) {
    const int64_t count = a->long_row_count, pieces = divide_up(count, TEAM_LANES);
    const struct long_row *rows = a->long_rows;
    if (count == 0) {
        return;
    }
    int teams = 0, threads = 0;
    TEAMS_KERNEL(pieces, is_device_ptr(rows, parts, y))
    FOR_TEAM_PIECES(piece, pieces) {
        FOR_TEAM_LANES(lane) {
            const int64_t i = piece * TEAM_LANES + lane;
            if (i < count) {
                real sum = 0;
                for (int part = 0; part < rows[i].blocks; part++) {
                    sum += parts[rows[i].first_block + part];
                }
                y[rows[i].row] = sum;
            }
        }
    }
}
