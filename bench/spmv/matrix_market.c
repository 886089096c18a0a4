/* Reading a Matrix Market file: a banner, comments, a line of sizes, and then the entries. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/spmv/matrix.h"
#include "common/base/allocate.h"
#include "common/base/integers.h"
#include "common/base/message.h"
#include "common/base/text.h"

enum { LONGEST_LINE = 1 << 16, MOST_WORDS = 5 };
enum { COORDINATE, ARRAY };
enum { PATTERN, COMPLEX };
enum { GENERAL, SKEW_SYMMETRIC };

struct entry {
    int32_t row, column;
    double value;
};

struct reader {
    const char *path;
    FILE *file;
    int64_t line;
    char text[LONGEST_LINE + 1], *words[MOST_WORDS];
    int word_count;

    int format, field, symmetry;
    int64_t rows, columns, promised;
    struct entry *entries;
    int64_t count, capacity;
};

PRINTF_LIKE(2, 3)
NEVER_RETURNS static void refuse(const struct reader *reader, const char *format, ...) {
    char cause[300];
    FORMAT_INTO(cause, format);
    fail(EXIT_USAGE, "--matrix %s, line %" PRId64 ": %s.", reader->path, reader->line, cause);
}

/* Splits the next line into words. It may end in LF, CR LF or CR. False at the end of the file. */
static bool read_line(struct reader *reader) {
    size_t length = 0;
    int byte = getc_unlocked(reader->file);
    reader->line += byte != EOF || reader->line == 0;
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getc_unlocked(reader->file)) {
        if (byte == '\0') {
            refuse(
                reader,
                "this is not plain text. Unpack it if it is compressed, and save UTF-16 as UTF-8");
        }
        if (length == LONGEST_LINE) {
            refuse(reader, "the line is longer than %d bytes", LONGEST_LINE);
        }
        reader->text[length++] = (char)byte;
    }
    if (byte == '\r' && (byte = getc_unlocked(reader->file)) != '\n') {
        ungetc(byte, reader->file);
        byte = '\n';
    }
    if (ferror(reader->file)) {
        refuse(reader, "it could not be read: %s", strerror(errno));
    }
    reader->text[length] = '\0';
    reader->word_count = 0;
    char *start = reader->text + (strncmp(reader->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0),
         *rest = NULL;
    for (char *word; (word = strtok_r(start, " \t\x1a", &rest)); start = NULL) {
        if (reader->word_count++ < MOST_WORDS) {
            reader->words[reader->word_count - 1] = word;
        }
    }
    return length > 0 || byte == '\n';
}

/* The next line that is neither blank nor a comment. */
static bool read_data(struct reader *reader) {
    while (read_line(reader)) {
        if (reader->word_count > 0 && reader->words[0][0] != '%') {
            return true;
        }
    }
    return false;
}

static int banner_word(const struct reader *reader, int index, const char *choices) {
    struct list list = list_split(choices, ' ');
    int found = (int)list.count - 1;
    while (found >= 0 && strcasecmp(list.items[found], reader->words[index]) != 0) {
        found--;
    }
    list_free(&list);
    if (found < 0) {
        refuse(reader, "the banner has '%.40s' where it takes one of: %s", reader->words[index],
               choices);
    }
    return found;
}

static void read_banner(struct reader *reader) {
    while (read_line(reader) && reader->word_count == 0) {
    }
    if (reader->word_count != MOST_WORDS || strcasecmp(reader->words[0], "%%MatrixMarket") != 0) {
        refuse(reader, "found no banner such as '%%%%MatrixMarket matrix coordinate real general'");
    }
    banner_word(reader, 1, "matrix");
    reader->format = banner_word(reader, 2, "coordinate array");
    reader->field = banner_word(reader, 3, "pattern complex real double integer unsigned-integer");
    reader->symmetry = banner_word(reader, 4, "general skew-symmetric symmetric hermitian");
    if (reader->field == COMPLEX) {
        refuse(reader, "the matrix is complex, but spmv multiplies real ones");
    }
    if (reader->field == PATTERN && reader->format == ARRAY) {
        refuse(reader, "an array has values, so it can't be a pattern");
    }
}

static void require_words(const struct reader *reader, int count, const char *what) {
    if (reader->word_count != count) {
        refuse(reader, "found %d fields, but expected %s", reader->word_count, what);
    }
}

static int64_t whole_word(const struct reader *reader, int index, const char *what, int64_t least,
                          int64_t most) {
    uint64_t value = 0;
    if (!read_whole(reader->words[index], (uint64_t)least, (uint64_t)most, &value)) {
        refuse(reader, "the %s is '%.40s', but must be a whole number from %" PRId64 " to %" PRId64,
               what, reader->words[index], least, most);
    }
    return (int64_t)value;
}

/* Fortran writes the exponent after a D. */
static double real_word(const struct reader *reader, int index) {
    char *word = reader->words[index], *end = NULL;
    double value = strtod(word, &end);
    if (end != word && (*end == 'D' || *end == 'd')) {
        *end = 'e';
        value = strtod(word, &end);
    }
    if (*end || !isfinite(value)) {
        refuse(reader, "the value '%.40s' is no finite number with a point as its decimal mark",
               word);
    }
    return value;
}

