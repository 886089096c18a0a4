/* Apart from compiler.h, whose users may have a function of this name. */
#ifndef COMMON_BASE_LARGER_H
#define COMMON_BASE_LARGER_H

#include <stdint.h>

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
