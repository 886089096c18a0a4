#include "common/device/image_files.h"

#include <fnmatch.h>
#include <link.h>
#include <unistd.h>

static int remove_if_image(struct dl_phdr_info *file, size_t size, void *unused) {
    (void)size;
    (void)unused;
    if (fnmatch("/tmp/tmpfile_??????", file->dlpi_name, FNM_PATHNAME) == 0) {
        unlink(file->dlpi_name);
    }
    return 0;
}

void image_files_remove(void) {
    dl_iterate_phdr(remove_if_image, NULL);
}
