/* Sizes in bytes, as users type them: 8, 8B, 64KiB, 256MiB, 1GiB. */
#ifndef COMMON_BYTES_H
#define COMMON_BYTES_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/text.h"

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)

/* Exits with a usage error, which names the flag, unless the size is from 1 byte to 1024 TiB. */
int64_t bytes_parse(const char *flag, const char *text);

/* The size in the largest unit that divides it, which bytes_parse reads back. */
struct short_text bytes_text(int64_t bytes);

#endif
