/* Notices the runtime of another vendor's GPUs, whose kernels CUPTI does not show. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "common/base/text.h"
#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/ledger.h"

static int is_other_runtime(struct dl_phdr_info *file, size_t size, void *unused) {
    (void)size, (void)unused;
    static const char *const names[] = {"libhsa-runtime", "libamdhip", "libamdocl", "libze_",
                                        "libigdrcl"};
    const char *slash = strrchr(file->dlpi_name, '/');
    for (size_t i = 0; slash && i < COUNT_OF(names); i++) {
        if (strncmp(slash + 1, names[i], strlen(names[i])) == 0) {
            return true;
        }
    }
    return false;
}

__attribute__((constructor, destructor)) static void look(void) {
    if (dl_iterate_phdr(is_other_runtime, NULL)) {
        ledger_lock()->has_other_vendor = true;
        ledger_unlock();
    }
}

HOOK int dlclose(void *handle) {
    FIND_ORIGINAL(dlclose);
    look();
    return original(handle);
}
