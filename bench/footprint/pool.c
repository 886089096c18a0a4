/* Blocks of one size are mapped and freed, then those of the next. A runtime keeps small ones for
 * reuse, and nvidia-smi goes on counting them. */
#include <inttypes.h>
#include <string.h>

#include "bench/footprint/record.h"

enum { MOST_BLOCKS = 4096 };
static const int64_t small_sizes[MOST_FINDINGS - 1] = {4 * KIB, 64 * KIB, MIB};

static double take_step(struct bench_case *c, const char *name, const char *size) {
    struct trace *trace = &record_of(c)->trace;
    struct step *step = trace_step(trace, name);
    append(step->block, sizeof step->block, "%s", size);
    const int gpu = trace_find(trace, &c->device);
    return gpu >= 0             ? trace_gpu_mib(trace, trace->count - 1, gpu)
           : is_cpu(&c->device) ? trace_resident_mib(trace, trace->count - 1)
                                : NAN;
}

/* Returns the MiB in use afterwards. The host's copy is cleared, so the data has to come back. */
static double map_and_free(struct bench_case *c, int64_t size, double before) {
    const struct block block = record_of(c)->block;
    const int device = c->device.number;
    const int64_t count = block.bytes / size < MOST_BLOCKS ? block.bytes / size : MOST_BLOCKS;
    const struct short_text name = bytes_text(size);
    for (int64_t i = 0; i < count; i++) {
        openmp.map(block.data + i * size, size, device);
    }
    const double mapped = take_step(c, "mapped", name.text);
    if (c->device.kind != KIND_HOST) {
        memset(block.data, 0, (size_t)(count * size));
    }
    for (int64_t i = 0; i < count; i++) {
        openmp.unmap(block.data + i * size, size, device);
    }
    const double freed = take_step(c, "freed", name.text);
    add_finding(record_of(c), format_short("block=%s", name.text).text, freed - before,
                "%" PRId64 " x %s took %.1f MiB, and %.1f MiB came back", count, name.text,
                mapped - before, mapped - freed);
    return freed;
}

void run_pool(struct bench_case *c) {
    if (!open_to_read(c)) {
        return;
    }
    if (c->device.is_host) {
        case_stop(c, SKIPPED, "needs a device: on the host, mapping takes no memory");
        return;
    }
    double in_use = take_step(c, "opened", "");
    for (size_t i = 0; i < COUNT_OF(small_sizes) && small_sizes[i] < c->size.n; i++) {
        in_use = map_and_free(c, small_sizes[i], in_use);
    }
    map_and_free(c, c->size.n, in_use);
    run_kernel(c); /* last, since GCC frees a kernel's stacks at the next map */
}
