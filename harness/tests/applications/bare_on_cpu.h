/* Stands in for the headers of inline PTX, so that GCC builds the kernels in Clang's shape for
 * a CPU.
 *
 * The teams run one after another, and a team's threads in turns, from one barrier to the next. The
 * order of those turns keeps changing, so that a missing barrier spoils the result. */
#define COMMON_BARE_H
#define COMMON_PTX_H
#define COMMON_PTX_MEMORY_H
#define OFFBENCH_OMPX 1
#define OFFBENCH_SUITE

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/compiler.h"
#include "common/device/team_memory.h"

#undef COMPILER_IS_GCC
#undef FEW_WARPS
#undef UNROLLED
#undef UNROLLED_BY
#define COMPILER_IS_GCC 0
#define FEW_WARPS AS_UNDER_GCC /* which has other sizes, and teams of one warp */
#define UNROLLED
#define UNROLLED_BY(times)
#define RUNS_BARE_CODE 1

#define BARE_KERNEL(count, threads, clauses)                                                       \
    auto void kernel(void);                                                                        \
    (void)device, run_teams(count, threads, kernel);                                               \
    void kernel(void)

void run_teams(int teams, int threads, void (*kernel)(void));
int thread_number(void), thread_count(void), team_number(void), team_count(void);
void team_barrier(void), warp_barrier(void);
int any_in_team(int value);
uint32_t word_of_lane(uint32_t word, int source), lanes_where(uint32_t is_true);
void multiply_add_8x8(double sum[2], double left, double right);
void start_vector_copy(void *to, const void *from, int bytes), finish_vector_copies(void);

static inline void multiply_add_16x8(double upper[2], double lower[2], double upper_left,
                                     double lower_left, double right) {
    multiply_add_8x8(upper, upper_left, right);
    multiply_add_8x8(lower, lower_left, right);
}

static inline unsigned count_up_to(unsigned *counter, unsigned last) {
    const unsigned old = *counter;
    *counter = old >= last ? 0 : old + 1;
    return old;
}

static inline void move_aligned(void *to, const void *from, size_t bytes, const void *on_device) {
    if ((uintptr_t)on_device % bytes) {
        abort();
    }
    memcpy(to, from, bytes);
}

#define load_input(width, to, from) move_aligned(to, from, (width) * sizeof *(to), from)
#define store_output(width, to, from) move_aligned(to, from, (width) * sizeof *(to), to)
#define load_input_if(wanted, from) ((wanted) ? *(from) : 0)
#define keep_loads_above(count) ((count) ? (void)0 : abort())
#define load_once load_input
#define load_once_if load_input_if
#define load_index_if load_input_if
#define load_index_once_if load_input_if
#define add_in_device_memory(counter, value) (*(counter) += (value))
#define increment_in_team_memory(counter) (++*(counter))
#define set_bits_in_team_memory(word, bits) (*(word) |= (bits))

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
