#include "bench/mpi-matmul/layout.h"

#include <limits.h>
#include <math.h>

#include "bench/matmul/kernel.h"
#include "common/base/message.h"

/* offbench/scaling/model.py follows these rules. */
enum {
    PANELS = 16,     /* the first broadcast overlaps nothing, and the buffers hold two panels */
    SHALLOWEST = 64, /* each panel costs two broadcasts and a pass over C */
    DEEPEST = 4096,  /* beyond this that pass costs a GPU under 5%, and buffers only grow */
    GRAIN = 16,      /* large pieces are multiples of this, which keeps their rows aligned */
};

struct span span_of(int64_t total, int64_t pieces, int64_t index) {
    const int64_t grain = total / pieces >= (int64_t)GRAIN * GRAIN ? GRAIN : 1;
    const int64_t grains = divide_up(total, grain), each = grains / pieces, over = grains % pieces;
    const int64_t first = (index * each + smaller(index, over)) * grain;
    return (struct span){first, smaller((each + (index < over)) * grain, total - first)};
}

/* A rank receives (m (columns - 1) + n (rows - 1)) k / ranks elements. */
struct grid grid_for(struct shape shape, int ranks) {
    struct grid best = {ranks, 1};
    double least = INFINITY;
    for (int rows = ranks; rows > 0; rows--) {
        const int columns = ranks / rows;
        const double moved = (double)shape.m * columns + (double)shape.n * rows;
        if (rows * columns == ranks && moved < least) {
            best = (struct grid){rows, columns};
            least = moved;
        }
    }
    return best;
}

struct grid grid_parse(const char *text, int ranks) {
    int64_t sides[2] = {0};
    if (read_sides(text, INT_MAX, sides, COUNT_OF(sides)) != 2 || sides[0] * sides[1] != ranks) {
        fail(EXIT_USAGE,
             "--grid was given '%s', but takes ROWSxCOLUMNS whose product is the number of ranks, "
             "such as %dx1.",
             text, ranks);
    }
    return (struct grid){(int)sides[0], (int)sides[1]};
}

/* A multiple of both sides of the grid, so that every rank holds an equal share. A single rank
 * has nothing to overlap. */
static int64_t panels_for(int64_t k, struct grid grid) {
    if (grid.rows == 1 && grid.columns == 1) {
        return 1;
    }
    int64_t round = grid.rows;
    while (round % grid.columns) {
        round += grid.rows;
    }
    const int64_t even = divide_up(k, PANELS);
    const int64_t depth = even < SHALLOWEST ? SHALLOWEST : smaller(even, DEEPEST);
    return smaller(divide_up(divide_up(k, depth), round) * round, k);
}

struct layout layout_of(struct shape whole, struct grid grid, int64_t depth, int rank) {
    const int row = rank / grid.columns, column = rank % grid.columns;
    return (struct layout){
        .whole = whole,
        .grid = grid,
        .panels = depth ? divide_up(whole.k, depth) : panels_for(whole.k, grid),
        .row = row,
        .column = column,
        .rows = span_of(whole.m, grid.rows, row),
        .columns = span_of(whole.n, grid.columns, column),
    };
}
