/* The table of variants, and which of them can run where. */
#include "bench/matmul/launch.h"

#include <limits.h>
#include <stdio.h>

#include "bench/matmul/libraries/cublas.h"
#include "bench/matmul/libraries/openblas.h"
#include "common/device/cpu.h"

static const char *library_obstacle(const char *name, const char *problem, struct size size) {
    static char reason[320];
    if (problem) {
        snprintf(reason, sizeof reason, "%s could not be loaded: %s", name, problem);
    } else if (size.m > INT_MAX || size.n > INT_MAX || size.k > INT_MAX) {
        snprintf(reason, sizeof reason, "%s takes sizes up to %d", name, INT_MAX);
    } else {
        return NULL;
    }
    return reason;
}

static const char *needs_openblas(const struct bench_case *c) {
    return library_obstacle("OpenBLAS", openblas_problem(), c->size);
}

static const char *needs_cublas(const struct bench_case *c) {
    if (!c->device.context) {
        return obstacle_unless_nvidia(c);
    }
    const char *obstacle = library_obstacle("cuBLAS", cublas_problem(), c->size);
    return obstacle ? obstacle : cublas_problem_on(c->device.context, &c->device.gpu);
}

static const char *needs_tuned_kernel(const struct bench_case *c) {
    return HAS_TUNED ? obstacle_unless_nvidia(c)
                     : "needs config clang-nvptx, or gcc-nvptx for sm_80 or later";
}

static const char *needs_openacc(const struct bench_case *c) {
    return HAS_OPENACC ? obstacle_unless_nvidia(c) : "this config has no OpenACC";
}

static const char *instruction_set(void) {
    return instruction_set_name(cpu_instruction_set());
}

/* A row for each file of variants/: its name, whether this compiler builds it, and its variant. */
// clang-format off
#define LADDER(ROW) \
    ROW(host_serial, 1, "host-serial", "the loop with no directive", .on_host = true) \
    ROW(host_naive, 1, "host-naive", "parallel for", .on_host = true) \
    ROW(host_tuned, 1, "host-tuned", "packed, register-blocked and vectorised", .on_host = true, DETAIL(.remark = instruction_set)) \
    ROW(openblas, 1, "openblas", "the CPU's library", .on_host = true, .reference = "OpenBLAS", .library = true, .obstacle = needs_openblas, DETAIL(.remark = openblas_description)) \
    ROW(target_only, 1, "target-only", "target alone: one thread", .role = ROLE_STANDARD) \
    ROW(teams_only, 1, "teams-only", "teams distribute: one thread a team", .role = ROLE_STANDARD) \
    ROW(naive, 1, "naive", "teams distribute parallel for on the outer loop", .role = ROLE_STANDARD) \
    ROW(collapse, 1, "collapse", "the same with collapse(2)", .role = ROLE_PLAIN) \
    ROW(loop, 1, "loop", "teams loop: the compiler chooses", .role = ROLE_STANDARD) \
    ROW(nested, 1, "nested", "a team for each element, and an inner parallel reduction", .role = ROLE_STANDARD) \
    ROW(simd, 1, "simd", "a register block in a simd loop: how GCC reaches the lanes", .role = ROLE_STANDARD) \
    ROW(shared, 1, "shared", "tiles in team-shared memory", .role = ROLE_STANDARD, DETAIL(.sized_for_gpu = true)) \
    ROW(blocked, 1, "blocked", "shared tiles and a register block, in standard OpenMP", .role = ROLE_STANDARD, DETAIL(.sized_for_gpu = true)) \
    ROW(tuned, HAS_TUNED, "tuned", "the fastest that the compiler allows: ompx_bare, inline PTX", .obstacle = needs_tuned_kernel) \
    ROW(openacc, HAS_OPENACC, "openacc", "the collapse loop in OpenACC", .obstacle = needs_openacc)

#define ROW(...) VARIANT_OF(__VA_ARGS__),

LADDER(DECLARE_KERNELS)
const struct variant matmul_variants[] = {
    LADDER(ROW)
    /* These have no kernel of their own: see pipelined.c, cublas_run.c and multi_device.c. */
    {"pipelined", "the fastest kernel on pinned panels, whose copies overlap it",
     DETAIL(.pipelined = true)},
    {"cublas", "the vendor's library, in the same precision", .reference = "cuBLAS", .library = true,
     .obstacle = needs_cublas, DETAIL(.remark = cublas_version)},
    {"multi-device", "the rows split over all devices, whichever --device names",
     .obstacle = obstacle_to_nowait, .on_all_devices = true},
    {0},
};
// clang-format on
