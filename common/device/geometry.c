#include "common/device/geometry.h"

#include "common/base/integers.h"
#include "common/device/resources.h"

int teams_for(int chosen, int64_t wanted, int device) {
    const bool on_cpu = is_cpu(device_numbered(device));
    return chosen_or(chosen, on_cpu ? smaller(wanted, omp_get_max_threads()) : wanted);
}

int threads_for(int chosen, int wanted, int device) {
    return chosen_or(chosen, is_cpu(device_numbered(device)) ? 1 : wanted);
}
