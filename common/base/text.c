#include "common/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/message.h"

enum { SECONDS_IN_A_DAY = 86400 };

struct list list_split(const char *text, char separator) {
    struct list list = {.count = 1};
    for (const char *c = text; *c; c++) {
        list.count += *c == separator;
    }
    list.items = (char **)allocate(list.count, sizeof *list.items);
    char *rest = copy_text(text);
    for (size_t i = 0; i < list.count; i++) {
        list.items[i] = strsep(&rest, (char[]){separator, '\0'});
    }
    return list;
}

bool list_has(const struct list *list, const char *item) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], item) == 0) {
            return true;
        }
    }
    return false;
}

void list_free(struct list *list) {
    if (list->items) {
        free(list->items[0]);
    }
    free((void *)list->items);
    *list = (struct list){0};
}

bool read_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value) {
    if (!isdigit((unsigned char)text[0])) {
        return false;
    }
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return errno == 0 && *end == '\0' && *value >= least && *value <= most;
}

size_t read_sides(const char *text, int64_t most, int64_t *sides, size_t room) {
    struct list parts = list_split(text, 'x');
    size_t count = parts.count <= room ? parts.count : 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t side = 0;
        count = read_whole(parts.items[i], 1, (uint64_t)most, &side) ? count : 0;
        sides[i] = (int64_t)side;
    }
    list_free(&parts);
    return count;
}

int64_t parse_count(const char *flag, const char *text, int64_t least, int64_t most) {
    uint64_t value = 0;
    if (!read_whole(text, (uint64_t)least, (uint64_t)most, &value)) {
        fail(EXIT_USAGE,
             "%s was given '%s', but takes a whole number from %" PRId64 " to %" PRId64 ".", flag,
             text, least, most);
    }
    return (int64_t)value;
}

double parse_seconds(const char *flag, const char *text) {
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end != '\0' || !(value >= 0 && value <= SECONDS_IN_A_DAY)) {
        fail(EXIT_USAGE, "%s was given '%s', but takes a number of seconds from 0 to %d.", flag,
             text, SECONDS_IN_A_DAY);
    }
    return value;
}

struct short_text format_short(const char *format, ...) {
    struct short_text result;
    FORMAT_INTO(result.text, format);
    return result;
}

struct short_text format_bytes(double bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    double scaled = bytes / 1024;
    for (; scaled >= 1024 && unit + 1 < COUNT_OF(units); unit++) {
        scaled /= 1024;
    }
    return format_short("%.1f %s (%.0f bytes)", scaled, units[unit], bytes);
}

struct short_text format_figure(double value) {
    return fabs(value) >= 99.95 ? format_short("%.0f", value) : format_short("%#.3g", value);
}

void append(char *buffer, size_t size, const char *format, ...) {
    const size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

void append_item(char *buffer, size_t size, const char *separator, const char *item) {
    append(buffer, size, "%s%s", buffer[0] && item[0] ? separator : "", item);
}
