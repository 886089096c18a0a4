/* IN_TEAM_MEMORY moves arrays that a `teams` region declares to the team's on-chip memory. GCC 12
 * has no `allocate` directive, nor has nvc, icx has none on a device, and a CPU no such memory:
 * there the team still shares the arrays, wherever the compiler puts them. */
#ifndef COMMON_TEAM_MEMORY_H
#define COMMON_TEAM_MEMORY_H

#include <omp.h>

#include "common/base/compiler.h"

#if COMPILER_IS_GCC || COMPILER_IS_NVC || KERNELS_ARE_SPIRV ||                                     \
    (COMPILER_IS_CLANG && !IN_CLANG_GPU_PASS)
#define IN_TEAM_MEMORY(...)
#else
/* OpenMP allows an allocator in a target region only under this, or under `uses_allocators`. */
#pragma omp requires dynamic_allocators
#define IN_TEAM_MEMORY(...) PRAGMA(omp allocate(__VA_ARGS__) allocator(omp_pteam_mem_alloc))
#endif

#endif
