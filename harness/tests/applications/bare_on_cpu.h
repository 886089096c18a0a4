/* Stands in for common/device/bare.h and ptx.h, so that GCC builds the kernels in Clang's shape for
 * a CPU.
 *
 * The teams run one after another, and a team's threads in turns, from one barrier to the next. The
 * order of those turns keeps changing, so that a missing barrier spoils the result. */
#define COMMON_BARE_H
#define COMMON_PTX_H
#define OFFBENCH_OMPX 1

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/base/compiler.h"

#undef COMPILER_IS_GCC
#undef UNROLLED
#undef UNROLLED_BY
#define COMPILER_IS_GCC 0
#define UNROLLED
#define UNROLLED_BY(times)
#define RUNS_BARE_CODE 1

#define BARE_KERNEL(count, threads, clauses)                                                       \
    auto void kernel(void);                                                                        \
    (void)device, run_teams(count, threads, kernel);                                               \
    void kernel(void)

void run_teams(int teams, int threads, void (*kernel)(void));
int thread_number(void), thread_count(void), team_number(void), team_count(void);
void team_barrier(void);
int any_in_team(int value);
uint32_t word_of_lane(uint32_t word, int source);

static inline void device_fence(void) {}

static inline void prefetch_line(const void *address) {
    (void)*(const volatile char *)address;
}

/* As far off as the hardware's may be. */
static inline float rough_inverse_root_f32(float x) {
    return (float)((1 + 0x1p-23) / sqrt(x));
}

static inline double rough_inverse_root_f64(double x) {
    return (1 + 0x1p-20) / sqrt(x);
}
