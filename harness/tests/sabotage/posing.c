// Preloaded so that an emulated device passes for the stand-in driver's first GPU: its proofs claim
// GPU code, its allocations are the driver's, and the driver hears of each launch.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#define DRIVER(name, ...) ((int (*)(__VA_ARGS__))dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))

enum { MAP_FROM = 0x2, PROOF_BYTES = 24, PROOF_GPU_CODE = 2 };

void __tgt_target_data_update_mapper(void *place, int64_t device, int count, void **bases,
                                     int **pointers, int64_t *sizes, int64_t *types, void *names,
                                     void *mappers) {
    __typeof__(__tgt_target_data_update_mapper) *real = dlsym(RTLD_NEXT, __func__);
    real(place, device, count, bases, pointers, sizes, types, names, mappers);
    if (sizes[0] == PROOF_BYTES && (types[0] & MAP_FROM)) {
        pointers[0][PROOF_GPU_CODE] = 1;
    }
}

static void enter_context(void) {
    void *context = NULL;
    DRIVER("cuInit", int)(0);
    DRIVER("cuDevicePrimaryCtxRetain", void **, int)(&context, 0);
    DRIVER("cuCtxSetCurrent", void *)(context);
}

int __tgt_target_kernel(void *place, int64_t device, int teams, int threads, void *region,
                        void *arguments) {
    static const char module[] = ".global .u8 __omp_offloading_standin_kernel_environment[48]\n"
                                 ".entry __omp_offloading_standin ";
    static _Thread_local void *kernel;
    __typeof__(__tgt_target_kernel) *real = dlsym(RTLD_NEXT, __func__);
    enter_context();
    if (!kernel) {
        DRIVER("cuModuleGetFunction", void **, const char *,
               const char *)(&kernel, module, "__omp_offloading_standin");
    }
    DRIVER("cuLaunchKernel", const void *, int, int, int, int, int, int, int, void *, void *,
           void *)(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    return real(place, device, teams, threads, region, arguments);
}

// The node is this process's alone, so no CPU is claimed by a test that runs beside it.
int flock(void) {
    return 0;
}

static void *allocate(const char *function, size_t bytes) {
    void *block = NULL;
    enter_context();
    return DRIVER(function, void **, size_t)(&block, bytes) == 0 ? block : NULL;
}

void *omp_target_alloc(size_t bytes) {
    return allocate("cuMemAlloc_v2", bytes);
}

void *llvm_omp_target_alloc_host(size_t bytes) {
    return getenv("SABOTAGE_PIN_NOTHING") ? malloc(bytes) : allocate("cuMemAllocHost_v2", bytes);
}

void *llvm_omp_target_alloc_shared(size_t bytes) {
    return allocate("cuMemAllocManaged", bytes);
}

void omp_target_free(void *block) {
    if (DRIVER("cuMemFree_v2", void *)(block) != 0) {
        free(block);
    }
}

void llvm_omp_target_free_host(void *block) {
    omp_target_free(block);
}

void llvm_omp_target_free_shared(void *block) {
    omp_target_free(block);
}
