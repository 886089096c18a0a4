/* The variables through which a scheduler or bind-gpu shows a process only some GPUs. */
#ifndef COMMON_VISIBLE_GPUS_H
#define COMMON_VISIBLE_GPUS_H

#include "common/base/text.h"

#define NVIDIA_LIST "CUDA_VISIBLE_DEVICES"
#define AMD_LIST "ROCR_VISIBLE_DEVICES"
#define INTEL_LIST "ZE_AFFINITY_MASK"

/* Those three, ending in NULL. NVIDIA's is last, because schedulers set it on any kind of node. */
extern const char *const gpu_list_variables[];

/* The variable's value, or NULL where it is unset or means the same. */
const char *visible_setting(const char *variable);

/* The GPUs that it lists: indices, UUIDs or tiles, as written. None where it is unset. */
struct list visible_gpus(const char *variable);
size_t visible_count(const char *variable);

#endif
