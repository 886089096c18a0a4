/* A warp takes a tile of bodies and a part of the others, so that any number fills the GPU evenly.
 * The others pass through team memory, where its lanes all read the same one. The inverse root is
 * the hardware's. The warp that ends a tile's last part adds up the parts, in a fixed order. */
#define WANTED_LANES 128
#include "common/application/tuned.h"
#include "bench/nbody/kernel.h"

#if HAS_PTX_KERNELS
enum {
    OWN = 4,  /* bodies in a lane, which share each load */
    STEP = 8, /* others at once, whose loads and arithmetic overlap */
    TILE = WARP_LANES * OWN,
    WARPS = FEW_WARPS ? 4 * WARPS_WITH_KEPT_STACKS : 16384, /* enough for all to end together */
    SHORTEST_PART = 256,
};

struct __attribute__((aligned(16))) body {
    real at[FIELDS];
};

struct others {
    struct body of[TEAM_WARPS][WARP_LANES];
};

BEGIN_DECLARE_TARGET
/* mass / squared^1.5. The hardware's 22 bits are enough for f32. For f64, two terms of the series
 * of (1 - miss)^-1.5 triple them. */
ALWAYS_INLINE real strength_of(real mass, real squared) {
    const real root = TYPED(rough_inverse_root)(squared), square = root * root;
    const real rough = mass * root * square, miss = 1 - squared * square;
    return REAL_BITS == 32 ? rough : rough + rough * (miss * ((real)1.5 + (real)1.875 * miss));
}

ALWAYS_INLINE void load_body(real body[FIELDS], const real *from) {
    UNROLLED for (int field = 0; field < FIELDS; field += VECTOR) {
        load_input(VECTOR, body + field, from + field);
    }
}

ALWAYS_INLINE void add_pulls(real own[OWN][FIELDS], const struct body *from, real sums[OWN][AXES]) {
    real others[STEP][FIELDS];
    UNROLLED for (int e = 0; e < STEP * FIELDS; e += VECTOR) {
        load_vector(&others[e / FIELDS][e % FIELDS], &from[e / FIELDS].at[e % FIELDS]);
    }
    UNROLLED for (int pair = 0; pair < STEP * OWN; pair++) {
        const real *other = others[pair / OWN];
        real gaps[AXES], squared = SOFTENING;
        UNROLLED for (int axis = 0; axis < AXES; axis++) {
            gaps[axis] = other[axis] - own[pair % OWN][axis];
            squared += gaps[axis] * gaps[axis];
        }
        const real strength = strength_of(other[MASS], squared);
        UNROLLED for (int axis = 0; axis < AXES; axis++) {
            sums[pair % OWN][axis] += strength * gaps[axis];
        }
    }
}

/* Bodies past the last repeat it, and are not stored. */
LANE_FUNCTION void pull_lane(int n, int parts, int span, const real *bodies, real *pulls,
                             real *partials, unsigned *arrived, struct body *others, unsigned warp,
                             int lane) {
    const int tile = (int)(warp / (unsigned)parts), part = (int)(warp % (unsigned)parts);
    const int64_t first = (int64_t)tile * TILE + lane, from = (int64_t)part * span;
    if (first - lane >= n) {
        return;
    }
    real own[OWN][FIELDS], sums[OWN][AXES] = {{0}};
    UNROLLED for (int b = 0; b < OWN; b++) {
        load_body(own[b], bodies + smaller(first + b * WARP_LANES, n - 1) * FIELDS);
    }
    const int64_t to = smaller(from + span, n);
    real next[FIELDS];
    load_body(next, bodies + smaller(from + lane, to - 1) * FIELDS);
    UNROLLED_BY(1) for (int64_t j = from; j < to; j += WARP_LANES) {
        next[MASS] = either(j + lane < to, next[MASS], 0);
        warp_barrier();
        UNROLLED for (int field = 0; field < FIELDS; field += VECTOR) {
            store_vector(others[lane].at + field, next + field);
        }
        warp_barrier();
        load_body(next, bodies + smaller(j + WARP_LANES + lane, to - 1) * FIELDS);
        UNROLLED_BY(1) for (int s = 0; s < WARP_LANES; s += STEP) {
            add_pulls(own, others + s, sums);
        }
    }
    if (parts > 1) {
        real *of_tile = partials + (int64_t)tile * parts * TILE * AXES + lane;
        UNROLLED for (int e = 0; e < OWN * AXES; e++) {
            of_tile[(part * OWN * AXES + e) * WARP_LANES] = sums[e / AXES][e % AXES];
            sums[e / AXES][e % AXES] = 0;
        }

        if (!warp_arrives_last(&arrived[tile], (unsigned)parts, lane)) {
            return;
        }
        UNROLLED_BY(4) for (int each = 0; each < parts; each++) {
            UNROLLED for (int e = 0; e < OWN * AXES; e++) {
                sums[e / AXES][e % AXES] +=
                    load_fresh(&of_tile[(each * OWN * AXES + e) * WARP_LANES]);
            }
        }
    }
    UNROLLED for (int e = 0; e < OWN * AXES; e++) {
        if (first + e / AXES * WARP_LANES < n) {
            pulls[(first + e / AXES * WARP_LANES) * AXES + e % AXES] = sums[e / AXES][e % AXES];
        }
    }
}
END_DECLARE_TARGET

NBODY_KERNEL(TYPED(nbody_tuned), real) {
    const int64_t tiles = divide_up(n, TILE);
    const int span =
        (int)larger(chunk_length(n, WARP_LANES, (int)larger(WARPS / tiles, 1)), SHORTEST_PART);
    const int parts = (int)divide_up(n, span);
    const size_t warps = parts > 1 ? (size_t)(tiles * parts) : 1;
    real *partials = device_workspace(device, warps * TILE * AXES * sizeof *partials);
    unsigned *arrived = device_counters(device, warps * sizeof *arrived);
    const int64_t pieces = divide_up(tiles * parts, TEAM_WARPS);
    TUNED_KERNEL(pieces, is_device_ptr(bodies, pulls, partials, arrived)) {
        TEAM_MEMORY(struct others, others)
        FOR_TUNED_LANES(piece, pieces, lane) {
            pull_lane((int)n, parts, span, bodies, pulls, partials, arrived,
                      others->of[lane / WARP_LANES],
                      (unsigned)(piece * TEAM_WARPS + lane / WARP_LANES), lane % WARP_LANES);
        }
    }
}
#endif
