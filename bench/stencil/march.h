/* A lane marches along z, and keeps the cells below and above in registers. A team's warps take
 * neighbouring rows, so that the cache has the cells to the north and south. */
#ifndef STENCIL_MARCH_H
#define STENCIL_MARCH_H

#include "bench/stencil/kernel.h"

enum {
    DEPTH = COMPILER_IS_GCC ? 32 : 16, /* of a march, which reads two planes more */
    ROWS = COMPILER_IS_GCC ? 4 : 1, /* of a lane. GCC's teams have no other warps to share with */
    STEP = COMPILER_IS_CLANG && REAL_BITS == 64 ? 1 : 2, /* planes loaded before any is stored */
    TILE_ROWS = TEAM_WARPS * ROWS,
};

/* What a lane needs of one plane. */
struct slice {
    real rows[ROWS + 2][VECTOR], west[ROWS], east[ROWS];
};

/* Where those lie, from the lane's first cell. Past a face, each is that face again. */
struct offsets {
    int64_t rows[ROWS + 2];
    int west, east;
};

/* The cells of a row that a lane takes: a whole vector, where every row starts on one. */
ON_BOTH_SIDES int cells_across(int64_t nx) {
    return nx % VECTOR == 0 ? VECTOR : 1;
}

static inline int64_t count_tiles(int64_t nx, int64_t ny, int64_t nz) {
    return divide_up(nx, WARP_LANES * cells_across(nx)) * divide_up(ny, TILE_ROWS) *
           divide_up(nz, DEPTH);
}

BEGIN_DECLARE_TARGET
ALWAYS_INLINE void load_own(int cells, struct slice *to, const real *from, struct offsets at) {
    UNROLLED for (int r = 1; r <= ROWS; r++) {
        load_elements(cells, to->rows[r], from + at.rows[r]);
    }
}

ALWAYS_INLINE void load_around(int cells, struct slice *to, const real *from, struct offsets at) {
    load_elements(cells, to->rows[0], from + at.rows[0]);
    load_elements(cells, to->rows[ROWS + 1], from + at.rows[ROWS + 1]);
    UNROLLED for (int r = 0; r < ROWS; r++) {
        to->west[r] = load_one(from + at.rows[r + 1] + at.west);
        to->east[r] = load_one(from + at.rows[r + 1] + at.east);
    }
}

/* Updates the middle one of three slices. */
ALWAYS_INLINE void update_slice(int cells, const struct slice three[3], bool is_face, real *out,
                                struct offsets at) {
    const struct slice *own = &three[1];
    UNROLLED for (int r = 1; r <= ROWS; r++) {
        const bool row_stays =
            is_face | (at.rows[r - 1] == at.rows[r]) | (at.rows[r] == at.rows[r + 1]);
        real results[VECTOR];
        UNROLLED for (int e = 0; e < VECTOR; e++) {
            const int x = e % cells;
            const real around =
                (x == 0 ? own->west[r - 1] : own->rows[r][x - (x > 0)]) +
                (x == cells - 1 ? own->east[r - 1] : own->rows[r][(x + 1) % VECTOR]) +
                own->rows[r - 1][x] + own->rows[r + 1][x] + three[0].rows[r][x] +
                three[2].rows[r][x];
            const bool stays = row_stays | (x == 0 && !at.west) | (x == cells - 1 && !at.east);
            results[e] =
                stays ? own->rows[r][x] : OWN_WEIGHT * own->rows[r][x] + NEIGHBOUR_WEIGHT * around;
        }
        store_elements(cells, out + at.rows[r], results);
    }
}

/* The pointers are at the lane's first cell in plane 0. Rows and planes past the last are the last
 * again, so nothing has to test for them. */
ALWAYS_INLINE void march(int cells, int nx, int ny, int nz, const real *in, real *out, int x, int y,
                         int from) {
    const int64_t plane = (int64_t)nx * ny, top = (nz - 1) * plane;
    struct offsets at = {{y > 0 ? -nx : 0}, x > 0 ? -1 : 0, x < nx - cells ? cells : 0};
    UNROLLED for (int r = 0; r <= ROWS; r++) {
        at.rows[r + 1] = smaller(r, ny - 1 - y) * nx;
    }
    struct slice column[STEP + 2];
    int64_t level = from * plane;
    load_own(cells, &column[0], in + level - smaller(level, plane), at);
    load_own(cells, &column[1], in + level, at);
    UNROLLED_BY(1) for (int left = (int)smaller(nz - from, DEPTH); left > 0; left -= STEP) {
        int64_t levels[STEP + 1] = {level};
        UNROLLED for (int s = 0; s < STEP; s++) {
            level = levels[s + 1] = smaller(level + plane, top);
            load_own(cells, &column[s + 2], in + level, at);
        }
        UNROLLED for (int s = 0; s < STEP; s++) {
            load_around(cells, &column[s + 1], in + levels[s], at);
        }
        UNROLLED for (int s = 0; s < STEP; s++) {
            update_slice(cells, &column[s], (levels[s] == 0) | (levels[s] == top), out + levels[s],
                         at);
        }
        UNROLLED for (int e = 0; e < 2 * ROWS * VECTOR; e++) {
            const int s = e / (ROWS * VECTOR), r = 1 + e / VECTOR % ROWS;
            column[s].rows[r][e % VECTOR] = column[STEP + s].rows[r][e % cells];
        }
    }
}

LANE_FUNCTION void march_lane(int nx, int ny, int nz, const real *in, real *out, unsigned tile,
                              unsigned lane) {
    const unsigned width = WARP_LANES * cells_across(nx);
    const unsigned across = (nx + width - 1) / width, down = (ny - 1U + TILE_ROWS) / TILE_ROWS;
    const unsigned x = tile % across * width + lane % WARP_LANES * cells_across(nx);
    const unsigned y = tile / across % down * TILE_ROWS + lane / WARP_LANES * ROWS;
    const int z = (int)(tile / across / down) * DEPTH;
    const int64_t i = (int64_t)y * nx + x;
    if (x < (unsigned)nx && y < (unsigned)ny && cells_across(nx) == VECTOR) {
        march(VECTOR, nx, ny, nz, in + i, out + i, (int)x, (int)y, z);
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
