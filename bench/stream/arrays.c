#include "bench/stream/arrays.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/device/copies.h"
#include "common/device/lanes.h"

BEGIN_DECLARE_TARGET
/* Uniform in [-1, 1). DOT's inputs are nonzero quarters instead, whose sum is exact in any order:
 * even in f32, one lost term in a billion shows. */
static inline double input(enum operation operation, bool single, uint64_t seed, int64_t i) {
    if (operation == DOT) {
        const int quarters = (int)(random_bits(seed, (uint64_t)i) % 8) - 4;
        return 0.25 * (quarters < 0 ? quarters : quarters + 1);
    }
    const double value = random_uniform(seed, (uint64_t)i);
    return single ? (float)value : value;
}
END_DECLARE_TARGET

struct arrays arrays_new(const struct device *device, enum element type, int64_t n, uint64_t seed) {
    struct arrays arrays = {.device = device, .type = type, .n = n, .seed = seed};
    const size_t bytes = arrays_bytes(&arrays);
    arrays.a = device_allocate(bytes, device->number);
    arrays.b = device_allocate(bytes, device->number);
    arrays.c = device_allocate(bytes, device->number);
    const size_t window = bytes < WINDOW_BYTES ? bytes : WINDOW_BYTES;
    arrays.window = host_buffer_for_copies(window, device);
    return arrays;
}

void arrays_free(struct arrays *arrays) {
    omp_target_free(arrays->a, arrays->device->number);
    omp_target_free(arrays->b, arrays->device->number);
    omp_target_free(arrays->c, arrays->device->number);
    host_buffer_free(&arrays->window);
}

void arrays_prepare(struct arrays *arrays, enum operation operation, bool with_inputs) {
    const enum element type = arrays->type;
    const int64_t n = arrays->n, groups = lane_groups(n);
    const uint64_t a_seed = random_bits(arrays->seed, 0), b_seed = random_bits(arrays->seed, 1);
    char *a = arrays->a, *b = arrays->b, *c = arrays->c;
#pragma omp target teams distribute parallel for device(arrays->device->number)                    \
    is_device_ptr(a, b, c)
    for (int64_t group = 0; group < groups; group++) {
        FOR_LANES(i, group, ) {
            if (i < n && with_inputs) {
                element_set(type, a, i, input(operation, type == F32, a_seed, i));
                element_set(type, b, i, input(operation, type == F32, b_seed, i));
            }
            if (i < n) {
                element_set(type, c, i, NAN);
            }
        }
    }
    element_set(type, &arrays->sum, 0, NAN);
}

/* Element i of c, or term i of the sum. Rounding twice can't change a sum of two floats. */
static inline double expected(const struct arrays *arrays, enum operation operation, int64_t i) {
    const bool single = arrays->type == F32;
    const double a = input(operation, single, random_bits(arrays->seed, 0), i),
                 b = input(operation, single, random_bits(arrays->seed, 1), i);
    const double values[] = {
        [COPY] = a, [SCALE] = SCALAR * a, [ADD] = a + b, [TRIAD] = a + SCALAR * b, [DOT] = a * b};
    return single ? (float)values[operation] : values[operation];
}

static struct check compare(const char *what, double found, double wanted) {
    struct check check = {.passed = found == wanted};
    if (!check.passed) {
        check.error = fabs(found - wanted) / fabs(wanted);
        append(check.note, sizeof check.note, "%s is %.17g, but should be %.17g", what, found,
               wanted);
    }
    return check;
}

static struct check check_sum(const struct arrays *arrays) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum) if (arrays->n > 65536)
    for (int64_t i = 0; i < arrays->n; i++) {
        sum += expected(arrays, DOT, i);
    }
    return compare("the sum", element_get(arrays->type, &arrays->sum, 0), sum);
}

static struct check check_window(const struct arrays *arrays, enum operation operation,
                                 int64_t start, int64_t count) {
    const size_t size = element_size(arrays->type);
    void *window = arrays->window.data;
    device_fetch(window, (char *)arrays->c + (size_t)start * size, (size_t)count * size,
                 arrays->device->number);
    int64_t shown = count - 1; /* the first that is wrong, if any is */
#pragma omp parallel for reduction(min : shown) if (count > 65536)
    for (int64_t i = 0; i < count; i++) {
        if (element_get(arrays->type, window, i) != expected(arrays, operation, start + i) &&
            i < shown) {
            shown = i;
        }
    }
    return compare(format_short("c[%" PRId64 "]", start + shown).text,
                   element_get(arrays->type, window, shown),
                   expected(arrays, operation, start + shown));
}

struct check arrays_check(const struct arrays *arrays, enum operation operation) {
    if (operation == DOT) {
        return check_sum(arrays);
    }
    const int64_t most = (int64_t)(arrays->window.bytes / element_size(arrays->type));
    struct check check = {.passed = true};
    for (int64_t start = 0; start < arrays->n && check.passed; start += most) {
        const int64_t left = arrays->n - start;
        check = check_window(arrays, operation, start, left < most ? left : most);
    }
    return check;
}
