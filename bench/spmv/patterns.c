/* The matrices that spmv makes itself. */
#include <math.h>

#include "bench/spmv/matrix.h"
#include "common/base/integers.h"
#include "common/base/random.h"

enum {
    NEIGHBOURS = 27,
    UNKNOWNS = 3, /* at each node of a mesh */
    SHORTEST = 9, /* of the skewed rows: a third of their mean */
    LONGEST = 65536,
    BAND = 8192, /* the columns around the diagonal from which a skewed row picks */
};

struct pattern pattern_new(int64_t rows, enum pattern_kind kind, uint64_t seed) {
    const double nodes = (double)rows / (kind == FINITE_ELEMENT ? UNKNOWNS : 1);
    return (struct pattern){rows, kind, seed, (int64_t)fmax(round(cbrt(nodes)), 3)};
}

int pattern_length(enum pattern_kind kind) {
    return kind == FINITE_ELEMENT ? UNKNOWNS * NEIGHBOURS : NEIGHBOURS;
}

/* The 27 neighbours on a cubic grid, whose lines and planes are joined end to end. */
static int regular_row(const struct pattern *pattern, int64_t row, int32_t *indices) {
    const int64_t side = pattern->side;
    int length = 0;
    for (int e = 0; e < NEIGHBOURS; e++) {
        const int64_t column = row + ((e / 9 - 1) * side + e / 3 % 3 - 1) * side + e % 3 - 1;
        if (column >= 0 && column < pattern->rows && indices) {
            indices[length] = (int32_t)column;
        }
        length += column >= 0 && column < pattern->rows;
    }
    return length;
}

/* Rows four times as long are eight times as rare. */
static int skewed_row(const struct pattern *pattern, int64_t row, int32_t *indices) {
    const int64_t rows = pattern->rows;
    const uint64_t seed = random_bits(pattern->seed, (uint64_t)row);
    const double chance = (1 - random_uniform(seed, 0)) / 2;
    const int length = (int)fmin(SHORTEST / cbrt(chance * chance), (double)smaller(rows, LONGEST));
    const int64_t band = smaller(length > BAND ? length : BAND, rows), step = band / length;
    const int64_t first = smaller(row > band / 2 ? row - band / 2 : 0, rows - band);
    for (int e = 0; indices && e < length; e++) {
        indices[e] =
            (int32_t)(first + e * step + (int64_t)(random_bits(seed, e + 1) % (uint64_t)step));
    }
    return length;
}

/* Elasticity on a cube of hexahedra: each unknown meets those of its node and the nodes around. */
static int finite_element_row(const struct pattern *pattern, int64_t row, int32_t *indices) {
    const int64_t side = pattern->side, node = row / UNKNOWNS;
    int length = 0;
    for (int e = 0; e < NEIGHBOURS * UNKNOWNS; e++) {
        const int step = e / UNKNOWNS;
        const int64_t x = node % side + step % 3 - 1, y = node / side % side + step / 3 % 3 - 1;
        const int64_t z = node / side / side + step / 9 - 1;
        const int64_t column = ((z * side + y) * side + x) * UNKNOWNS + e % UNKNOWNS;
        const bool inside =
            x >= 0 && x < side && y >= 0 && y < side && z >= 0 && column < pattern->rows;
        if (inside && indices) {
            indices[length] = (int32_t)column;
        }
        length += inside;
    }
    return length;
}

/* A graph of links. Most rows have a few entries and some have very many. Their columns lie
 * anywhere, and the first are the most popular. */
static int power_law_row(const struct pattern *pattern, int64_t row, int32_t *indices) {
    const uint64_t seed = random_bits(pattern->seed, (uint64_t)row);
    const double chance = (1 - random_uniform(seed, 0)) / 2;
    const int length =
        (int)fmin(3 * pow(chance, -0.85) - 2, (double)smaller(pattern->rows, LONGEST));
    for (int e = 0; indices && e < length; e++) {
        const double place = (e + (1 + random_uniform(seed, e + 1)) / 2) / length;
        indices[e] = e + (int32_t)((double)(pattern->rows - length) * place * place * place);
    }
    return length;
}

int pattern_row(const struct pattern *pattern, int64_t row, int32_t *indices) {
    static __typeof__(pattern_row) *const makers[] = {[REGULAR] = regular_row,
                                                      [SKEWED] = skewed_row,
                                                      [FINITE_ELEMENT] = finite_element_row,
                                                      [POWER_LAW] = power_law_row};
    return makers[pattern->kind](pattern, row, indices);
}
