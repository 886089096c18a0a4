/* Evidence, written by a kernel itself, of where it ran.
 *
 *     struct proof storage, *proof = &storage;
 *     proof_begin(proof, device);
 *     #pragma omp target ... device(device) map(proof[:1])
 *     for (...) { if (i == 0) { RECORD_PROOF(proof); } ... }
 *     proof_end(proof, device);
 */
#ifndef COMMON_PROOF_H
#define COMMON_PROOF_H

#include <omp.h>

#include "common/base/compiler.h"

struct proof {
    int recorded;       /* how many times */
    int initial_device; /* omp_is_initial_device(): 0 on an emulated device too */
    int gpu_code;       /* the instructions that ran were compiled for a GPU */
    int teams, threads; /* really launched; 0 where a library hides them */
    int threads_needed; /* set by a kernel that does nothing with fewer */
};

enum device_kind { KIND_UNKNOWN, KIND_HOST, KIND_EMULATED, KIND_GPU };

#define PROOF_HERE                                                                                 \
    ((struct proof){1, omp_is_initial_device(), IS_GPU_CODE, omp_get_num_teams(),                  \
                    omp_get_num_threads(), 0})

/* One thread of the kernel runs RECORD_PROOF, which counts its launch too.
 *
 * Recording must not change how a kernel is compiled. Clang runs `teams loop` on one thread a team
 * once it calls anything but the OpenMP API, and GCC refuses direct calls of that API there. Under
 * Clang the load of a plain count slows a tight loop by 3%, and under GCC an atomic one by more. */
#if COMPILER_IS_CLANG
#define RECORD_PROOF(proof)                                                                        \
    ((proof)->initial_device = omp_is_initial_device(), (proof)->gpu_code = IS_GPU_CODE,           \
     (proof)->teams = omp_get_num_teams(), (proof)->threads = omp_get_num_threads(),               \
     (void)__atomic_fetch_add(&(proof)->recorded, 1, __ATOMIC_RELAXED))
#elif defined(_OPENMP)
BEGIN_DECLARE_TARGET
static inline void record_proof(struct proof *proof) {
    const unsigned earlier = (unsigned)proof->recorded;
    *proof = PROOF_HERE;
    proof->recorded = (int)(earlier + 1);
}
END_DECLARE_TARGET
#define RECORD_PROOF(proof) record_proof(proof)
#endif

/* The same in a bare kernel (bare.h), whose teams need that many threads. Every thread runs it. */
#define RECORD_BARE_PROOF(record, needed)                                                          \
    if (team_number() == 0 && thread_number() == 0) {                                              \
        *(record) = (struct proof){(record)->recorded + 1, omp_is_initial_device(), IS_GPU_CODE,   \
                                   team_count(),           thread_count(),          needed};       \
    }

/* The same in an OpenACC kernel, which includes <openacc.h>. */
#define RECORD_OPENACC_PROOF(proof)                                                                \
    do {                                                                                           \
        (proof)->initial_device = acc_on_device(acc_device_host) != 0;                             \
        (proof)->gpu_code = acc_on_device(acc_device_nvidia) != 0;                                 \
        (proof)->teams = ACC_GANGS;                                                                \
        (proof)->threads = ACC_GANG_SIZE;                                                          \
        PRAGMA(acc atomic update) /* unlike a load, this takes the kernel no register */           \
        (proof)->recorded++;                                                                       \
    } while (0)

/* Clears the proof and keeps it on the device, so that no timed kernel has to copy it. */
void proof_begin(struct proof *proof, int device);

/* Fetches the proof. If any kernel since proof_begin ran on the host, that is what it shows. */
void proof_end(struct proof *proof, int device);

enum device_kind proof_kind(const struct proof *proof);

/* "gpu", "emulated", "host", or "" where there is no evidence. */
const char *kind_name(enum device_kind kind);

#endif
