#include "bench/matmul/tuned/schedule.h"

#include <math.h>

#include "bench/matmul/kernel.h"
#include "common/vendor/cuda.h"

/* An H200's multiprocessor does about 200,000 multiply-adds a microsecond, in either type. */
static const double MICROSECOND = 2e5;
static const double SECOND_KERNEL = 15 * MICROSECOND;
static const double PARTIAL_BYTE = MICROSECOND / 1e6; /* written and read back, at 2 TB/s */
static const double START_AND_END = 32;               /* of a tile, in steps of K */
static const double ALONE_LOSS = 0.25; /* more time, for a team with no other to hide its waits */
enum { MOST_WAVES = 4 };               /* more parts than fill the GPU this often gain nothing */

/* The time for `count` pieces of `depth` steps each, spread evenly. */
static double pieces_cost(int64_t count, int64_t depth, struct tiling tiling, int multiprocessors) {
    const int64_t each = divide_up(count, multiprocessors), last = each % tiling.resident;
    const double waiting =
        last ? ALONE_LOSS * (double)(tiling.resident - last) / (tiling.resident - 1) : 0;
    return ((double)each + waiting) * tiling.m * tiling.n * ((double)depth + START_AND_END) /
           tiling.speed;
}

static double cost_of(struct schedule schedule, int64_t slabs, struct tiling tiling,
                      size_t tile_bytes, int multiprocessors) {
    const int64_t pieces = (int64_t)schedule.split * schedule.parts;
    const double cost =
        pieces_cost(schedule.whole, slabs * tiling.k, tiling, multiprocessors) +
        pieces_cost(pieces, divide_up(slabs, schedule.parts) * tiling.k, tiling, multiprocessors);
    return pieces ? cost + SECOND_KERNEL + PARTIAL_BYTE * (double)pieces * (double)tile_bytes
                  : cost;
}

bool is_thin(struct shape shape, size_t element_bytes, int architecture) {
    enum { MOST_THIN = 16 };
    const bool has_units =
        element_bytes == sizeof(double) || has_fast_f64(architecture) || shape.n == 1;
    const bool is_countable = shape.m <= INT32_MAX && shape.n <= INT32_MAX;
    return has_units && is_countable &&
           (smaller(shape.m, shape.n) <= MOST_THIN ||
            (shape.m <= 2 * MOST_THIN && shape.n <= 2 * MOST_THIN));
}

/* A multiprocessor has 164 KiB or more in NVIDIA's largest chips, and 100 in those for graphics. */
struct tiling tiling_fitted(struct tiling tiling, int team_bytes, int architecture) {
    enum { DRIVERS_BYTES = 1 << 10 }; /* reserved in each team */
    const bool is_small = architecture == 86 || architecture == 89 || architecture / 10 == 12;
    const int chip_bytes = (is_small ? 100 : 164) << 10;
    tiling.resident = (int)smaller(tiling.resident, chip_bytes / (team_bytes + DRIVERS_BYTES));
    return tiling;
}

struct schedule schedule_for(struct shape shape, struct tiling tiling, size_t element_bytes,
                             int multiprocessors) {
    const int tiles = (int)(divide_up(shape.m, tiling.m) * divide_up(shape.n, tiling.n));
    const int64_t slabs = divide_up(shape.k, tiling.k);
    const size_t tile_bytes = (size_t)tiling.m * (size_t)tiling.n * element_bytes;
    const int slots = multiprocessors * tiling.resident, left_over = tiles % slots;

    struct schedule best = {.whole = tiles, .parts = 1};
    best.cost =
        slabs > INT32_MAX ? INFINITY : cost_of(best, slabs, tiling, tile_bytes, multiprocessors);
    const int64_t most_pieces =
        smaller((int64_t)(TUNED_WORKSPACE_BYTES / tile_bytes), (int64_t)MOST_WAVES * slots);
    for (int parts = 2; left_over && parts <= smaller(slabs, most_pieces / left_over); parts++) {
        struct schedule next = {tiles - left_over, left_over, parts, 0};
        next.cost = cost_of(next, slabs, tiling, tile_bytes, multiprocessors);
        best = next.cost < best.cost ? next : best;
    }
    return best;
}
