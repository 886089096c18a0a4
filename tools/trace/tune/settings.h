/* What `offbench tune` asks of this process, in its environment. */
#ifndef TUNE_SETTINGS_H
#define TUNE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

struct settings {
    bool polls, binds, pins;

    /* These two show what the program's output depends on: on time, and on its kernels. */
    int64_t delay_ns;
    bool skips_kernels;
};

struct shape {
    int teams, threads; /* 0 leaves either to the runtime */
};

const struct settings *settings_given(void);

/* For the region whose kernel has this address on the host. */
struct shape settings_shape(const void *kernel);

#endif
