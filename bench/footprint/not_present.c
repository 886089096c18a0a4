/* `target update` of data that was never mapped. OpenMP has it do nothing, which hides a missing
 * map. With the `present` modifier it is an error that ends the program. */
#include <string.h>

#include "bench/footprint/record.h"
#include "common/driver/child.h"
#include "common/driver/judge.h"

static void update_from(struct block block, int device, bool with_modifier) {
    USED_IN_CLAUSES uint8_t *data = block.data;
    if (with_modifier) {
#if HAS_PRESENT_MODIFIER
#pragma omp target update device(device) from(present : data[ : block.bytes])
#endif
    } else {
#pragma omp target update device(device) from(data[ : block.bytes])
    }
}

void run_not_present(struct bench_case *c) {
    struct record *record = record_of(c);
    const bool with_modifier = strcmp(case_flag(c, "--modifier"), "present") == 0;
    open_device(c);
    if (c->device.is_host) {
        case_stop(c, SKIPPED, "needs a device: on the host, all data is present");
        return;
    }
    if (with_modifier && !HAS_PRESENT_MODIFIER) {
        case_stop(c, SKIPPED, "this compiler has no present modifier: GCC has it from 14");
        return;
    }
    run_kernel(c);

    const struct block never_mapped = block_new(c->size.n, c->seed);
    add_finding(record, "", 1, "the runtime stopped the program");
    record->may_be_stopped = true;
    update_from(never_mapped, c->device.number, with_modifier);
    record->may_be_stopped = false;

    record->finding_count = 0;
    add_finding(record, "", 0,
                with_modifier ? "the update did nothing, although OpenMP 5.1 calls for an error"
                              : "the update did nothing, and said nothing. Add the present "
                                "modifier to catch a missing map");
    if (record->check.passed && !block_check(never_mapped, false).passed) {
        record->check =
            (struct check){.error = NAN, .note = "the update changed data that was never mapped"};
    }
    free(never_mapped.data);
}

bool explain_stop(struct bench_case *c, const struct ending *ending) {
    struct record *record = record_of(c);
    if (!record->may_be_stopped || ending->timed_out) {
        record->finding_count = 0;
        return false;
    }
    append(record->findings[0].note, sizeof record->findings[0].note, " (%s)",
           child_last_words(ending));
    c->outcomes[0].device = c->device;
    result_judge(&c->outcomes[0], &c->proof, &record->check);
    return true;
}