static void read_sizes(struct reader *reader, double room) {
    if (!read_data(reader)) {
        refuse(reader, "the file ends before its line of sizes");
    }
    const bool listed = reader->format == COORDINATE, mirrored = reader->symmetry != GENERAL;
    require_words(reader, 2 + listed,
                  listed ? "the rows, columns and entries" : "the rows and columns");
    const int64_t rows = reader->rows = whole_word(reader, 0, "number of rows", 1, INT32_MAX - 1);
    reader->columns = whole_word(reader, 1, "number of columns", 1, INT32_MAX);
    if (mirrored && rows != reader->columns) {
        refuse(reader, "the banner says that the matrix is symmetric, but it is not square");
    }
    const int64_t triangle = rows * (reader->symmetry == SKEW_SYMMETRIC ? rows - 1 : rows + 1) / 2;
    reader->promised = listed     ? whole_word(reader, 2, "number of entries", 0, INT32_MAX)
                       : mirrored ? triangle
                                  : rows * reader->columns;
    const double most = (double)reader->promised * (1 + mirrored);
    if (most > INT32_MAX) {
        refuse(reader, "the matrix has up to %.0f entries, past the limit of %d", most, INT32_MAX);
    }
    const double bytes =
        most * 2 * sizeof(struct entry) + (double)(rows + reader->columns) * sizeof(double);
    if (bytes > room) {
        refuse(reader, "the matrix needs %s of memory, but %s is free", format_bytes(bytes).text,
               format_bytes(room).text);
    }
}

/* The room grows with what is found, so a size that lies costs nothing. */
static void add_entry(struct reader *reader, int64_t row, int64_t column, double value) {
    if (reader->count == reader->capacity) {
        reader->capacity = smaller(2 * reader->capacity + 1024,
                                   reader->promised * (reader->symmetry == GENERAL ? 1 : 2));
        reader->entries =
            reallocate(reader->entries, (size_t)reader->capacity, sizeof *reader->entries);
    }
    reader->entries[reader->count++] = (struct entry){(int32_t)row, (int32_t)column, value};
}

/* An array goes down each column, from the diagonal where it is mirrored. */
static void read_entries(struct reader *reader) {
    const bool listed = reader->format == COORDINATE, valued = reader->field != PATTERN;
    const bool mirrored = reader->symmetry != GENERAL, skew = reader->symmetry == SKEW_SYMMETRIC;
    int64_t row = skew - 1, column = 0;
    for (int64_t done = 0; done < reader->promised; done++) {
        if (!read_data(reader)) {
            refuse(reader, "the file ends after %" PRId64 " of its %" PRId64 " entries", done,
                   reader->promised);
        }
        require_words(reader, 2 * listed + valued,
                      !listed  ? "a value"
                      : valued ? "a row, a column and a value"
                               : "a row and a column");
        if (listed) {
            row = whole_word(reader, 0, "row", 1, reader->rows) - 1;
            column = whole_word(reader, 1, "column", 1, reader->columns) - 1;
        } else if (++row == reader->rows) {
            column++;
            row = mirrored ? column + skew : 0;
        }
        const double value = valued ? real_word(reader, 2 * listed) : 1;
        if (listed || value != 0) {
            add_entry(reader, row, column, value);
        }
        if ((listed || value != 0) && mirrored && row != column) {
            add_entry(reader, column, row, skew ? -value : value);
        }
    }
    if (read_data(reader)) {
        refuse(reader, "there are more than the %" PRId64 " entries that the sizes give",
               reader->promised);
    }
}

static int in_row_order(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->column > b->column) - (a->column < b->column);
}

/* Entries for one place are added, as SciPy adds them. */
static struct matrix compressed(const struct reader *reader) {
    const size_t count = (size_t)reader->count;
    struct matrix matrix = {reader->rows, reader->columns,
                            allocate((size_t)reader->rows + 1, sizeof(int32_t)),
                            allocate(count, sizeof(int32_t)), allocate(count, sizeof(double))};
    if (count > 0) {
        qsort(reader->entries, count, sizeof *reader->entries, in_row_order);
    }
    for (size_t i = 0, kept = 0; i < count; i++) {
        const struct entry *entry = &reader->entries[i];
        if (i == 0 || in_row_order(entry - 1, entry) != 0) {
            matrix.starts[entry->row + 1]++;
            matrix.indices[kept++] = entry->column;
        }
        matrix.values[kept - 1] += entry->value;
    }
    for (int64_t row = 0; row < matrix.rows; row++) {
        matrix.starts[row + 1] += matrix.starts[row];
    }
    return matrix;
}

struct matrix matrix_read(const char *path, double room) {
    static struct reader reader;
    reader = (struct reader){.path = path, .file = fopen(path, "re")};
    if (!reader.file) {
        fail(EXIT_USAGE, "--matrix %s could not be opened: %s.", path, strerror(errno));
    }
    read_banner(&reader);
    read_sizes(&reader, room);
    read_entries(&reader);
    fclose(reader.file);
    const struct matrix matrix = compressed(&reader);
    free(reader.entries);
    return matrix;
}
