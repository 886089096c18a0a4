/* tuned_on_cpu SHAPE MULTIPROCESSORS ARCHITECTURE THREADS: runs `tuned` on a pretended GPU, and
 * prints whether its result passed, its threads, the threads it needs and its bytes of partial
 * sums. With EXTREME set, the result passes if it is right for those inputs. With no arguments, it
 * prints what its teams need of the chip. */
#ifndef REAL_BITS
#define REAL_BITS 64
#endif
#define OFFBENCH_OMPX 1

#include "ptx_on_cpu.h"

#include <stdio.h>

#include "bench/matmul/variants/tuned.c" // NOLINT(bugprone-suspicious-include)
#include "common/base/allocate.h"
#include "extremes.h"

static struct device pretended;
static void *workspace;
static char *counters;
static size_t workspace_bytes, counter_bytes;

const struct device *device_numbered(int device) {
    (void)device;
    return &pretended;
}

void *device_workspace(int device, size_t bytes) {
    (void)device;
    workspace_bytes = bytes;
    return workspace = allocate_aligned(bytes, 1);
}

void *device_counters(int device, size_t bytes) {
    (void)device;
    return counters = allocate(counter_bytes = bytes, 1);
}

static bool counters_are_zero(void) {
    return !counters ||
           (counters[0] == 0 && memcmp(counters, counters + 1, counter_bytes - 1) == 0);
}

int main(int argc, char **argv) {
    if (argc == 1) { /* bytes declared, bytes used, and resident teams on an sm_86 and an sm_80 */
        const struct tiling large = LARGE_TILING, small = SMALL_TILING;
        const size_t used[] = {sizeof(real) * (size_t)(large.stages * stage_size(large)),
                               sizeof(real) * (size_t)(small.stages * stage_size(small))};
        printf("%d %zu %d %d\n", TEAM_MEMORY_BYTES, used[used[0] < used[1]],
               tiling_fitted(small, TEAM_MEMORY_BYTES, 86).resident,
               tiling_fitted(small, TEAM_MEMORY_BYTES, 80).resident);
        return 0;
    }
    if (argc != 5) {
        return 2;
    }
    const struct shape s = shape_parse(argv[1]);
    pretended.gpu.multiprocessors = (int)parse_count("multiprocessors", argv[2], 1, 1000);
    pretended.gpu.architecture = (int)parse_count("architecture", argv[3], 1, 1000);
    struct product product = product_new(s, REAL_BITS == 32 ? F32 : F64, 1);
    if (getenv("EXTREME")) {
        make_extreme(&product);
    }
    struct proof proof = {0};
    TYPED(matmul_tuned)(s.m, s.n, s.k, product.a, product.b, product.c, omp_get_initial_device(), 1,
                        (int)parse_count("threads", argv[4], 0, MOST_THREADS), &proof);
    const double allowed = REAL_BITS == 32 ? 1 : sqrt((double)s.k); /* f32 is rounded only once */
    const bool passed = getenv("EXTREME") ? worst_extreme_error(&product) < allowed
                                          : product_check(&product).passed;
    printf("%d %d %d %zu\n", passed && counters_are_zero(), proof.threads, proof.threads_needed,
           workspace_bytes);
    product_free(&product);
    free(workspace);
    free(counters);
    return 0;
}
