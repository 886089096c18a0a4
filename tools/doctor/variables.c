#include "tools/doctor/variables.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/text.h"
#include "tools/doctor/strings.h"

/* The runtimes allow blanks around a value. */
static const char *trimmed(const char *name) {
    const char *value = getenv(name);
    if (!value) {
        return "";
    }
    value += strspn(value, " \t");
    return phrase("%.*s", (int)strcspn(value, " \t"), value);
}

bool offload_is_disabled(void) {
    return strcasecmp(trimmed("OMP_TARGET_OFFLOAD"), "disabled") == 0;
}

int requested_default_device(void) {
    uint64_t number = 0;
    return read_whole(trimmed("OMP_DEFAULT_DEVICE"), 0, INT_MAX, &number) ? (int)number : 0;
}

void check_variables(struct report *report, const struct driver *driver) {
    static const char *const names[] = {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES",
                                        "OMP_TARGET_OFFLOAD", "OMP_DEFAULT_DEVICE"};
    const char *set = "";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        set = value ? joined(set, " ", phrase("%s=%s", names[i], shell_word(value))) : set;
    }
    report_check(report, "variables", OK, set[0] ? set : "none hides, disables or picks a device");
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && driver_gpus_hidden(driver)) {
        BLAME(report, DEVICES_HIDDEN, shell_word(visible));
    }
    if (offload_is_disabled()) {
        BLAME(report, OFFLOAD_DISABLED, trimmed("OMP_TARGET_OFFLOAD"));
    }
}
