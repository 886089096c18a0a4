/* mpi-matmul: C = A B across MPI ranks, each with a device of its own. */
#include <malloc.h>
#include <string.h>

#include "bench/matmul/launch.h"
#include "bench/mpi-matmul/summa.h"
#include "common/device/cpu.h"
#include "common/memory/held.h"
#include "common/mpi/ranks.h"

enum { FIRST_TRIAL_SIDE = 32 };

enum phase { COMPUTING, WAITING, BROADCASTING, PHASES };

struct mpi_matmul {
    struct layout layout;
    struct summa summa;
    double trial_side; /* 0 outside the trial */

    /* This rank's seconds in each launch since the poison. WAITING holds the whole launch's. */
    double *seconds[PHASES];
    int launches;
    struct estimate phases[PHASES];

    struct usage before;
    double grown_bytes; /* on the rank where memory grew most */
};

static bool is_weak(const struct bench_case *c) {
    const char *scaling = case_flag(c, "--scaling");
    if (strcmp(scaling, "strong") != 0 && strcmp(scaling, "weak") != 0) {
        fail(EXIT_USAGE, "--scaling was given '%s', but takes strong, weak or both.", scaling);
    }
    return strcmp(scaling, "weak") == 0;
}

static int64_t panel_depth(const struct bench_case *c) {
    const char *panel = case_flag(c, "--panel");
    return panel ? parse_count("--panel", panel, 1, INT32_MAX) : 0;
}

/* In weak scaling the size is one rank's, so that its work stays the same as ranks are added. */
static struct layout layout_for(const struct bench_case *c, int rank) {
    const char *chosen = case_flag(c, "--grid");
    struct shape size = shape_of(c);
    const struct grid grid = chosen ? grid_parse(chosen, world.size) : grid_for(size, world.size);
    if (is_weak(c)) { /* through text, so that an overflow is refused as a typed size would be */
        size = shape_parse(format_short("%.0Lfx%.0Lfx%.0Lf", (long double)size.m * grid.rows,
                                        (long double)size.n * grid.columns, (long double)size.k)
                               .text);
    }
    return layout_of(size, grid, panel_depth(c), rank);
}

static bool plan(struct bench_case *c) {
    cpu_instruction_set(); /* these three refuse a bad value now */
    is_weak(c);
    panel_depth(c);
    if (c->device.label[0]) { /* the ranks are known */
        layout_for(c, world.rank);
    }
    return true;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const struct layout layout = layout_for(c, world.rank);
    const double bytes = world_max(summa_bytes(&layout, c->type, &c->device));
    const double for_check = 2 * (double)layout.whole.k * (double)sizeof(long double);
    return (struct bytes_needed){bytes + for_check,
                                 bytes + (c->device.context ? TUNED_WORKSPACE_BYTES : 0)};
}

/* Where only the card's total is known, the ranks that share it must all stand still. */
static struct usage settled_usage(const struct device *device) {
    malloc_trim(0);
    MPI_Barrier(MPI_COMM_WORLD);
    const struct usage usage = usage_on(device);
    MPI_Barrier(MPI_COMM_WORLD);
    return usage;
}

static void set_up(struct bench_case *c) {
    struct mpi_matmul *own = c->data;
    const struct layout layout = own->layout = layout_for(c, world.rank);
    case_note(c, "%s on a %dx%d grid, %lld panel%s, kernel %s", shape_text(layout.whole).text,
              layout.grid.rows, layout.grid.columns, (long long)layout.panels,
              layout.panels == 1 ? "" : "s", fastest_variant(&c->device)->name);
    own->before = settled_usage(&c->device);
    own->summa = summa_new(&own->layout, c);
    c->stands_by = own->summa.block.c == NULL;
}

/* The share is that of the first rank, whose block is the largest, so that all ranks agree. */
static double shrink(struct bench_case *c, double scale) {
    struct mpi_matmul *own = c->data;
    const struct layout first = layout_for(c, 0);
    const double side = FIRST_TRIAL_SIDE * scale;
    const struct shape block = {first.rows.count, first.columns.count, first.whole.k};
    const struct shape part = shape_within(summa_panel_shape(&first), side, side);
    own->trial_side = isinf(scale) ? 0 : side;
    return shape_flops(part) / shape_flops(block);
}

