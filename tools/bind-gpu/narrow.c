#include "tools/bind-gpu/narrow.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/message.h"
#include "common/base/visible_gpus.h"
#include "common/vendor/mig.h"
#include "common/vendor/nvml.h"
#include "tools/bind-gpu/count.h"

#define HIP_LIST "HIP_VISIBLE_DEVICES"

static void require_some(const char *variable) {
    if (visible_setting(variable) && visible_count(variable) == 0) {
        fail(EXIT_NO_DEVICE,
             "a GPU is needed, but %s is '%s', which allows none. Unset it, list GPUs in it, or "
             "ask the scheduler for some.",
             variable, getenv(variable));
    }
}

static void take_listed(const char *variable, size_t rank) {
    struct list gpus = visible_gpus(variable);
    if (gpus.count) {
        setenv(variable, gpus.items[rank % gpus.count], 1);
    }
    list_free(&gpus);
}

static bool take_counted(const char *variable, size_t count, size_t rank) {
    if (count) {
        setenv(variable, format_short("%zu", rank % count).text, 1);
    }
    return count > 0;
}

static bool take_any_nvidia(size_t rank) {
    const struct mig_devices *mig = mig_devices();
    if (mig->count) {
        setenv(NVIDIA_LIST, mig->uuids[rank % (size_t)mig->count], 1);
        return true;
    }
    return take_counted(NVIDIA_LIST, count_nvidia_gpus(), rank);
}

/* The variable by which HIP chooses among the GPUs that ROCm shows, or NULL. A copy of ROCm's own
 * list is Slurm's work, and means the same GPUs. */
static const char *hip_choice(void) {
    const char *hip = getenv(HIP_LIST), *shown = getenv(AMD_LIST);
    const char *variable = hip && hip[0] ? HIP_LIST : NVIDIA_LIST, *value = getenv(variable);
    return value && value[0] && !(shown && strcmp(value, shown) == 0) ? variable : NULL;
}

static void take_hip_choice(const char *variable, size_t rank) {
    require_some(variable);
    struct list chosen = visible_gpus(variable), shown = visible_gpus(AMD_LIST);
    const char *gpu = chosen.items[rank % chosen.count];
    uint64_t index = 0;
    if (shown.count && read_whole(gpu, 0, INT_MAX, &index)) {
        if (index >= shown.count) {
            fail(EXIT_NO_DEVICE,
                 "%s asks for GPU %s of those in " AMD_LIST ", but that is '%s', which lists %zu. "
                 "Unset one of the two.",
                 variable, gpu, getenv(AMD_LIST), shown.count);
        }
        gpu = shown.items[index];
    }
    setenv(AMD_LIST, gpu, 1);
    list_free(&chosen);
    list_free(&shown);
}

/* OpenMP reads ROCm's list alone. HIP and OpenCL count within it, so theirs become 0. */
static bool take_amd(size_t rank) {
    static const char *const within[] = {HIP_LIST, NVIDIA_LIST, "GPU_DEVICE_ORDINAL"};
    require_some(AMD_LIST);
    const char *choice = hip_choice();
    if (choice) {
        take_hip_choice(choice, rank);
    } else if (!getenv(AMD_LIST) && !take_counted(AMD_LIST, count_amd_gpus(), rank)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(within); i++) {
        if (getenv(within[i])) {
            setenv(within[i], "0", 1);
        }
    }
    return true;
}

static bool has_nvidia(void) {
    return nvml_gpu_count() > 0 || count_nvidia_gpus() > 0;
}

/* Slurm may set every vendor's list, so NVIDIA's driver settles whose node this is. Afterwards the
 * list that counts is set, and allows some GPU. */
static bool settle_list(size_t rank) {
    const bool amd = getenv(AMD_LIST) || getenv(HIP_LIST) || count_amd_gpus() > 0;
    const bool intel = visible_setting(INTEL_LIST) != NULL;
    if ((amd || intel) && !has_nvidia()) {
        if (amd && take_amd(rank)) {
            return true;
        }
        if (intel) {
            require_some(INTEL_LIST);
            return true;
        }
    }
    require_some(NVIDIA_LIST);
    return getenv(NVIDIA_LIST) || take_any_nvidia(rank) ||
           take_counted(INTEL_LIST, count_intel_gpus(), rank);
}

void narrow_to_one_gpu(size_t local_rank) {
    if (!settle_list(local_rank)) {
        fail(EXIT_NO_DEVICE,
             "a GPU is needed, but none of " NVIDIA_LIST ", " AMD_LIST " and " INTEL_LIST
             " is set, NVIDIA's driver lists no GPU (%s), and neither does ROCm or Level Zero. "
             "Run doctor for details.",
             cuda_problem() ? cuda_problem() : "its count is 0");
    }
    for (const char *const *variable = gpu_list_variables; *variable; variable++) {
        take_listed(*variable, local_rank);
    }
}
