/* Work on one device alone. Whatever turns up on another is the runtime's doing. */
#include "bench/footprint/record.h"

static void work_alone(struct bench_case *c, const struct runtime *runtime) {
    struct record *record = record_of(c);
    trace_step(&record->trace, "start");
    const int device = device_number(c);
    runtime->first_call(device);
    trace_step(&record->trace, "first-call");
    trace_block(c, runtime, device);
    find_strays(record, &c->device, false);
}

void run_device(struct bench_case *c) {
    work_alone(c, &openmp);
}

void run_openacc(struct bench_case *c) {
#if HAS_OPENACC
    const struct runtime *openacc = openacc_runtime();
    if (openacc && !c->device.is_host) {
        work_alone(c, openacc);
        return;
    }
#endif
    open_device(c);
    case_stop(c, SKIPPED, HAS_OPENACC ? "needs an NVIDIA GPU" : "this config has no OpenACC");
}
