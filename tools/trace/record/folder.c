#include "tools/trace/record/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/launcher.h"
#include "tools/trace/record/hash.h"
#include "tools/trace/record/layout.h"

enum { MARK_BYTES = PATH_BYTES + 64 };

/* It is kept, since the program may clear its environment. */
const char *folder_path(void) {
    static char path[PATH_BYTES];
    static _Atomic bool is_read;
    if (!is_read) {
        const char *named = getenv(FOLDER_VARIABLE);
        snprintf(path, sizeof path, "%s", named ? named : "");
        is_read = true;
    }
    return path;
}

void folder_mark_loaded(void) {
    char mark[MARK_BYTES];
    snprintf(mark, sizeof mark, "%s/loaded-%d-of-%d", folder_path(), launched_rank(),
             launched_count());
    const int file = open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0) {
        close(file);
    }
}

void folder_mark_started(const char *program, bool keeps_trace) {
    char mark[MARK_BYTES];
    snprintf(mark, sizeof mark, "%s/%s-%" PRIx64, folder_path(),
             keeps_trace ? "started" : "escaped", hash_of(program, strlen(program)));
    if (symlink(program, mark) != 0 && errno != EEXIST && !keeps_trace) {
        folder_mark_untraced();
    }
}

/* `offbench trace` has made the spare file for this. */
void folder_mark_untraced(void) {
    char spare[MARK_BYTES], mark[MARK_BYTES];
    snprintf(spare, sizeof spare, "%s/spare", folder_path());
    snprintf(mark, sizeof mark, "%s/untraced", folder_path());
    if (rename(spare, mark) != 0 && errno != ENOENT) {
        unlink(spare);
    }
}

/* `offbench trace` calls these two, so that it reads a launcher's variables as its ranks do. */
__attribute__((visibility("default"))) int offbench_trace_rank(void) {
    return launched_rank();
}

__attribute__((visibility("default"))) int offbench_trace_ranks(void) {
    return launched_count();
}
