#include "common/base/bytes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/message.h"

enum { BITS_A_UNIT = 10, MOST_BITS = 50 };

static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};

int64_t bytes_parse(const char *flag, const char *text) {
    const size_t digits = strspn(text, "0123456789");
    const char *suffix = text[digits] ? text + digits : units[0];
    for (size_t unit = 0; unit < COUNT_OF(units); unit++) {
        const size_t shift = BITS_A_UNIT * unit;
        const uint64_t count = digits ? strtoull(text, NULL, 10) : 0;
        if (strcasecmp(suffix, units[unit]) == 0 && count >= 1 &&
            count <= (uint64_t)1 << (MOST_BITS - shift)) {
            return (int64_t)(count << shift);
        }
    }
    fail(EXIT_USAGE,
         "%s was given '%s', but takes a whole number from 1 byte to 1024TiB, such as 8, 64KiB, "
         "256MiB or 1GiB.",
         flag, text);
}

struct short_text bytes_text(int64_t bytes) {
    size_t unit = 0;
    for (; bytes && bytes % KIB == 0 && unit + 1 < COUNT_OF(units); unit++) {
        bytes /= KIB;
    }
    return format_short("%" PRId64 "%s", bytes, units[unit]);
}
