#include "tools/doctor/images.h"

#include "common/base/build.h"
#include "tools/doctor/installation.h"
#include "tools/doctor/strings.h"

bool images_are_understood(void) {
    return starts_with(this_build.compiler, "clang ") || starts_with(this_build.compiler, "gcc ");
}

static bool has_gpu(const struct cuda_view *cuda, int sm) {
    for (int i = 0; i < cuda->count; i++) {
        if (cuda->gpus[i].architecture == sm) {
            return true;
        }
    }
    return false;
}

/* How far along the chain a GPU gets. */
static int first_fault(const struct suitability *on_gpu) {
    return on_gpu->faults[0].arguments[0] ? (int)on_gpu->faults[0].cause : CAUSE_COUNT;
}

/* One GPU that works is enough, so a node is judged by the oldest of those that get furthest. */
static const struct suitability *on_node(const struct cuda_view *cuda) {
    const struct suitability *best = NULL;
    for (int sm = 0; sm < SM_LIMIT; sm++) {
        const struct suitability *on_gpu = &probe_images.on_gpu[sm];
        if (has_gpu(cuda, sm) && (!best || first_fault(on_gpu) > first_fault(best))) {
            best = on_gpu;
        }
    }
    return best ? best : &probe_images.on_gpu[0];
}

/* It builds for every GPU of the node, or for an H100 where there is none. */
static const char *build_advice(const struct cuda_view *cuda) {
    const char *list = "";
    for (int sm = 0; sm < SM_LIMIT; sm++) {
        list = has_gpu(cuda, sm) ? joined(list, ",", phrase("sm_%d", sm)) : list;
    }
    return how_to_build(COMPILER_IS_GCC ? "gcc-nvptx" : "clang-nvptx", list[0] ? list : "sm_90");
}

void blame_emulation(struct report *report, const struct cuda_view *cuda) {
    if (KERNELS_ARE_SPIRV) {
        BLAME(report, SPIRV_ON_CPU, NULL);
    } else {
        BLAME(report, EMULATED_ONLY, "this build", on_node(cuda)->flags, build_advice(cuda));
    }
}

void check_images(struct report *report, const struct cuda_view *cuda) {
    if (!images_are_understood()) {
        report_check(report, "device images", SKIP, "only Clang's and GCC's can be read");
        return;
    }
    report_check(report, "device images", OK, probe_images.listing);
    const struct fault *faults = on_node(cuda)->faults;
    for (int i = 0; i < MOST_FAULTS && faults[i].arguments[0]; i++) {
        const char *const *given = faults[i].arguments;
        BLAME(report, faults[i].cause, given[0], given[1],
              given[2] ? given[2] : build_advice(cuda));
    }
}
