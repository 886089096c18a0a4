#include "common/output/columns.h"

#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "common/base/build.h"
#include "common/device/cpu.h"

struct cell {
    const char *column, *text; /* a number has no text */
    struct short_text number;
};

static struct cell text(const char *column, const char *content) {
    return (struct cell){column, content ? content : ""};
}

/* The programs never call setlocale, so the decimal point is always a point. */
static struct cell number(const char *column, bool present, double value) {
    return present && isfinite(value) ? (struct cell){column, NULL, format_short("%.7g", value)}
                                      : text(column, "");
}

static struct cell count(const char *column, bool present, int value) {
    return present ? (struct cell){column, NULL, format_short("%d", value)} : text(column, "");
}

/* With no start time, it writes the columns' names. New ones go at the end. */
static void write_line(struct csv *csv, const struct result *row, const char *started) {
    char hostname[HOST_NAME_MAX + 1] = "";
    gethostname(hostname, sizeof hostname - 1);
    const bool ok = row->status == OK, on_host = result_kind(row) == KIND_HOST;
    const struct circumstances *seen = &row->circumstances;
    const struct kernel_resources *kernel = &seen->kernel;
    const struct cell cells[] = {
        count("schema", true, 1),
        text("benchmark", row->benchmark),
        text("variant", row->variant),
        text("type", row->type),
        text("size", row->size),
        text("params", row->params),
        count("ranks", true, row->ranks ? row->ranks : 1),
        text("config", this_build.config),
        text("compiler", this_build.compiler),
        text("flags", this_build.flags),
        text("hostname", hostname),
        text("device", row->device.label),
        text("device_kind", kind_name(result_kind(row))),
        text("device_name", on_host ? cpu_name() : row->device.name),
        count("launch", true, 1),
        text("status", status_name(row->status)),
        text("note", row->note),
        text("metric", row->metric),
        text("unit", row->unit),
        number("value", ok, row->estimate.median),
        count("samples", ok && row->estimate.samples > 0, row->estimate.samples),
        number("ci_low", ok, row->estimate.low),
        number("ci_high", ok, row->estimate.high),
        number("error", row->proof.recorded && (ok || row->status == WRONG), row->error),
        count("teams", row->proof.teams > 0, row->proof.teams),
        count("threads", row->proof.threads > 0, row->proof.threads),
        text("device_uuid", on_host ? "" : row->device.gpu.uuid),
        text("reference", row->reference),
        text("compiler_version", this_build.compiler_version),
        text("program_hash", program_hash()),
        text("started", started),
        count("cpu", seen->bound, seen->cpu),
        text("control", seen->control),
        number("control_us", ok && seen->control[0], 1e6 * seen->control_seconds),
        number("share", ok && seen->share > 0, seen->share),
        count("sm_mhz", seen->gpu.sm_mhz > 0, seen->gpu.sm_mhz),
        count("memory_mhz", seen->gpu.memory_mhz > 0, seen->gpu.memory_mhz),
        text("throttled", seen->gpu.throttled),
        count("other_processes", seen->gpu.processes > 0, seen->gpu.processes - 1),
        count("registers", kernel->registers > 0, kernel->registers),
        count("team_bytes", kernel->registers > 0, kernel->team_bytes),
        count("stack_bytes", kernel->registers > 0 && kernel->stack_bytes >= 0,
              kernel->stack_bytes),
        text("kernel_mode", kernel->mode),
        number("of_peak", ok && seen->of_peak > 0, seen->of_peak),
    };
    const char *texts[COUNT_OF(cells)];
    char kinds[COUNT_OF(cells) + 1] = "";
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        const struct cell *cell = &cells[i];
        texts[i] = !started ? cell->column : cell->text ? cell->text : cell->number.text;
        kinds[i] = cell->text ? 't' : 'n';
    }
    csv_write(csv, texts, kinds);
}

void columns_write_header(struct csv *csv) {
    write_line(csv, &(struct result){0}, NULL);
}

void columns_write_row(struct csv *csv, const struct result *row, const char *started) {
    write_line(csv, row, started);
}
