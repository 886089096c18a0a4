/* LLVM's runtime tells a tool of each allocation and copy, on any kind of device. */
#include <stdlib.h>

#include "tools/trace/hooks/real.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/visit.h"

/* From the OpenMP specification, since GCC ships no omp-tools.h. */
enum { TARGET_EMI = 33, DATA_OP_EMI = 34, SCOPE_BEGIN = 1, SET_ALWAYS = 5 };
enum { ALLOCATE = 1, TO_DEVICE = 2, FROM_DEVICE = 3, DELETE = 4, ASYNCHRONOUS = 16 };

typedef void any_function(void);
typedef any_function *function_lookup(const char *name);

struct tool {
    int (*initialise)(function_lookup *lookup, int host_device, void *data);
    void (*finalise)(void *data);
    uint64_t data;
};

/* omp_target_memcpy may copy between two devices, so its hook counts its bytes. */
static void on_operation(int endpoint, void *task, void *target, void *id, int operation,
                         void *from, int from_device, void *to, int to_device, size_t bytes,
                         const void *caller) {
    (void)task, (void)target, (void)id, (void)caller;
    const struct visit *visit = visit_current();
    if (!visit || visit->site->construct == MEMCPY || visit->site->construct == ALLOCATION) {
        return;
    }
    const int kind = operation & ~ASYNCHRONOUS;
    if (endpoint == SCOPE_BEGIN && kind == TO_DEVICE) {
        data_sent(to_device, from, bytes);
    } else if (endpoint == SCOPE_BEGIN && kind == FROM_DEVICE) {
        data_fetched(from_device, to, bytes);
    } else if (endpoint == SCOPE_BEGIN && kind == DELETE) {
        data_released(from_device, from);
    } else if (endpoint != SCOPE_BEGIN && kind == ALLOCATE && to) {
        data_mapped(to_device, to, bytes);
    }
}

/* libomp accepts these callbacks even where libomptarget will never call them. */
static void on_construct(int kind, int endpoint, int device, void *task, void *target_task,
                         void *target, const void *caller) {
    (void)kind, (void)device, (void)task, (void)target_task, (void)target, (void)caller;
    if (endpoint == SCOPE_BEGIN) {
        ledger_lock()->has_ompt = true;
        ledger_unlock();
    }
}

static int initialise(function_lookup *lookup, int host_device, void *data) {
    (void)host_device, (void)data;
    int (*set)(int, any_function *) = (int (*)(int, any_function *))lookup("ompt_set_callback");
    return set && set(DATA_OP_EMI, (any_function *)on_operation) == SET_ALWAYS &&
           set(TARGET_EMI, (any_function *)on_construct) == SET_ALWAYS;
}

static void finalise(void *data) {
    (void)data;
}

/* A runtime takes one tool, and the user's own comes first. */
HOOK struct tool *ompt_start_tool(unsigned version, const char *runtime) {
    (void)version, (void)runtime;
    static struct tool tool = {initialise, finalise};
    return getenv("OMP_TOOL_LIBRARIES") ? NULL : &tool;
}
