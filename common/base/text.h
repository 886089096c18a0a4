/* Strict parsing of what users type, and small pieces of formatting. */
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "common/base/compiler.h"

struct list {
    char **items;
    size_t count;
};

/* Splits a copy of `text` at each separator. Empty items are kept, so that they can be refused. */
struct list list_split(const char *text, char separator);
bool list_has(const struct list *list, const char *item);
void list_free(struct list *list);

/* Reads a whole number written in decimal digits alone. False if it is not in [least, most]. */
bool read_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value);

/* Reads up to `room` numbers such as 8x8x100, each from 1 to `most`. Returns how many, or 0. */
size_t read_sides(const char *text, int64_t most, int64_t *sides, size_t room);

/* These exit with a usage error that names the flag, the value and what is allowed. */
int64_t parse_count(const char *flag, const char *text, int64_t least, int64_t most);
double parse_seconds(const char *flag, const char *text);

/* A short string by value: `format_bytes(n).text` lasts until the end of its full expression. */
struct short_text {
    char text[96];
};

PRINTF_LIKE(1, 2) struct short_text format_short(const char *format, ...);
struct short_text format_bytes(double bytes);  /* "1.5 GiB (1610612736 bytes)" */
struct short_text format_figure(double value); /* three significant digits, or all whole ones */

/* Adds to the string in `buffer`, cutting what does not fit. */
PRINTF_LIKE(3, 4) void append(char *buffer, size_t size, const char *format, ...);

/* The same for an item of a list, with `separator` before it unless either is empty. */
void append_item(char *buffer, size_t size, const char *separator, const char *item);

/* In a function that is like printf: writes its `format`, and what follows that, into an array. */
#define FORMAT_INTO(array, format)                                                                 \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(array, sizeof(array), format, arguments);                                        \
        va_end(arguments);                                                                         \
    } while (0)

#endif
