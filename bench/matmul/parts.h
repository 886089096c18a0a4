/* A product's rows dealt out to devices. On a single device, the one part is the whole. */
#ifndef MATMUL_PARTS_H
#define MATMUL_PARTS_H

#include "bench/matmul/product/product.h"
#include "common/device/device.h"

/* Some rows of A and C, and all of B, as views of the whole product's matrices. */
struct part {
    const struct device *device;
    struct product product;
    struct {
        void *a, *b, *c;
    } on_device;         /* where OpenMP has put the matrices */
    struct proof *proof; /* the case's for the first part, and `own_proof` for the others */
    struct proof own_proof;
    char *a, *b, *c; /* the matrices as bytes, for the map clauses */
    size_t a_bytes, b_bytes, c_bytes;
};

struct parts {
    struct part *items;
    int count; /* fewer than the devices, where there are fewer rows */
};

/* With no device or proof yet. */
struct part rows_of(const struct product *whole, int64_t first, int64_t rows);

/* Allocates each part on its device, and sends it A and B. */
struct parts parts_map(const struct product *whole, const struct devices *devices,
                       struct proof *proof);
void parts_unmap(struct parts *parts);

void part_send_inputs(const struct part *part);
void part_fetch_output(const struct part *part);

/* Before the samples, once the host's C is NaN: spoils what they must write on each device. */
void parts_poison(const struct parts *parts, bool with_transfer);

/* After them: brings C home unless they did, and makes the first part's proof the worst one's. It
 * fails if a device missed a launch. */
struct check parts_gather(const struct parts *parts, bool with_transfer);

/* The devices of the same kind as the first one chosen, which may be the host. It keeps them. */
struct devices every_device_like(const struct device *first);

/* Runs a part through the vendor's library, and its copies through the driver. */
void cublas_run(const struct part *part, bool with_transfer);

/* Runs every part at once, each with the fastest variant for its device. */
void multi_device_run(const struct parts *parts, bool with_transfer, int teams, int threads);

#endif
