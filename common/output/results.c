#include "common/output/results.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/allocate.h"
#include "common/base/text.h"
#include "common/output/columns.h"

const char *status_name(enum status status) {
    static const char *const names[] = {[UNJUDGED] = "wrong",    [OK] = "ok",
                                        [WRONG] = "wrong",       [SKIPPED] = "skipped",
                                        [FALLBACK] = "fallback", [CRASHED] = "crashed",
                                        [TIMEOUT] = "timeout",   [BUILD_FAILED] = "build-failed"};
    return names[status];
}

void result_set(struct result *result, enum status status, const char *format, ...) {
    result->status = status;
    FORMAT_INTO(result->note, format);
}

struct results results_open(const char *csv) {
    struct results results = {.csv = csv_open(csv)};
    const time_t now = time(NULL);
    struct tm utc;
    strftime(results.started.text, sizeof results.started.text, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&now, &utc));
    columns_write_header(&results.csv);
    return results;
}

enum device_kind result_kind(const struct result *result) {
    return result->proof.recorded ? proof_kind(&result->proof) : result->device.kind;
}

void results_add(struct results *results, const struct result *result, const char *metric,
                 const char *unit, struct estimate estimate) {
    results->rows = reallocate(results->rows, results->count + 1, sizeof *results->rows);
    struct result *row = &results->rows[results->count++];
    *row = *result;
    row->metric = metric;
    row->unit = unit;
    row->estimate = row->status == OK ? estimate : (struct estimate){0};
    columns_write_row(&results->csv, row, results->started.text);
}

bool results_want_table(const struct results *results) {
    return results->csv.file != stdout;
}

/* The build marks a kernel that it only tries: see NAME_TRIED in mk/programs.mk. */
static bool is_unsupported(const struct result *row) {
    return row->status == BUILD_FAILED && strstr(row->note, UNSUPPORTED) == row->note;
}

enum exit_code results_close(struct results *results) {
    enum exit_code code = EXIT_OK;
    for (size_t i = 0; i < results->count; i++) {
        if (status_is_failure(results->rows[i].status) && !is_unsupported(&results->rows[i])) {
            code = EXIT_FAILED;
        }
    }
    csv_close(&results->csv);
    require_output_written();
    free(results->rows);
    *results = (struct results){0};
    return code;
}
