#include "tools/doctor/installation.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "tools/doctor/strings.h"

static const char *own_folder(void) {
    char own[PATH_MAX];
    const ssize_t size = readlink("/proc/self/exe", own, sizeof own);
    return folder_of(size > 0 ? phrase("%.*s", (int)size, own) : program_invocation_name);
}

const char *probe_path(void) {
    return phrase("%s/doctor-probe", own_folder());
}

/* The programs lie in ROOT/build/CONFIG. */
static bool root_has(const char *name) {
    return access(phrase("%s/../../%s", own_folder(), name), F_OK) == 0;
}

/* pip's copy has the rules without the Makefile. A bundle and an installation lack the rules. */
const char *how_to_build(const char *config, const char *arch) {
    const bool has_rules = root_has("mk/programs.mk");
    if (has_rules && !root_has("Makefile")) {
        return phrase(" For offbench itself, run `%soffbench run --suite quick --config %s`.",
                      arch[0] ? phrase("OFFBENCH_ARCH=%s ", arch) : "", config);
    }
    return phrase(" For offbench itself, run `make CONFIG=%s%s`%s.", config,
                  arch[0] ? phrase(" ARCH=%s", arch) : "",
                  has_rules ? "" : " in a checkout, and copy or install that again");
}
