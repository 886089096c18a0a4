/* A warp takes a block of entries, whatever rows they are in, and adds up its rows by a scan that
 * starts again after each. So its time does not depend on their lengths. A team goes through
 * neighbouring blocks, whose part of x then stays in the cache. Rows of like length go to
 * tuned_even.c. */
#define WANTED_LANES 512
#include "common/application/tuned.h"
#include "bench/spmv/kernel.h"

#if HAS_PTX_KERNELS
enum {
    ITEMS = BLOCK_ENTRIES / WARP_LANES,
    TEAMS_A_MULTIPROCESSOR = 16, /* Fewer would end unevenly, and more would find the cache cold. */
};

struct warp_memory {
    real products[BLOCK_ENTRIES];
    uint32_t ends[ITEMS + 1]; /* a bit for each entry, set if it is the last of its row */
};

struct team_memory {
    struct warp_memory of[TEAM_WARPS];
};

struct entries {
    int32_t columns[ITEMS];
    real values[ITEMS];
};

BEGIN_DECLARE_TARGET
/* Entries past the last are zeroes, in column 0. */
ALWAYS_INLINE void load_entries(int count, const int32_t *indices, const real *values, int lane,
                                struct entries *to) {
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        const int wanted = i * WARP_LANES < count - lane;
        to->columns[i] = load_index_once_if(wanted, indices + lane + i * WARP_LANES);
        to->values[i] = load_once_if(wanted, values + lane + i * WARP_LANES);
    }
    issue_loads();
}

ALWAYS_INLINE void multiply_entries(const real *x, struct entries *own) {
    real factors[ITEMS];
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        load_input(1, &factors[i], x + (uint32_t)own->columns[i]);
    }
    issue_loads();
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        own->values[i] *= factors[i];
    }
}

/* Replaces the last product of each row by the row's sum. Here a lane has neighbouring entries. */
ALWAYS_INLINE void scan_rows(struct warp_memory *memory, int lane) {
    const unsigned first = (unsigned)lane * ITEMS;
    const uint64_t window = memory->ends[first / 32] | (uint64_t)memory->ends[first / 32 + 1] << 32;
    const uint32_t ends = (uint32_t)(window >> first % 32) & ((1U << ITEMS) - 1);
    real own[ITEMS], open = 0;
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        own[i] = memory->products[first + i];
        open = ends >> i & 1 ? 0 : open + own[i];
    }
    const int reach = __builtin_clz((lanes_where(ends != 0) | 1) << (WARP_LANES - 1 - lane));
    UNROLLED for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        open +=
            value_of_lane(open, (lane - distance) | (reach - distance) >> 31); /* with no branch */
    }
    real sum = value_of_lane(open, lane - 1);
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        memory->products[first + i] = sum += own[i];
        sum = ends >> i & 1 ? 0 : sum;
    }
}

/* `starts` and `y` are at the block's first row, and `indices` and `values` at its first entry. */
ALWAYS_INLINE void multiply_rows(struct block block, const int32_t *starts, const int32_t *indices,
                                 const real *values, const real *x, real *y,
                                 struct warp_memory *memory, int lane) {
    if (block.entries > 0) {
        struct entries own;
        load_entries(block.entries, indices, values, lane, &own);
        if (lane <= ITEMS) {
            memory->ends[lane] = 0;
        }
        warp_barrier();
        UNROLLED_BY(1) for (int row = lane; row < block.rows; row += WARP_LANES) {
            const unsigned last = (unsigned)(starts[row + 1] - block.first_entry - 1);
            if (starts[row + 1] > starts[row]) {
                set_bits_in_team_memory(&memory->ends[last / 32], 1U << last % 32);
            }
        }
        multiply_entries(x, &own);
        UNROLLED for (int i = 0; i < ITEMS; i++) {
            memory->products[lane + i * WARP_LANES] = own.values[i];
        }
        warp_barrier();
        scan_rows(memory, lane);
        warp_barrier();
    }
    UNROLLED_BY(1) for (int row = lane; row < block.rows; row += WARP_LANES) {
        const int32_t end = starts[row + 1];
        y[row] = end > starts[row] ? memory->products[end - block.first_entry - 1] : 0;
    }
    warp_barrier();
}

