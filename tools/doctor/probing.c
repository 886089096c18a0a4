#include "tools/doctor/probing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/text.h"
#include "tools/doctor/images.h"
#include "tools/doctor/strings.h"
#include "tools/doctor/variables.h"

/* The fields of the probe's "device" line. */
enum { NUMBER = 1, KIND, WRONG, INITIAL, TEAMS, THREADS, SM, UUID, PCI, NAME, DEVICE_FIELDS };
enum { MOST_DEVICES = 1024 };

static int number_in(const char *text) {
    return (int)strtol(text, NULL, 10);
}

static struct device_report device_of(char *const field[DEVICE_FIELDS]) {
    struct device_report device = {
        .number = number_in(field[NUMBER]),
        .kind = phrase("%s", field[KIND]),
        .probed = field[KIND][0] != '\0',
        .initial_device = number_in(field[INITIAL]),
        .teams = number_in(field[TEAMS]),
        .threads = number_in(field[THREADS]),
        .gpu.architecture = number_in(field[SM]),
    };
    snprintf(device.gpu.uuid, sizeof device.gpu.uuid, "%s", field[UUID]);
    snprintf(device.gpu.pci, sizeof device.gpu.pci, "%s", field[PCI]);
    snprintf(device.gpu.name, sizeof device.gpu.name, "%s", field[NAME]);
    if (!device.probed) {
        device.failure = "was launched, but wrote nothing";
    } else if (number_in(field[WRONG])) {
        device.failure = phrase("gave %s wrong results", field[WRONG]);
    } else if (device.initial_device) {
        device.failure = "fell back to the host: omp_is_initial_device() = 1";
    }
    return device;
}

/* Takes in what the last run printed. Returns the first device, from `next`, that it left out. */
static int read_output(struct probing *probing, int next) {
    struct list lines = list_split(probing->child.process.output, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct list fields = list_split(lines.items[i], '\t');
        char **field = fields.items;
        uint64_t count = 0;
        if (fields.count == 3 && strcmp(field[0], "devices") == 0 && !probing->started &&
            read_whole(field[1], 0, MOST_DEVICES, &count)) {
            probing->started = true;
            probing->libraries = probing->child.process.output;
            probing->count = (int)count;
            probing->default_device = number_in(field[2]);
            probing->devices = allocate(count, sizeof *probing->devices);
        } else if (fields.count == DEVICE_FIELDS && strcmp(field[0], "device") == 0 &&
                   next < probing->count && number_in(field[NUMBER]) == next) {
            probing->devices[next++] = device_of(field);
        }
        list_free(&fields);
    }
    list_free(&lines);
    return next;
}

struct probing probing_start(const char *program) {
    return (struct probing){.program = program, .child = child_run(program, NULL, NULL)};
}

/* With offloading disabled libgomp loads no plugin, so a run without devices shows if it could. */
static const char *libraries_when_enabled(const char *program) {
    const char *const settings[] = {"OMP_TARGET_OFFLOAD=default", "CUDA_VISIBLE_DEVICES=", NULL};
    struct child child = child_run(program, phrase("%d", MOST_DEVICES), settings);
    child_finish(&child);
    return child.failure ? NULL : child.process.output;
}

void probing_finish(struct probing *probing) {
    child_finish(&probing->child);
    int next = read_output(probing, 0);
    const char *untried = NULL;
    while (next < probing->count) {
        const char *failure = untried ? untried : child_account(&probing->child);
        probing->devices[next] =
            (struct device_report){.number = next,
                                   .kind = "",
                                   .failure = failure,
                                   .timed_out = probing->child.process.timed_out};
        untried = probing->child.process.timed_out ? "was not run, because the time was up" : NULL;
        if (++next < probing->count && !untried) {
            probing->child = child_run(probing->program, phrase("%d", next), NULL);
            child_finish(&probing->child);
            next = read_output(probing, next);
        }
    }
    if (COMPILER_IS_GCC && offload_is_disabled()) {
        probing->libraries = libraries_when_enabled(probing->program);
    }
}

