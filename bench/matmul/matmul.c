/* matmul: C = A B, from a first attempt to the vendor's library. */
#include "bench/matmul/dump.h"
#include "bench/matmul/launch.h"
#include "bench/matmul/pipelined.h"
#include "common/device/cpu.h"
#include "common/memory/free.h"

enum { RESIDENT, WITH_TRANSFER }; /* the timings */
enum { FIRST_TRIAL_SIDE = 32 };   /* under a second even for one GPU thread */

static bool dump_is_owed;

struct matmul {
    struct product product;
    struct pinned_matrices pinned; /* where a pipelined product lies */
    struct parts parts;
    struct parts launched; /* those, or `trial` alone */
    struct part trial;
};

static struct devices devices_of(const struct bench_case *c) {
    return c->variant->on_all_devices ? every_device_like(&c->device)
                                      : (struct devices){(struct device *)&c->device, 1};
}

static bool is_pipelined(const struct bench_case *c) {
    const struct matmul_detail *detail = c->variant->detail;
    return detail && detail->pipelined;
}

static bool plan(struct bench_case *c) {
    cpu_instruction_set();                           /* refuses a bad OFFBENCH_ISA now */
    c->timings = c->device.is_host ? 1 : c->timings; /* nothing travels there */
    if (c->variant->on_all_devices && c->device.label[0]) {
        const struct devices devices = devices_of(c);
        c->device = devices.items[0];
        case_note(c, "kernel: %s", fastest_variant(&c->device)->name);
        if (!c->device.is_host) { /* the row is the first device's, but for its number */
            snprintf(c->device.label, sizeof c->device.label, "all");
            case_param(c, "devices=%d", devices.count);
        }
    }
    return true;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const struct devices devices = devices_of(c);
    const struct shape whole = shape_of(c);
    const struct shape part = {divide_up(whole.m, devices.count), whole.n, whole.k};
    const int copies = c->device.kind == KIND_EMULATED ? devices.count : 1; /* in one memory */
    const struct bytes_needed needed = {product_host_bytes(whole, c->type),
                                        copies * product_bytes(part, c->type) +
                                            (c->device.context ? TUNED_WORKSPACE_BYTES : 0)};
    for (int d = 1; d < devices.count; d++) { /* the driver looks at the first */
        memory_require(&devices.items[d], needed.host, needed.device,
                       format_short("size %s", c->size.text.text).text);
    }
    return needed;
}

static void approve(const struct bench_case *cases, size_t count) {
    const char *folder = case_flag(cases, "--dump");
    if (folder && count != 1) {
        fail(EXIT_USAGE,
             "--dump takes one case, but there are %zu. Give one --variant, --size, --type and "
             "--device.",
             count);
    }
    if (folder) {
        dump_prepare(folder);
        dump_is_owed = true;
    }
}

static void set_up(struct bench_case *c) {
    struct matmul *matmul = c->data;
    const struct devices devices = devices_of(c);
    if (is_pipelined(c)) {
        matmul->product =
            pinned_product_new(shape_of(c), c->type, c->seed, &c->device, &matmul->pinned);
        case_note(c, "kernel: %s, from %s memory", fastest_variant(&c->device)->name,
                  memory_kind_name(matmul->pinned.c.kind));
    } else {
        matmul->product = product_new(shape_of(c), c->type, c->seed);
    }
    matmul->launched = matmul->parts = parts_map(&matmul->product, &devices, &c->proof);
}

static double shrink(struct bench_case *c, double scale) {
    struct matmul *matmul = c->data;
    matmul->trial = matmul->parts.items[0]; /* no other part is larger */
    const struct shape whole = matmul->trial.product.shape;
    const double side = FIRST_TRIAL_SIDE * scale;
    matmul->trial.product.shape = shape_within(whole, side, side);
    matmul->launched = isinf(scale) ? matmul->parts : (struct parts){&matmul->trial, 1};
    return shape_flops(matmul->trial.product.shape) / shape_flops(whole);
}

static void launch(struct bench_case *c) {
    const struct matmul *matmul = c->data;
    const struct part *only = matmul->launched.items;
    const bool with_transfer = c->timing == WITH_TRANSFER;
    if (c->variant->on_all_devices) {
        multi_device_run(&matmul->launched, with_transfer, c->teams, c->threads);
        return;
    }
    if (is_pipelined(c)) {
        pipelined_run(only, with_transfer, c->teams, c->threads);
        return;
    }
    if (c->variant->reference && c->device.context) {
        cublas_run(only, with_transfer);
        return;
    }
    if (with_transfer) {
        part_send_inputs(only);
    }
    product_launch(c->variant, &only->product, only->device, c->teams, c->threads, only->proof);
    if (with_transfer) {
        part_fetch_output(only);
    }
}

static void poison(struct bench_case *c) {
    const struct matmul *matmul = c->data;
    fill_nan(c->type, matmul->product.c, c->size.m * c->size.n);
    parts_poison(&matmul->parts, c->timing == WITH_TRANSFER);
}

static struct check check(struct bench_case *c) {
    const struct matmul *matmul = c->data;
    const struct check gathered = parts_gather(&matmul->parts, c->timing == WITH_TRANSFER);
    return gathered.passed ? product_check(&matmul->product) : gathered;
}

static void tear_down(struct bench_case *c) {
    struct matmul *matmul = c->data;
    const struct matmul_detail *detail = c->variant->detail;
    const char *folder = case_flag(c, "--dump");
    if (detail && detail->remark) {
        case_note(c, "%s", detail->remark());
    }
    if (folder && dump_is_owed && !c->is_control && c->stop.status != SKIPPED) {
        dump_product(folder, &matmul->product);
        dump_is_owed = false;
    }
    parts_unmap(&matmul->parts);
    if (is_pipelined(c)) {
        pinned_product_free(&matmul->pinned);
    } else {
        product_free(&matmul->product);
    }
}

static const struct metric metrics[] = {
    METRIC_GFLOPS(product_flops),
    {"gflops_with_transfer", "GFLOP/s", METRIC_RATE, 1e9, product_flops, "with transfer",
     WITH_TRANSFER},
    {0},
};

static const struct flag flags[] = {
    {"--dump", "DIR", "write one case's a.npy, b.npy and c.npy there"},
    {0},
};

static const struct benchmark matmul = {
    .name = "matmul",
    .purpose = "Times and checks C = A B, from a first OpenMP loop to the vendor's library.",
    .default_sizes = "1024",
    .size_help = PRODUCT_SIZE_HELP,
    .read_size = product_size,
    .default_types = "f32,f64",
    .takes_geometry = true,
    .flags = flags,
    .variants = matmul_variants,
    .metrics = metrics,
    .data_size = sizeof(struct matmul),
    .plan = plan,
    .bytes_needed = bytes_needed,
    .approve = approve,
    .set_up = set_up,
    .shrink = shrink,
    .launch = launch,
    .poison = poison,
    .check = check,
    .tear_down = tear_down,
    .control = "cublas",
};

int main(int argc, char **argv) {
    const int code = offbench_main(&matmul, argc, argv);
    if (dump_is_owed) {
        say("nothing was dumped, since the case did not run.");
    }
    return code;
}
