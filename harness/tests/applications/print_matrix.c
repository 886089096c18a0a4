/* print_matrix FILE: prints the sizes that spmv reads there, and then each entry. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/spmv/matrix.h"

enum { ROOM = 64 << 20 };

int main(int argc, char **argv) {
    const struct matrix matrix = matrix_read(argv[argc - 1], ROOM);
    printf("%" PRId64 " %" PRId64 "\n", matrix.rows, matrix.columns);
    for (int64_t row = 0; row < matrix.rows; row++) {
        for (int32_t e = matrix.starts[row]; e < matrix.starts[row + 1]; e++) {
            printf("%" PRId64 " %" PRId32 " %.17g\n", row, matrix.indices[e], matrix.values[e]);
        }
    }
    free(matrix.starts);
    free(matrix.indices);
    free(matrix.values);
    return 0;
}
