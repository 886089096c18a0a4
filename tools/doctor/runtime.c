#include "tools/doctor/runtime.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "tools/doctor/child.h"
#include "tools/doctor/words.h"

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

bool release_is_before(struct release release, struct release other) {
    return release.major == other.major
               ? release.minor == other.minor && release.patch < other.patch
               : release.major && release.major < other.major;
}

const char *release_text(struct release release) {
    return release.minor ? phrase("%d.%d.%d", release.major, release.minor, release.patch)
                         : phrase("%d", release.major);
}

/* That of the compiler that it presumably came with, unless its own name says otherwise. */
static struct release llvm_release(const char *path) {
    const char *suffix = file_name(path) + strlen(llvm_runtime);
    const int named = *suffix == '.' ? (int)strtol(suffix + 1, NULL, 10) : 0;
#ifdef __clang__
    if (!named || named == __clang_major__) {
        return (struct release){__clang_major__, __clang_minor__, __clang_patchlevel__};
    }
#endif
    return (struct release){named};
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
        const struct contents file = contents_of(runtime.path);
        runtime.libcuda = holds_string(file, "libcuda.so") ? "libcuda.so" : runtime.libcuda;
        runtime.llvm = runtime.family == LLVM ? llvm_release(runtime.path) : runtime.llvm;
        /* LLVM's plugins are built in. Only a libgomp that loads any looks their functions up. */
        runtime.supports_cuda =
            holds_string(file, runtime.family == LLVM ? "cuInit" : "GOMP_OFFLOAD_version");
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
