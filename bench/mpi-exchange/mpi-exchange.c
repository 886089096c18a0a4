/* mpi-exchange: messages between the device buffers of MPI ranks. */
#include <inttypes.h>

#include "bench/mpi-exchange/pattern.h"
#include "bench/transfer/payload.h"
#include "common/mpi/ranks.h"
#include "common/mpi/transport.h"

#define DEFAULT_SIZES "8B,4KiB,256KiB,16MiB"

static const double SAMPLE_SECONDS = 1e-3; /* long beside the ranks' skew after a barrier */
enum { MOST_IN_A_SAMPLE = 1000 };

struct exchange {
    const struct pattern *pattern;
    struct links links;
    int batch; /* exchanges in a launch */
};

static const struct pattern *pattern_of(const struct bench_case *c) {
    return pattern_named(case_flag(c, "--pattern"));
}

static bool plan(struct bench_case *c) {
    const struct staging *staging = c->variant->detail;
    if (c->size.n > GIB) {
        fail(EXIT_USAGE, "--size was given %s, but a message may have 1GiB at most.",
             c->given_size);
    }
    if (c->device.label[0]) {
        case_param(c, "transport=%s", transport_name().text);
    }
    return pattern_of(c) && (staging->memory != MANAGED || c->options->variants.count > 0);
}

static const char *obstacle(const struct bench_case *c) {
    const struct staging *staging = c->variant->detail;
    if (world.size < pattern_of(c)->fewest_ranks) {
        return "needs two ranks or more: start it with mpirun -n 2";
    }
    return staging->direct ? gpu_awareness_problem(&c->device) : NULL;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const double bytes = 2.0 * pattern_of(c)->most_links * (double)c->size.n;
    return (struct bytes_needed){bytes, bytes};
}

static void approve(const struct bench_case *cases, size_t count) {
    (void)cases, (void)count;
    managed_set_limit(managed_limit() / offbench_binding()->sharers);
}

static struct payload message(uint64_t seed, int sender, int link) {
    return (struct payload){random_bits(seed, (uint64_t)sender * MOST_LINKS + (uint64_t)link), 1};
}

static void write_messages(const struct bench_case *c, uint64_t seed) {
    const struct links *links = &((const struct exchange *)c->data)->links;
    for (int i = 0; i < links->count; i++) {
        payload_write_on_device(message(seed, world.rank, i), links->items[i].out.on_device,
                                c->size.n, c->device.number, &(struct proof){0});
    }
}

static void launch(struct bench_case *c) {
    const struct exchange *exchange = c->data;
    for (int i = 0; exchange->links.count && i < exchange->batch; i++) {
        exchange->pattern->exchange(&exchange->links);
    }
}

static void choose_batch(struct bench_case *c) {
    struct exchange *exchange = c->data;
    exchange->batch = 1;
    launch(c); /* sets up the connections */
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = clock_now();
    launch(c);
    const double seconds = world_max(clock_now() - start);
    exchange->batch = (int)fmin(ceil(SAMPLE_SECONDS / seconds), MOST_IN_A_SAMPLE);
}

static void set_up(struct bench_case *c) {
    struct exchange *exchange = c->data;
    exchange->pattern = pattern_of(c);
    exchange->links = exchange->pattern->links();
    c->stands_by = exchange->links.count == 0;
    for (int i = 0; i < exchange->links.count; i++) {
        struct link *link = &exchange->links.items[i];
        link->out = mailbox_new(c->variant->detail, (size_t)c->size.n, &c->device);
        link->in = mailbox_new(c->variant->detail, (size_t)c->size.n, &c->device);
        if (!link->out.host.data || !link->in.host.data) {
            case_stop(c, SKIPPED, "%s",
                      (link->out.host.data ? &link->in : &link->out)->host.problem);
        }
    }
    if (world_max(case_has_stopped(c)) == 0) {
        write_messages(c, ~c->seed);
        choose_batch(c);
    }
}

/* The messages so far carried other bytes. */
static void poison(struct bench_case *c) {
    write_messages(c, c->seed);
}

/* A message has no kernel, so the proof is that of the kernel that reads it where it arrived. */
static struct check check(struct bench_case *c) {
    const struct links *links = &((const struct exchange *)c->data)->links;
    struct check check = {.passed = true};
    for (int i = 0; check.passed && i < links->count; i++) {
        const struct link *link = &links->items[i];
        check = payload_check_on_device(message(c->seed, link->from, i), link->in.on_device,
                                        c->size.n, c->device.number, &c->proof);
        snprintf(check.note, sizeof check.note,
                 "%.0f of the %" PRId64 " bytes from rank %d are wrong",
                 check.error * (double)c->size.n, c->size.n, link->from);
    }
    return check;
}

static void tear_down(struct bench_case *c) {
    struct exchange *exchange = c->data;
    for (int i = 0; i < exchange->links.count; i++) {
        mailbox_free(&exchange->links.items[i].out);
        mailbox_free(&exchange->links.items[i].in);
    }
}

static double one_way_trips(const struct bench_case *c) {
    const struct exchange *exchange = c->data;
    return exchange->batch * exchange->pattern->legs;
}

static double bytes_sent(const struct bench_case *c) {
    return one_way_trips(c) * (double)c->size.n * pattern_of(c)->most_links;
}

// clang-format off
#define STAGING(...) .obstacle = obstacle, .detail = &(const struct staging){__VA_ARGS__}
static const struct variant variants[] = {
    {"staged", "target update to pageable host memory, which MPI sends", STAGING(PAGEABLE)},
    {"pinned", "the same through pinned host memory", STAGING(PINNED)},
    {"direct", "device addresses, for a CUDA-aware MPI", STAGING(PAGEABLE, .direct = true)},
    {"managed", "managed memory, touched by a kernel at each end; runs only when named", STAGING(MANAGED)},
    {0},
};
// clang-format on

static const struct metric metrics[] = {
    {"latency", "us", METRIC_TIME, 1e-6, one_way_trips},
    {"bandwidth", "GB/s", METRIC_RATE, 1e9, bytes_sent},
    {0},
};

static const struct flag flags[] = {
    {"--pattern", "pair,halo", "first and last rank in turn, or all in a ring (default: both)",
     .usual = "pair,halo", .role = FLAG_SWEPT},
    {0},
};

static const struct benchmark mpi_exchange = {
    .name = "mpi-exchange",
    .purpose = "Times and checks messages between the device buffers of MPI ranks. Start it with\n"
               "mpirun or srun. With --device auto, the ranks of a node take its devices in turn.",
    .default_sizes = DEFAULT_SIZES,
    .size_help = "bytes in a message, up to 1GiB (default: " DEFAULT_SIZES ")",
    .read_size = size_in_bytes,
    .flags = flags,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct exchange),
    .plan = plan,
    .bytes_needed = bytes_needed,
    .approve = approve,
    .set_up = set_up,
    .launch = launch,
    .poison = poison,
    .check = check,
    .tear_down = tear_down,
};

static void start(const struct options *options) {
    binding_open_early(options->device);
    world_start();
}

int main(int argc, char **argv) {
    return offbench_mpi_main(&mpi_exchange, start, argc, argv);
}
