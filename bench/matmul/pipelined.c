/* Three host threads work in step: one sends a panel of A, one multiplies the panel before it, and
 * one fetches the rows of C before that. Every panel needs all of B, which goes first, unhidden. */
#include "bench/matmul/pipelined.h"

#include "bench/matmul/launch.h"
#include "common/device/mapping.h"

enum {
    STAGES = 3,
    MOST_PANELS = 16, /* the first one's send and the last one's fetch are not hidden */
    PANEL_ROWS = 512, /* or a multiple: whole tiles, and enough of them to fill a GPU */
};

struct product pinned_product_new(struct shape shape, enum element type, uint64_t seed,
                                  const struct device *device, struct pinned_matrices *matrices) {
    const size_t size = element_size(type);
    matrices->a = host_buffer_for_copies((size_t)(shape.m * shape.k) * size, device);
    matrices->b = host_buffer_for_copies((size_t)(shape.k * shape.n) * size, device);
    matrices->c = host_buffer_for_copies((size_t)(shape.m * shape.n) * size, device);
    return product_filled(
        (struct product){shape, type, seed, matrices->a.data, matrices->b.data, matrices->c.data});
}

void pinned_product_free(struct pinned_matrices *matrices) {
    host_buffer_free(&matrices->a);
    host_buffer_free(&matrices->b);
    host_buffer_free(&matrices->c);
}

static void do_stage(int stage, const struct part *whole, const struct part *panel, int teams,
                     int threads) {
    if (stage == 0) {
        mapped_send(panel->a, panel->a_bytes, whole->device->number);
    } else if (stage == 1) {
        product_launch(fastest_variant(whole->device), &panel->product, whole->device, teams,
                       threads, whole->proof);
    } else {
        mapped_fetch(panel->c, panel->c_bytes, whole->device->number);
    }
}

void pipelined_run(const struct part *part, bool with_transfer, int teams, int threads) {
    if (!with_transfer) {
        do_stage(1, part, part, teams, threads);
        return;
    }
    const int64_t m = part->product.shape.m;
    const int64_t rows = divide_up(m, MOST_PANELS * PANEL_ROWS) * PANEL_ROWS;
    mapped_send(part->b, part->b_bytes, part->device->number);
#pragma omp parallel num_threads(STAGES) if (m > rows)
    for (int64_t newest = 0; newest < m + (STAGES - 1) * rows; newest += rows) {
#pragma omp for schedule(static, 1)
        for (int stage = 0; stage < STAGES; stage++) {
            const int64_t first = newest - stage * rows;
            if (first >= 0 && first < m) {
                const struct part panel = rows_of(&part->product, first, smaller(m - first, rows));
                do_stage(stage, part, &panel, teams, threads);
            }
        }
    }
}
