/* The element type as a run-time value, for code that is compiled once. */
#ifndef COMMON_ELEMENT_H
#define COMMON_ELEMENT_H

#include <float.h>
#include <stddef.h>
#include <stdint.h>

enum element { F32, F64 };
enum { ELEMENT_COUNT = 2 };

static inline const char *element_name(enum element type) {
    return type == F32 ? "f32" : "f64";
}

static inline size_t element_size(enum element type) {
    return type == F32 ? sizeof(float) : sizeof(double);
}

static inline double element_epsilon(enum element type) {
    return type == F32 ? FLT_EPSILON : DBL_EPSILON;
}

/* For libraries that take their scalars by address. */
static inline const void *element_one(enum element type) {
    static const float one_f32 = 1;
    static const double one_f64 = 1;
    return type == F32 ? (const void *)&one_f32 : (const void *)&one_f64;
}

static inline const void *element_zero(void) {
    static const union {
        double f64;
        float f32;
    } zero = {0};
    return &zero;
}

static inline double element_get(enum element type, const void *array, int64_t index) {
    return type == F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

static inline void element_set(enum element type, void *array, int64_t index, double value) {
    if (type == F32) {
        ((float *)array)[index] = (float)value;
    } else {
        ((double *)array)[index] = value;
    }
}

#endif
