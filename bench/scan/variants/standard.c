/* One launch sums each chunk, and a second scans them all at once. That reads x twice, so it can
 * reach two thirds of a scan that reads it once. */
#include "bench/reduce/kernel.h"
#include "bench/scan/chunk.h"

REDUCE_KERNEL(TYPED(reduce_standard), real);

SCAN_KERNEL(TYPED(scan_standard), real) {
    const int64_t length = chunk_length(n, TILE, MOST_CHUNKS), chunks = divide_up(n, length);
    real *totals = device_workspace(device, MOST_CHUNKS * sizeof *totals);
    TYPED(reduce_standard)(ROWS, n, length, x, totals, device, teams, threads, proof);
    TEAMS_KERNEL(chunks, is_device_ptr(x, sums, totals) map(proof[:1])) {
        struct scan_memory memory;
        IN_TEAM_MEMORY(memory)
        FOR_TEAM_PIECES(chunk, chunks) {
            scan_chunk(n, length, x, sums, totals, chunk, &memory);
            RECORD_TEAM_PROOF(chunk, proof)
        }
    }
}
