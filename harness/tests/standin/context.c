// Contexts, primary and not. Each costs STANDIN_CONTEXT_MIB of its GPU's memory while it lives.
#include <pthread.h>
#include <stdlib.h>

#include "driver.h"
#include "node.h"

enum { STACK_DEPTH = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct context primaries[MAX_GPUS];
static _Thread_local struct context *stack[STACK_DEPTH]; // stack[0] stays NULL
static _Thread_local int top;

// The stand-in CUPTI sets this.
void (*standin_observer)(const struct shown *call);

void driver_show(struct shown call) {
    call.context = call.context ? call.context : driver_context();
    if (standin_observer) {
        standin_observer(&call);
    }
}

int driver_returning(struct shown call, int result) {
    call.has_returned = true;
    call.result = result;
    driver_show(call);
    return result;
}

static int64_t context_bytes(void) {
    return node_number("STANDIN_CONTEXT_MIB", 0) * MIB;
}

static int open_context(struct context *context, int device, const char *event) {
    if (node_free_bytes(driver_gpu(device)) < context_bytes()) {
        return OUT_OF_MEMORY;
    }
    // The limits are the stack, the printf buffer and the heap, at the driver's defaults.
    *context = (struct context){.device = device, .limits = {1024, MIB, (size_t)8 * MIB}};
    node_charge(driver_gpu(device), context_bytes());
    node_log(event, driver_gpu(device));
    driver_show((struct shown){RESOURCE, CONTEXT_CREATED, .context = context});
    return SUCCESS;
}

static void close_context(struct context *context) {
    driver_show((struct shown){RESOURCE, CONTEXT_ENDING, .context = context});
    node_charge(driver_gpu(context->device), -context_bytes() - context->stack_charge);
    context->is_closed = true;
}

struct context *driver_context(void) {
    return stack[top];
}

int cuDevicePrimaryCtxRetain(struct context **context, int device) {
    int error = driver_check(device);
    pthread_mutex_lock(&lock);
    if (!error && primaries[device].references == 0) {
        error = open_context(&primaries[device], device, "primary-context");
    }
    if (!error) {
        primaries[device].references++;
        *context = &primaries[device];
    }
    pthread_mutex_unlock(&lock);
    return error;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    driver_show((struct shown){DRIVER_API, CONTEXT_RELEASE, .parameters = &device});
    int error = driver_check(device);
    pthread_mutex_lock(&lock);
    if (!error && primaries[device].references == 0) {
        error = INVALID_CONTEXT;
    }
    if (!error && --primaries[device].references == 0) {
        close_context(&primaries[device]);
    }
    pthread_mutex_unlock(&lock);
    return error;
}
ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2);

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    *flags = 0;
    *active = !driver_check(device) && primaries[device].references > 0;
    return driver_check(device);
}

int cuCtxPushCurrent_v2(struct context *context) {
    if (!context || top == STACK_DEPTH - 1) {
        return INVALID_CONTEXT;
    }
    if (context->is_closed) {
        abort(); // The real driver follows the stale pointer, and crashes.
    }
    stack[++top] = context;
    return SUCCESS;
}

int cuCtxPopCurrent_v2(struct context **context) {
    if (top == 0) {
        return INVALID_CONTEXT;
    }
    if (context) {
        *context = stack[top];
    }
    top--;
    return SUCCESS;
}

int cuCtxSetCurrent(struct context *context) {
    cuCtxPopCurrent_v2(NULL);
    return context ? cuCtxPushCurrent_v2(context) : SUCCESS;
}

int cuCtxGetCurrent(struct context **context) {
    *context = driver_context();
    return driver_check(0);
}

int cuCtxCreate_v2(struct context **context, unsigned flags, int device) {
    (void)flags;
    if (driver_check(device)) {
        return driver_check(device);
    }
    *context = malloc(sizeof **context);
    const int error = *context ? open_context(*context, device, "context") : OUT_OF_MEMORY;
    return error ? error : cuCtxPushCurrent_v2(*context);
}

// The structure is kept, because allocations and other threads may still point to it.
int cuCtxDestroy_v2(struct context *context) {
    driver_show((struct shown){DRIVER_API, CONTEXT_DESTROY, .parameters = (void *)&context});
    close_context(context);
    return context == driver_context() ? cuCtxPopCurrent_v2(NULL) : SUCCESS;
}

int cuCtxGetDevice(int *device) {
    if (!driver_context()) {
        return INVALID_CONTEXT;
    }
    *device = driver_context()->device;
    return SUCCESS;
}

int cuCtxGetLimit(size_t *value, unsigned limit) {
    if (!driver_context()) {
        return INVALID_CONTEXT;
    }
    *value = driver_context()->limits[limit % CONTEXT_LIMITS];
    return SUCCESS;
}

int cuCtxSetLimit(unsigned limit, size_t value) {
    if (!driver_context()) {
        return INVALID_CONTEXT;
    }
    driver_context()->limits[limit % CONTEXT_LIMITS] = value;
    return SUCCESS;
}
