/* Stands in for the headers of inline PTX, so that the rest of `tuned` runs on CPU threads.
 *
 * One team runs. Its copies land only when they are waited for, and until then their targets hold
 * NaN, so a read that comes too early, or a stage that is refilled too early, spoils the result. */
#ifndef MATMUL_TUNED_PTX_H
#define MATMUL_TUNED_PTX_H
#define COMMON_BARE_H
#define COMMON_PTX_H

#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/device/team_memory.h"

enum { OLDEST_ARCHITECTURE = 80, RUNS_TUNED = 1, RUNS_BARE_CODE = 1 };
enum { MOST_THREADS = 256, MOST_PENDING = 128 };

static _Alignas(16) char team_memory[48 << 10] __attribute__((unused));

#define BARE_KERNEL(teams, threads, clauses)                                                       \
    (void)(teams), (void)device;                                                                   \
    PRAGMA(omp parallel num_threads(threads))
#undef IN_TEAM_MEMORY
#define IN_TEAM_MEMORY(name)                                                                       \
    (void)name;                                                                                    \
    for (void *name = team_memory; name; name = NULL)

#define omp_get_mapped_ptr(pointer, device) NULL /* which GCC 12 lacks */

struct copy {
    void *to;
    const void *from;
    int bytes, group;
};

static struct {
    struct copy pending[MOST_PENDING];
    int count, groups;
} queues[MOST_THREADS];

static inline int thread_number(void) {
    return omp_get_thread_num();
}

static inline int thread_count(void) {
    return omp_get_num_threads();
}

static inline int team_number(void) {
    return 0;
}

static inline int team_count(void) {
    return 1;
}

static inline void team_barrier(void) {
#pragma omp barrier
}

static inline void copy_async(void *to, const void *from, int bytes, bool inside) {
    const int me = thread_number();
    if ((uintptr_t)to % bytes || (inside && (uintptr_t)from % bytes) ||
        queues[me].count == MOST_PENDING) {
        abort();
    }
    memset(to, 0xff, (size_t)bytes);
    queues[me].pending[queues[me].count++] =
        (struct copy){to, inside ? from : NULL, bytes, queues[me].groups};
}

static inline void copies_commit(void) {
    queues[thread_number()].groups++;
}

static inline void copies_wait(int pending) {
    const int me = thread_number(), count = queues[me].count;
    queues[me].count = 0;
    for (int i = 0; i < count; i++) {
        const struct copy copy = queues[me].pending[i];
        if (copy.group >= queues[me].groups - pending) {
            queues[me].pending[queues[me].count++] = copy;
        } else if (copy.from) {
            memcpy(copy.to, copy.from, (size_t)copy.bytes);
        } else {
            memset(copy.to, 0, (size_t)copy.bytes);
        }
    }
}

/* mma.m16n8k8, with the fragment layout of the PTX manual. */
static inline void tensor_multiply_add(double sum[4], const double left[4], const double right[2]) {
    static double lefts[MOST_THREADS / 32][16][8], rights[MOST_THREADS / 32][8][8];
    const int warp = thread_number() / 32, g = thread_number() % 32 / 4, t = thread_number() % 4;
    for (int e = 0; e < 4; e++) {
        lefts[warp][g + e % 2 * 8][t + e / 2 * 4] = left[e];
        rights[warp][t + e % 2 * 4][g] = right[e % 2];
    }
    team_barrier();
    for (int e = 0; e < 4; e++) {
        for (int l = 0; l < 8; l++) {
            sum[e] += lefts[warp][g + e / 2 * 8][l] * rights[warp][l][2 * t + e % 2];
        }
    }
    team_barrier();
}

/* The rest are for a team of one warp, whose lanes alone take the same path. */
static inline void device_fence(void) {}

static inline void warp_barrier(void) {
    team_barrier();
}

static inline uint32_t word_of_lane(uint32_t word, int source) {
    static uint32_t passed[32];
    passed[thread_number()] = word;
    team_barrier();
    word = passed[source];
    team_barrier();
    return word;
}

/* mma.m8n8k4, likewise. */
static inline void multiply_add_8x8(double sum[2], double left, double right) {
    static double lefts[8][4], rights[4][8];
    const int g = thread_number() / 4, t = thread_number() % 4;
    lefts[g][t] = left;
    rights[t][g] = right;
    team_barrier();
    for (int e = 0; e < 8; e++) {
        sum[e % 2] += lefts[g][e / 2] * rights[e / 2][2 * t + e % 2];
    }
    team_barrier();
}

#endif