static void launch(struct bench_case *c) {
    struct mpi_matmul *own = c->data;
    if (own->trial_side > 0) {
        summa_try(&own->summa, own->trial_side);
        return;
    }
    const double start = clock_now();
    const struct summa_seconds parts = summa_run(&own->summa, c->variant == c->benchmark->variants);
    c->seconds = clock_now() - start;
    const double seconds[PHASES] = {parts.computing, c->seconds, parts.broadcasting};
    for (int i = 0; i < PHASES; i++) {
        own->seconds[i] = reallocate(own->seconds[i], (size_t)own->launches + 1, sizeof(double));
        own->seconds[i][own->launches] = seconds[i];
    }
    own->launches++;
}

static void poison(struct bench_case *c) {
    struct mpi_matmul *own = c->data;
    own->launches = 0;
    summa_poison(&own->summa);
}

/* The busiest rank computes for part of a launch, and waits for the rest. */
static void agree_on_phases(struct mpi_matmul *own) {
    for (int i = 0; i < PHASES; i++) {
        MPI_Allreduce(MPI_IN_PLACE, own->seconds[i], own->launches, MPI_DOUBLE, MPI_MAX,
                      MPI_COMM_WORLD);
    }
    for (int i = 0; i < own->launches; i++) {
        own->seconds[WAITING][i] -= own->seconds[COMPUTING][i];
    }
    for (int i = 0; i < PHASES; i++) {
        own->phases[i] = estimate_scaled(estimate_of(own->seconds[i], own->launches), 1e3);
    }
}

/* The block is checked against inputs made afresh, not against those that arrived. */
static struct check check(struct bench_case *c) {
    struct mpi_matmul *own = c->data;
    const struct usage after = settled_usage(&c->device);
    const int sharers = after.basis == USAGE_OF_CARD ? offbench_binding()->sharers : 1;
    own->grown_bytes = world_max(fmax(after.bytes - own->before.bytes, 0) / sharers);
    agree_on_phases(own);
    return c->stands_by ? (struct check){0} : product_check(&own->summa.block);
}

static void tear_down(struct bench_case *c) {
    struct mpi_matmul *own = c->data;
    summa_free(&own->summa);
    for (int i = 0; i < PHASES; i++) {
        free(own->seconds[i]);
    }
}

static double flops(const struct bench_case *c) {
    return shape_flops(((const struct mpi_matmul *)c->data)->layout.whole);
}

/* The metrics after the first are the phases, in order. */
static struct estimate phase_ms(const struct bench_case *c, struct result *row) {
    int phase = 0;
    while (strcmp(c->benchmark->metrics[1 + phase].name, row->metric) != 0) {
        phase++;
    }
    return ((const struct mpi_matmul *)c->data)->phases[phase];
}

static struct estimate memory_mib(const struct bench_case *c, struct result *row) {
    const struct mpi_matmul *own = c->data;
    return usage_reading(own->grown_bytes, own->before.basis, row);
}

static const struct variant variants[] = {
    {"summa", "the next panel is broadcast while the current one is multiplied"},
    {"no-overlap", "the same, with each broadcast between two multiplies"},
    {0},
};

static const struct metric metrics[] = {
    METRIC_GFLOPS(flops),
    {"compute_time", "ms", METRIC_READING, .heading = "compute ms", .read = phase_ms},
    {"wait_time", "ms", METRIC_READING, .heading = "wait ms", .read = phase_ms},
    {"broadcast_time", "ms", METRIC_READING, .heading = "broadcast ms", .read = phase_ms},
    {"memory_per_rank", "MiB", METRIC_READING, .heading = "MiB a rank", .read = memory_mib},
    {0},
};

static const struct flag flags[] = {
    {"--scaling", "strong,weak", "--size is the whole product, or each rank's (default: strong)",
     .usual = "strong", .role = FLAG_SWEPT},
    {"--grid", "RxC", "rows and columns of ranks (default: the least traffic)",
     .role = FLAG_IN_PARAMS},
    {"--panel", "N", "depth of a panel along K (default: about K/16, up to 4096)",
     .role = FLAG_IN_PARAMS},
    {0},
};

static const struct benchmark mpi_matmul = {
    .name = "mpi-matmul",
    .purpose = "Times and checks C = A B with SUMMA, one MPI rank to a device. Start it with\n"
               "mpirun or srun. With --device auto, the ranks of a node take its devices in turn.",
    .default_sizes = "1024",
    .size_help = PRODUCT_SIZE_HELP,
    .read_size = product_size,
    .default_types = "f32,f64",
    .flags = flags,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct mpi_matmul),
    .plan = plan,
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .shrink = shrink,
    .launch = launch,
    .poison = poison,
    .check = check,
    .tear_down = tear_down,
};

int main(int argc, char **argv) {
    return offbench_mpi_main(&mpi_matmul, NULL, argc, argv);
}
