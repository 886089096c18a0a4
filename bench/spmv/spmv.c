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

static bool is_skewed(const struct bench_case *c) {
    return case_choice(c, "--rows", (const char *const[]){"regular", "skewed", NULL}) == 1;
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
    is_skewed(c);
    return !case_flag(c, "--matrix") || plan_for_file(c, case_flag(c, "--matrix"));
}

static struct work work(const struct bench_case *c) {
    const double rows = (double)c->size.n;
    return from_file.starts ? spmv_work(c->type, rows, (double)from_file.columns,
                                        from_file.starts[from_file.rows])
                            : spmv_work(c->type, rows, rows, ENTRIES_A_ROW * rows);
}

static void make(struct bench_case *c, struct problem *problem) {
    if (from_file.starts) {
        operands_from_matrix(c, &from_file, problem);
    } else {
        const struct pattern pattern = pattern_new(c->size.n, is_skewed(c), c->seed);
        operands_from_pattern(c, &pattern, problem);
    }
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    struct csr a = csr_of(own->problem);
    a.rows = part_of(own->part, a.rows);
    a.block_count = part_of(own->part, a.block_count);
    a.long_row_count = own->part < 1 ? 0 : a.long_row_count;
    CALL_KERNEL(SPMV_KERNEL, c, &a, own->problem->inputs[X], own->output);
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

DECLARE_OPENMP_KERNELS(SPMV_KERNEL, spmv)

static const struct variant variants[] = {
    {"host", "parallel for over the rows", .on_host = true, .kernels = KERNELS(spmv_host)},
    {"plain", "a thread for each row", .kernels = KERNELS(spmv_plain)},
    {"standard", "a team for each block of entries", .kernels = KERNELS(spmv_standard)},
    {"tuned", "the same in a bare kernel", BARE_KERNELS(spmv_tuned)},
    {"cuda", "plain's loop in CUDA", IN_CUDA},
    {"cusparse", "cuSPARSE: the mark for the others", .launch = launch_cusparse,
     .reference = "CUDA", .library = true, .obstacle = obstacle_to_cusparse},
    {0},
};

static const struct flag flags[] = {
    {"--rows", "LIST", "regular or skewed (default: both)", .usual = "regular,skewed",
     .role = FLAG_SWEPT},
    {"--matrix", "FILE", "a Matrix Market file, in place of --size and --rows"},
    {0},
};

static const struct application spmv = {
    {.name = "spmv",
     .purpose = "Times and checks a sparse matrix times a vector, beside cuSPARSE.",
     .default_sizes = "4194304",
     .default_cpu_sizes = "262144",
     .size_help = "rows, with about 27 entries each (default: 4194304; 262144 on a CPU)",
     .read_size = read_size,
     .flags = flags,
     .plan = plan,
     .tear_down = tear_down,
     .variants = variants,
     .metrics = bandwidth_metrics,
     .control = "cusparse"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&spmv, argc, argv);
}
