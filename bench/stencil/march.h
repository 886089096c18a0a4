/* A lane marches along z, and keeps the cells below and above in registers. A team's warps take
 * neighbouring rows, so that the cache has the cells to the north and south. */
#ifndef STENCIL_MARCH_H
#define STENCIL_MARCH_H

#include "bench/stencil/kernel.h"

enum {
    DEPTH = 32,                     /* of a march, which reads two planes more */
    STEP = COMPILER_IS_GCC ? 8 : 4, /* planes that are loaded before any is stored */
};

/* The cells of a row that a lane takes: a whole run, where every row starts on one. */
ON_BOTH_SIDES int cells_across(int64_t nx) {
    return nx % RUN == 0 ? RUN : 1;
}

static inline int64_t count_tiles(int64_t nx, int64_t ny, int64_t nz) {
    return divide_up(nx, WARP_LANES * cells_across(nx)) * divide_up(ny, TEAM_WARPS) *
           divide_up(nz, DEPTH);
}

BEGIN_DECLARE_TARGET
ALWAYS_INLINE void load_cells(int cells, struct run *to, const real *from) {
    if (cells == RUN) {
        load_run(to->at, from);
        return;
    }
    UNROLLED for (int e = 0; e < RUN; e++) {
        to->at[e] = *from;
    }
}

/* The pointers are at the lane's cells in plane 0. Past a face, a load reads the face again. */
ALWAYS_INLINE void march(int cells, int nx, int ny, int nz, const real *in, real *out, int x, int y,
                         int from) {
    const int64_t plane = (int64_t)nx * ny;
    const int north = y > 0 ? -nx : 0, south = y < ny - 1 ? nx : 0;
    const int west = x > 0 ? -1 : 0, east = x < nx - cells ? cells : 0;
    struct run column[STEP + 2], results[STEP];
    load_cells(cells, &column[STEP], in + (from > 0 ? from - 1 : 0) * plane);
    load_cells(cells, &column[STEP + 1], in + from * plane);
    const int depth = (int)smaller(nz - from, DEPTH);
    UNROLLED_BY(1) for (int done = 0; done < depth; done += STEP) {
        const int z = from + done, last = nz - 1 - z;
        column[0] = column[STEP];
        column[1] = column[STEP + 1];
        UNROLLED for (int s = 0; s < STEP; s++) {
            load_cells(cells, &column[s + 2], in + (z + (s < last ? s + 1 : last)) * plane);
        }
        UNROLLED for (int s = 0; s < STEP; s++) {
            const real *at = in + (z + (s < last ? s : last)) * plane;
            const struct run own = column[s + 1];
            struct run before, after;
            load_cells(cells, &before, at + north);
            load_cells(cells, &after, at + south);
            const real left = at[west], right = at[east];
            const bool on_face = !north || !south || z + s == 0 || s == last;
            UNROLLED for (int e = 0; e < RUN; e++) {
                const real around = (e == 0 ? left : own.at[e - (e > 0)]) +
                                    (e == cells - 1 ? right : own.at[e + (e < RUN - 1)]) +
                                    before.at[e] + after.at[e] + column[s].at[e] +
                                    column[s + 2].at[e];
                const bool stays = on_face || (e == 0 && !west) || (e == cells - 1 && !east);
                results[s].at[e] =
                    stays ? own.at[e] : OWN_WEIGHT * own.at[e] + NEIGHBOUR_WEIGHT * around;
            }
        }
        UNROLLED for (int s = 0; s < STEP; s++) {
            if (s <= last && cells == RUN) {
                store_run(out + (z + s) * plane, results[s].at);
            } else if (s <= last) {
                out[(z + s) * plane] = results[s].at[0];
            }
        }
    }
}

LANE_FUNCTION void march_lane(int nx, int ny, int nz, const real *in, real *out, unsigned tile,
                              unsigned lane) {
    const unsigned width = WARP_LANES * cells_across(nx);
    const unsigned across = (nx + width - 1) / width, down = (ny - 1U + TEAM_WARPS) / TEAM_WARPS;
    const unsigned x = tile % across * width + lane % WARP_LANES * cells_across(nx);
    const unsigned y = tile / across % down * TEAM_WARPS + lane / WARP_LANES;
    const int z = (int)(tile / across / down) * DEPTH;
    const int64_t i = (int64_t)y * nx + x;
    if (x < (unsigned)nx && y < (unsigned)ny && cells_across(nx) == RUN) {
        march(RUN, nx, ny, nz, in + i, out + i, (int)x, (int)y, z);
    } else if (x < (unsigned)nx && y < (unsigned)ny) {
        march(1, nx, ny, nz, in + i, out + i, (int)x, (int)y, z);
    }
}

ALWAYS_INLINE void march_tile(int nx, int ny, int nz, const real *in, real *out, unsigned tile) {
    FOR_TEAM_LANES(lane) {
        march_lane(nx, ny, nz, in, out, tile, lane);
    }
}
END_DECLARE_TARGET

#endif
