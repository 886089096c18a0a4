/* A 64-bit hash that keeps up with memory. The library is preloaded, so it can't link one. */
#ifndef TRACE_HASH_H
#define TRACE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* One-to-one in each argument, so that a change to one word always changes the hash. */
static inline uint64_t hash_step(uint64_t state, uint64_t word) {
    const uint64_t product = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ product >> 29;
}

static inline uint64_t hash_of(const void *data, size_t bytes) {
    uint64_t a = 1, b = 2, c = 3, d = 4, words[4];
    const char *at = data, *end = at + bytes;
    for (; (size_t)(end - at) >= sizeof words; at += sizeof words) {
        memcpy(words, at, sizeof words);
        a = hash_step(a, words[0]), b = hash_step(b, words[1]);
        c = hash_step(c, words[2]), d = hash_step(d, words[3]);
    }
    memset(words, 0, sizeof words);
    memcpy(words, at, (size_t)(end - at));
    uint64_t hash = hash_step(hash_step(hash_step(hash_step(bytes, a), b), c), d);
    for (int i = 0; i < 4; i++) {
        hash = hash_step(hash, words[i]);
    }
    return hash;
}

#endif
