#include "bench/matmul/parts.h"

#include <math.h>
#include <stdlib.h>

#include "bench/matmul/kernel.h"
#include "common/base/allocate.h"
#include "common/device/copies.h"
#include "common/device/mapping.h"

struct part rows_of(const struct product *whole, int64_t first, int64_t rows) {
    const size_t size = element_size(whole->type);
    const size_t a_row = (size_t)whole->shape.k * size, c_row = (size_t)whole->shape.n * size;
    struct part part = {.product = *whole};
    part.product.shape.m = rows;
    part.product.a = part.a = (char *)whole->a + (size_t)first * a_row;
    part.product.c = part.c = (char *)whole->c + (size_t)first * c_row;
    part.b = whole->b;
    part.a_bytes = (size_t)rows * a_row;
    part.b_bytes = (size_t)whole->shape.k * c_row;
    part.c_bytes = (size_t)rows * c_row;
    return part;
}

void part_send_inputs(const struct part *part) {
    mapped_send(part->a, part->a_bytes, part->device->number);
    mapped_send(part->b, part->b_bytes, part->device->number);
}

void part_fetch_output(const struct part *part) {
    mapped_fetch(part->c, part->c_bytes, part->device->number);
}

struct parts parts_map(const struct product *whole, const struct devices *devices,
                       struct proof *proof) {
    struct parts parts = {.count = (int)smaller(devices->count, whole->shape.m)};
    parts.items = allocate((size_t)parts.count, sizeof *parts.items);
    int64_t first = 0;
    for (int d = 0; d < parts.count; d++) {
        struct part *part = &parts.items[d];
        *part = rows_of(whole, first, divide_up(whole->shape.m - first, parts.count - d));
        part->device = &devices->items[d];
        part->proof = d == 0 ? proof : &part->own_proof;
        cuda_poll_while_waiting(part->device->context);
        first += part->product.shape.m;
        mapped_begin(part->a, part->a_bytes, part->device->number);
        mapped_begin(part->b, part->b_bytes, part->device->number);
        mapped_begin(part->c, part->c_bytes, part->device->number);
        part->on_device.a = device_address(part->a, part->device->number);
        part->on_device.b = device_address(part->b, part->device->number);
        part->on_device.c = device_address(part->c, part->device->number);
        part_send_inputs(part);
    }
    return parts;
}

/* Puts a NaN from C at both ends of an input on the device, where only a whole copy mends it. */
static void spoil_ends(const struct part *part, char *start, size_t bytes) {
    const size_t size = element_size(part->product.type);
    device_send(start, part->c, size, part->device->number);
    device_send(start + bytes - size, part->c, size, part->device->number);
}

void parts_poison(const struct parts *parts, bool with_transfer) {
    for (const struct part *part = parts->items; part < parts->items + parts->count; part++) {
        const int device = part->device->number;
        mapped_send(part->c, part->c_bytes, device);
        if (with_transfer) {
            spoil_ends(part, part->on_device.a, part->a_bytes);
            spoil_ends(part, part->on_device.b, part->b_bytes);
        }
        if (part > parts->items) {
            proof_begin(part->proof, device);
        }
    }
}

struct check parts_gather(const struct parts *parts, bool with_transfer) {
    struct proof *first = parts->items->proof;
    struct check check = {.passed = true, .error = NAN};
    for (const struct part *part = parts->items; part < parts->items + parts->count; part++) {
        if (part > parts->items) {
            proof_end(part->proof, part->device->number);
        }
        if (!with_transfer) {
            part_fetch_output(part);
        }
        if (proof_kind(part->proof) < proof_kind(first)) {
            *first = *part->proof;
        } else if (part->proof->recorded < first->recorded) {
            check = (struct check){.error = NAN, .note = "a device missed some of the launches"};
        }
    }
    return check;
}

void parts_unmap(struct parts *parts) {
    for (const struct part *part = parts->items; part < parts->items + parts->count; part++) {
        mapped_end(part->a, part->a_bytes, part->device->number);
        mapped_end(part->b, part->b_bytes, part->device->number);
        mapped_end(part->c, part->c_bytes, part->device->number);
    }
    free(parts->items);
    *parts = (struct parts){0};
}
