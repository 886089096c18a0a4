/* Launches `tuned`'s tiles. Those that would leave multiprocessors idle are made smaller, or cut
 * along K. The file that includes this defines NAMED, which makes a name its own, and gets the
 * function NAMED(matmul_tiles). */
#ifndef MATMUL_TUNED_TILES_H
#define MATMUL_TUNED_TILES_H

#include "bench/matmul/tuned/schedule.h"
#include "bench/matmul/tuned/team.h"
#include "common/device/resources.h"
#include "common/device/team_memory.h"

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
#define LAUNCHER(name, aligned, ...)                                                               \
    static void name(int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c,       \
                     real *partials, struct schedule schedule, int device, int teams, int threads, \
                     struct proof *proof) {                                                        \
        const struct tiling t = __VA_ARGS__;                                                       \
        const int whole = schedule.whole, split = schedule.split, parts = schedule.parts;          \
        teams = chosen_or(teams, whole + split * parts);                                           \
        threads = (int)smaller(chosen_or(threads, threads_of(t)), threads_of(t));                  \
        BARE_KERNEL(teams, threads,                                                                \
                    device(device) is_device_ptr(a, b, c, partials) map(proof[:1])) {              \
            vector memory[TEAM_MEMORY_BYTES / sizeof(vector)];                                     \
            IN_TEAM_MEMORY(memory)                                                                 \
            run_team((struct tiling)__VA_ARGS__, aligned, m, n, k, a, b, c, partials, whole,       \
                     split, parts, (real *)memory, proof);                                         \
        }                                                                                          \
        if (split) {                                                                               \
            teams = split * t.m * t.n / VECTOR / ADDING_THREADS;                                   \
            BARE_KERNEL(teams, ADDING_THREADS, device(device) is_device_ptr(c, partials)) {        \
                add_parts((struct tiling)__VA_ARGS__, aligned, m, n, c, partials, whole, split,    \
                          parts);                                                                  \
            }                                                                                      \
        }                                                                                          \
    }
// clang-format on

#define LAUNCHERS(name, ...)                                                                       \
    LAUNCHER(NAMED(name##_unaligned), false, __VA_ARGS__)                                          \
    LAUNCHER(NAMED(name##_aligned), true, __VA_ARGS__)
EACH_TILING(LAUNCHERS)

/* Its pointers are the device's. */
static MATMUL_KERNEL(NAMED(matmul_tiles), real) {
#define CHOICE(name, ...) {__VA_ARGS__, {NAMED(name##_unaligned), NAMED(name##_aligned)}},
    static const struct choice {
        struct tiling tiling;
        launcher *launchers[2];
    } choices[] = {EACH_TILING(CHOICE)};
    const struct gpu *gpu = &device_numbered(device)->gpu;
    const int architecture = (int)smaller(gpu->architecture, TUNED_ARCHITECTURE);
    const struct choice *best = NULL;
    struct schedule schedule = {0};
    for (const struct choice *each = choices; each < choices + COUNT_OF(choices); each++) {
        const struct tiling tiling = tiling_fitted(each->tiling, TEAM_MEMORY_BYTES, architecture);
        const struct schedule own =
            schedule_for((struct shape){m, n, k}, tiling, sizeof(real), gpu->multiprocessors);
        if (!best || own.cost < schedule.cost) {
            best = each, schedule = own;
        }
    }
    real *partials = device_workspace(device, (size_t)schedule.split * schedule.parts *
                                                  best->tiling.m * best->tiling.n * sizeof(real));
    const bool aligned = rows_are_aligned(b, n) && rows_are_aligned(c, n) &&
                         (!A_IN_VECTORS || rows_are_aligned(a, k));
    best->launchers[aligned](m, n, k, a, b, c, partials, schedule, device, teams, threads, proof);
}

#endif
