/* What the library of CUDA references has besides their kernels. All work in the current context.
 */
#ifndef COMMON_APPLICATION_CUDA_SUPPORT_H
#define COMMON_APPLICATION_CUDA_SUPPORT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each a second, or 0 where it could not be measured. */
struct peaks {
    double bytes, flops_f32, flops_f64;
};

/* These return CUDA's error, or NULL. The first runs an empty kernel, and the second waits. */
const char *references_try(void);
const char *references_finish(void);

struct peaks references_peaks(void);

/* For the kernels: memory that is kept between calls, so that no timed one allocates. */
void *references_workspace(size_t bytes);

#ifdef __cplusplus
}

inline int multiprocessors() {
    int device = 0, count = 1;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device);
    return count;
}

/* For CUB, which refuses a workspace that is too small, and given none says how much it needs. Only
 * a case's first call has to ask. */
template <typename Call> void with_workspace(Call call) {
    static size_t enough = 0;
    size_t bytes = enough;
    if (bytes == 0 || call(references_workspace(bytes), bytes) != cudaSuccess) {
        call(nullptr, bytes);
        enough = bytes = bytes + 1;
        call(references_workspace(bytes), bytes);
    }
}
#endif

#endif
