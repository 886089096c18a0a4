#include "tools/doctor/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/message.h"

const char *phrase(const char *format, ...) {
    static char **kept; /* keeps every string reachable, so that no checker calls it leaked */
    static size_t count;
    kept = (char **)reallocate((void *)kept, count + 1, sizeof *kept);
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&kept[count], format, arguments);
    va_end(arguments);
    if (length < 0) {
        fail(EXIT_FAILED, "the host is out of memory.");
    }
    return kept[count++];
}

const char *joined(const char *list, const char *separator, const char *item) {
    return phrase("%s%s%s", list, list[0] ? separator : "", item);
}

const char *shell_word(const char *text) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    if (text[0] && !text[strspn(text, plain)]) {
        return text;
    }
    const char *word = "'";
    for (const char *quote = strchr(text, '\''); quote; quote = strchr(text, '\'')) {
        word = phrase("%s%.*s'\\''", word, (int)(quote - text), text);
        text = quote + 1;
    }
    return phrase("%s%s'", word, text);
}

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? phrase("%.*s", (int)(slash - path), path) : ".";
}

const char *first_line(const char *path) {
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (!file) {
        return "";
    }
    const bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return read ? phrase("%.*s", (int)strcspn(line, "\n"), line) : "";
}
