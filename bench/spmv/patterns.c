/* The matrices that spmv makes itself. */
#include <math.h>

#include "bench/spmv/matrix.h"
#include "common/base/integers.h"
#include "common/base/random.h"

enum {
    SHORTEST = 9, /* a third of the mean, under the power law below */
    LONGEST = 65536,
    BAND = 8192, /* the columns around the diagonal from which a skewed row picks */
};

struct pattern pattern_new(int64_t rows, bool skewed, uint64_t seed) {
    return (struct pattern){rows, skewed, seed, (int64_t)fmax(round(cbrt((double)rows)), 3)};
}

/* The 27 neighbours on a cubic grid, whose lines and planes are joined end to end. */
static int regular_row(const struct pattern *pattern, int64_t row, int32_t *indices) {
    const int64_t side = pattern->side;
    int length = 0;
    for (int e = 0; e < ENTRIES_A_ROW; e++) {
        const int64_t column = row + ((e / 9 - 1) * side + e / 3 % 3 - 1) * side + e % 3 - 1;
        if (column >= 0 && column < pattern->rows && indices) {
            indices[length] = (int32_t)column;
        }
        length += column >= 0 && column < pattern->rows;
    }
    return length;
}

/* As in a graph of links: rows four times as long are eight times as rare. */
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

int pattern_row(const struct pattern *pattern, int64_t row, int32_t *indices) {
    return (pattern->skewed ? skewed_row : regular_row)(pattern, row, indices);
}
