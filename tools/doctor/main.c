/* doctor: follows the chain from the PCI bus to a kernel, and names the first link that fails. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/allocate.h"
#include "common/base/build.h"
#include "common/base/message.h"
#include "common/base/text.h"
#include "tools/doctor/driver.h"
#include "tools/doctor/hardware.h"
#include "tools/doctor/images.h"
#include "tools/doctor/installation.h"
#include "tools/doctor/print.h"
#include "tools/doctor/probing.h"
#include "tools/doctor/runtime.h"
#include "tools/doctor/strings.h"
#include "tools/doctor/variables.h"

static const char help[] =
    "Usage: doctor [FLAGS]\n\n"
    "Says whether this config's OpenMP code runs on a GPU here and, if not, the cause and the "
    "fix.\n\n"
    "  --json                    print one JSON object\n"
    "  --time-limit S            how long to wait for the driver and the probe (default: 4.5)\n"
    "  --node                    examine the node alone, up to the variables, and run no probe\n"
    "  --libcuda NAME            with --node: the driver library to try (default: libcuda.so.1)\n"
    "  --help                    show this text\n"
    "  --version                 show the version, the config and the compiler\n\n"
    "Exit codes: 0 a real GPU ran the probe; 2 bad usage; 3 anything else, --node included.\n";

struct request {
    bool json, node_only;
    double time_limit;
    const char *libcuda;
};

static struct request parse(int argc, char **argv) {
    static const struct option flags[] = {
        {"json", no_argument, NULL, 'j'},
        {"time-limit", required_argument, NULL, 't'},
        {"node", no_argument, NULL, 'n'},
        {"libcuda", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    struct request request = {.time_limit = 4.5};
    for (int flag; (flag = getopt_long(argc, argv, "h", flags, NULL)) != -1;) {
        switch (flag) {
        case 'j':
            request.json = true;
            break;
        case 'n':
            request.node_only = true;
            break;
        case 't':
            request.time_limit = parse_seconds("--time-limit", optarg);
            break;
        case 'l':
            request.libcuda = optarg;
            break;
        case 'h':
            fputs(help, stdout);
            require_output_written();
            exit(EXIT_OK);
        case 'v':
            printf("doctor (offbench) %s, config %s, %s\n", this_build.version, this_build.config,
                   this_build.compiler);
            require_output_written();
            exit(EXIT_OK);
        default:
            fail(EXIT_USAGE,
                 "it takes --json, --time-limit, --node, --libcuda, --help, --version.");
        }
    }
    if (optind < argc) {
        fail(EXIT_USAGE, "'%s' is not a flag. To check a program, run `offbench doctor FILE`.",
             argv[optind]);
    }
    if (request.libcuda && !request.node_only) {
        fail(EXIT_USAGE, "--libcuda goes only with --node: the probe's runtime picks its own.");
    }
    return request;
}

/* The links up to the variables. Returns the number of NVIDIA GPUs on the node. */
static int check_node(struct report *report, const struct driver *driver, bool any_vendor) {
    const int gpus = check_hardware(report, driver_gpus(driver)->count, any_vendor);
    check_driver(report, driver, gpus > 0);
    check_variables(report, driver);
    return gpus;
}

static void examine_node(struct report *report, const char *libcuda) {
    struct driver driver = driver_start(libcuda ? libcuda : "libcuda.so.1");
    driver_finish(&driver);
    check_node(report, &driver, false);
    const struct cuda_view *cuda = driver_gpus(&driver);
    struct device_report *gpus = allocate((size_t)cuda->count, sizeof *gpus);
    for (int i = 0; i < cuda->count; i++) {
        gpus[i] = (struct device_report){.number = i, .kind = "gpu", .gpu = cuda->gpus[i]};
    }
    report->success = "CUDA sees a GPU. No probe was run.";
    report->devices = gpus;
    report->device_count = cuda->count;
}

static void examine_config(struct report *report, const char *probe) {
    struct probing probing = probing_start(probe);
    const struct runtime runtime = runtime_of(probe);
    struct driver driver = driver_start(runtime.libcuda);
    driver_finish(&driver);
    probing_finish(&probing);

    report->works = probing_ran_on_gpu(&probing, probing.default_device);
    report->success = "A real GPU ran the probe.";
    report->devices = probing.devices;
    report->device_count = probing.count;
    const bool any_vendor = probe_images.for_other_vendor || !images_are_understood();
    const int gpus = check_node(report, &driver, any_vendor);
    const struct cuda_view *cuda = driver_gpus(&driver);
    check_runtime(report, &runtime, probing.libraries, probe_images.need_cuda);
    check_images(report, cuda);
    check_probing(report, &probing, cuda, cuda->count ? cuda->count : gpus);
}

int main(int argc, char **argv) {
    message_set_program("doctor");
    const struct request request = parse(argc, argv);
    children_allow(request.time_limit);
    static struct report report;
    report.subject = phrase("%s (%s), on this node", this_build.config, this_build.compiler);
    const char *probe = probe_path();
    if (request.node_only) {
        examine_node(&report, request.libcuda);
    } else if (access(probe, R_OK | X_OK) == 0) {
        examine_config(&report, probe);
    } else {
        const char *reason = phrase("%s", strerror(errno));
        examine_node(&report, NULL);
        report.device_count = 0;
        report_check(&report, "OpenMP", FAIL, phrase("%s: %s", probe, reason));
        BLAME(&report, PROBE_MISSING, probe, reason, how_to_build(this_build.config, ""));
    }
    (request.json ? print_json : print_text)(&report);
    require_output_written();
    return report.works ? EXIT_OK : EXIT_NO_DEVICE;
}
