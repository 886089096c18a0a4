/* Monte Carlo transport through slabs of unit width.
 *
 * A particle enters the first slab head on, with an energy of 1. It flies a random distance that
 * depends on its material's cross-section at its energy. There it is absorbed, or is scattered in a
 * random direction and loses energy. Each history adds 1 to one tally, for the way that it ended.
 * Its random numbers depend only on its number, so any thread or rank gets the same for it.
 */
#ifndef PARTICLES_H
#define PARTICLES_H

#include <math.h>

#include "common/base/compiler.h"
#include "common/base/random.h"

enum { MATERIALS = 3, SLABS = 6, BINS = 32, BUCKETS = 8192 };
enum { REFLECTED = SLABS * BINS, TRANSMITTED, UNCOLLIDED, TALLIES, ALIVE = -1 };
enum { COPIES = 64 }; /* of the tallies, which a variant may spread its atomics over */
#define LEAST_ENERGY 1e-3

struct material {
    int points;
    double kept;                /* the least share of its energy that a scattered particle keeps */
    double *energy;             /* rising from 0 to over 1 */
    double *total, *scattering; /* the cross-sections there */
    int *buckets;               /* the last point below each of BUCKETS equal steps in energy */
};

struct particle {
    uint64_t stream;
    unsigned draws;
    int slab;
    double x, cosine, energy;
};

BEGIN_DECLARE_TARGET

ON_BOTH_SIDES struct particle born(uint64_t seed, int64_t history) {
    const struct particle p = {random_bits(seed, (uint64_t)history), 0, 0, 0, 1, 1};
    return p;
}

/* Between 0 and 1, and neither. */
ALWAYS_INLINE double draw(struct particle *p) {
    return ((double)(random_bits(p->stream, p->draws++) >> 12) + 0.5) * 0x1p-52;
}

/* The last point that is not above the energy. The buckets only shorten the search. */
ON_BOTH_SIDES int point_below(const struct material *m, double energy, int uses_buckets) {
    const int bucket = (int)(energy * BUCKETS);
    int low = uses_buckets ? m->buckets[bucket] : 0;
    int high = uses_buckets ? m->buckets[bucket + 1] + 1 : m->points - 1;
    while (high - low > 1) {
        const int middle = (low + high) / 2, is_below = m->energy[middle] <= energy;
        low = is_below ? middle : low;
        high = is_below ? high : middle;
    }
    return low;
}

/* One flight, to a collision or to the slab's face. Returns the history's tally, or ALIVE. */
ALWAYS_INLINE int fly(const struct material *materials, struct particle *p, int uses_buckets) {
    const struct material *m = &materials[p->slab % MATERIALS];
    const int at = point_below(m, p->energy, uses_buckets), is_onward = p->cosine > 0;
    const double part = (p->energy - m->energy[at]) / (m->energy[at + 1] - m->energy[at]);
    const double total = m->total[at] + part * (m->total[at + 1] - m->total[at]);
    const double x = p->x - p->cosine * log(draw(p)) / total;
    if (x < 0 || x >= 1) {
        p->slab += is_onward ? 1 : -1;
        p->x = !is_onward;
        const int passed = p->energy < 1 ? TRANSMITTED : UNCOLLIDED;
        return p->slab < 0 ? REFLECTED : p->slab == SLABS ? passed : ALIVE;
    }
    const double scattering =
        m->scattering[at] + part * (m->scattering[at + 1] - m->scattering[at]);
    const int is_scattered = draw(p) * total < scattering;
    p->x = x;
    p->cosine = 2 * draw(p) - 1;
    p->energy *= m->kept + (1 - m->kept) * draw(p);
    return is_scattered && p->energy > LEAST_ENERGY ? ALIVE : p->slab * BINS + (int)(x * BINS);
}

ALWAYS_INLINE int history_ends(const struct material *materials, uint64_t seed, int64_t history,
                               int uses_buckets) {
    struct particle p = born(seed, history);
    int tally = ALIVE;
    while (tally == ALIVE) {
        tally = fly(materials, &p, uses_buckets);
    }
    return tally;
}

END_DECLARE_TARGET

/* Adds the histories from `first` to before `end` to any of the COPIES of the tallies. CUDA's takes
 * the device's addresses. */
struct job;
typedef void particles_run(const struct material *materials, uint64_t seed, int64_t first,
                           int64_t end, uint64_t *tallies, struct job *job);

#ifndef __CUDACC__
#include "common/device/proof.h"
#include "common/solver/job.h"

particles_run particles_host, particles_plain, particles_standard;
#endif

#endif
