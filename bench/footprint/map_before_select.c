/* Data that is mapped before omp_set_default_device lands on the device that was the default then.
 * The kernel finds none on its own, and quietly maps a second copy: the result is right. */
#include "bench/footprint/record.h"

static void look_at_both(struct trace *trace, const char *step, struct block block, int first,
                         int chosen) {
    trace_step(trace, step);
    trace_presence(trace, block, first);
    trace_presence(trace, block, chosen);
}

void run_map_before_select(struct bench_case *c) {
    struct record *record = record_of(c);
    const struct block block = record->block;
    struct trace *trace = &record->trace;
    trace_step(trace, "start");
    if (!open_to_read(c)) {
        return;
    }
    const int chosen = c->device.number, count = omp_get_num_devices();
    if (c->device.is_host || count < 2) {
        case_stop(c, SKIPPED, "needs a device and a second one, but OpenMP sees %d", count);
        return;
    }
    /* Choosing the default device hides the mistake, so then another starts as the default. */
    if (omp_get_default_device() == chosen || omp_get_default_device() >= count) {
        omp_set_default_device((chosen + 1) % count);
    }
    const int first = omp_get_default_device();

    USED_IN_CLAUSES uint8_t *data = block.data;
#pragma omp target enter data map(to : data[ : block.bytes])
    omp_set_default_device(chosen);
    look_at_both(trace, "mapped", block, first, omp_get_default_device());
    const bool misplaced =
        omp_target_is_present(data, first) && !omp_target_is_present(data, chosen);
    run_kernel(c);
    look_at_both(trace, "kernel", block, first, chosen);
#pragma omp target exit data map(delete : data[ : block.bytes])
    look_at_both(trace, "unmapped", block, first, chosen);

    if (misplaced) {
        add_finding(
            record, "", (double)block.bytes / MIB,
            "the data landed on device %d, not on device %d, and unmapping %s. Call "
            "omp_set_default_device before the first map, or put device(%d) on every construct",
            first, chosen, omp_target_is_present(data, first) ? "left it there" : "removed it",
            chosen);
    } else {
        add_finding(record, "", 0, "the data is on device %d, the one that was chosen", chosen);
    }
}
