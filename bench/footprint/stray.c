/* Memory on a GPU that the program never asked for. */
#include "bench/footprint/record.h"
#include "common/vendor/mig.h"

static double peak_mib(const struct trace *trace, int gpu) {
    double peak = 0;
    for (int step = 0; step < trace->count; step++) {
        peak = fmax(peak, trace_gpu_mib(trace, step, gpu));
    }
    return peak;
}

/* A card's total also moves with other jobs, so there only the driver's word convicts. */
static bool is_held(const struct trace *trace, int gpu) {
    return trace->has_context[gpu] || (trace->per_process && peak_mib(trace, gpu) > 0);
}

static double on_other_devices(const struct trace *trace, int own) {
    double peak = 0;
    for (int step = 0; step < trace->count; step++) {
        for (int device = 0; device < MOST_DEVICES; device++) {
            peak = fmax(peak, device == own ? 0 : trace->steps[step].present[device] / MIB);
        }
    }
    return peak;
}

static struct short_text remedy(const struct device *device, bool among_ranks) {
    return among_ranks && !is_cpu(device)
               ? format_short("start each rank through bind-gpu")
               : format_short("start the program with CUDA_VISIBLE_DEVICES=%s",
                              is_cpu(device) ? "''" : mig_spelling(device->gpu.uuid));
}

void find_strays(struct record *record, const struct device *device, bool among_ranks) {
    const struct trace *trace = &record->trace;
    const int own = trace_find(trace, device);
    char gpus[4 * MOST_GPUS] = "";
    double mib = 0;
    for (int gpu = 0; gpu < trace->gpu_count; gpu++) {
        if (gpu != own && is_held(trace, gpu)) {
            append(gpus, sizeof gpus, "%s%d", gpus[0] ? ", " : "", gpu);
            mib += peak_mib(trace, gpu);
        }
    }
    const double elsewhere = on_other_devices(trace, device->number);
    if (own < 0 && !is_cpu(device)) {
        add_finding(record, "", NAN,
                    "NVML does not list this GPU, which may be a MIG instance, so none can be "
                    "called stray");
    } else if (gpus[0]) {
        add_finding(
            record, "", among_ranks && !trace->per_process ? NAN : mib,
            "stray context on GPU %s, which this process never asked for. To avoid it, %s%s", gpus,
            remedy(device, among_ranks).text,
            among_ranks || is_cpu(device) ? "" : ", and use device 0");
    } else if (elsewhere > 0) {
        add_finding(record, "", elsewhere, "stray data: the block is present on another device");
    } else if (!is_cpu(device) && trace->gpu_count == 1) {
        add_finding(record, "", 0, "the node shows one GPU, so no context could be stray");
    } else {
        add_finding(record, "", 0, "no stray context");
    }
}
