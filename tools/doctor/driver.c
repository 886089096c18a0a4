#include "tools/doctor/driver.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/message.h"
#include "common/base/text.h"
#include "tools/doctor/strings.h"

/* Values of CUresult. */
enum { STUB_LIBRARY = 34, NO_DEVICE = 100, INVALID_DEVICE = 101 };

static const char versioned_name[] = "libcuda.so.1";

/* Loads the driver as `name`. common/vendor/cuda.c then gets the same library, by its soname. */
static void look(struct cuda_view *view, const char *name) {
    void *library = dlopen(name, RTLD_NOW);
    void *entry = library ? dlsym(library, "cuInit") : NULL;
    Dl_info where;
    if (!entry || !dladdr(entry, &where)) {
        snprintf(view->problem, sizeof view->problem, "%s", dlerror());
        return;
    }
    snprintf(view->path, sizeof view->path, "%s", where.dli_fname);
    int (*initialise)(unsigned) = NULL;
    memcpy((void *)&initialise, (const void *)&entry, sizeof entry);
    view->error = initialise(0);
    const struct cuda *cuda = cuda_driver();
    if (!cuda) {
        snprintf(view->problem, sizeof view->problem, "%s", cuda_problem());
        return;
    }
    cuda->DriverGetVersion(&view->version);
    while (view->count < MOST_GPUS && cuda_describe(view->count, &view->gpus[view->count])) {
        view->count++;
    }
}

static struct cuda_view *start_view(struct child *child, const char *name, bool unhide) {
    struct cuda_view *view =
        mmap(NULL, sizeof *view, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (view == MAP_FAILED) {
        fail(EXIT_FAILED, "the host is out of memory.");
    }
    if (process_fork(&child->process)) {
        if (unhide) {
            unsetenv("CUDA_VISIBLE_DEVICES");
        }
        look(view, name);
        _exit(EXIT_OK);
    }
    return view;
}

struct driver driver_start(const char *name) {
    struct driver driver = {.name = name};
    driver.asked = start_view(&driver.children[0], name, false);
    const bool differs = getenv("CUDA_VISIBLE_DEVICES") || strcmp(name, versioned_name) != 0;
    driver.whole = differs ? start_view(&driver.children[1], versioned_name, true) : driver.asked;
    return driver;
}

void driver_finish(struct driver *driver) {
    child_finish(&driver->children[0]);
    if (driver->whole != driver->asked) {
        child_finish(&driver->children[1]);
    }
}

const struct cuda_view *driver_gpus(const struct driver *driver) {
    return driver->asked->count ? driver->asked : driver->whole;
}

bool driver_gpus_hidden(const struct driver *driver) {
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (!list || driver->asked->count) {
        return false;
    }
    const int error = driver->asked->error;
    list += strspn(list, " ");
    const bool can_name_gpu =
        isdigit((unsigned char)*list) || starts_with(list, "GPU-") || starts_with(list, "MIG-");
    return !can_name_gpu ||
           (driver->whole->count && (error == NO_DEVICE || error == INVALID_DEVICE));
}

static bool same_file(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static void blame_stub(struct report *report, const char *path) {
    const char *search_path = getenv("LD_LIBRARY_PATH");
    struct list folders = list_split(search_path ? search_path : "", ':');
    const char *others = "";
    bool listed = false;
    for (size_t i = 0; i < folders.count; i++) {
        if (same_file(folders.items[i], folder_of(path))) {
            listed = true;
        } else if (folders.items[i][0]) {
            others = joined(others, ":", folders.items[i]);
        }
    }
    list_free(&folders);
    BLAME(report, listed ? STUB_ON_PATH : STUB_ELSEWHERE, path,
          shell_word(listed ? others : folder_of(path)));
}

static void check_library(struct report *report, const struct driver *driver, bool node_has_gpu) {
    const struct cuda_view *asked = driver->asked, *whole = driver->whole;
    const bool is_stub = asked->error == STUB_LIBRARY;
    if (asked->path[0]) {
        report_check(report, "driver library", OK,
                     phrase("%s%s", asked->path, is_stub ? ", a stub" : ""));
        if (is_stub) {
            blame_stub(report, asked->path);
        }
        return;
    }
    const struct child *child = &driver->children[0];
    report_check(report, "driver library", SKIP, child->failure ? child->failure : asked->problem);
    if (child->failure) {
        return;
    }
    if (whole->path[0] && whole->error != STUB_LIBRARY) {
        BLAME(report, LIBCUDA_UNVERSIONED, shell_word(whole->path));
    } else if (node_has_gpu) {
        BLAME(report, LIBCUDA_MISSING, asked->problem);
    }
}

/* Runs of the same model are counted, as in "8 x NVIDIA H100 (sm_90)". */
static const char *listing(const struct cuda_view *view) {
    const char *text = "";
    for (int i = 0, run = 1; i < view->count; i++, run++) {
        const struct gpu *gpu = &view->gpus[i];
        if (i + 1 == view->count || strcmp(gpu->name, gpu[1].name) != 0 ||
            gpu->architecture != gpu[1].architecture) {
            text = joined(text, ", ", phrase("%d x %s (sm_%d)", run, gpu->name, gpu->architecture));
            run = 0;
        }
    }
    return phrase("%s; the driver is for CUDA %d.%d", text, view->version / 1000,
                  view->version % 1000 / 10);
}

static void check_cuda(struct report *report, const struct driver *driver, bool node_has_gpu) {
    const struct child *child = &driver->children[0];
    if (driver->asked->count) {
        report_check(report, "CUDA", OK, listing(driver->asked));
        return;
    }
    const char *problem = driver->asked->problem[0] ? driver->asked->problem : "it sees no GPU";
    if (child->failure) {
        problem = phrase("the driver %s", child_account(child));
    } else if (!driver->asked->path[0] || driver->asked->error == STUB_LIBRARY) {
        problem = "it can't start without the driver library";
    }
    const bool explained = report_verdict(report) || driver_gpus_hidden(driver) || !node_has_gpu;
    const char *otherwise =
        driver->whole->count ? phrase("; the node has %s", listing(driver->whole)) : "";
    report_check(report, "CUDA", SKIP, phrase("%s%s", problem, otherwise));
    if (!explained && child->process.timed_out) {
        BLAME(report, TOO_SLOW, phrase("CUDA does not start: %s", problem));
    } else if (!explained) {
        BLAME(report, CUDA_FAILED, problem);
    }
}

void check_driver(struct report *report, const struct driver *driver, bool node_has_gpu) {
    check_library(report, driver, node_has_gpu);
    check_cuda(report, driver, node_has_gpu);
}