/* The warp that finishes a long row's last part adds up the parts. `parts` and `arrived` are at
 * this block's own place. The driver's trial may end before that part, with too few blocks `left`.
 */
ALWAYS_INLINE void multiply_part(struct block block, const int32_t *starts, const int32_t *indices,
                                 const real *values, const real *x, real *y, real *parts,
                                 unsigned *arrived, int left, int lane) {
    const int before = (block.first_entry - starts[0]) / PART_ENTRIES;
    const int count = (starts[1] - starts[0] - 1) / PART_ENTRIES + 1;
    real sum = 0;
    UNROLLED_BY(1) for (int done = 0; done < block.entries; done += BLOCK_ENTRIES) {
        struct entries own;
        load_entries(block.entries - done, indices + done, values + done, lane, &own);
        multiply_entries(x, &own);
        UNROLLED for (int i = 0; i < ITEMS; i++) {
            sum += done + lane + i * WARP_LANES < block.entries ? own.values[i] : 0;
        }
    }
    sum = sum_lanes(sum, lane, WARP_LANES);
    if (count > 1 && count - before <= left) {
        if (lane == 0) {
            *parts = sum;
        }
        if (!warp_arrives_last(arrived - before, (unsigned)count, lane)) {
            return;
        }
        sum = 0;
        UNROLLED_BY(1) for (int part = lane; part < count; part += WARP_LANES) {
            sum += load_fresh(parts - before + part);
        }
        sum = sum_lanes(sum, lane, WARP_LANES);
    }
    if (lane == 0) {
        *y = sum;
    }
}

LANE_FUNCTION void multiply_blocks(int count, const struct block *blocks, const int32_t *starts,
                                   const int32_t *indices, const real *values, const real *x,
                                   real *y, real *parts, unsigned *arrived, int run, int runs,
                                   int lane, struct team_memory *memory) {
    const int warp = lane / WARP_LANES, step = FEW_WARPS ? runs : TEAM_WARPS;
    const int first = (FEW_WARPS ? run : (int)((int64_t)count * run / runs)) + warp;
    const int end = FEW_WARPS ? count : (int)((int64_t)count * (run + 1) / runs);
    UNROLLED_BY(1) for (int b = first; b < end; b += step) {
        const struct block block = blocks[b];
        const int32_t row = block.first_row, entry = block.first_entry;
        if (block.rows > 0) {
            multiply_rows(block, starts + row, indices + entry, values + entry, x, y + row,
                          &memory->of[warp], lane % WARP_LANES);
        } else {
            multiply_part(block, starts + row, indices + entry, values + entry, x, y + row,
                          parts + b, arrived + b, count - b, lane % WARP_LANES);
        }
    }
}
END_DECLARE_TARGET

SPMV_KERNEL(TYPED(spmv_even), real);

SPMV_KERNEL(TYPED(spmv_tuned), real) {
#if HAS_BARE_KERNELS
    if (a->longest <= smaller(4 * a->mean_length + 16, BLOCK_ENTRIES)) {
        TYPED(spmv_even)(a, x, y, device, teams, threads, proof);
        return;
    }
#endif
    const int64_t count = a->block_count,
                  runs = smaller(divide_up(count, TEAM_WARPS),
                                 resident_teams(TEAMS_A_MULTIPROCESSOR, device));

    const struct block *blocks = a->blocks;
    const int32_t *starts = a->starts, *indices = a->indices;
    const real *values = a->values;
    real *parts = device_workspace(device, (size_t)count * sizeof *parts);
    unsigned *arrived = device_counters(device, (size_t)count * sizeof *arrived);
    TUNED_KERNEL(runs, is_device_ptr(blocks, starts, indices, values, x, y, parts, arrived)) {
        TEAM_MEMORY(struct team_memory, memory)
        FOR_TUNED_LANES(run, runs, lane) {
            multiply_blocks((int)count, blocks, starts, indices, values, x, y, parts, arrived,
                            (int)run, (int)runs, lane, memory);
        }
    }
}
#endif
