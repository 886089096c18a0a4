/* The settings for how the host waits for a device: polling, binding, and the delay. */
#ifndef TUNE_WAITING_H
#define TUNE_WAITING_H

#include "common/vendor/cuda.h"

/* These bracket the runtime's call for a construct. The second takes what the first returned. */
int64_t waiting_begin(void);
void waiting_end(int64_t start, int64_t device, bool is_deferred);

/* This thread's, or NULL. It never starts a driver that the program has not loaded. */
cuda_context current_context(void);

#endif
