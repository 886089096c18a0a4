/* Sharing a product among the multiprocessors of a GPU, by a rule on its shape. */
#ifndef MATMUL_TUNED_SCHEDULE_H
#define MATMUL_TUNED_SCHEDULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bench/matmul/product/product.h"
#include "bench/matmul/tuned/tiling.h"

/* The first `whole` tiles each go to one team. The other `split` would leave multiprocessors idle,
 * so each is cut along K into `parts`, for as many teams, and their sums are added afterwards. */
struct schedule {
    int whole, split, parts;
    double cost; /* estimated time, in that of one multiply-add on one multiprocessor */
};

/* Whether C has too few rows or columns for tiles. */
bool is_thin(struct shape shape, size_t element_bytes, int architecture);

/* The tiling, with no more resident teams than that architecture has on-chip memory for. */
struct tiling tiling_fitted(struct tiling tiling, int team_bytes, int architecture);

struct schedule schedule_for(struct shape shape, struct tiling tiling, size_t element_bytes,
                             int multiprocessors);

#endif
