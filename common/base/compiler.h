/* Everything that differs between compilers. */
#ifndef COMMON_COMPILER_H
#define COMMON_COMPILER_H

#define STRINGIFY(text) #text
#define EXPANDED_STRING(text) STRINGIFY(text)
#define PRAGMA(text) _Pragma(STRINGIFY(text))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define NEVER_RETURNS __attribute__((noreturn))
#define USED_IN_CLAUSES __attribute__((unused)) /* GCC does not count a data clause as a use */
#define USED_ON_GPU __attribute__((unused))

/* CUDA references share headers with OpenMP kernels, and must be told where a function runs. */
#ifdef __CUDACC__
#define ALWAYS_INLINE static __device__ __forceinline__
#define ON_BOTH_SIDES static __host__ __device__ inline
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define ON_BOTH_SIDES static inline
#endif

#if defined(__CUDACC__)
#define COMPILER_NAME "nvcc"
#elif defined(__NVCOMPILER)
#define COMPILER_NAME                                                                              \
    "nvc " EXPANDED_STRING(__NVCOMPILER_MAJOR__) "." EXPANDED_STRING(__NVCOMPILER_MINOR__)
#elif defined(__INTEL_LLVM_COMPILER)
#define COMPILER_NAME "icx " EXPANDED_STRING(__INTEL_LLVM_COMPILER)
#elif defined(__cray__)
#define COMPILER_NAME "cray " EXPANDED_STRING(__cray_major__) "." EXPANDED_STRING(__cray_minor__)
#elif defined(__clang__)
#define COMPILER_NAME                                                                              \
    "clang " EXPANDED_STRING(__clang_major__) "." EXPANDED_STRING(                                 \
        __clang_minor__) "." EXPANDED_STRING(__clang_patchlevel__)
#elif defined(__GNUC__)
#define COMPILER_NAME "gcc " __VERSION__
#define COMPILER_IS_GCC 1
#else
#define COMPILER_NAME "unknown"
#endif

#ifndef COMPILER_IS_GCC
#define COMPILER_IS_GCC 0
#endif

#ifdef __clang__
#define COMPILER_IS_CLANG 1
#else
#define COMPILER_IS_CLANG 0
#endif

#ifdef __NVCOMPILER
#define COMPILER_IS_NVC 1
#else
#define COMPILER_IS_NVC 0
#endif

/* Routines that nvc lacks, by its guide: omp_pause_resource, omp_init_allocator and the places'. */
#define HAS_PAUSE_RESOURCE (!COMPILER_IS_NVC)
#define HAS_ALLOCATOR_TRAITS (!COMPILER_IS_NVC)
#define HAS_PLACE_ROUTINES (!COMPILER_IS_NVC)

/* The `if` clause of `simd`, which nvc lacks. It only tunes: the loop is right either way. */
#if COMPILER_IS_NVC
#define SIMD_IF(condition)
#else
#define SIMD_IF(condition) if (simd : condition)
#endif

/* Around functions that kernels call. GCC 12 has only the first spelling, and 16 deprecates it. */
#if defined(__CUDACC__)
#define BEGIN_DECLARE_TARGET
#define END_DECLARE_TARGET
#elif COMPILER_IS_GCC && __GNUC__ > 12
#define BEGIN_DECLARE_TARGET PRAGMA(omp begin declare target)
#define END_DECLARE_TARGET PRAGMA(omp end declare target)
#else
#define BEGIN_DECLARE_TARGET PRAGMA(omp declare target)
#define END_DECLARE_TARGET PRAGMA(omp end declare target)
#endif

/* Unrolls the next loop whole, so that an array that it indexes can live in registers. */
#if COMPILER_IS_GCC
#define UNROLLED PRAGMA(GCC unroll 64)
#define UNROLLED_BY(times) PRAGMA(GCC unroll times)
#else
#define UNROLLED PRAGMA(unroll)
#define UNROLLED_BY(times) PRAGMA(unroll times)
#endif

/* Clang's pass over the source for a GPU. Its other passes are for CPUs. */
#if defined(__NVPTX__) || defined(__AMDGCN__) || defined(__SPIR__) || defined(__SPIRV__)
#define IN_CLANG_GPU_PASS 1
#else
#define IN_CLANG_GPU_PASS 0
#endif

/* icx's kernels are SPIR-V. Being compiled for it is no proof of a GPU: see device/spirv.h. */
#ifdef __INTEL_LLVM_COMPILER
#define KERNELS_ARE_SPIRV 1
#else
#define KERNELS_ARE_SPIRV 0
#endif

/* Clang's bare kernels, for NVIDIA GPUs. The config turns them on, with -fopenmp-extensions. */
#ifdef OFFBENCH_OMPX
#define HAS_BARE_KERNELS 1
#else
#define HAS_BARE_KERNELS 0
#endif

