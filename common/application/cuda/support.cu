#include "common/application/cuda/support.h"

static struct {
    void *address;
    size_t bytes;
} workspace;

static __global__ void do_nothing() {}

/* It is called whenever the context changes, which leaves the last one's workspace behind. */
const char *references_try(void) {
    workspace = {};
    do_nothing<<<1, 1>>>();
    return references_finish();
}

const char *references_finish(void) {
    cudaError_t error = cudaGetLastError();
    error = error == cudaSuccess ? cudaStreamSynchronize(nullptr) : error;
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

void *references_workspace(size_t bytes) {
    if (bytes > workspace.bytes) {
        cudaFree(workspace.address);
        workspace = {};
        if (cudaMalloc(&workspace.address, bytes) == cudaSuccess) {
            workspace.bytes = bytes;
        }
    }
    return workspace.address;
}
