/* The fastest that Clang allows. A bare kernel has no runtime in it, asynchronous copies keep
 * several slabs of A and B on their way, and f64 goes through the tensor cores. Tiles that would
 * leave multiprocessors idle are made smaller, or cut along K. The parts are in tuned/. */
#include "bench/matmul/kernel.h"

#if HAS_BARE_KERNELS
#include "bench/matmul/tuned/schedule.h"
#include "bench/matmul/tuned/team.h"
#include "common/device/resources.h"

MATMUL_KERNEL(TYPED(matmul_blocked), real);
/* A program that borrows this file need not link tuned_thin.c too. */
__attribute__((weak)) MATMUL_KERNEL(TYPED(matmul_thin), real);

BEGIN_DECLARE_TARGET
/* A team takes pieces of the schedule: first the whole tiles, then the parts of the split ones. */
ALWAYS_INLINE void run_team(struct tiling t, bool aligned, int64_t m, int64_t n, int64_t k,
                            const real *a, const real *b, real *c, real *partials, int whole,
                            int split, int parts, real *memory, struct proof *proof) {
    RECORD_BARE_PROOF(proof, threads_of(t))
    if (!RUNS_TUNED || thread_count() != threads_of(t)) {
        return;
    }
    for (int piece = team_number(); piece < whole + split * parts; piece += team_count()) {
        const int extra = piece - whole;
        const struct corner corner =
            corner_of(t, m, n, (unsigned)(extra < 0 ? piece : whole + extra % split));
        struct output out = tile_of_c(t, m, n, c, corner);
        int64_t from = 0, to = k;
        if (extra >= 0) {
            const int64_t slabs = divide_up(k, t.k), part = extra / split;
            from = slabs * part / parts * t.k;
            to = smaller(slabs * (part + 1) / parts * t.k, k);
            out.corner = partials + (int64_t)extra * t.m * t.n;
            out.stride = t.n;
        }
        multiply_tile(t, aligned, a + corner.row * k + from, b + from * n + corner.column, n, k,
                      to - from, out, memory);
    }
}

/* A thread takes one vector of a split tile at a time, and adds its parts in a fixed order. */
ALWAYS_INLINE void add_parts(struct tiling t, bool aligned, int64_t m, int64_t n, real *c,
                             const real *partials, int whole, int split, int parts) {
    const int vectors = t.m * t.n / VECTOR;
    for (int index = team_number() * thread_count() + thread_number(); index < split * vectors;
         index += team_count() * thread_count()) {
        vector sum = {0};
        UNROLLED_BY(8) for (int part = 0; part < parts; part++) {
            sum += ((const vector *)partials)[part * split * vectors + index];
        }
        const struct output out =
            tile_of_c(t, m, n, c, corner_of(t, m, n, (unsigned)(whole + index / vectors)));
        store_to_c(out, index % vectors * VECTOR / t.n, index * VECTOR % t.n, sum, aligned);
    }
}
END_DECLARE_TARGET

typedef void launcher(int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c,
                      real *partials, struct schedule schedule, int device, int teams, int threads,
                      struct proof *proof);

enum { ADDING_THREADS = 128 };

/* Each tiling and alignment is a kernel of its own, so that each gets the registers that it needs.
 * The arguments are scalars, which travel with the launch; a struct would be copied first. */
// clang-format off
#define LAUNCHER(name, TILING, aligned)                                                            \
    static void name(int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c,       \
                     real *partials, struct schedule schedule, int device, int teams, int threads, \
                     struct proof *proof) {                                                        \
        const struct tiling t = TILING;                                                            \
        const int whole = schedule.whole, split = schedule.split, parts = schedule.parts;          \
        teams = chosen_or(teams, whole + split * parts);                                           \
        threads = (int)smaller(chosen_or(threads, threads_of(t)), threads_of(t));                  \
        BARE_KERNEL(teams, threads,                                                                \
                    device(device) is_device_ptr(a, b, c, partials) map(proof[:1])) {              \
            vector memory[TEAM_MEMORY_BYTES / sizeof(vector)];                                     \
            IN_TEAM_MEMORY(memory)                                                                 \
            run_team((struct tiling)TILING, aligned, m, n, k, a, b, c, partials, whole, split,     \
                     parts, (real *)memory, proof);                                                \
        }                                                                                          \
        if (split) {                                                                               \
            teams = split * t.m * t.n / VECTOR / ADDING_THREADS;                                      \
            BARE_KERNEL(teams, ADDING_THREADS, device(device) is_device_ptr(c, partials)) {        \
                add_parts((struct tiling)TILING, aligned, m, n, c, partials, whole, split, parts); \
            }                                                                                      \
        }                                                                                          \
    }
// clang-format on

LAUNCHER(TYPED(large_aligned), LARGE_TILING, true)
LAUNCHER(TYPED(large_unaligned), LARGE_TILING, false)
LAUNCHER(TYPED(small_aligned), SMALL_TILING, true)
LAUNCHER(TYPED(small_unaligned), SMALL_TILING, false)

/* Its pointers are the device's. */
static MATMUL_KERNEL(TYPED(multiply_tiles), real) {
    const struct gpu *gpu = &device_numbered(device)->gpu;
    const int architecture = (int)smaller(gpu->architecture, TUNED_ARCHITECTURE);
    const struct tiling tilings[] = {
        tiling_fitted((struct tiling)LARGE_TILING, TEAM_MEMORY_BYTES, architecture),
        tiling_fitted((struct tiling)SMALL_TILING, TEAM_MEMORY_BYTES, architecture)};
    static launcher *const launchers[][2] = {{TYPED(large_unaligned), TYPED(large_aligned)},
                                             {TYPED(small_unaligned), TYPED(small_aligned)}};
    const struct shape shape = {m, n, k};
    const struct schedule large =
                              schedule_for(shape, tilings[0], sizeof(real), gpu->multiprocessors),
                          small =
                              schedule_for(shape, tilings[1], sizeof(real), gpu->multiprocessors);
    const int choice = small.cost < large.cost;
    const struct schedule schedule = choice ? small : large;
    real *partials =
        device_workspace(device, (size_t)schedule.split * schedule.parts * tilings[choice].m *
                                     tilings[choice].n * sizeof(real));
    const bool aligned = rows_are_aligned(b, n) && rows_are_aligned(c, n) &&
                         (!A_IN_VECTORS || rows_are_aligned(a, k));
    launchers[choice][aligned](m, n, k, a, b, c, partials, schedule, device, teams, threads, proof);
}

void TYPED(matmul_tuned)(int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c,
                         int device, int teams, int threads, struct proof *proof) {
    const int architecture = device_numbered(device)->gpu.architecture;
    if (smaller(architecture, TUNED_ARCHITECTURE) < OLDEST_ARCHITECTURE) {
        TYPED(matmul_blocked)(m, n, k, a, b, c, device, teams, threads, proof);
        return;
    }
    const bool thin =
        TYPED(matmul_thin) && is_thin((struct shape){m, n, k}, sizeof(real), architecture);
#pragma omp target data device(device) map(to : a[ : m * k], b[ : k * n]) map(from : c[ : m * n])  \
    use_device_ptr(a, b, c)
    (thin ? TYPED(matmul_thin) : TYPED(multiply_tiles))(m, n, k, a, b, c, device, teams, threads,
                                                        proof);
}
#endif
