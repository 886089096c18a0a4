/* Random inputs. A value depends on its seed and index alone, so any thread or rank can make any
 * part of an array, and every compiler makes the same one. */
#ifndef COMMON_RANDOM_H
#define COMMON_RANDOM_H

#include <stdint.h>

#include "common/base/compiler.h"
#include "common/base/element.h"

/* Output number `index` of the SplitMix64 generator. It also derives one seed from another. */
ON_BOTH_SIDES uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in [-1, 1). */
static inline double random_uniform(uint64_t seed, uint64_t index) {
    return (double)(int64_t)(random_bits(seed, index) >> 11) * 0x1p-52 - 1;
}

/* Element i becomes random_uniform(seed, i), rounded to the type. */
void fill_random(enum element type, void *array, int64_t count, uint64_t seed);
void fill_nan(enum element type, void *array, int64_t count);

#endif
