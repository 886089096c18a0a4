/* A team multiplies a block's entries in order, whatever rows they are in, so every lane has equal
 * work and reads beside its neighbour. It then adds up each row from team memory. */
#ifndef SPMV_BLOCK_H
#define SPMV_BLOCK_H

#include "bench/spmv/kernel.h"

enum {
    ITEMS = BLOCK_ENTRIES / TEAM_LANES,
    SHORT_ROW = 64, /* one lane soon adds this many. For longer rows, all first add up spans */
    SPAN = 16,
};

struct block_memory {
    real products[BLOCK_ENTRIES + BLOCK_ENTRIES / WARP_LANES], spans[BLOCK_ENTRIES / SPAN];
};

/* Adds up the parts of each long row, which the blocks left in `parts`. */
void TYPED(spmv_join_long_rows)(const struct csr *a, const real *parts, real *y, int device);

static inline real *parts_for(const struct csr *a, int device) {
    return (real *)device_workspace(device, (size_t)a->block_count * sizeof(real));
}

BEGIN_DECLARE_TARGET
/* A gap after each 32 products keeps rows of any length in different banks. */
ALWAYS_INLINE unsigned padded(unsigned entry) {
    return entry + entry / WARP_LANES;
}

ALWAYS_INLINE real add_products(const struct block_memory *memory, int from, int to) {
    real sum = 0;
    UNROLLED_BY(4) for (int e = from; e < to; e++) {
        sum += memory->products[padded(e)];
    }
    return sum;
}

ALWAYS_INLINE real add_row(const struct block_memory *memory, int from, int to) {
    if (to - from <= SHORT_ROW) {
        return add_products(memory, from, to);
    }
    const int first = (from + SPAN - 1) / SPAN, end = to / SPAN;
    real sum = add_products(memory, from, first * SPAN) + add_products(memory, end * SPAN, to);
    UNROLLED_BY(4) for (int span = first; span < end; span++) {
        sum += memory->spans[span];
    }
    return sum;
}

LANE_FUNCTION void multiply_entries(int entries, const int32_t *indices, const real *values,
                                    const real *x, struct block_memory *memory, int lane) {
    int32_t columns[ITEMS];
    real products[ITEMS];
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        const int e = (int)smaller(lane + i * TEAM_LANES, entries - 1); /* the rest are not added */
        columns[i] = indices[e];
        products[i] = load_one(values + e);
    }
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        products[i] *= load_one(x + columns[i]);
    }
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        memory->products[padded(lane + i * TEAM_LANES)] = products[i];
    }
}

/* A part of a long row goes to parts[number]. */
ALWAYS_INLINE void multiply_block(const struct block *blocks, const int32_t *starts,
                                  const int32_t *indices, const real *values, const real *x,
                                  real *y, real *parts, int64_t number,
                                  struct block_memory *memory) {
    const struct block block = blocks[number];
    FOR_TEAM_LANES(lane) {
        if (block.entries > 0) {
            multiply_entries(block.entries, indices + block.first_entry, values + block.first_entry,
                             x, memory, lane);
        }
    }
    TEAM_BARRIER
    if (block.longest > SHORT_ROW) {
        FOR_TEAM_LANES(lane) {
            if (lane < block.entries / SPAN) {
                memory->spans[lane] = add_products(memory, lane * SPAN, (lane + 1) * SPAN);
            }
        }
        TEAM_BARRIER
    }
    FOR_TEAM_LANES(lane) {
        for (int r = lane; r < block.rows; r += TEAM_LANES) {
            const int32_t *start = starts + block.first_row + r;
            y[block.first_row + r] =
                add_row(memory, start[0] - block.first_entry, start[1] - block.first_entry);
        }
        if (block.rows == 0 && lane == 0) {
            parts[number] = add_row(memory, 0, block.entries);
        }
    }
    TEAM_BARRIER
}
END_DECLARE_TARGET

#endif
