#include "tools/doctor/runtime.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/text.h"
#include "tools/doctor/child.h"
#include "tools/doctor/strings.h"

static const char llvm_runtime[] = "libomptarget.so";

/* A line of the loader's is "\tNAME => PATH (ADDRESS)" or "\tNAME => not found". */
static void note_library(struct runtime *runtime, const char *line) {
    const char *arrow = strstr(line, " => ");
    if (!arrow) {
        return;
    }
    const char *name = line + strspn(line, "\t"), *path = arrow + strlen(" => ");
    const char *address = strrchr(path, '(');
    if (!address && !starts_with(name, "libcuda.so")) {
        const char *what = phrase("%.*s is not found", (int)(arrow - name), name);
        runtime->missing = joined(runtime->missing, "; ", what);
    } else if (address && (starts_with(name, llvm_runtime) || starts_with(name, "libgomp.so"))) {
        runtime->family = starts_with(name, llvm_runtime) ? LLVM : GOMP;
        runtime->path = phrase("%.*s", (int)(address - path) - 1, path);
    }
}

/* Whether a file holds `text` with its terminating zero. */
static bool file_holds(const char *path, const char *text) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return false;
    }
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED) {
        return false;
    }
    const bool holds = memmem(bytes, size, text, strlen(text) + 1) != NULL;
    munmap(bytes, size);
    return holds;
}

struct runtime runtime_of(const char *probe) {
    struct runtime runtime = {.missing = "", .libcuda = "libcuda.so.1"};
    struct child loader =
        child_run(probe, NULL, (const char *[]){"LD_TRACE_LOADED_OBJECTS=1", NULL});
    child_finish(&loader);
    struct list lines = list_split(loader.process.output, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        note_library(&runtime, lines.items[i]);
    }
    list_free(&lines);
    if (runtime.path) {
        runtime.libcuda = file_holds(runtime.path, "libcuda.so") ? "libcuda.so" : runtime.libcuda;
        /* LLVM's plugins are built in. Only a libgomp that loads any looks their functions up. */
        runtime.supports_cuda =
            file_holds(runtime.path, runtime.family == LLVM ? "cuInit" : "GOMP_OFFLOAD_version");
    }
    return runtime;
}

static void check_plugin(struct report *report, const struct runtime *runtime,
                         const char *libraries, bool needs_cuda) {
    const bool is_separate = runtime->family == GOMP && runtime->supports_cuda;
    if (is_separate && !libraries) {
        report_check(report, "runtime", NOTE, phrase("%s, which did not start", runtime->path));
        return;
    }
    const bool has_plugin = is_separate ? strstr(libraries, "/libgomp-plugin-nvptx.so") != NULL
                                        : runtime->supports_cuda;
    report_check(report, "runtime", has_plugin ? OK : NOTE,
                 phrase("%s, %s its CUDA plugin", runtime->path, has_plugin ? "with" : "without"));
    if (has_plugin || !needs_cuda) {
        return;
    }
    if (is_separate) {
        BLAME(report, GOMP_PLUGIN_MISSING, runtime->path);
    } else if (runtime->family == GOMP) {
        BLAME(report, GOMP_WITHOUT_PLUGINS, runtime->path);
    } else {
        BLAME(report, RUNTIME_WITHOUT_CUDA, runtime->path, "-DLIBOMPTARGET_PLUGINS_TO_BUILD=cuda");
    }
}

void check_runtime(struct report *report, const struct runtime *runtime, const char *libraries,
                   bool needs_cuda) {
    if (runtime->missing[0]) {
        report_check(report, "runtime", FAIL, runtime->missing);
        BLAME(report, LIBRARY_MISSING, "doctor-probe", runtime->missing);
    } else if (runtime->path) {
        check_plugin(report, runtime, libraries, needs_cuda);
    } else {
        report_check(report, "runtime", NOTE, "neither libomptarget nor libgomp is linked");
    }
}
