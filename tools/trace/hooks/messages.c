/* Keeps what a runtime writes to standard error, which says why it is about to end the program.
 *
 * Pieces with no format are written in other ways, and are only headings and general advice.
 */
#undef _FORTIFY_SOURCE
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/folder.h"
#include "tools/trace/record/ledger.h"
#include "tools/trace/record/loaded_files.h"

enum { UNCHECKED = -1 };

/* libgomp formats a whole line at once, apart from its end. */
static void keep(const char *format, va_list values, const void *caller) {
    struct file file;
    if (!folder_is_given() || !file_holding(caller, &file)) {
        return;
    }
    const bool is_gomp = strstr(file.path, "libgomp") != NULL;
    if (is_gomp || strstr(file.path, "libomptarget")) {
        char text[NAME_BYTES];
        vsnprintf(text, sizeof text, format, values);
        struct ledger *ledger = ledger_lock();
        const size_t used = strlen(ledger->message);
        snprintf(ledger->message + used, sizeof ledger->message - used, "%s%s", text,
                 is_gomp ? "\n" : "");
        ledger_unlock();
    }
}

static int print(FILE *stream, int level, const char *format, va_list values, const void *caller) {
    static void *_Atomic kept_plain, *_Atomic kept_checked;
    const int error = errno;
    if (stream == stderr) {
        va_list copy;
        va_copy(copy, values);
        keep(format, copy, caller);
        va_end(copy);
    }
    int (*plain)(FILE *, const char *, va_list) =
        original_function(&kept_plain, "vfprintf", caller);
    int (*checked)(FILE *, int, const char *, va_list) =
        level == UNCHECKED ? NULL : original_function(&kept_checked, "__vfprintf_chk", caller);
    errno = error;
    return checked ? checked(stream, level, format, values) : plain(stream, format, values);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
HOOK int vfprintf(FILE *stream, const char *format, va_list values) {
    return print(stream, UNCHECKED, format, values, CALLER);
}

HOOK int __vfprintf_chk(FILE *stream, int level, const char *format, va_list values) {
    return print(stream, level, format, values, CALLER);
}

#define PRINT_ALL(level)                                                                           \
    va_list values;                                                                                \
    va_start(values, format);                                                                      \
    const int count = print(stream, level, format, values, CALLER);                                \
    va_end(values);                                                                                \
    return count

HOOK int fprintf(FILE *stream, const char *format, ...) {
    PRINT_ALL(UNCHECKED);
}

HOOK int __fprintf_chk(FILE *stream, int level, const char *format, ...) {
    PRINT_ALL(level);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
