#include "common/application/references.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

#include "common/application/cuda/support.h"
#include "common/driver/obstacles.h"
#include "common/vendor/library.h"

static struct library library;
static __typeof__(references_try) *try_in_context;
static __typeof__(references_finish) *finish;
static __typeof__(references_peaks) *measure_peaks;

/* Why the library is of no use on this GPU, or NULL. */
static const char *problem_on(const struct device *device) {
    static cuda_context tried;
    static char problem[400];
    if (!library.tried) {
        const struct symbol symbols[] = {{"references_try", (void *)&try_in_context, false},
                                         {"references_finish", (void *)&finish, false},
                                         {"references_peaks", (void *)&measure_peaks, false}};
        library_load(&library, (const char *const[]){"liboffbench-cuda.so", NULL}, symbols,
                     COUNT_OF(symbols));
    }
    if (!library.handle) {
        snprintf(problem, sizeof problem,
                 "needs the CUDA references, which `make` builds with nvcc: %s", library.problem);
    } else if (tried != device->context) {
        cuda_enter(tried = device->context);
        const char *error = try_in_context();
        cuda_leave();
        problem[0] = '\0';
        if (error) {
            append(problem, sizeof problem, "the CUDA references don't run on this sm_%d GPU: %s",
                   device->gpu.architecture, error);
        }
    }
    return problem[0] ? problem : NULL;
}

any_function *reference_kernel(const struct bench_case *c) {
    struct short_text name =
        format_short("%s_%s_%s", c->benchmark->name, c->variant->name, element_name(c->type));
    for (char *dash = name.text; (dash = strchr(dash, '-'));) {
        *dash = '_';
    }
    return (any_function *)dlsym(library.handle, name.text);
}

const char *obstacle_to_reference(const struct bench_case *c) {
    const char *problem = c->device.context ? problem_on(&c->device) : obstacle_unless_nvidia(c);
    return problem || reference_kernel(c) ? problem : "nvcc could not build it: `make` shows why";
}

void reference_finish(struct bench_case *c) {
    const char *error = finish();
    if (error) {
        case_stop(c, CRASHED, "CUDA failed: %s", error);
    }
}

double least_seconds(const struct bench_case *c, struct work work) {
    static cuda_context measured;
    static struct peaks peaks;
    if (!c->device.context || problem_on(&c->device)) {
        return 0;
    }
    if (measured != c->device.context) {
        cuda_enter(measured = c->device.context);
        peaks = measure_peaks();
        cuda_leave();
    }
    const double flops = c->type == F32 ? peaks.flops_f32 : peaks.flops_f64;
    return peaks.bytes > 0 && flops > 0
               ? fmax((work.input_bytes + work.output_bytes) / peaks.bytes, work.flops / flops)
               : 0;
}
