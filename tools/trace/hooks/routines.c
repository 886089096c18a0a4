/* OpenMP's routines for device memory, under either runtime. */
#include "tools/trace/hooks/real.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/visit.h"

/* One runtime answers all three. */
static enum runtime runtime_behind(const void *real) {
    static _Atomic enum runtime runtime;
    if (runtime == NO_RUNTIME) {
        runtime = runtime_with(real);
    }
    return runtime;
}

static bool is_device(const void *real, int number) {
    return number >= 0 && number < routines_of(runtime_behind(real), real)->device_count();
}

HOOK void *omp_target_alloc(size_t bytes, int device) {
    FIND_REAL(omp_target_alloc);
    if (!is_device(real, device)) {
        return real(bytes, device);
    }
    struct visit visit;
    visit_begin(&visit, (struct place){ALLOCATION, runtime_behind(real), device, CALLER}, false);
    void *memory = real(bytes, device);
    if (memory) {
        data_mapped(device, memory, bytes);
    }
    visit_end(&visit, ON_DEVICE);
    return memory;
}

HOOK void omp_target_free(void *memory, int device) {
    FIND_REAL(omp_target_free);
    data_released(device, memory);
    real(memory, device);
}

HOOK int omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset,
                           size_t from_offset, int to_device, int from_device) {
    FIND_REAL(omp_target_memcpy);
    const bool sends = is_device(real, to_device), fetches = is_device(real, from_device);
    const int device = sends ? to_device : from_device;
    if (!sends && !fetches) {
        return real(to, from, bytes, to_offset, from_offset, to_device, from_device);
    }
    struct visit visit;
    visit_begin(&visit, (struct place){MEMCPY, runtime_behind(real), device, CALLER}, false);
    const int failed = real(to, from, bytes, to_offset, from_offset, to_device, from_device);
    if (!failed && !fetches) {
        data_sent(device, (const char *)from + from_offset, bytes);
    } else if (!failed && !sends) {
        data_fetched(device, (char *)to + to_offset, bytes);
    }
    visit_end(&visit, ON_DEVICE);
    return failed;
}