/* Inline PTX in GCC's `simd` lanes, where the config says that its GPUs are NVIDIA's, and whether
 * that PTX has tensor cores. Only an optimising build drops it from the host's copy of a kernel. */
#if defined(OFFBENCH_SIMD_PTX) && defined(__OPTIMIZE__)
#define HAS_SIMD_PTX 1
#else
#define HAS_SIMD_PTX 0
#endif
#if defined(OFFBENCH_SIMD_MMA) && defined(__OPTIMIZE__)
#define HAS_SIMD_TENSOR_CORES 1
#else
#define HAS_SIMD_TENSOR_CORES 0
#endif

/* Whether a GPU runs so few warps that each must keep many more loads on their way. */
#define FEW_WARPS COMPILER_IS_GCC

#define HAS_PTX_KERNELS (HAS_BARE_KERNELS || HAS_SIMD_PTX)

/* A program with OpenACC kernels defines this in its program.mk, where the config has OpenACC. */
#ifdef OFFBENCH_OPENACC
#define HAS_OPENACC 1
#else
#define HAS_OPENACC 0
#endif

/* In libgomp 14 and 16, it does in a program that has OpenMP kernels too. In 12 it is sound. */
#define ACC_SHUTDOWN_CORRUPTS_HEAP (COMPILER_IS_GCC && __GNUC__ > 12)

/* How many gangs an OpenACC region has, and how many threads each. Only GCC can say. */
#if COMPILER_IS_GCC
#define ACC_GANGS __builtin_goacc_parlevel_size(0)
#define ACC_GANG_SIZE (__builtin_goacc_parlevel_size(1) * __builtin_goacc_parlevel_size(2))
#else
#define ACC_GANGS 0
#define ACC_GANG_SIZE 0
#endif

/* Functions compiled for a wider x86 instruction set than the build's, and chosen at run time. */
#if defined(__x86_64__) && (COMPILER_IS_GCC || COMPILER_IS_CLANG) && !IN_CLANG_GPU_PASS
#define HAS_X86_DISPATCH 1
#else
#define HAS_X86_DISPATCH 0
#endif

/* IS_GPU_CODE is 1 in code that was compiled for a GPU. Clang preprocesses the source once for
 * each target. GCC preprocesses it once for all, and folds its builtin as it generates each
 * target's code; the standard way, `declare variant`, crashes GCC 12. */
#if COMPILER_IS_CLANG
#define IS_GPU_CODE IN_CLANG_GPU_PASS
#elif COMPILER_IS_GCC
#define IS_GPU_CODE                                                                                \
    (__builtin_acc_on_device(5 /* NVPTX */) || __builtin_acc_on_device(8 /* GCN    \
                                                                                          */))
#elif defined(_OPENMP)
#pragma omp declare target
static inline int is_gpu_code_on_gpu(void) {
    return 1;
}
#pragma omp declare variant(is_gpu_code_on_gpu) match(device = {kind(gpu)})
static inline int is_gpu_code(void) {
    return 0;
}
#pragma omp end declare target
#define IS_GPU_CODE is_gpu_code()
#endif

/* These call a function before main, with main's arguments if it takes them. The first comes before
 * LLVM's runtime opens the GPUs, which no `constructor` priority does. The second comes before any
 * shared library's constructor too, so its function may only make system calls. */
#define RUN_BEFORE_OFFLOAD_RUNTIME(function) RUN_FROM(".init_array.00000", function)
#define RUN_BEFORE_LIBRARIES(function) RUN_FROM(".preinit_array", function)
#define RUN_FROM(table, function)                                                                  \
    __attribute__((section(table), used)) static __typeof__(function) *function##_entry = function

/* What a kernel may declare. A program that asks defines OFFBENCH_GPU_BUILD in its program.mk,
 * where the config is for a GPU. There, only GCC builds an array of variable length. The others put
 * a team's arrays on the chip, and fail to link past 48 KiB, of which their runtime takes a little.
 */
#if defined(OFFBENCH_GPU_BUILD) && !COMPILER_IS_GCC
#define HAS_DEVICE_VLA 0
#define MOST_TEAM_ARRAY_BYTES (46 * 1024)
#else
#define HAS_DEVICE_VLA 1
#define MOST_TEAM_ARRAY_BYTES INT64_MAX
#endif

/* On AMD's GPUs a thread's whole stack is at most 131,056 bytes, and the link fails past that. */
#ifdef OFFBENCH_AMDGPU
#define MOST_THREAD_ARRAY_BYTES (120 * 1024)
#else
#define MOST_THREAD_ARRAY_BYTES INT64_MAX
#endif

/* OpenMP 5.1's `present` modifier, which GCC has from version 14, and nvc lacks. */
#if (COMPILER_IS_GCC && __GNUC__ < 14) || COMPILER_IS_NVC
#define HAS_PRESENT_MODIFIER 0
#else
#define HAS_PRESENT_MODIFIER 1
#endif

#endif
