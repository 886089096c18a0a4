/* Inline PTX that moves data, for the tuned application kernels. For typed files.
 *
 * A compiler neither splits these accesses nor moves them. ptx.h says why no operand is "+r". */
#ifndef COMMON_PTX_MEMORY_H
#define COMMON_PTX_MEMORY_H

#include "common/base/real.h"
#include "common/device/ptx.h"

#if REAL_BITS == 32
#define PTX_REAL PTX_F32
#define PTX_TYPE "f32"
#else
#define PTX_REAL PTX_F64
#define PTX_TYPE "f64"
#endif

// clang-format off
/* Reads `width` elements in one access, of 16 bytes at most. The kernel never writes them. */
#define DEFINE_LOAD(name, load)                                                                    \
    ALWAYS_INLINE void name(int width, real *to, USED_ON_GPU const real *from) {                   \
        real a = 0, b = 0, c = 0, d = 0;                                                           \
        if (width == 1) {                                                                          \
            PTX(load "." PTX_TYPE " %0, [%1];" : "=" PTX_REAL(a) : PTX_ADDRESS(from));             \
            to[0] = a;                                                                             \
        } else if (width == 2 || REAL_BITS == 64) {                                                \
            PTX(load ".v2." PTX_TYPE " {%0, %1}, [%2];"                                            \
                : "=" PTX_REAL(a), "=" PTX_REAL(b) : PTX_ADDRESS(from));                           \
            to[0] = a, to[1] = b;                                                                  \
        } else {                                                                                   \
            PTX(load ".v4." PTX_TYPE " {%0, %1, %2, %3}, [%4];"                                    \
                : "=" PTX_REAL(a), "=" PTX_REAL(b), "=" PTX_REAL(c), "=" PTX_REAL(d)               \
                : PTX_ADDRESS(from));                                                              \
            to[0] = a, to[1] = b, to[2] = c, to[3] = d;                                            \
        }                                                                                          \
    }

/* Reads one element if it is `wanted`, and else gives 0. It takes no branch. */
#define DEFINE_LOAD_IF(name, load, type, suffix, constraint)                                       \
    ALWAYS_INLINE type name(USED_ON_GPU int wanted, USED_ON_GPU const type *from) {                \
        type value = 0;                                                                            \
        PTX("{ .reg .pred p; .reg ." suffix " v; setp.ne.s32 p, %2, 0; mov." suffix " v, 0;"       \
            "@p " load "." suffix " v, [%1]; mov." suffix " %0, v; }"                              \
            : "=" constraint(value) : PTX_ADDRESS(from), "r"(wanted));                             \
        return value;                                                                              \
    }

BEGIN_DECLARE_TARGET
/* Those with `once` are for data that should be the first to leave the caches. */
DEFINE_LOAD(load_input, "ld.global.nc")
DEFINE_LOAD(load_once, "ld.global.cs.nc")
DEFINE_LOAD_IF(load_input_if, "ld.global.nc", real, "b" EXPANDED_STRING(REAL_BITS), PTX_REAL)
DEFINE_LOAD_IF(load_once_if, "ld.global.cs.nc", real, "b" EXPANDED_STRING(REAL_BITS), PTX_REAL)
DEFINE_LOAD_IF(load_index_if, "ld.global.nc", int32_t, "b32", "r")
DEFINE_LOAD_IF(load_index_once_if, "ld.global.cs.nc", int32_t, "b32", "r")

ALWAYS_INLINE void store_output(int width, real *to, const real *from) {
    if (width == 1) {
        *to = *from;
    } else if (width == 2 || REAL_BITS == 64) { // NOLINT(bugprone-branch-clone): only on the host
        PTX("st.global.v2." PTX_TYPE " [%0], {%1, %2};"
            : : PTX_ADDRESS(to), PTX_REAL(from[0]), PTX_REAL(from[1]));
    } else {
        PTX("st.global.v4." PTX_TYPE " [%0], {%1, %2, %3, %4};" : : PTX_ADDRESS(to),
            PTX_REAL(from[0]), PTX_REAL(from[1]), PTX_REAL(from[2]), PTX_REAL(from[3]));
    }
}

/* Returns the counter, and adds 1 to it or, if it was `last`, sets it to 0. Whoever sees that also
 * sees all that this lane had seen. Unlike a fence, it leaves the multiprocessor's cache filled. */
ALWAYS_INLINE unsigned count_up_to(USED_ON_GPU unsigned *counter, unsigned last) {
#if HAS_SIMD_TENSOR_CORES || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700)
    PTX("atom.release.gpu.global.inc.u32 %0, [%1], %2;"
        : "=r"(last) : PTX_ADDRESS(counter), "r"(last) : "memory");
#else
    PTX("membar.gl; atom.global.inc.u32 %0, [%1], %2;"
        : "=r"(last) : PTX_ADDRESS(counter), "r"(last) : "memory");
#endif
    return last;
}

/* These three neither return the old value nor wait for it. */
ALWAYS_INLINE void add_in_device_memory(USED_ON_GPU int32_t *counter, USED_ON_GPU int32_t value) {
    PTX("red.global.add.u32 [%0], %1;" : : PTX_ADDRESS(counter), "r"(value) : "memory");
}

ALWAYS_INLINE void increment_in_team_memory(USED_ON_GPU int32_t *counter) {
    PTX("{ .reg .u64 near; cvta.to.shared.u64 near, %0; red.shared.add.u32 [near], 1; }"
        : : PTX_ADDRESS(counter) : "memory");
}

ALWAYS_INLINE void set_bits_in_team_memory(USED_ON_GPU uint32_t *word, USED_ON_GPU uint32_t bits) {
    PTX("{ .reg .u64 near; cvta.to.shared.u64 near, %0; red.shared.or.b32 [near], %1; }"
        : : PTX_ADDRESS(word), "r"(bits) : "memory");
}

/* Starts to fill 16 bytes of team memory, with that many `bytes` of device memory and then zeroes.
 * The data passes through no register. It needs sm_80. */
ALWAYS_INLINE void start_vector_copy(USED_ON_GPU void *to, USED_ON_GPU const void *from,
                                     USED_ON_GPU int bytes) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
    PTX("{ .reg .u64 near; cvta.to.shared.u64 near, %0;"
        "cp.async.cg.shared.global [near], [%1], 16, %2; }"
        : : PTX_ADDRESS(to), PTX_ADDRESS(from), "r"(bytes) : "memory");
#endif
}
// clang-format on

/* Waits for this lane's copies. */
ALWAYS_INLINE void finish_vector_copies(void) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
    PTX("cp.async.wait_all;" : : : "memory");
#endif
}
END_DECLARE_TARGET

#endif
