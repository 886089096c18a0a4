#include "bench/spmv/operands.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/random.h"

struct work spmv_work(enum element type, double rows, double columns, double entries) {
    const double size = (double)element_size(type), index = sizeof(int32_t);
    return (struct work){entries * (size + index) + (rows + 1) * index + columns * size,
                         rows * size, 2 * entries};
}

struct csr csr_of(const struct problem *problem) {
    void *const *inputs = problem->inputs;
    const int64_t *lengths = problem->lengths;
    return (struct csr){
        problem->outputs, lengths[X],      lengths[VALUES],
        inputs[STARTS],   inputs[INDICES], inputs[VALUES],
        lengths[BLOCKS],  inputs[BLOCKS],  divide_up(lengths[VALUES], problem->outputs),
        problem->detail};
}

/* As many whole rows from `row` on as fit, which is none if that one is too long. */
static struct block block_from(const int32_t *starts, int64_t rows, int32_t row) {
    struct block block = {.first_row = row, .first_entry = starts[row]};
    for (; row < rows && block.rows < BLOCK_ENTRIES &&
           starts[row + 1] - block.first_entry <= BLOCK_ENTRIES;
         row++) {
        block.rows++;
        block.entries += starts[row + 1] - starts[row];
    }
    return block;
}

/* Counts the blocks, and writes them where there is room for them yet. The problem's `detail` is
 * the length of its longest row. */
static void divide_into_blocks(struct problem *problem) {
    const int32_t *starts = problem->inputs[STARTS];
    struct block *blocks = problem->inputs[BLOCKS];
    int32_t count = 0;
    for (int32_t row = 0; row < problem->outputs;) {
        const struct block whole = block_from(starts, problem->outputs, row);
        const int32_t length = starts[row + 1] - starts[row];
        const int32_t parts = whole.rows ? 1 : (int32_t)divide_up(length, PART_ENTRIES);
        for (int32_t part = 0; blocks && part < parts; part++) {
            const int32_t done = part * PART_ENTRIES,
                          entries = (int32_t)smaller(length - done, PART_ENTRIES);
            blocks[count + part] =
                whole.rows ? whole : (struct block){row, 0, starts[row] + done, entries};
        }
        count += parts;
        row += whole.rows ? whole.rows : 1;
    }
    problem->lengths[BLOCKS] = count;
    for (int64_t row = 0; row < problem->outputs; row++) {
        problem->detail = larger(problem->detail, starts[row + 1] - starts[row]);
    }
}

/* The errors of a row's sum add like a random walk. A product may also underflow. */
static void expect_product(enum element type, struct problem *problem) {
    const struct csr a = csr_of(problem);
#pragma omp parallel for schedule(dynamic, 1024) if (a.entries > 65536)
    for (int64_t row = 0; row < a.rows; row++) {
        long double sum = 0, size = 0;
        for (int32_t e = a.starts[row + 1]; e-- > a.starts[row];) {
            const long double term = (long double)element_get(type, a.values, e) *
                                     element_get(type, problem->inputs[X], a.indices[e]);
            sum += term;
            size += fabsl(term);
        }
        element_set(type, problem->expected, row, (double)sum);
        if (problem->allowed) {
            const double length = a.starts[row + 1] - a.starts[row];
            problem->allowed[row] = 4 * sqrt(length) * element_epsilon(type) * (double)size +
                                    length * (type == F32 ? FLT_MIN : DBL_MIN);
        }
    }
}

/* A product reads only those elements of x. */
static double columns_with_entries(const struct problem *problem) {
    const struct csr a = csr_of(problem);
    bool *is_used = allocate((size_t)problem->lengths[X], sizeof *is_used);
    int64_t count = 0;
    for (int64_t e = 0; e < a.entries; e++) {
        count += !is_used[a.indices[e]];
        is_used[a.indices[e]] = true;
    }
    free(is_used);
    return (double)count;
}

static void finish(const struct bench_case *c, struct problem *problem) {
    divide_into_blocks(problem);
    problem_input(problem, BLOCKS, problem->lengths[BLOCKS], sizeof(struct block));
    divide_into_blocks(problem);
    expect_product(c->type, problem);
    problem->work = spmv_work(c->type, (double)problem->outputs, columns_with_entries(problem),
                              (double)problem->lengths[VALUES]);
}

void operands_from_pattern(struct bench_case *c, const struct pattern *pattern,
                           struct problem *problem) {
    const int64_t rows = pattern->rows;
    int32_t *starts = problem_input(problem, STARTS, rows + 1, sizeof *starts), longest = 1;
#pragma omp parallel for reduction(max : longest) if (rows > 4096)
    for (int64_t row = 0; row < rows; row++) {
        starts[row + 1] = pattern_row(pattern, row, NULL);
        longest = starts[row + 1] > longest ? starts[row + 1] : longest;
    }
    starts[0] = 0;
    for (int64_t row = 0; row < rows; row++) {
        starts[row + 1] += starts[row];
    }
    int32_t *indices = problem_input(problem, INDICES, starts[rows], sizeof *indices);
#pragma omp parallel for if (rows > 4096)
    for (int64_t row = 0; row < rows; row++) {
        pattern_row(pattern, row, indices + starts[row]);
    }
    const int bits = exact_bits(c->type, longest), of_x = bits / 4;
    const size_t size = element_size(c->type);
    fill_whole(c->type, problem_input(problem, VALUES, starts[rows], size), starts[rows],
               random_bits(~c->seed, 0), bits - of_x);
    fill_whole(c->type, problem_input(problem, X, rows, size), rows, random_bits(~c->seed, 1),
               of_x);
    problem_expect(problem, rows);
    finish(c, problem);
}

/* No element of x is larger than 1, so a row's sum is finite if that of its sizes is. */
static bool overflows(struct bench_case *c, const struct matrix *matrix) {
    for (int64_t row = 0; row < matrix->rows; row++) {
        double size = 0;
        for (int32_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++) {
            size += fabs(matrix->values[e]);
        }
        if (!(2 * size < (c->type == F32 ? FLT_MAX : DBL_MAX))) {
            case_stop(c, SKIPPED, "the values of row %" PRId64 " are too large for %s", row + 1,
                      element_name(c->type));
            return true;
        }
    }
    return false;
}

void operands_from_matrix(struct bench_case *c, const struct matrix *matrix,
                          struct problem *problem) {
    if (overflows(c, matrix)) {
        return;
    }
    const int64_t rows = matrix->rows, entries = matrix->starts[rows];
    const size_t size = element_size(c->type), index = sizeof(int32_t);
    memcpy(problem_input(problem, STARTS, rows + 1, index), matrix->starts,
           (size_t)(rows + 1) * index);
    memcpy(problem_input(problem, INDICES, entries, index), matrix->indices,
           (size_t)entries * index);
    void *values = problem_input(problem, VALUES, entries, size);
    for (int64_t e = 0; e < entries; e++) {
        element_set(c->type, values, e, matrix->values[e]);
    }
    fill_random(c->type, problem_input(problem, X, matrix->columns, size), matrix->columns,
                c->seed);
    problem_expect(problem, rows);
    problem_allow_errors(problem);
    finish(c, problem);
}
