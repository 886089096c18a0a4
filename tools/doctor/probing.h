/* Running doctor-probe: what OpenMP sees, and what a kernel on each device says. */
#ifndef DOCTOR_PROBING_H
#define DOCTOR_PROBING_H

#include "tools/doctor/child.h"
#include "tools/doctor/driver.h"
#include "tools/doctor/report.h"

struct probing {
    const char *program;
    struct child child;    /* the last run */
    const char *libraries; /* what it had loaded, or NULL if OpenMP never came up */
    bool started;          /* OpenMP came up, and counted its devices */
    int count, default_device;
    struct device_report *devices;
};

struct probing probing_start(const char *program);

/* Waits for the probe. Where a device kills it, it is started again for the devices after. */
void probing_finish(struct probing *probing);

/* Whether that OpenMP device ran the kernel as GPU code, with the right result. */
bool probing_ran_on_gpu(const struct probing *probing, int number);

/* `node_gpus` stands in for OpenMP's count of devices where something else makes that 0. */
void check_probing(struct report *report, const struct probing *probing,
                   const struct cuda_view *cuda, int node_gpus);

#endif
