/* The device images in the probe, and whether they suit the GPUs and the runtime. */
#ifndef DOCTOR_IMAGES_H
#define DOCTOR_IMAGES_H

#include "tools/doctor/driver.h"
#include "tools/doctor/report.h"

enum { SM_LIMIT = 256, MOST_FAULTS = 2 };

/* How the images suit a GPU of one architecture. */
struct suitability {
    const char *flags; /* those that would build for that GPU */
    struct fault {
        enum cause_name cause;
        const char *arguments[3]; /* the first is NULL where there is no fault */
    } faults[MOST_FAULTS];        /* in the order of the chain */
};

/* The build writes this once the probe is linked: see harness/offbench/doctor/probe_record.py. */
extern const struct probe_images {
    const char *listing;
    bool need_cuda, for_other_vendor;
    struct suitability on_gpu[SM_LIMIT]; /* at 90 for sm_90, and at 0 for a node with no GPU */
} probe_images;

/* False for a compiler other than Clang and GCC, whose images the build may not have found. */
bool images_are_understood(void);

void check_images(struct report *report, const struct cuda_view *cuda);

/* Blames a build whose only devices are CPUs. */
void blame_emulation(struct report *report, const struct cuda_view *cuda);

#endif
