#include "tools/doctor/images.h"

#include "common/base/build.h"
#include "tools/doctor/installation.h"

enum { EXAMPLE_SM = 90, SM_LIMIT = 256 };

#define CUBIN(abi, sm, major, minor, patch) {{sm, abi}, {major, minor, patch}},
#define GCC_ISA(sm)
static const struct {
    struct cubin oldest;
    struct release reader;
} cubin_rules[] = {
#include "tools/doctor/images.def"
};
#undef CUBIN
#undef GCC_ISA

#define CUBIN(...)
#define GCC_ISA(sm) sm,
static const int isas[] = {
#include "tools/doctor/images.def"
};

static const char subject[] = "this build";

bool images_need_cuda(const struct images *images) {
    return images->cubin_count || images->ptx_sm;
}

bool images_are_understood(void) {
    return starts_with(this_build.compiler, "clang ") || starts_with(this_build.compiler, "gcc ");
}

static bool has_gpu(const struct cuda_view *cuda, int sm) {
    for (int i = 0; i < cuda->count; i++) {
        if (cuda->gpus[i].architecture == sm) {
            return true;
        }
    }
    return !cuda->count && sm == EXAMPLE_SM;
}

/* These two speak of an H100 where no GPU is known. */
static const char *architectures(const struct cuda_view *cuda, const char *separator) {
    const char *list = "";
    for (int sm = 0; sm < SM_LIMIT; sm++) {
        list = has_gpu(cuda, sm) ? joined(list, separator, phrase("sm_%d", sm)) : list;
    }
    return list;
}

static int oldest_sm(const struct cuda_view *cuda) {
    int sm = 0;
    while (sm < SM_LIMIT && !has_gpu(cuda, sm)) {
        sm++;
    }
    return sm;
}

static const char *offload_flags(const struct cuda_view *cuda) {
    if (!COMPILER_IS_GCC) {
        return phrase("-fopenmp --offload-arch=%s", architectures(cuda, ","));
    }
    size_t i = 0;
    while (i + 1 < COUNT_OF(isas) && isas[i] > oldest_sm(cuda)) {
        i++;
    }
    return phrase("-fopenmp -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_%d",
                  isas[i]);
}

static const char *build_advice(const struct cuda_view *cuda) {
    return how_to_build(COMPILER_IS_GCC ? "gcc-nvptx" : "clang-nvptx", architectures(cuda, ","));
}

void blame_emulation(struct report *report, const struct cuda_view *cuda) {
    if (KERNELS_ARE_SPIRV) {
        BLAME(report, SPIRV_ON_CPU, subject);
    } else {
        BLAME(report, EMULATED_ONLY, subject, offload_flags(cuda), build_advice(cuda));
    }
}

/* A cubin runs on the GPUs of its generation that are no older than it. */
static bool cubin_fits(struct cubin cubin, const struct cuda_view *cuda) {
    for (int sm = cubin.sm; sm / 10 == cubin.sm / 10; sm++) {
        if (cuda->count && has_gpu(cuda, sm)) {
            return true;
        }
    }
    return false;
}

/* PTX runs on any later GPU. */
static bool any_fits(const struct images *images, const struct cuda_view *cuda) {
    bool fits = false;
    for (int i = 0; i < cuda->count; i++) {
        fits |= images->ptx_sm && images->ptx_sm <= cuda->gpus[i].architecture;
    }
    for (int i = 0; i < images->cubin_count; i++) {
        fits |= cubin_fits(images->cubins[i], cuda);
    }
    return fits;
}

static const char *gpu_images(const struct images *images, bool with_forms) {
    const char *list = "";
    for (int i = 0; i < images->cubin_count; i++) {
        const char *form = with_forms ? phrase(" (cubin, ABI %d)", images->cubins[i].abi) : "";
        list = joined(list, ", ", phrase("sm_%d%s", images->cubins[i].sm, form));
    }
    if (images->ptx_sm) {
        list = joined(list, ", ", phrase("sm_%d%s", images->ptx_sm, with_forms ? " (PTX)" : ""));
    }
    list = images->for_amd ? joined(list, ", ", "an AMD GPU") : list;
    return images->bitcode ? joined(list, ", ", "LLVM bitcode") : list;
}

/* The oldest LLVM that reads `cubin`, if `llvm` is known to be older than that. Else NULL. */
static const struct release *reader_needed(struct cubin cubin, struct release llvm) {
    for (size_t i = 0; i < COUNT_OF(cubin_rules); i++) {
        if (cubin_rules[i].oldest.abi <= cubin.abi && cubin_rules[i].oldest.sm <= cubin.sm) {
            return release_is_before(llvm, cubin_rules[i].reader) ? &cubin_rules[i].reader : NULL;
        }
    }
    return NULL;
}

/* Whether no CUDA can write a cubin for this GPU that `llvm` reads. */
static bool is_beyond(int sm, struct release llvm) {
    const struct cubin newest = cubin_rules[0].oldest;
    return sm >= newest.sm && reader_needed(newest, llvm);
}

static void blame_mismatch(struct report *report, const struct images *images,
                           const struct cuda_view *cuda, struct release llvm) {
    const char *what = phrase("This build has device code for %s, but the GPU is %s",
                              gpu_images(images, false), architectures(cuda, ", "));
    const bool beyond = is_beyond(oldest_sm(cuda), llvm);
    BLAME(report, beyond ? ARCH_BEYOND_RUNTIME : ARCH_MISMATCH, what, offload_flags(cuda),
          build_advice(cuda));
}

/* Only the images that fit a GPU matter, if any does, and one that is readable is enough. */
static void check_abi(struct report *report, const struct images *images,
                      const struct cuda_view *cuda, struct release llvm) {
    struct cubin newest = {0};
    for (int i = 0; i < images->cubin_count; i++) {
        const struct cubin cubin = images->cubins[i];
        if (cubin_fits(cubin, cuda) || !any_fits(images, cuda)) {
            if (!reader_needed(cubin, llvm)) {
                return;
            }
            newest = cubin.sm > newest.sm ? cubin : newest;
        }
    }
    if (newest.sm) {
        BLAME(report, is_beyond(newest.sm, llvm) ? ABI_BEYOND_RUNTIME : ABI_TOO_NEW, subject,
              release_text(llvm), release_text(*reader_needed(newest, llvm)));
    }
}

void check_images(struct report *report, const struct images *images, const struct cuda_view *cuda,
                  struct release llvm) {
    const char *for_gpus = gpu_images(images, true);
    const char *all = images->for_host ? joined(for_gpus, ", ", "the host's CPU") : for_gpus;
    if (!images_are_understood()) {
        report_check(report, "device images", SKIP, "only Clang's and GCC's can be read");
        return;
    }
    report_check(report, "device images", OK, all[0] ? all : "none");
    if (!all[0]) {
        BLAME(report, NO_DEVICE_IMAGE, "This build", offload_flags(cuda), build_advice(cuda));
    } else if (!for_gpus[0]) {
        blame_emulation(report, cuda);
    } else if (!images->bitcode) {
        if (cuda->count && !any_fits(images, cuda)) {
            blame_mismatch(report, images, cuda, llvm);
        }
        check_abi(report, images, cuda, llvm);
    }
}
