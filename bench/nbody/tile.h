/* A team takes a tile of bodies, and each of its warps a part of the others. So a few thousand
 * bodies fill a GPU. A warp's lanes all read the same body, which is one load from the cache. */
#ifndef NBODY_TILE_H
#define NBODY_TILE_H

#include "bench/nbody/inverse_root.h"
#include "bench/nbody/kernel.h"

enum {
    OWN = 2,  /* bodies in a lane, which share each load */
    STEP = 4, /* others at once, whose chains of arithmetic overlap */
    TILE = WARP_LANES * OWN,
};

struct body {
    real at[FIELDS];
};

BEGIN_DECLARE_TARGET
ALWAYS_INLINE void load_body(struct body *body, const real *bodies, int64_t number) {
    UNROLLED for (int field = 0; field < FIELDS; field += RUN) {
        load_run(body->at + field, bodies + number * FIELDS + field);
    }
}

ALWAYS_INLINE void add_pull(const struct body own[OWN], const real *bodies, int j,
                            real pulls[OWN][AXES]) {
    struct body other;
    load_body(&other, bodies, j);
    UNROLLED for (int b = 0; b < OWN; b++) {
        real gaps[AXES], squared = SOFTENING;
        UNROLLED for (int axis = 0; axis < AXES; axis++) {
            gaps[axis] = other.at[axis] - own[b].at[axis];
            squared += gaps[axis] * gaps[axis];
        }
        const real inverse = inverse_root(squared);
        const real strength = other.at[MASS] * inverse * (inverse * inverse);
        UNROLLED for (int axis = 0; axis < AXES; axis++) {
            pulls[b][axis] += strength * gaps[axis];
        }
    }
}

/* Bodies past the last repeat it, and are not stored. */
LANE_FUNCTION void pull_lane(int n, const real *bodies, int64_t first, int from, int to,
                             real *sums) {
    struct body own[OWN];
    real pulls[OWN][AXES] = {{0}};
    UNROLLED for (int b = 0; b < OWN; b++) {
        load_body(&own[b], bodies, smaller(first + b, n - 1));
    }
    int j = from;
    UNROLLED_BY(1) for (; j <= to - STEP; j += STEP) {
        UNROLLED for (int s = 0; s < STEP; s++) {
            add_pull(own, bodies, j + s, pulls);
        }
    }
    UNROLLED_BY(1) for (; j < to; j++) {
        add_pull(own, bodies, j, pulls);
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
