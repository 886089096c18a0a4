/* scratch: what a private array in a kernel costs, in time and in device memory. */
#include "bench/matmul/product/case.h"
#include "bench/scratch/overflow.h"
#include "common/driver/isolated.h"
#include "common/offbench.h"

enum {
    MOST_LENGTH = 10000000,
    FIRST_TRIAL_SIDE = 4,
    TRIAL_DEPTH = 2048, /* times the side: k stays long, or the cost of each element is inflated */
    TEAMS_PER_MULTIPROCESSOR = 1,
    USUAL_MULTIPROCESSORS = 128, /* where the driver can't be asked */
};

_Static_assert(sizeof(float) * MANY_COLUMNS * TRIAL_DEPTH * FIRST_TRIAL_SIDE > CACHED_SLICE_BYTES,
               "a trial's shorter k must not take wider slices than the workspace has");

struct scratch {
    struct kernel kernel;
    struct stack stack;
    struct product product; /* a trial cuts its shape down */
    void *workspace;
    bool in_kernel;
    struct usage before;
    double taken_bytes, held_bytes; /* more than before: after the samples, and once all is freed */
};

static enum placement placement_of(const struct bench_case *c) {
    return (enum placement)(c->variant - c->benchmark->variants);
}

static int64_t length_of(const struct bench_case *c) {
    return parse_count("--scratch", case_flag(c, "--scratch"), 1, MOST_LENGTH);
}

static bool plan(struct bench_case *c) {
    return length_of(c) > 0;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    return (struct bytes_needed){product_host_bytes(shape_of(c), c->type),
                                 product_bytes(shape_of(c), c->type)};
}

/* Applies one of the mapped_ functions to A, B and C. */
static void on_matrices(void (*act)(void *, size_t, int), const struct bench_case *c) {
    const struct product *product = &((const struct scratch *)c->data)->product;
    const size_t size = element_size(c->type);
    act(product->a, (size_t)(c->size.m * c->size.k) * size, c->device.number);
    act(product->b, (size_t)(c->size.k * c->size.n) * size, c->device.number);
    act(product->c, (size_t)(c->size.m * c->size.n) * size, c->device.number);
}

/* On a CPU, a team's barriers cost more than its work, so each core is a team of its own. A
 * workspace has a slice for every team, so it gets no more teams than can run at once. */
static void choose_geometry(struct bench_case *c, int columns) {
    if (is_cpu(&c->device) && !is_per_thread(placement_of(c))) {
        c->threads = chosen_or(c->threads, 1);
        c->teams = chosen_or(c->teams, divide_up(omp_get_max_threads(), c->threads));
    } else if (placement_of(c) == WORKSPACE) {
        const int at_once = TEAMS_PER_MULTIPROCESSOR *
                            chosen_or(c->device.gpu.multiprocessors, USUAL_MULTIPROCESSORS);
        c->threads = chosen_or(c->threads, WORKSPACE_THREADS);
        c->teams = chosen_or(c->teams, smaller(at_once, c->size.m * divide_up(c->size.n, columns)));
    }
}

static void set_up(struct bench_case *c) {
    struct scratch *scratch = c->data;
    const enum placement placement = placement_of(c);
    scratch->kernel = kernel_for(placement, c->type, length_of(c), is_cpu(&c->device));
    if (!scratch->kernel.function) {
        case_stop(c, SKIPPED, "%s", scratch->kernel.note);
        return;
    }
    case_note(c, "%s", scratch->kernel.note);
    const int columns = workspace_columns(length_of(c), c->size.k, element_size(c->type));
    choose_geometry(c, columns);
    const double array_bytes = (double)scratch->kernel.declared * (double)element_size(c->type);
    const bool has_gpu_shape = !is_cpu(&c->device) || (KERNELS_ARE_SPIRV && !c->device.is_host);
    const double slice_bytes = array_bytes * (has_gpu_shape ? columns : 1);
    const double workspace_bytes = placement == WORKSPACE ? slice_bytes * c->teams : 0;
    scratch->stack = stack_for(placement, array_bytes, &c->device);
    skip_unless_room(c, placement, &scratch->stack, workspace_bytes + bytes_needed(c).device);
    if (case_has_stopped(c)) {
        return;
    }
    scratch->product = product_new(shape_of(c), c->type, c->seed);
    scratch->in_kernel = true;
    scratch->before = usage_on(&c->device);
    on_matrices(mapped_begin, c);
    on_matrices(mapped_send, c);
    if (workspace_bytes > 0 &&
        !(scratch->workspace = omp_target_alloc((size_t)workspace_bytes, c->device.number))) {
        fail(EXIT_FAILED, "out of memory for a workspace of %s.",
             format_bytes(workspace_bytes).text);
    }
}

