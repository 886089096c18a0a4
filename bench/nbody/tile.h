/* A team takes a tile of bodies, and each of its warps a part of the others. So a few thousand
 * bodies fill a GPU. A warp's lanes all read the same body, which is one load from the cache. */
#ifndef NBODY_TILE_H
#define NBODY_TILE_H

#include "bench/nbody/inverse_root.h"
#include "bench/nbody/kernel.h"

enum {
    OWN = PTX_IN_LANES && !COMPILER_IS_GCC ? 4 : 2, /* bodies in a lane, which share each load */
    STEP = COMPILER_IS_GCC ? 16 : 8,       /* others at once, whose loads and arithmetic overlap */
    TOGETHER = COMPILER_IS_GCC ? STEP : 1, /* loaded before any is used: GCC's warps are few */
    TILE = WARP_LANES * OWN,
};

struct body {
    real at[FIELDS];
};

BEGIN_DECLARE_TARGET
ALWAYS_INLINE void load_body(struct body *body, const real *from) {
    UNROLLED for (int field = 0; field < FIELDS; field += VECTOR) {
        load_vector(body->at + field, from + field);
    }
}

ALWAYS_INLINE void add_pull(const struct body own[OWN], const struct body *other,
                            real pulls[OWN][AXES]) {
    UNROLLED for (int b = 0; b < OWN; b++) {
        real gaps[AXES], squared = SOFTENING;
        UNROLLED for (int axis = 0; axis < AXES; axis++) {
            gaps[axis] = other->at[axis] - own[b].at[axis];
            squared += gaps[axis] * gaps[axis];
        }
        const real inverse = inverse_root(squared);
        const real strength = other->at[MASS] * inverse * (inverse * inverse);
        UNROLLED for (int axis = 0; axis < AXES; axis++) {
            pulls[b][axis] += strength * gaps[axis];
        }
    }
}

ALWAYS_INLINE void add_pulls(int count, const struct body own[OWN], const real *from,
                             real pulls[OWN][AXES]) {
    struct body others[TOGETHER];
    UNROLLED for (int s = 0; s < count; s++) {
        load_body(&others[s], from + s * FIELDS);
    }
#if PTX_IN_LANES && COMPILER_IS_GCC
    warp_barrier(); /* or the assembler would hold loads back */
#endif
    UNROLLED for (int s = 0; s < count; s++) {
        add_pull(own, &others[s], pulls);
    }
}

/* Bodies past the last repeat it, and are not stored. */
LANE_FUNCTION void pull_lane(int n, const real *bodies, int64_t first, int from, int to,
                             real *sums) {
    struct body own[OWN];
    real pulls[OWN][AXES] = {{0}};
    UNROLLED for (int b = 0; b < OWN; b++) {
        load_body(&own[b], bodies + smaller(first + b, n - 1) * FIELDS);
    }
    const real *other = bodies + (int64_t)from * FIELDS;
    int left = to - from;
    UNROLLED_BY(1) for (; left >= STEP; left -= STEP, other += STEP * FIELDS) {
        UNROLLED for (int s = 0; s < STEP; s += TOGETHER) {
            add_pulls(TOGETHER, own, other + s * FIELDS, pulls);
        }
    }
    UNROLLED_BY(1) for (; left > 0; left--, other += FIELDS) {
        add_pulls(1, own, other, pulls);
    }
    UNROLLED for (int e = 0; e < OWN * AXES; e++) {
        sums[e] = pulls[e / AXES][e % AXES];
    }
}

ALWAYS_INLINE void pull_tile(int64_t n, const real *bodies, real *pulls, int64_t tile,
                             real parts[TEAM_WARPS][TILE * AXES]) {
    FOR_TEAM_LANES(lane) {
        const int warp = lane / WARP_LANES, place = lane % WARP_LANES * OWN;
        pull_lane((int)n, bodies, tile * TILE + place, (int)(n * warp / TEAM_WARPS),
                  (int)(n * (warp + 1) / TEAM_WARPS), &parts[warp][place * AXES]);
    }
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        for (int e = lane; e < smaller(n - tile * TILE, TILE) * AXES; e += TEAM_LANES) {
            real sum = 0;
            UNROLLED for (int warp = 0; warp < TEAM_WARPS; warp++) {
                sum += parts[warp][e];
            }
            pulls[tile * TILE * AXES + e] = sum;
        }
    }
    TEAM_BARRIER
}
END_DECLARE_TARGET

#endif
