/* stream: how fast OpenMP loops read and write a device's memory. */
#include <inttypes.h>
#include <string.h>

#include "bench/stream/arrays.h"
#include "bench/stream/tuning.h"
#include "common/offbench.h"

enum { FIRST_TRIAL = 1 << 16 }; /* elements: a moment's work even for one GPU thread */

struct stream_detail {
    enum operation operation;
    bool tuned;
};

static const struct stream_detail *detail_of(const struct bench_case *c) {
    return c->variant->detail;
}

/* A bare number counts elements. With a unit it is bytes, less any part of an element. */
static struct size read_size(const char *text, enum element type) {
    uint64_t n = 0;
    if (strpbrk(text, "Bb")) {
        n = (uint64_t)bytes_parse("--size", text) / element_size(type);
    } else if (!read_whole(text, 1, (uint64_t)1 << 50, &n)) {
        fail(EXIT_USAGE,
             "--size was given '%s', but takes a number of elements from 1 to 2^50, or the "
             "size of each array with a unit, such as 64MiB or 1GiB.",
             text);
    }
    if (n == 0) {
        fail(EXIT_USAGE, "--size was given '%s', but one %s takes %zu bytes.", text,
             element_name(type), element_size(type));
    }
    return (struct size){.n = (int64_t)n, .text = format_short("%" PRIu64, n)};
}

static double array_bytes(const struct bench_case *c) {
    return (double)c->size.n * (double)element_size(c->type);
}

/* Read plus written. */
static double bytes_moved(const struct bench_case *c) {
    const enum operation operation = detail_of(c)->operation;
    return (operation == ADD || operation == TRIAD ? 3 : 2) * array_bytes(c);
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const double bytes = 3 * array_bytes(c);
    return (struct bytes_needed){WINDOW_BYTES + (c->device.is_host ? bytes : 0), bytes};
}

static void set_up(struct bench_case *c) {
    struct arrays *arrays = c->data;
    *arrays = arrays_new(&c->device, c->type, c->size.n, c->seed);
    arrays_prepare(arrays, detail_of(c)->operation, true);
}

static double shrink(struct bench_case *c, double scale) {
    struct arrays *arrays = c->data;
    arrays->n = (int64_t)fmin((double)c->size.n, FIRST_TRIAL * scale * scale * scale);
    return (double)arrays->n / (double)c->size.n;
}

/* A thread for each lane, so that the GPU hands out small teams as others finish. The dot product
 * has only a few on each multiprocessor. */
static int tuned_teams(enum operation operation, const struct arrays *arrays, int threads) {
    const double all = ceil((double)tuned_lanes((int64_t)arrays_bytes(arrays)) / threads);
    const int few = DOT_TEAMS_A_MULTIPROCESSOR * arrays->device->gpu.multiprocessors;
    return (int)fmin(all, operation == DOT ? few : INT32_MAX);
}

static void launch(struct bench_case *c) {
    typedef STREAM_KERNEL(kernel_f32, float);
    typedef STREAM_KERNEL(kernel_f64, double);
    struct arrays *arrays = c->data;
    const enum operation operation = detail_of(c)->operation;
    int teams = c->teams, threads = c->threads;
    /* Under GCC the kernels choose for themselves. */
    if (detail_of(c)->tuned && c->device.kind == KIND_GPU && !COMPILER_IS_GCC) {
        threads = threads ? threads : TEAM_THREADS;
        teams = teams ? teams : tuned_teams(operation, arrays, threads);
    }
    void *output = operation == DOT ? &arrays->sum : arrays->c;
    if (c->type == F32) {
        ((kernel_f32 *)case_kernel(c))(arrays->n, arrays->a, arrays->b, output, c->device.number,
                                       teams, threads, &c->proof);
    } else {
        ((kernel_f64 *)case_kernel(c))(arrays->n, arrays->a, arrays->b, output, c->device.number,
                                       teams, threads, &c->proof);
    }
}

static void copy_by_driver(struct bench_case *c) {
    const struct arrays *arrays = c->data;
    driver_copy(WITHIN_DEVICE, arrays->c, arrays->a, arrays_bytes(arrays), &c->device);
}

static void poison(struct bench_case *c) {
    arrays_prepare(c->data, detail_of(c)->operation, false);
}

static struct check check(struct bench_case *c) {
    const struct arrays *arrays = c->data;
    if (c->variant->library) {
        c->proof = driver_proof(arrays->c, &c->device);
    }
    return arrays_check(arrays, detail_of(c)->operation);
}

static void tear_down(struct bench_case *c) {
    arrays_free(c->data);
}

// clang-format off
#define WIDE "the same, with several wide loads in flight"
#define VARIANTS(ROW) \
    ROW(copy, "copy", "c = a", COPY) \
    ROW(copy_tuned, "copy-tuned", WIDE, COPY, .tuned = true) \
    ROW(scale, "scale", "c = s a", SCALE) \
    ROW(scale_tuned, "scale-tuned", WIDE, SCALE, .tuned = true) \
    ROW(add, "add", "c = a + b", ADD) \
    ROW(add_tuned, "add-tuned", WIDE, ADD, .tuned = true) \
    ROW(triad, "triad", "c = a + s b", TRIAD) \
    ROW(triad_tuned, "triad-tuned", WIDE, TRIAD, .tuned = true) \
    ROW(dot, "dot", "the sum of a b, with a reduction clause", DOT) \
    ROW(dot_tuned, "dot-tuned", WIDE " and few teams", DOT, .tuned = true)

#define DECLARE(kernel, ...) \
    STREAM_KERNEL(stream_##kernel##_f32, float); \
    STREAM_KERNEL(stream_##kernel##_f64, double);
#define DETAIL(...) .detail = &(const struct stream_detail){__VA_ARGS__}
#define ROW(kernel, name, summary, ...) \
    {name, summary, .kernels = KERNELS(stream_##kernel), DETAIL(__VA_ARGS__)},

VARIANTS(DECLARE)
static const struct variant variants[] = {
    VARIANTS(ROW)
    {"device-copy", "the driver's copy within the GPU: the mark for the others",
     .launch = copy_by_driver, .reference = "the driver", .library = true, .obstacle = obstacle_unless_nvidia, DETAIL(COPY)},
    {0},
};
// clang-format on

static const struct metric metrics[] = {METRIC_GBPS(bytes_moved), {0}};

static const struct benchmark stream = {
    .name = "stream",
    .purpose = "Times and checks five loops that only move memory, beside the driver's copy.",
    .default_sizes = "1GiB",
    .default_cpu_sizes = "256MiB",
    .size_help = "elements of each array, or its size (default: 1GiB; 256MiB on a CPU)",
    .read_size = read_size,
    .default_types = "f64",
    .takes_geometry = true,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct arrays),
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .shrink = shrink,
    .launch = launch,
    .poison = poison,
    .check = check,
    .tear_down = tear_down,
    .control = "device-copy",
};

int main(int argc, char **argv) {
    return offbench_main(&stream, argc, argv);
}