static double shrink(struct bench_case *c, double scale) {
    struct scratch *scratch = c->data;
    const double side = FIRST_TRIAL_SIDE * scale;
    scratch->product.shape = shape_within(shape_of(c), side, TRIAL_DEPTH * side);
    return shape_flops(scratch->product.shape) / product_flops(c);
}

static void launch(struct bench_case *c) {
    const struct scratch *scratch = c->data;
    kernel_launch(&scratch->kernel, &scratch->product, scratch->workspace, c);
}

static void poison(struct bench_case *c) {
    const struct scratch *scratch = c->data;
    const int64_t elements = c->size.m * c->size.n;
    fill_nan(c->type, scratch->product.c, elements);
    mapped_send(scratch->product.c, (size_t)elements * element_size(c->type), c->device.number);
}

static void free_device(struct bench_case *c) {
    struct scratch *scratch = c->data;
    on_matrices(mapped_end, c);
    omp_target_free(scratch->workspace, c->device.number);
    scratch->in_kernel = false;
}

/* Memory is weighed first, since on a CPU the check's own would count. */
static struct check check(struct bench_case *c) {
    struct scratch *scratch = c->data;
    scratch->taken_bytes = usage_on(&c->device).bytes - scratch->before.bytes;
    on_matrices(mapped_fetch, c);
    free_device(c);
    scratch->held_bytes = usage_on(&c->device).bytes - scratch->before.bytes;
    return product_check(&scratch->product);
}

static void tear_down(struct bench_case *c) {
    struct scratch *scratch = c->data;
    if (scratch->in_kernel) {
        free_device(c);
    }
    product_free(&scratch->product);
}

static bool explain_death(struct bench_case *c, const struct ending *ending) {
    const struct scratch *scratch = c->data;
    return scratch->in_kernel && skip_if_overflowed(c, &scratch->stack, ending);
}

static struct estimate taken_mib(const struct bench_case *c, struct result *row) {
    const struct scratch *scratch = c->data;
    return usage_reading(scratch->taken_bytes, scratch->before.basis, row);
}

static struct estimate held_mib(const struct bench_case *c, struct result *row) {
    const struct scratch *scratch = c->data;
    return usage_reading(scratch->held_bytes, scratch->before.basis, row);
}

static const struct variant variants[] = {
    [TEAM_PRIVATE] = {"team-private", "private(tmp) on teams distribute, filled by parallel for"},
    [THREAD_PRIVATE] = {"thread-private", "private(tmp) on teams distribute parallel for"},
    [FIRSTPRIVATE] = {"firstprivate", "the same, initialised from the host"},
    [TEAM_SHARED] = {"team-shared", "a team's array in omp_pteam_mem_alloc"},
    [VLA] = {"vla", "a thread's array, sized at run time"},
    [WORKSPACE] = {"workspace", "a slice for each team of one allocation: the remedy"},
    {0},
};

static const struct metric metrics[] = {
    METRIC_GFLOPS(product_flops),
    {"device_mib", "MiB", METRIC_READING, .heading = "device MiB", .read = taken_mib},
    {"held_mib", "MiB", METRIC_READING, .heading = "held MiB", .read = held_mib},
    {0},
};

static const struct flag flags[] = {
    {"--scratch", "A,B", "lengths of the scratch array (default: 16,500,5000)",
     .usual = "16,500,5000", .role = FLAG_SWEPT},
    {0},
};

static const struct benchmark scratch = {
    .name = "scratch",
    .purpose = "Times C = A B through a scratch array, and weighs the device memory that the\n"
               "array takes in each placement. Every case runs in a fresh process.",
    .default_sizes = "512x512x5000", /* k is as long as the longest array, so all of it is used */
    .default_cpu_sizes = "32x32x5000",
    .size_help = "N or MxNxK (default: 512x512x5000 on a GPU, else 32x32x5000)",
    .read_size = product_size,
    .default_types = "f64",
    .takes_geometry = true,
    .flags = flags,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct scratch),
    .plan = plan,
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .shrink = shrink,
    .launch = launch,
    .poison = poison,
    .check = check,
    .tear_down = tear_down,
    .explain_death = explain_death,
};

RUN_BEFORE_OFFLOAD_RUNTIME(child_prepare);

int main(int argc, char **argv) {
    return offbench_isolated_main(&scratch, argc, argv);
}
