#include "tools/trace/tune/waiting.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "common/device/affinity.h"
#include "tools/trace/record/ledger.h"
#include "tools/trace/tune/settings.h"

cuda_context current_context(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver) {
        dlerror();
        return NULL;
    }
    int (*current)(cuda_context *) = dlsym(driver, "cuCtxGetCurrent");
    cuda_context context = NULL;
    const bool is_found = current && current(&context) == CUDA_OK && context && cuda_driver();
    dlclose(driver);
    return is_found ? context : NULL;
}

static void bind_near_gpu(void) {
    int (*current)(int *) = current_context() ? cuda_symbol("cuCtxGetDevice") : NULL;
    int ordinal = 0;
    struct gpu gpu;
    if (current && current(&ordinal) == CUDA_OK && cuda_describe(ordinal, &gpu)) {
        affinity_bind(gpu.pci);
    }
}

static bool is_first(atomic_bool *was_met) {
    return !*was_met && !atomic_exchange(was_met, true);
}

int64_t waiting_begin(void) {
    return settings_given()->delay_ns ? ledger_time() : 0;
}

/* A runtime leaves the device's context current. A deferred construct is met by a helper thread. */
void waiting_end(int64_t start, int64_t device, bool is_deferred) {
    static atomic_bool is_polled[MOST_DEVICES], is_bound;
    const struct settings *settings = settings_given();
    if (device >= 0 && device < MOST_DEVICES) {
        if (settings->polls && is_first(&is_polled[device])) {
            cuda_poll_while_waiting(current_context());
        }
        if (settings->binds && !is_deferred && is_first(&is_bound)) {
            bind_near_gpu();
        }
    }
    if (settings->delay_ns) {
        const int64_t now = ledger_time(), end = now + (now - start) / 2 + settings->delay_ns;
        while (ledger_time() < end) {
        }
    }
}