static bool ran_as(const struct probing *probing, int number, const char *kind) {
    return number >= 0 && number < probing->count && !probing->devices[number].failure &&
           strcmp(probing->devices[number].kind, kind) == 0;
}

bool probing_ran_on_gpu(const struct probing *probing, int number) {
    return ran_as(probing, number, "gpu");
}

static void blame_probe(struct report *report, const struct probing *probing, const char *what,
                        bool timed_out) {
    const char *tracing = COMPILER_IS_GCC ? "GOMP_DEBUG=1" : "LIBOMPTARGET_INFO=-1";
    BLAME(report, timed_out ? TOO_SLOW : PROBE_FAILED, what,
          phrase("%s %s", tracing, shell_word(probing->program)));
}

static void check_openmp(struct report *report, const struct probing *probing, bool explained) {
    if (!probing->started) {
        const char *account = child_account(&probing->child);
        report_check(report, "OpenMP", SKIP, phrase("the probe %s", account));
        if (!explained) {
            blame_probe(report, probing, phrase("Before OpenMP was up, the probe %s.", account),
                        probing->child.process.timed_out);
        }
        return;
    }
    report_check(report, "OpenMP", probing->count ? OK : SKIP,
                 phrase("omp_get_num_devices() = %d", probing->count));
    if (!probing->count && !explained) {
        blame_probe(report, probing,
                    phrase("OpenMP sees no device, for no known reason. The probe %s.",
                           child_account(&probing->child)),
                    false);
    }
}

static void check_device(struct report *report, const struct probing *probing, int number,
                         bool explained) {
    const struct device_report *device = &probing->devices[number];
    const char *name = phrase("device %d", number), *what = device->gpu.name;
    if (device->gpu.uuid[0]) {
        what = phrase("%s, %s, PCI %s", what, device->gpu.uuid, device->gpu.pci);
    }
    if (device->failure) {
        report_check(report, name, SKIP,
                     joined(what, ": ", phrase("the probe %s", device->failure)));
        if (!explained) {
            blame_probe(report, probing, phrase("On %s, the probe %s.", name, device->failure),
                        device->timed_out);
        }
        return;
    }
    report_check(report, name, probing_ran_on_gpu(probing, number) ? OK : NOTE,
                 phrase("%s: omp_is_initial_device() = %d, teams = %d, threads = %d", what,
                        device->initial_device, device->teams, device->threads));
}

/* The first device that did not turn out to be a CPU, preferring one that worked; else -1. */
static int best_device(const struct probing *probing) {
    int best = -1;
    for (int number = probing->count; number-- > 0;) {
        const bool no_better = !probing_ran_on_gpu(probing, best);
        if (probing_ran_on_gpu(probing, number) ||
            (no_better && !ran_as(probing, number, "emulated"))) {
            best = number;
        }
    }
    return best;
}

static void check_default_device(struct report *report, const struct probing *probing,
                                 int node_gpus) {
    const int chosen = probing->count ? probing->default_device : requested_default_device();
    const int count = probing->count ? probing->count : node_gpus, best = best_device(probing);
    const bool exists = chosen == 0 || (chosen > 0 && chosen < count);
    const bool outdone =
        best >= 0 && (probing_ran_on_gpu(probing, best) ? !probing_ran_on_gpu(probing, chosen)
                                                        : ran_as(probing, chosen, "emulated"));
    report_check(report, "default device", count ? OK : SKIP, phrase("%d", chosen));
    if (!exists || outdone) {
        BLAME(report, BAD_DEFAULT_DEVICE, phrase("%d", chosen), phrase("%d", best < 0 ? 0 : best),
              "OMP_DEFAULT_DEVICE");
    }
}

void check_probing(struct report *report, const struct probing *probing,
                   const struct cuda_view *cuda, int node_gpus) {
    const bool explained = report_verdict(report) != NULL;
    check_openmp(report, probing, explained);
    if (probing->count && best_device(probing) < 0) {
        blame_emulation(report, cuda);
    }
    check_default_device(report, probing, node_gpus);
    for (int number = 0; number < probing->count; number++) {
        check_device(report, probing, number, explained);
    }
}
