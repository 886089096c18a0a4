#include "common/application/output.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/base/integers.h"
#include "common/device/copies.h"
#include "common/memory/host_buffer.h"

enum { GUARD_BYTES = 64, POISON = 0xff };

static size_t bytes_of(const struct problem *problem) {
    return (size_t)problem->outputs * problem_output_size(problem);
}

static int device_of(const struct problem *problem) {
    return problem->made_for.device.number;
}

/* It is kept, since pinning it takes longer than a check. */
static const struct host_buffer *window_for(const struct problem *problem) {
    static struct host_buffer window;
    const struct device *device = &problem->made_for.device;
    const size_t bytes =
        (size_t)smaller((int64_t)bytes_of(problem) + GUARD_BYTES, OUTPUT_WINDOW_BYTES);
    if (window.bytes < bytes || window.device != device->number) {
        host_buffer_free(&window);
        window = host_buffer_for_copies(bytes, device);
    }
    return &window;
}

void *output_new(const struct problem *problem) {
    return device_allocate(bytes_of(problem) + GUARD_BYTES, device_of(problem));
}

void output_poison(const struct problem *problem, void *output) {
    const struct host_buffer *window = window_for(problem);
    const int64_t bytes = (int64_t)bytes_of(problem) + GUARD_BYTES, step = (int64_t)window->bytes;
    memset(window->data, POISON, (size_t)smaller(bytes, step));
    for (int64_t start = 0; start < bytes; start += step) {
        device_send((char *)output + start, window->data, (size_t)smaller(bytes - start, step),
                    device_of(problem));
    }
}

static double value_at(const struct problem *problem, const void *array, int64_t i) {
    return problem->in_integers ? ((const int32_t *)array)[i]
                                : element_get(problem->made_for.type, array, i);
}

/* Adds to `check` what it finds of `count` outputs from `start` on. */
static void check_part(const struct problem *problem, const void *found, int64_t start,
                       int64_t count, struct check *check) {
    int64_t first_wrong = count;
    double error = check->error;
#pragma omp parallel for reduction(min : first_wrong) reduction(max : error) if (count > 65536)
    for (int64_t i = 0; i < count; i++) {
        const double wanted = value_at(problem, problem->expected, start + i);
        const double miss = fabs(value_at(problem, found, i) - wanted);
        if (miss != 0) {
            const double allowed = problem->allowed ? problem->allowed[start + i] : 0;
            first_wrong = miss <= allowed ? first_wrong : smaller(first_wrong, i);
            error = fmax(error, isnan(miss) ? INFINITY : miss / fmax(fabs(wanted), allowed));
        }
    }
    check->error = error;
    if (first_wrong < count) {
        check->passed = false;
        append(check->note, sizeof check->note, "output %" PRId64 " is %.17g, but should be %.17g",
               start + first_wrong, value_at(problem, found, first_wrong),
               value_at(problem, problem->expected, start + first_wrong));
    }
}

struct check output_check(const struct problem *problem, void *output) {
    const struct host_buffer *window = window_for(problem);
    const size_t size = problem_output_size(problem);
    const int64_t step = (int64_t)(window->bytes / size);
    struct check check = {.passed = true};
    for (int64_t start = 0; start < problem->outputs && check.passed; start += step) {
        const int64_t count = smaller(problem->outputs - start, step);
        device_fetch(window->data, (char *)output + (size_t)start * size, (size_t)count * size,
                     device_of(problem));
        check_part(problem, window->data, start, count, &check);
    }
    unsigned char guard[GUARD_BYTES] = {0};
    device_fetch(guard, (char *)output + bytes_of(problem), sizeof guard, device_of(problem));
    for (size_t i = 0; i < sizeof guard && check.passed; i++) {
        if (guard[i] != POISON) {
            check.passed = false;
            append(check.note, sizeof check.note, "something was written past the output's end");
        }
    }
    return check;
}
