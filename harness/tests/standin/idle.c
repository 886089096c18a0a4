// Entry points with nothing to do, because every copy is over when its call returns.
#include "driver.h"
#include "node.h"

// With STANDIN_PENDING_US, every second wait finds that much work pending.
int cuCtxSynchronize(void) {
    static _Atomic int waits;
    if (waits++ % 2 == 0) {
        node_wait("STANDIN_PENDING_US");
    }
    return SUCCESS;
}

static _Atomic unsigned context_flags;

int cuCtxGetFlags(unsigned *flags) {
    *flags = context_flags;
    return SUCCESS;
}

int cuCtxSetFlags(unsigned flags) {
    context_flags = flags;
    return SUCCESS;
}

// With STANDIN_WAKE_US, a thread that does not poll takes that long to wake.
int cuStreamSynchronize(void) {
    enum { SPIN = 1 };
    if (context_flags != SPIN) {
        node_wait("STANDIN_WAKE_US");
    }
    return SUCCESS;
}

int cuMemHostRegister_v2(void) {
    node_log("pin", 0);
    return SUCCESS;
}

int cuMemHostUnregister(void) {
    node_log("unpin", 0);
    return SUCCESS;
}

int cuEventSynchronize(void) {
    return SUCCESS;
}
ALIAS(cuCtxEnablePeerAccess, cuEventSynchronize);
ALIAS(cuDevicePrimaryCtxSetFlags_v2, cuEventSynchronize);
ALIAS(cuEventDestroy, cuEventSynchronize);
ALIAS(cuEventDestroy_v2, cuEventSynchronize);
ALIAS(cuEventQuery, cuEventSynchronize);
ALIAS(cuEventRecord, cuEventSynchronize);
ALIAS(cuLinkDestroy, cuEventSynchronize);
ALIAS(cuModuleUnload, cuEventSynchronize);
ALIAS(cuStreamDestroy_v2, cuEventSynchronize);
ALIAS(cuStreamWaitEvent, cuEventSynchronize);

int cuStreamCreate(void **handle) {
    static char any;
    *handle = &any;
    return SUCCESS;
}
ALIAS(cuEventCreate, cuStreamCreate);
ALIAS(cuDeviceGetDefaultMemPool, cuStreamCreate);

// With STANDIN_STREAMS=busy, every second query finds work pending.
int cuStreamQuery(void) {
    static _Atomic unsigned queries;
    return node_setting_is("STANDIN_STREAMS", "busy") && queries++ % 2 == 0 ? NOT_READY : SUCCESS;
}

// The runtimes refuse a driver without these, but the stand-in does not support them.
int cuModuleLoad(void) {
    return INVALID_VALUE;
}
ALIAS(cuEventElapsedTime, cuModuleLoad);
ALIAS(cuMemHostGetDevicePointer_v2, cuModuleLoad);
ALIAS(cuStreamAddCallback, cuModuleLoad);
ALIAS(cuMemcpy2D_v2, cuModuleLoad);
ALIAS(cuMemcpy2DUnaligned_v2, cuModuleLoad);
ALIAS(cuMemcpy3D_v2, cuModuleLoad);
ALIAS(cuMemsetD8_v2, cuModuleLoad);
