/* spmv: a sparse matrix times a vector. Its size is the number of rows. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "bench/spmv/cusparse.h"
#include "bench/spmv/operands.h"
#include "common/application/application.h"
#include "common/memory/free.h"

static struct matrix from_file;

static struct size size_of_rows(int64_t rows) {
    return (struct size){.n = rows, .text = format_short("%" PRId64, rows)};
}

static struct size read_size(const char *text, enum element type) {
    (void)type;
    return size_of_rows(parse_count("--size", text, 1, MOST_MADE_ROWS));
}

static enum pattern_kind pattern_of(const struct bench_case *c) {
    static const char *const names[] = {[REGULAR] = "regular",
                                        [SKEWED] = "skewed",
                                        [FINITE_ELEMENT] = "fem",
                                        [POWER_LAW] = "power-law",
                                        NULL};
    return (enum pattern_kind)case_choice(c, "--rows", names);
}

/* A file gives one case in place of the patterns', under its name. */
static bool plan_for_file(struct bench_case *c, const char *path) {
    if (c->options->sizes.count > 0) {
        fail(EXIT_USAGE, "--matrix has a size of its own, so leave out --size.");
    }
    static const char *first_pattern;
    static struct size rows;
    if (!from_file.starts) {
        from_file = matrix_read(path, host_memory_free());
        first_pattern = case_flag(c, "--rows");
    }
    struct short_text name = format_short("%s", basename(path));
    for (char *letter = name.text; *letter; letter++) {
        *letter = isalnum((unsigned char)*letter) || strchr("._+-", *letter) ? *letter : '_';
    }
    c->size = size_of_rows(from_file.rows);
    rows = c->size;
    c->given_size = rows.text.text;
    c->params[0] = '\0';
    case_param(c, "matrix=%s", name.text);
    options_add_geometry(c->options, c->params, sizeof c->params);
    return case_flag(c, "--rows") == first_pattern;
}

static bool plan(struct bench_case *c) {
    pattern_of(c);
    return !case_flag(c, "--matrix") || plan_for_file(c, case_flag(c, "--matrix"));
}

static struct work work(const struct bench_case *c) {
    const double rows = (double)c->size.n;
    return from_file.starts ? spmv_work(c->type, rows, (double)from_file.columns,
                                        from_file.starts[from_file.rows])
                            : spmv_work(c->type, rows, rows, pattern_length(pattern_of(c)) * rows);
}

static void make(struct bench_case *c, struct problem *problem) {
    if (from_file.starts) {
        operands_from_matrix(c, &from_file, problem);
    } else if (c->size.n * pattern_length(pattern_of(c)) > INT32_MAX) {
        case_stop(c, SKIPPED, "it would have more than 2^31 entries");
    } else {
        const struct pattern pattern = pattern_new(c->size.n, pattern_of(c), c->seed);
        operands_from_pattern(c, &pattern, problem);
    }
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    struct csr a = csr_of(own->problem);
    a.rows = part_of(own->part, a.rows);
    a.block_count = part_of(own->part, a.block_count);
    CALL_KERNEL(SPMV_KERNEL, c, &a, own->problem->inputs[X], own->output);
}

#define ARRAYS_KERNEL(name, type)                                                                  \
    void name(int64_t rows, const int32_t *starts, const int32_t *indices, const type *values,     \
              const type *x, type *y, WHERE_TO_RUN)

static void launch_on_arrays(struct bench_case *c) {
    const struct application_case *own = c->data;
    const struct csr a = csr_of(own->problem);
    CALL_KERNEL(ARRAYS_KERNEL, c, part_of(own->part, a.rows), a.starts, a.indices, a.values,
                own->problem->inputs[X], own->output);
}

static void launch_cusparse(struct bench_case *c) {
    const struct application_case *own = c->data;
    const struct csr a = csr_of(own->problem);
    cusparse_multiply(c, &a, own->problem->inputs[X], own->output);
    c->proof.recorded++; /* the check says where */
}

static void tear_down(struct bench_case *c) {
    if (c->variant->library) {
        cusparse_release(c);
    }
}

DECLARE_BOTH_TYPES(SPMV_KERNEL, spmv_host)
DECLARE_BOTH_TYPES(ARRAYS_KERNEL, spmv_plain)
DECLARE_BOTH_TYPES(ARRAYS_KERNEL, spmv_standard)
DECLARE_BOTH_TYPES(SPMV_KERNEL, spmv_tuned)

static const struct variant variants[] = {
    {"host", "parallel for over the rows", .on_host = true, .kernels = KERNELS(spmv_host)},
    {"plain", "a thread for each row", .launch = launch_on_arrays, .kernels = KERNELS(spmv_plain)},
    {"standard", "a team multiplies its rows' entries in order", .launch = launch_on_arrays,
     .kernels = KERNELS(spmv_standard)},
    {"tuned", "a warp for each block of entries", PTX_KERNELS(spmv_tuned)},
    {"cuda", "plain's loop in CUDA", IN_CUDA},
    {"cuda-tuned", "a few lanes for each row", IN_CUDA},
    {"cusparse", "cuSPARSE", .launch = launch_cusparse, .reference = "CUDA", .library = true,
     .obstacle = obstacle_to_cusparse},
    {0},
};

static const struct flag flags[] = {
    {"--rows", "LIST", "regular, skewed, fem or power-law (default: all four)",
     .usual = "regular,skewed,fem,power-law", .role = FLAG_SWEPT},
    {"--matrix", "FILE", "a Matrix Market file, in place of --size and --rows"},
    {0},
};

static const struct application spmv = {
    {.name = "spmv",
     .purpose = "Times and checks a sparse matrix times a vector, beside cuSPARSE and CUDA.",
     .default_sizes = "4194304",
     .default_cpu_sizes = "262144",
     .size_help = "rows (default: 4194304; 262144 on a CPU)",
     .read_size = read_size,
     .flags = flags,
     .plan = plan,
     .tear_down = tear_down,
     .variants = variants,
     .metrics = bandwidth_metrics,
     .control = "cusparse",
     .rival_control = "cuda-tuned"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&spmv, argc, argv);
}
