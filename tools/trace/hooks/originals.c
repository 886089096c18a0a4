#include "tools/trace/hooks/originals.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/message.h"
#include "common/base/text.h"
#include "tools/trace/record/loaded_files.h"

struct search {
    int to_skip;
    char path[PATH_BYTES];
};

const char *file_of(const void *address) {
    Dl_info found;
    return dladdr(address, &found) ? found.dli_fname : "";
}

/* In a loaded file and what it needs. The file that has it is kept open, so that the address stays
 * good. The one that asked is not: the program may want to unload it. */
static void *in_file(const char *path, const char *name) {
    static const char own = 0;
    void *file = path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = file ? dlsym(file, name) : NULL;
    found = is_in_same_file(found, &own) ? NULL : found;
    if (found) {
        dlopen(file_of(found), RTLD_LAZY | RTLD_NOLOAD);
    }
    if (file) {
        dlclose(file);
    }
    return found;
}

void *function_near(const void *address, const char *name) {
    return in_file(file_of(address), name);
}

static int take_path(struct dl_phdr_info *file, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    snprintf(search->path, sizeof search->path, "%s", file->dlpi_name);
    return search->to_skip-- == 0;
}

/* The runtime of a Python extension is not in the global scope, and after a tail call the caller
 * is not the extension. */
void *original_function(void *_Atomic *kept, const char *name, const void *caller) {
    void *found = *kept;
    if (found) {
        return found;
    }
    found = dlsym(RTLD_NEXT, name);
    found = found ? found : function_near(caller, name);
    for (int index = 0; !found; index++) {
        struct search search = {index};
        if (!dl_iterate_phdr(take_path, &search)) {
            say("the program calls %s, which none of its libraries has.", name);
            abort();
        }
        found = in_file(search.path, name);
    }
    dlerror();
    return *kept = found;
}

enum runtime runtime_with(const void *function) {
    const char *path = file_of(function), *slash = strrchr(path, '/');
    return strstr(slash ? slash : path, "libgomp") ? GOMP : LLVM;
}

/* Threads that race here write the same values. */
const struct routines *routines_of(enum runtime runtime, const void *function) {
    static struct routines known[GOMP + 1];
    static _Atomic bool is_known[GOMP + 1];
    if (!is_known[runtime]) {
        static const char *const names[] = {"omp_get_default_device", "omp_get_num_devices",
                                            "omp_target_is_present", "omp_target_alloc",
                                            "omp_target_memcpy"};
        void *_Atomic found[COUNT_OF(names)];
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            found[i] = function_near(function, names[i]);
            if (i < 3) { /* Only a check needs the rest. */
                original_function(&found[i], names[i], function);
            }
        }
        known[runtime] = (struct routines){found[0], found[1], found[2], found[3], found[4]};
        is_known[runtime] = true;
    }
    return &known[runtime];
}
