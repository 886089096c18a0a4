/* transfer: pageable, pinned or managed? */
#include "bench/transfer/transfer.h"

#include <inttypes.h>

#define SMALL_SIZES "8,512,4KiB,32KiB,256KiB,2MiB,16MiB"

/* On an H100 the compute then takes about as long as one copy, which is when a pipeline pays. */
enum { GPU_ROUNDS = 256, CPU_ROUNDS = 4, MOST_ROUNDS = 1000000, FIRST_TRIAL_ROUNDS = 512 };

/* Cases of one size and kind share the first, since pinning a large one takes longer than copying
 * it. Their controls share the second. */
static struct host_buffer buffers[2];

static const struct transfer_detail *detail_of(const struct bench_case *c) {
    return c->variant->detail;
}

static const struct transfer_steps *steps_of(const struct bench_case *c) {
    return detail_of(c)->method >= IN_TURN ? &job_steps : &copy_steps;
}

static bool needs_managed(const struct bench_case *c) {
    return detail_of(c)->kind == MANAGED || detail_of(c)->method >= THROUGH_MANAGED_BY_HOST;
}

int job_rounds(const struct bench_case *c) {
    const char *work = case_flag(c, "--work");
    const int usual = c->device.kind == KIND_GPU ? GPU_ROUNDS : CPU_ROUNDS;
    return work ? (int)parse_count("--work", work, 1, MOST_ROUNDS) : usual;
}

static struct size read_size(const char *text, enum element type) {
    const int64_t bytes = size_in_bytes(text, type).n;
    return (struct size){.n = bytes, .text = format_short("%" PRId64, bytes)};
}

/* The default sizes go past the managed limit too, but there the cases are merely skipped. */
static bool plan(struct bench_case *c) {
    const bool managed = case_flag(c, "--managed") != NULL;
    const int rounds = job_rounds(c);
    managed_set_limit(bytes_parse("--managed-limit", case_flag(c, "--managed-limit")));
    if (managed && needs_managed(c) && c->options->sizes.count && c->size.n > managed_limit()) {
        fail(EXIT_USAGE,
             "--size was given %s, but managed memory is limited to %s. Choose a smaller size, or "
             "raise --managed-limit.",
             c->given_size, bytes_text(managed_limit()).text);
    }
    if (steps_of(c) == &job_steps && (c->device.label[0] || case_flag(c, "--work"))) {
        case_param(c, "work=%d", rounds);
    }
    return managed || !needs_managed(c) || c->options->variants.count > 0;
}

static const char *obstacle(const struct bench_case *c) {
    if (c->device.is_host) {
        return "needs a device: on the host nothing is copied";
    }
    if (needs_managed(c) && !case_flag(c, "--managed")) {
        return "managed memory is opt-in: add --managed";
    }
    if (steps_of(c) == &job_steps && c->size.n < (int64_t)sizeof(uint64_t)) {
        return "a job needs at least one word of 8 bytes";
    }
    const enum method method = detail_of(c)->method;
    return method == DRIVER     ? obstacle_unless_nvidia(c)
           : method == PIPELINE ? obstacle_to_nowait(c)
                                : NULL;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const double bytes = (double)c->size.n;
    const double managed = needs_managed(c) ? fmin(bytes, (double)managed_limit()) : 0;
    return (struct bytes_needed){bytes + managed, bytes};
}

static void set_up(struct bench_case *c) {
    struct transfer *transfer = c->data;
    struct host_buffer *buffer = &buffers[c->is_control];
    const enum memory_kind kind = detail_of(c)->kind;
    if (!buffer->data || buffer->kind != kind || buffer->bytes != (size_t)c->size.n ||
        buffer->device != c->device.number) {
        host_buffer_free(buffer);
        *buffer = host_buffer_new(kind, (size_t)c->size.n, &c->device);
    }
    if (!buffer->data) {
        case_stop(c, SKIPPED, "%s", buffer->problem);
        return;
    }
    if (kind != PAGEABLE) {
        case_note(c, "%s by %s: the driver confirms it", kind == MANAGED ? "managed" : "pinned",
                  buffer->allocator);
    }
    transfer->method = detail_of(c)->method;
    transfer->buffer = buffer;
    steps_of(c)->set_up(c);
}

/* Only a job's rounds can make it slow. */
static double shrink(struct bench_case *c, double scale) {
    struct transfer *transfer = c->data;
    transfer->job.rounds = (int)fmin(job_rounds(c), FIRST_TRIAL_ROUNDS * scale * scale * scale);
    return steps_of(c) == &job_steps ? (double)transfer->job.rounds / job_rounds(c) : 1;
}

static void prepare(struct bench_case *c) {
    steps_of(c)->prepare(c);
}

static void poison(struct bench_case *c) {
    if (steps_of(c)->poison) {
        steps_of(c)->poison(c);
    }
}

static struct check check(struct bench_case *c) {
    return steps_of(c)->check(c);
}

