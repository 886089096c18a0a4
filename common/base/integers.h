/* Arithmetic on sizes, for the host and for kernels. */
#ifndef COMMON_INTEGERS_H
#define COMMON_INTEGERS_H

#include <stdint.h>

#include "common/base/compiler.h"

ON_BOTH_SIDES int64_t divide_up(int64_t total, int64_t part) {
    return (total + part - 1) / part;
}

ON_BOTH_SIDES int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

ON_BOTH_SIDES int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* The caller's number, or where that is 0 the kernel's own choice. */
static inline int chosen_or(int chosen, int64_t own_choice) {
    return chosen ? chosen : (int)smaller(own_choice, INT32_MAX);
}

#endif
