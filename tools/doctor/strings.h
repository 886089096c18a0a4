/* Strings that last as long as the program, which runs for a moment. */
#ifndef DOCTOR_STRINGS_H
#define DOCTOR_STRINGS_H

#include <stdbool.h>

#include "common/base/compiler.h"

PRINTF_LIKE(1, 2) const char *phrase(const char *format, ...);

/* `list` and `item`, with `separator` between them unless the list is empty. */
const char *joined(const char *list, const char *separator, const char *item);

/* `text` as one word of a shell command. */
const char *shell_word(const char *text);

bool starts_with(const char *text, const char *start);
const char *file_name(const char *path);
const char *folder_of(const char *path);

/* The first line of a file, or "" if it can't be read. */
const char *first_line(const char *path);

#endif