static void tear_down(struct bench_case *c) {
    if (buffers[c->is_control].data) {
        steps_of(c)->tear_down(c);
    }
}

static double bytes_copied(const struct bench_case *c) {
    return (double)c->size.n;
}

static const struct metric copy_metrics[] = {
    {"h2d_gbps", "GB/s", METRIC_RATE, 1e9, bytes_copied, "h2d GB/s", TO_DEVICE},
    {"h2d_us", "us", METRIC_TIME, 1e-6, NULL, "h2d us", TO_DEVICE},
    {"d2h_gbps", "GB/s", METRIC_RATE, 1e9, bytes_copied, "d2h GB/s", FROM_DEVICE},
    {"d2h_us", "us", METRIC_TIME, 1e-6, NULL, "d2h us", FROM_DEVICE},
    {0},
};

static const struct metric job_metrics[] = {{"job_ms", "ms", METRIC_TIME, 1e-3, NULL, "job ms"},
                                            {0}};

// clang-format off
#define CONTROL(kind) ((kind) == PAGEABLE ? "driver-pageable" : (kind) == MANAGED ? "" : "driver-pinned")
#define DETAIL(method, kind) .obstacle = obstacle, .control = CONTROL(kind), .detail = &(const struct transfer_detail){method, kind}
#define COPY(method, kind) .launch = copy_launch, DETAIL(method, kind)
#define JOB(method, kind) .launch = job_launch, .metrics = job_metrics, DETAIL(method, kind)

static const struct variant variants[] = {
    {"map-pageable", "a new mapping: allocate and copy, or copy and free", COPY(MAP, PAGEABLE)},
    {"update-pageable", "target update of a mapped array", COPY(UPDATE, PAGEABLE)},
    {"memcpy-pageable", "omp_target_memcpy", COPY(MEMCPY, PAGEABLE)},
    {"driver-pageable", "the driver's own copy", COPY(DRIVER, PAGEABLE), .reference = "the driver", .library = true},
    {"job-pageable", "send, compute, fetch, and read on the host", JOB(IN_TURN, PAGEABLE)},
    {"pipeline-pageable", "that job in parts, with nowait and depend", JOB(PIPELINE, PAGEABLE)},

    {"map-pinned", "a new mapping of pinned memory", COPY(MAP, PINNED)},
    {"update-pinned", "target update of pinned memory", COPY(UPDATE, PINNED)},
    {"memcpy-pinned", "omp_target_memcpy of pinned memory", COPY(MEMCPY, PINNED)},
    {"driver-pinned", "the driver's own copy of pinned memory: the mark for the others", COPY(DRIVER, PINNED), .reference = "the driver", .library = true},
    {"job-pinned", "the job from pinned memory", JOB(IN_TURN, PINNED)},
    {"pipeline-pinned", "that job in parts, so that copies overlap the compute", JOB(PIPELINE, PINNED)},
    {"job-mixed", "pinned to managed and back by the host's memcpy (--managed)", JOB(THROUGH_MANAGED_BY_HOST, PINNED)},
    {"job-mixed-memcpy", "the same by omp_target_memcpy (--managed)", JOB(THROUGH_MANAGED_BY_GPU, PINNED)},

    {"update-trait", "target update of memory from omp_atk_pinned, if that pins it", COPY(UPDATE, PINNED_TRAIT)},

    {"job-managed", "the job with no copy: pages move when touched (--managed)", JOB(IN_TURN, MANAGED)},
    {"pipeline-managed", "that job in parts, with nowait (--managed)", JOB(PIPELINE, MANAGED)},
    {0},
};
// clang-format on

static const struct flag flags[] = {
    {"--managed", NULL, "also run the variants that use managed memory"},
    {"--managed-limit", "SIZE", "the most managed memory (default: 256MiB)", .usual = "256MiB"},
    {"--work", "N", "a job's multiply-adds for each word (default: 256; 4 on a CPU)"},
    {0},
};

static const struct benchmark transfer = {
    .name = "transfer",
    .purpose = "Times and checks copies, and a whole job, from each kind of host memory.",
    .default_sizes = SMALL_SIZES ",256MiB,1GiB",
    .default_cpu_sizes = SMALL_SIZES,
    .size_help = "bytes, such as 8 or 64KiB (default: 8 to 1GiB; to 16MiB on a CPU)",
    .read_size = read_size,
    .flags = flags,
    .variants = variants,
    .metrics = copy_metrics,
    .separate_timings = true,
    .data_size = sizeof(struct transfer),
    .plan = plan,
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .shrink = shrink,
    .prepare = prepare,
    .poison = poison,
    .check = check,
    .tear_down = tear_down,
};

int main(int argc, char **argv) {
    const int code = offbench_main(&transfer, argc, argv);
    host_buffer_free(&buffers[0]);
    host_buffer_free(&buffers[1]);
    return code;
}
